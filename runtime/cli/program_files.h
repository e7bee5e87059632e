/* The files that make up a program. */
#ifndef CLI_PROGRAM_FILES_H
#define CLI_PROGRAM_FILES_H

#include <limits.h>
#include <stdbool.h>

/* Searches PATH as a shell does. Gives 0 and a path with a slash in it, or an errno. */
int program_find(const char *name, char path[PATH_MAX]);

/* Shows `visit` each library that the loader would load with a dynamically linked program, until it
 * returns true, and returns whether it did. `path` is NULL for one that is not found. None of the
 * program's code runs. */
bool program_any_library(const char *program,
                         bool (*visit)(const char *name, const char *path, void *user), void *user);

#endif
