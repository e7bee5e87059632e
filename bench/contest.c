#include "contest.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    MEDIAN = CONTEST_ROUNDS / 2
};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static bool time_steps(contestant side, int steps, double *seconds)
{
    double start = now();
    bool finished = side.run(side.work, steps);
    *seconds = (now() - start) / steps;
    return finished;
}

static int rising(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The two take turns, so that both see the same clocks and temperature. */
bool contest_time(contestant reference, contestant candidate, int steps, contest_times *times)
{
    for (int round = 0; round < CONTEST_ROUNDS; round++) {
        if (!time_steps(reference, steps, &times->reference[round]) ||
            !time_steps(candidate, steps, &times->candidate[round]))
            return false;
        times->ratios[round] = times->candidate[round] / times->reference[round];
    }
    qsort(times->reference, CONTEST_ROUNDS, sizeof(double), rising);
    qsort(times->candidate, CONTEST_ROUNDS, sizeof(double), rising);
    qsort(times->ratios, CONTEST_ROUNDS, sizeof(double), rising);
    return true;
}

void contest_print_headings(const char *title, int steps, const char *const headings[4])
{
    printf("%s: medians of %d rounds of %d steps, after a check that both give the same bytes\n",
           title, CONTEST_ROUNDS, steps);
    printf("%-23s %9s %9s %7s  %-13s %10s %10s  %s\n", "", headings[0], headings[1], "ratio",
           "range", headings[2], headings[3], "devices");
}

void contest_print_row(const char *name, const contest_times *times, const double figures[2],
                       const char *devices)
{
    printf("%-23s %9.1f %9.1f %7.3f  %5.3f-%-7.3f %10.1f %10.1f  %s\n", name,
           1e6 * times->reference[MEDIAN], 1e6 * times->candidate[MEDIAN], times->ratios[MEDIAN],
           times->ratios[0], times->ratios[CONTEST_ROUNDS - 1], figures[0], figures[1], devices);
    fflush(stdout);
}

void contest_print_rates(const char *name, const contest_times *times, double bytes_per_step,
                         const char *devices)
{
    const double rates[] = {1e-9 * bytes_per_step / times->reference[MEDIAN],
                            1e-9 * bytes_per_step / times->candidate[MEDIAN]};
    contest_print_row(name, times, rates, devices);
}
