/* How the stencil kernels share out the cells, for them and for their launches. */
#ifndef STENCIL_SHAPES_H
#define STENCIL_SHAPES_H

enum {
    LANES = 32,
    PACK_BYTES = 16, /* of the widest load */

    /* Single steps: the rows of a thread, and the threads of a block. */
    SWEEP_ROWS = 2,
    SWEEP_THREADS = 128,
    SWEEP_RESIDENT_BLOCKS = 7, /* on a multiprocessor, with 7 points */
    WAVE_REACH = 4,

    PLATE_PACKS = 2, /* of a thread's row, in a fused pass */
    CUBE_STAGES = 5, /* the planes that a fused block has in shared memory */
};

/* The fused kernels, the shallowest first. */

/* X(depth) */
#define PLATE_PASSES(X) X(2) X(5) X(10)

/* X(points, depth, the rows of a warp, warps). The first two fit in 64 KiB of shared memory. */
#define CUBE_PASSES(X) X(7, 2, 2, 8) X(27, 2, 2, 6) X(27, 4, 4, 8) X(7, 4, 5, 8)

/* Each warp has two seams for each step, in two sets. Without corners the first step needs none. */
#define CUBE_SEAM_SETS(points, depth) ((points) == 7 ? (depth)-1 : (depth))
#define CUBE_SHARED_BYTES(points, depth, rows, warps) \
    ((CUBE_STAGES * (rows) + 4 * CUBE_SEAM_SETS(points, depth)) * (warps)*LANES * PACK_BYTES)

#endif
