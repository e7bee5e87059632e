/* Shell lines that start several ranks. */
#ifndef TESTS_RANKS_MPIRUN_H
#define TESTS_RANKS_MPIRUN_H

#include "command/shell.h"

/* Exits as skipped if the build has no MPI, or has sanitizers, which MPI's own faults would stop.
 */
void mpirun_set_up(void);

/* The same, and gives whether the test was asked to use the GPU. Exits as skipped if it was, and
 * there is none. */
bool mpirun_set_up_for(int argc, char **argv);

/* The line that runs a command, given as for printf, on some ranks. It lasts until the next. A job
 * that hangs is ended with the status 124. */
const char *on_ranks(unsigned ranks, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
