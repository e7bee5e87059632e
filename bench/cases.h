/* The cases of cleave-bench. Each checks its results, then prints a table. */
#ifndef BENCH_CASES_H
#define BENCH_CASES_H

#include "common/failure.h"

#include <stdint.h>

typedef struct options {
    uint64_t plate[2];
    uint64_t cube;
    uint64_t numbers;
    int steps;           /* in a round */
    const char *devices; /* or NULL for the case's own */
    const char *program; /* or NULL for all */
} options;

/* The kernel of the heat2d program on cleave, beside its plain launch. */
bool bench_heat(const options *wish);
/* The programs in tests/programs under `cleave run`, beside themselves alone. */
bool bench_run(const options *wish);
/* A 27-point stencil on tiles, beside one partition. */
bool bench_tiles(const options *wish);
/* Sums and dot products, beside one partition. */
bool bench_reduce(const options *wish);
/* The measurement that decides each link's route, at a larger size. */
bool bench_links(const options *wish);
/* The analysis of the launches in tests/programs, on the host. */
bool bench_infer(const options *wish);

#endif
