/* Two ways to do the same work, timed in turns and printed as a row of a table. */
#ifndef BENCH_CONTEST_H
#define BENCH_CONTEST_H

#include "common/failure.h"

enum {
    CONTEST_ROUNDS = 7
};

typedef struct contestant {
    /* Returns when the steps are done. */
    bool (*run)(void *work, int steps);
    void *work;
} contestant;

/* For each round, in rising order. Times are for one step, by the wall clock. */
typedef struct contest_times {
    double reference[CONTEST_ROUNDS], candidate[CONTEST_ROUNDS], ratios[CONTEST_ROUNDS];
} contest_times;

bool contest_time(contestant reference, contestant candidate, int steps, contest_times *times);

/* The headings of the two times, and of two figures of the case's own. */
void contest_print_headings(const char *title, int steps, const char *const headings[4]);
void contest_print_row(const char *name, const contest_times *times, const double figures[2],
                       const char *devices);
/* The same, where the figures are the GB/s of each. */
void contest_print_rates(const char *name, const contest_times *times, double bytes_per_step,
                         const char *devices);

#endif
