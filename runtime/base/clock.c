#include "base/clock.h"

#include <math.h>
#include <sched.h>
#include <time.h>

static const double SPIN_SECONDS = 500e-6;
static const double LONGEST_SLEEP_SECONDS = 1e-3;
static const double SLEEP_SHARE = 1.0 / 128;

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void clock_pause_since(double started)
{
    double waited = clock_seconds() - started;
    if (waited < SPIN_SECONDS) {
        sched_yield();
        return;
    }
    double seconds = fmin(waited * SLEEP_SHARE, LONGEST_SLEEP_SECONDS);
    nanosleep(&(struct timespec){.tv_nsec = (long)(seconds * 1e9)}, NULL);
}
