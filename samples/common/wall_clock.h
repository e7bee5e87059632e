#ifndef COMMON_WALL_CLOCK_H
#define COMMON_WALL_CLOCK_H

#include <time.h>

/* From no particular start. */
static inline double wall_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

#endif
