#include "run_report.h"

#include "cli/atomic_file.h"
#include "cli/json_output.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    USUAL_REPORT_BYTES = 4096
};

bool report_locate(const char *given, char absolute[PATH_MAX])
{
    char folder[PATH_MAX] = "";
    /* A link to an open descriptor may lead to a file that is in no folder. */
    struct stat file;
    bool is_nameless = stat(given, &file) == 0 && S_ISREG(file.st_mode) && file.st_nlink == 0;
    if (!is_nameless && !atomic_file_check(given, USUAL_REPORT_BYTES))
        return false;
    if (given[0] != '/' && !getcwd(folder, sizeof folder))
        return cannot_write(given, errno);
    return snprintf(absolute, PATH_MAX, "%s%s%s", folder, *folder ? "/" : "", given) < PATH_MAX ||
           cannot_write(given, ENAMETOOLONG);
}

/* Takes over `cause`, which may be NULL. */
static bool write_empty_lists(const char *path, json_t *cause)
{
    json_t *root = json_pack("{s:[], s:[], s:o*}", "kernels", "partitions", "cause", cause);
    if (!root)
        return FAILURE("out of host memory");
    /* In place, as the stand-in writes it: the path may be a link to an open descriptor. */
    bool written = json_save(root, path, "we") || cannot_write(path, errno);
    json_decref(root);
    return written;
}

static bool is_our_output(const struct stat *file)
{
    struct stat output;
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fstat(descriptor, &output) == 0 && output.st_dev == file->st_dev &&
            output.st_ino == file->st_ino)
            return true;
    return false;
}

bool report_clear(const char *path)
{
    struct stat file;
    return (stat(path, &file) == 0 && (!S_ISREG(file.st_mode) || is_our_output(&file))) ||
           write_empty_lists(path, NULL);
}

bool report_write_cause(const char *path, const obstacle *cause)
{
    char text[sizeof *cause + sizeof ". ."];
    snprintf(text, sizeof text, "%s. %s.", cause->fact, cause->remedy);
    return write_empty_lists(path, json_any_text(text));
}
