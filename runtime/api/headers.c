#include "api/headers.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char library_folder[PATH_MAX];

/* At once, since the loader's path may be relative to a folder that the program then leaves. */
__attribute__((constructor)) static void note_library_folder(void)
{
    Dl_info library;
    if (dladdr(library_folder, &library) && realpath(library.dli_fname, library_folder))
        *strrchr(library_folder, '/') = '\0';
    else
        library_folder[0] = '\0';
}

static bool look_in(const char *relative, char folder[PATH_MAX])
{
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", library_folder, relative) < PATH_MAX &&
           realpath(path, folder) &&
           snprintf(path, sizeof path, "%s/cleave/view.cuh", folder) < PATH_MAX &&
           access(path, R_OK) == 0;
}

bool find_own_headers(char folder[PATH_MAX])
{
    static const char IN_A_BUILD[] = "../include";
    return look_in(INSTALLED_HEADERS, folder) || look_in(IN_A_BUILD, folder);
}
