/* Files that are built or installed with this program. */
#ifndef BENCH_COMPANIONS_H
#define BENCH_COMPANIONS_H

#include <limits.h>
#include <stdbool.h>

bool find_cleave_command(char path[PATH_MAX]);

/* A file in the folder of example programs. */
bool find_example(const char *name, char path[PATH_MAX]);

#endif
