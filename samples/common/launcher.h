/* A tool that mpirun or srun has started as one of several ranks. */
#ifndef COMMON_LAUNCHER_H
#define COMMON_LAUNCHER_H

#include "common/failure.h"

#include <cleave/cleave.h>

/* From the launcher's variables, so they are known before MPI starts. Otherwise rank 0 of 1. */
uint32_t launcher_rank(void);
uint32_t launcher_rank_count(void);

/* For a context's `ranks`. Fails if there are several, but the tool was built without MPI. */
bool launcher_ranks(cleave_ranks *ranks);

/* Another MPI's launcher starts each rank as a job of its own, and all would write one file. */
bool launcher_check(const cleave_context *context);

/* Whether all ranks succeeded. If not, each gets the message of the lowest that failed. */
bool all_ranks_succeed(cleave_context *context, bool succeeded);

#endif
