/* Ways to do the same work, timed in turns by the wall clock. */
#ifndef BENCH_CONTEST_H
#define BENCH_CONTEST_H

#include "cli/failure.h"
#include "results/summary.h"

enum {
    MOST_ROUNDS = 99
};

typedef struct contestant {
    /* Returns when the steps are done. NULL for one that cannot take part. */
    bool (*run)(void *work, int steps);
    void *work;
} contestant;

/* For a rank that has none of a side's devices, and only waits for those that do. */
extern const contestant ELSEWHERE;

typedef struct contest_rules {
    int rounds;   /* or 0 for the usual number */
    int steps;    /* in a round, or 0 for as many as last some 60 ms on each side */
    bool is_fine; /* a percent matters, so rounds of long steps are lengthened */
} contest_rules;

/* Seconds are for one step. The ratio and the excess are the candidate's, round by round. */
typedef struct contest_times {
    summary reference, candidate, ratio, excess;
} contest_times;

/* The company starts together, and gets the time of its slowest rank. */
bool time_steps(contestant side, int steps, double *seconds_a_step);

bool contest_time(contestant reference, contestant candidate, contest_rules rules,
                  contest_times *times);
/* The same, from times that were taken elsewhere. It sorts them. */
contest_times contest_sum_up(double *reference, double *candidate, size_t rounds);

#endif
