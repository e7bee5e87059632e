/* The ranks that a launcher has started. Each has a context of its own devices, on which it works
 * apart from the others, and all share one that spans the job. */
#ifndef RECON_SOLVER_JOB_H
#define RECON_SOLVER_JOB_H

#include "common/launcher.h"
#include "common/progress.h"
#include "recon/solver/geometry.h"

#include <cleave/cleave.h>

#include <stdatomic.h>

/* NULL stands for a process alone. All ranks make each call, up to job_work_apart. */
typedef struct job_ranks {
    /* Only for agreeing, so that it can be there before the settings are, and until the end. */
    cleave_context *talk;
    cleave_context *devices; /* of all ranks */
    uint32_t ranks_on_node;
    double part[2]; /* of all the work, from 0 to 1, at which this rank's starts and ends */
    atomic_bool is_called_off; /* another rank has failed */
    bool has_given_up;         /* for that reason */
} job_ranks;

bool job_start(job_ranks **started);
/* No rank returns before all have called it. */
void job_end(job_ranks *ranks);

/* Gives this rank's own context, which the caller destroys, also after a failure. */
bool job_start_devices(job_ranks *ranks, const char *selector, cleave_context **own);

/* Whether all ranks succeeded, as all_ranks_succeed. */
bool job_agree(const job_ranks *ranks, bool succeeded);

/* Each rank does its own work, and all get the same answer. What they count on their bars adds up
 * on `bar`. The work must not use the job's contexts. */
typedef bool (*own_work)(void *user, progress *bar);
bool job_work_apart(job_ranks *ranks, own_work work, void *user, progress *bar);

/* For work that is done apart to ask often. It fails once another rank has. */
bool job_goes_on(job_ranks *ranks);

/* This rank's run of `count` things, by its devices' speed. It starts at a multiple of `unit`, or
 * is empty. */
row_span job_share(const job_ranks *ranks, int count, int unit);

static inline cleave_context *job_talk(const job_ranks *ranks)
{
    return ranks ? ranks->talk : NULL;
}

static inline bool job_is_first_rank(const job_ranks *ranks)
{
    return is_first_rank(job_talk(ranks));
}

#endif
