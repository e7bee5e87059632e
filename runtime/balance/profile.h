/* How the work lies along the grid, as far as the latest rounds of timings show it. */
#ifndef BALANCE_PROFILE_H
#define BALANCE_PROFILE_H

#include "base/arena.h"

#include <stdint.h>

enum {
    PROFILE_ROUNDS = 6
};

/* A place in the grid and the work before it, both from 0 to 1. */
typedef struct profile_point {
    double place, work;
} profile_point;

typedef struct work_profile {
    uint32_t partitions;
    uint32_t rounds;
    profile_point *cuts[PROFILE_ROUNDS]; /* each with partitions + 1 */
} work_profile;

/* Check the arena afterwards. */
void profile_create(work_profile *profile, arena *memory, uint32_t partitions);

/* With these shares, each partition had this much work, in any unit. */
void profile_add(work_profile *profile, const double *shares, const double *work);

/* The shares that give each partition its part of the work. The parts add up to 1. */
void profile_divide(const work_profile *profile, const double *parts, double *shares);

#endif
