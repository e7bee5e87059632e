#include "run_preload.h"

#include "command.h"
#include "run_libraries.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char WATCH[] = "libcleave_watch.so";
static const char *const PRELOADS[] = {"libcudart.so.13", "libcudart.so.12", WATCH};

enum {
    PRELOAD_COUNT = sizeof PRELOADS / sizeof *PRELOADS,
    /* Above those that scripts redirect by number. */
    FIRST_SPARE_DESCRIPTOR = 64
};

bool preload_stands_in_for(const char *library)
{
    for (size_t i = 0; i < PRELOAD_COUNT; i++)
        if (strcmp(library, PRELOADS[i]) == 0)
            return true;
    return false;
}

static bool append(const char *folder, const char *name)
{
    const char *earlier = getenv("LD_PRELOAD");
    char *list = NULL;
    if (asprintf(&list, "%s%s%s%s", earlier ? earlier : "", earlier && *earlier ? ":" : "", folder,
                 name) < 0)
        return FAILURE("out of host memory");
    bool set = setenv("LD_PRELOAD", list, 1) == 0;
    free(list);
    return set || FAILURE("out of host memory");
}

bool preload_drop_cudart(void)
{
    static const char cudart[] = "libcudart.so";
    const char *earlier = getenv("LD_PRELOAD");
    if (!earlier || !strstr(earlier, cudart))
        return true;
    char *list = strdup(earlier);
    if (!list)
        return FAILURE("out of host memory");
    unsetenv("LD_PRELOAD");
    bool kept = true;
    char *rest = NULL;
    for (char *entry = strtok_r(list, " :", &rest); entry && kept;
         entry = strtok_r(NULL, " :", &rest))
        if (!starts_with(basename(entry), cudart) && strcmp(basename(entry), WATCH) != 0)
            kept = append("", entry);
    free(list);
    return kept;
}

/* Gives the folder with a slash at its end. */
static bool look_beside(const char *file, const char *relative, char folder[PATH_MAX])
{
    char real[PATH_MAX], candidate[PATH_MAX];
    if (!realpath(file, real))
        return false;
    *strrchr(real, '/') = '\0';
    if (snprintf(candidate, PATH_MAX, "%s/%s", real, relative) >= PATH_MAX ||
        !realpath(candidate, real))
        return false;
    for (size_t i = 0; i < PRELOAD_COUNT; i++)
        if (snprintf(candidate, PATH_MAX, "%s/%s", real, PRELOADS[i]) >= PATH_MAX ||
            access(candidate, R_OK) != 0)
            return false;
    return snprintf(folder, PATH_MAX, "%s/", real) < PATH_MAX;
}

static bool find_folder(char folder[PATH_MAX])
{
    Dl_info library;
    return look_beside("/proc/self/exe", "../lib/cleave", folder) ||
           (dladdr(cleave_version(), &library) &&
            look_beside(library.dli_fname, "cleave", folder)) ||
           FAILURE(
               "cannot find the stand-in for cudart: %s, %s and %s belong in ../lib/cleave from "
               "this program, or in cleave/ beside libcleave",
               PRELOADS[0], PRELOADS[1], WATCH);
}

/* LD_PRELOAD has no quoting, so such a folder goes by a descriptor that stays open. Naming this
 * process rather than "self" lets its children close theirs. */
static bool make_plain(char folder[PATH_MAX])
{
    if (!strpbrk(folder, " :$"))
        return true;
    char process[32] = "";
    int opened = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    int kept = opened < 0 ? -1 : fcntl(opened, F_DUPFD, FIRST_SPARE_DESCRIPTOR);
    if (kept < 0 || readlink("/proc/self", process, sizeof process - 1) < 0)
        return FAILURE("LD_PRELOAD cannot name '%s', nor can /proc (%s): move cleave to a path "
                       "without spaces, colons or dollar signs",
                       folder, strerror(errno));
    snprintf(folder, PATH_MAX, "/proc/%s/fd/%d/", process, kept);
    return true;
}

/* A program built with AddressSanitizer refuses to start behind any preloaded library, lest that
 * replace malloc. Ours don't. */
static bool reassure_sanitizer(void)
{
    const char *earlier = getenv("ASAN_OPTIONS");
    char *options = NULL;
    if (asprintf(&options, "verify_asan_link_order=0:%s", earlier ? earlier : "") < 0)
        return FAILURE("out of host memory");
    bool set = setenv("ASAN_OPTIONS", options, 1) == 0;
    free(options);
    return set || FAILURE("out of host memory");
}

bool preload_stand_ins(void)
{
    char folder[PATH_MAX];
    bool added = find_folder(folder) && make_plain(folder);
    for (size_t i = 0; added && i < PRELOAD_COUNT; i++)
        added = append(folder, PRELOADS[i]);
    return added && reassure_sanitizer();
}
