/* The grid and block for a 2D kernel whose threads each walk down part of a column. */
#ifndef STENCIL_LAUNCH_SHAPE_H
#define STENCIL_LAUNCH_SHAPE_H

#include <stdint.h>

typedef struct launch_shape {
    uint32_t grid[2], block[2];
    int rows_per_thread;
} launch_shape;

/* Covers the cells within CUDA's limits, for any field that fits in memory. */
launch_shape launch_shape_for(uint64_t nx, uint64_t ny);

#endif
