/* With CLEAVE_SPLIT_AUTO: what a kernel's launches are thought to cost, and whether to split them.
 *
 * Finding out has a price too. A look, which analyses a launch and plans its pieces, can take as
 * long as hundreds of small launches. So a launch passes three stages, each dearer than the one
 * before, and leaves at the first that can tell that it stays whole. */
#ifndef API_LAUNCH_PAYOFF_H
#define API_LAUNCH_PAYOFF_H

#include "api/entry.h"
#include "balance/payoff.h"

enum {
    /* Launches of a kernel are alike if their counts of threads have the same highest bit. */
    LAUNCH_SIZES = 64,
    WEIGHED_ARRAYS = 16,       /* further ones count with the last */
    LEAST_LAUNCHES_APART = 64, /* of timings, and of counts of turns */
    /* The first after a pause finds the workers asleep, and any may be disturbed. */
    TIMINGS_IN_A_ROW = 3,
};

/* What the pieces of a cut touch. It is worked out once for a run of like launches. */
typedef struct cut_bytes {
    uint64_t analysis;
    uint32_t pieces;
    uint64_t touched;
    uint64_t shared[WEIGHED_ARRAYS]; /* beyond one copy */
} cut_bytes;

/* How long like launches take on one partition: a guess, and timings that correct it. */
typedef struct launch_estimate {
    double guessed_seconds;
    bool is_rough; /* the guess was not made from the latest launch's own footprints */
    /* The latest timings over their guesses, or 0. */
    double corrections[TIMINGS_IN_A_ROW];
    exec_ticket *timing;
    double timed_guess;    /* of the busiest GPU */
    uint32_t timed_pieces; /* on it */

    uint64_t timings, launches_untimed;
    double timed_at, pause_seconds;
} launch_estimate;

typedef struct launch_history {
    payoff_ledger ledger;
    cut_bytes bytes;
    launch_estimate estimate;
    uint64_t launches;
    uint64_t latest_call;
    uint32_t analyses_in_a_row;

    bool is_open;           /* split, or so nearly that each launch is weighed */
    bool has_clashed;       /* the latest look found no safe cut */
    double forgone_seconds; /* the most that splitting could have saved since that look */
    double look_seconds;
    uint32_t idle_looks; /* that left the launch whole */
} launch_history;

struct launch_job;

/* Whether a new array of this size is first held by one partition, in place of being spread. */
bool payoff_starts_on_the_first(const cleave_context *context, uint64_t bytes);

/* The stages. The first two plan the launch on one partition, or leave `decided` empty. */
cleave_status payoff_plan_unanalysed(struct launch_job *job, planned *decided);
cleave_status payoff_plan_uncut(struct launch_job *job, planned *decided);
/* Replaces a split plan by one for one partition, if that is better. */
cleave_status payoff_weigh(struct launch_job *job, planned *decided);

/* A ticket to time the launch with, which the history keeps; or NULL. */
exec_ticket *payoff_timing(struct launch_job *job, const plan *steps);

void payoff_release(launch_history *history);

/* payoff_model.c: what follows from a launch's shape, its kernel and the devices. */

void model_count_bytes(struct launch_job *job, const plan_cut *cut, cut_bytes *bytes);
/* On one partition. If `bytes` were never counted, it takes the most that they can be. */
double model_seconds(const struct launch_job *job, const cut_bytes *bytes);
/* What the first partition reads and writes in a time, if nothing else holds it up. */
uint64_t model_bytes_in(const struct launch_job *job, double seconds);
/* Of a launch's time, what the slowest piece of a cut would take; and the least for any cut. */
double model_busiest_share(const struct launch_job *job, const plan_cut *cut);
double model_least_share(const struct launch_job *job);

/* payoff_estimate.c */

double estimate_seconds(const launch_estimate *estimate);
void estimate_revise(launch_estimate *estimate, double guessed_seconds);
/* Once for each launch: takes in a timing that has ended. */
void estimate_collect(launch_estimate *estimate);
bool estimate_wants_timing(const launch_estimate *estimate);
/* For a timing that will span this share of the whole launch's work, in so many pieces. NULL if
 * memory has run out. */
exec_ticket *estimate_begin_timing(launch_estimate *estimate, engine *core, double share,
                                   uint32_t pieces);

#endif
