/* The file of --report, until the stand-in writes it. */
#ifndef COMMAND_RUN_REPORT_H
#define COMMAND_RUN_REPORT_H

#include "run_check.h"

#include <limits.h>

/* Checks that it can be written. The path is made absolute, since a program may change folder. */
bool report_locate(const char *given, char absolute[PATH_MAX]);

/* Leaves empty lists, so that a program that is killed or never calls CUDA doesn't leave an earlier
 * run's report. A device or a pipe is left alone. */
bool report_clear(const char *path);

bool report_write_cause(const char *path, const obstacle *cause);

#endif
