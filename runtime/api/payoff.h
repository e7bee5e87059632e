/* With CLEAVE_SPLIT_AUTO: what a kernel's launches are thought to cost, and whether to split them.
 */
#ifndef API_PAYOFF_H
#define API_PAYOFF_H

#include "api/objects.h"
#include "plan/payoff.h"

enum {
    /* Launches of a kernel are alike if their counts of threads have the same highest bit. */
    LAUNCH_SIZES = 64,
    WEIGHED_ARRAYS = 16, /* further ones count with the last */
};

/* What the pieces of a cut touch. It is worked out once for a run of like launches. */
typedef struct cut_bytes {
    uint64_t analysis;
    uint32_t pieces;
    uint64_t touched;
    uint64_t shared[WEIGHED_ARRAYS]; /* beyond one copy */
} cut_bytes;

typedef struct launch_history {
    payoff_ledger ledger;
    cut_bytes bytes;
    uint64_t launches;
    uint64_t latest_call;
    uint32_t analyses_in_a_row;
    bool stays_whole; /* by a margin that needs no look at each launch */

    double guessed_seconds;
    /* The latest two timings over their guesses, or 0. */
    double corrections[2];
    exec_ticket *timing;
    double timed_guess; /* of the busiest piece */
} launch_history;

struct launch_job;

/* Before the analysis: plans the launch on one partition, if like ones were far too small to split
 * and gathering its arrays costs less than their analyses have. Else it leaves `decided` empty. */
cleave_status payoff_plan_small(struct launch_job *job, planned *decided);
/* Replaces a split plan by one for one partition, if that is better. */
cleave_status payoff_weigh(struct launch_job *job, planned *decided);
/* A ticket to time the launch with, which the history keeps; or NULL. */
exec_ticket *payoff_timing(struct launch_job *job, const plan *steps);

void payoff_release(launch_history *history);

#endif
