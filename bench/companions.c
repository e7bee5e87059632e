#include "companions.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool find_from_here(const char *folder, const char *name, char path[PATH_MAX])
{
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        return false;
    *strrchr(self, '/') = '\0';
    return snprintf(path, PATH_MAX, "%s/%s/%s", self, folder, name) < PATH_MAX &&
           access(path, F_OK) == 0;
}

bool find_cleave_command(char path[PATH_MAX])
{
    return find_from_here(".", "cleave", path);
}

bool find_example(const char *name, char path[PATH_MAX])
{
    return find_from_here(INSTALLED_EXAMPLES, name, path) ||
           find_from_here("../programs", name, path);
}
