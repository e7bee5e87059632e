/* The kernel of the heat2d program on cleave, timed beside its plain launch. */
#ifndef BENCH_HEAT_H
#define BENCH_HEAT_H

#include "common/field.h"

#include <cleave/cleave.h>

enum {
    HEAT_ROUNDS = 7
};

typedef struct heat_case {
    const char *devices;
    cleave_route transfers;
    int steps; /* in a round */
} heat_case;

typedef struct heat_result {
    char devices[128];
    /* For each round, in rising order. Times are for one step. */
    double plain_seconds[HEAT_ROUNDS], seconds[HEAT_ROUNDS], ratios[HEAT_ROUNDS];
    uint64_t share_bytes;   /* both arrays, divided evenly */
    uint64_t largest_bytes; /* the most that a partition held */
} heat_result;

/* Fails unless both give the same bytes. */
bool heat_measure(const field *plate, const heat_case *setup, heat_result *result);

#endif
