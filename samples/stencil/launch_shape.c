#include "stencil/launch_shape.h"

enum {
    BLOCK_THREADS = 256,
    WIDEST_BLOCK = 128,
    USUAL_ROWS_PER_THREAD = 8,
    MOST_BLOCKS_ALONG_Y = 65535,
};

static uint64_t divide_up(uint64_t value, uint64_t divisor)
{
    return (value + divisor - 1) / divisor;
}

launch_shape launch_shape_for(uint64_t nx, uint64_t ny)
{
    /* A narrow plate gets narrow blocks, or most threads would have no cell. */
    uint32_t width = 1;
    while (width < WIDEST_BLOCK && width < nx)
        width *= 2;
    uint32_t height = BLOCK_THREADS / width;
    uint64_t rows = divide_up(ny, (uint64_t)height * MOST_BLOCKS_ALONG_Y);
    if (rows < USUAL_ROWS_PER_THREAD)
        rows = USUAL_ROWS_PER_THREAD;
    return (launch_shape){
        .grid = {(uint32_t)divide_up(nx, width), (uint32_t)divide_up(ny, height * rows)},
        .block = {width, height},
        .rows_per_thread = (int)rows,
    };
}
