/* Files with no name, which vanish however the benchmark ends. */
#ifndef BENCH_SCRATCH_H
#define BENCH_SCRATCH_H

#include "cli/failure.h"

#include <limits.h>
#include <stdio.h>

const char *scratch_folder(void);
/* Unlike tmpfile, it follows TMPDIR, and a program that is started does not inherit it. */
bool scratch_create(FILE **file);
/* By which another process can open it. */
bool scratch_path(FILE *file, char path[PATH_MAX]);

#endif
