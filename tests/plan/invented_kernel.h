/* A kernel that is nothing but its footprints, to launch on the model machine. */
#ifndef TESTS_PLAN_INVENTED_KERNEL_H
#define TESTS_PLAN_INVENTED_KERNEL_H

#include "machine_model.h"

#include "plan/reach.h"

static const uint32_t IN_ORDER[MODEL_ARRAYS] = {0, 1, 2};
static const uint32_t SWAPPED[MODEL_ARRAYS] = {1, 0, 2};

/* Atomics on every `members`-th 8 bytes that are within a use's reach. */
typedef struct atomic_use {
    atomic_kind kind;
    uint64_t member, members; /* 0 members for no atomics */
} atomic_use;

/* A kernel's use of one array. */
typedef struct use {
    bool reads, writes;
    bool transposed;   /* the grid's x and y axes are the array's y and x */
    bool grid_stride;  /* blocks take turns along all of the array */
    uint64_t sparsity; /* above 1, it writes only every so many cells */
    reach_rule rule;
    atomic_use atomics[2];
} use;

typedef struct kernel {
    array_layout layouts[MODEL_ARRAYS];
    use uses[MODEL_ARRAYS];
    uint32_t grid[3];
    uint64_t overlap_from_bytes;
    uint64_t times_asked; /* for footprints */
} kernel;

/* Every kernel has the same key, so the cache must notice by itself when footprints differ. */
const plan *launch(model *machine, kernel *code, const uint32_t *order, launch_placement placement);

#endif
