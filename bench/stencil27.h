/* The 27-point stencil's weights and launch shape. */
#ifndef BENCH_STENCIL27_H
#define BENCH_STENCIL27_H

/* They add up to 1, so values neither grow nor vanish. */
#define STENCIL27_CENTRE (22.0F / 128)
#define STENCIL27_FACE (7.0F / 128)
#define STENCIL27_EDGE (4.0F / 128)
#define STENCIL27_CORNER (2.0F / 128)

/* A thread takes this many rows of one column, through this many planes. */
enum {
    STENCIL27_ROWS = 4,
    STENCIL27_PLANES = 32
};

#ifndef __CUDACC__

#include <cleave/cleave.h>

static inline cleave_status stencil27_launch(cleave_kernel *kernel, cleave_array *in,
                                             cleave_array *out)
{
    return cleave_launch(
        kernel, &(cleave_launch_desc){
                    .block = {128, 2},
                    CLEAVE_ARGS(CLEAVE_READS(in),
                                CLEAVE_WRITES(out, .cells_per_block = {128, 2 * STENCIL27_ROWS,
                                                                       STENCIL27_PLANES}))});
}

#endif

#endif
