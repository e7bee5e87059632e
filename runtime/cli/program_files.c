#include "cli/program_files.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static int why_not_runnable(const char *path)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return errno;
    if (S_ISDIR(info.st_mode))
        return EISDIR;
    return S_ISREG(info.st_mode) && eaccess(path, X_OK) == 0 ? 0 : EACCES;
}

int program_find(const char *name, char path[PATH_MAX])
{
    if (strchr(name, '/'))
        return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX ? why_not_runnable(path)
                                                               : ENAMETOOLONG;
    const char *folders = getenv("PATH");
    int error = ENOENT;
    for (folders = folders ? folders : "/bin:/usr/bin";; folders++) {
        int length = (int)strcspn(folders, ":");
        /* An empty entry is the current folder. */
        if (snprintf(path, PATH_MAX, "%.*s%s/%s", length, folders, length ? "" : ".", name) <
            PATH_MAX) {
            int why = why_not_runnable(path);
            if (!why)
                return 0;
            error = why == EACCES && access(path, F_OK) == 0 ? EACCES : error;
        }
        folders += length;
        if (!*folders)
            return error;
    }
}

/* Our own, since the one that a program names could be any code. */
static const char *loader_path(void)
{
    struct link_map *map = NULL;
    void *loader = dlopen(LD_SO, RTLD_LAZY | RTLD_NOLOAD);
    return loader && dlinfo(loader, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : NULL;
}

/* As ldd. Links are followed first, since $ORIGIN is the folder of the file itself. */
static _Noreturn void list_libraries(const char *program, int output)
{
    char real[PATH_MAX];
    const char *loader = loader_path();
    if (loader && realpath(program, real) && dup2(output, STDOUT_FILENO) >= 0 &&
        dup2(open("/dev/null", O_WRONLY), STDERR_FILENO) >= 0 &&
        setenv("LD_TRACE_LOADED_OBJECTS", "1", 1) == 0)
        execl(loader, loader, real, (char *)NULL);
    _exit(1);
}

/* A line is "\tNAME => PATH (0xADDRESS)", "\tPATH (0xADDRESS)" or "\tNAME => not found". */
static bool read_line(char *line, const char **name, const char **path)
{
    static const char arrow[] = " => ";
    if (*line++ != '\t')
        return false;
    char *address = strrchr(line, '(');
    bool found = address && address > line && strncmp(address, "(0x", strlen("(0x")) == 0;
    if (found)
        address[-1] = '\0';
    char *name_end = strstr(line, arrow);
    if (name_end)
        *name_end = '\0';
    const char *slash = strrchr(line, '/');
    *name = slash ? slash + 1 : line;
    *path = name_end ? name_end + strlen(arrow) : line;
    if (!found)
        *path = NULL;
    return true;
}

bool program_any_library(const char *program,
                         bool (*visit)(const char *name, const char *path, void *user), void *user)
{
    int ends[2];
    if (pipe(ends) != 0)
        return false;
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        list_libraries(program, ends[1]);
    }
    close(ends[1]);
    FILE *list = fdopen(ends[0], "r");
    char *line = NULL;
    size_t room = 0;
    bool found = false;
    while (list && !found && getline(&line, &room, list) > 0) {
        const char *name = NULL, *path = NULL;
        found = read_line(line, &name, &path) && visit(name, path, user);
    }
    free(line);
    if (list)
        fclose(list);
    else
        close(ends[0]);
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    return found;
}
