/* A tool that mpirun or srun has started as one of several ranks. */
#ifndef COMMON_LAUNCHER_H
#define COMMON_LAUNCHER_H

#include "cli/failure.h"

#include <cleave/cleave.h>

/* From the launcher's variables, so they are known before MPI starts. Otherwise rank 0 of 1. */
uint32_t launcher_rank(void);
uint32_t launcher_rank_count(void);

/* For a context's `ranks`. Fails if there are several, but the tool was built without MPI. */
bool launcher_ranks(cleave_ranks *ranks);

/* Another MPI's launcher starts each rank as a job of its own, and all would write one file. */
bool launcher_check(const cleave_context *context);

/* A context beside the program's main one, to which the variables for shares and a trace belong. */
bool side_context_create(cleave_context_desc desc, cleave_context **context);

/* A context of those ranks with no work, for agreeing while no other context exists. It is NULL for
 * one process, which the functions below accept. */
bool ranks_meet(cleave_ranks ranks, cleave_context **meeting);

/* The same for all ranks of the job, checked. */
bool launcher_meet(cleave_context **meeting);

/* Destroys a meeting once all ranks have come. The launcher ends them all when one fails, so what
 * they have to say must be said before. */
void ranks_part(cleave_context *meeting);

/* Whether all ranks succeeded. If not, each gets the message of the lowest that failed. */
bool all_ranks_succeed(cleave_context *context, bool succeeded);

/* Each replaces a rank's own value by that of all ranks. The sum wraps round. */
bool ranks_greatest(cleave_context *context, double *value);
bool ranks_least(cleave_context *context, double *value);
bool ranks_sum(cleave_context *context, uint64_t *value);

/* Replaces a rank's own value, of up to 32 bytes, by that of rank 0. */
bool ranks_take_first(cleave_context *context, void *value, size_t bytes);

static inline bool is_first_rank(const cleave_context *context)
{
    return cleave_context_rank(context) == 0;
}

#endif
