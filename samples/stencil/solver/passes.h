/* The heat kernels that a problem can use, each of which takes some steps in one pass. */
#ifndef STENCIL_SOLVER_PASSES_H
#define STENCIL_SOLVER_PASSES_H

#include "stencil/solver/grid.h"

enum {
    MOST_PASSES = 8
};

typedef struct pass {
    uint32_t depth;
    cleave_kernel *kernel;
    launch_shape shape;
    uint64_t resident_blocks; /* of a fused kernel, on one partition */
} pass;

/* The single step first, and the deepest last. */
typedef struct pass_list {
    pass items[MOST_PASSES];
    size_t count;
} pass_list;

/* Those up to a depth that the devices can run. */
bool passes_load(grid *cells, uint32_t most_depth, pass_list *passes);

/* Fits their launches to the tiles, once the grid has arrays. */
void passes_fit(const grid *cells, pass_list *passes);

#endif
