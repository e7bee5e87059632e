/* A random launch of a generated kernel, wherever its arrays may be. */
#ifndef SOUNDNESS_SCENARIO_H
#define SOUNDNESS_SCENARIO_H

#include "arguments.h"
#include "plan/plan.h"
#include "support/testing.h"

enum {
    POINTER_COUNT = offsetof(arguments, w) / sizeof(void *),
    OPTIONAL_POINTER = offsetof(arguments, optional) / sizeof(void *),
    ARRAY_COUNT = POINTER_COUNT,
};

/* From its middle, every index of 32 bits stays inside. */
#define LARGEST_ARRAY_BYTES ((uint64_t)1 << 37)

typedef struct scenario {
    uint32_t grid[3], block[3];
    arguments values; /* but for the pointers */
    struct {
        uint32_t array; /* or PLAN_NO_ARRAY for a null pointer */
        uint64_t offset;
    } pointers[POINTER_COUNT];
    struct {
        uint64_t bytes;
        uint32_t alignment;
    } arrays[ARRAY_COUNT];
    int constants[CONSTANT_COUNT];
} scenario;

scenario scenario_draw(test_rng *rng);
/* Changes one or two things. */
void scenario_vary(scenario *launch, test_rng *rng);
void scenario_print(const scenario *launch);

/* Often one at an edge of the grid, or where an index meets an argument or overflows. */
block_range scenario_pick_block(const scenario *launch, test_rng *rng);

#endif
