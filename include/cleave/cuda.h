/* cleave in CUDA's types, for functions given to cleave_each. These use the program's own cudart.
 */
#ifndef CLEAVE_CUDA_H
#define CLEAVE_CUDA_H

#include <cleave/cleave.h>

#include <cuda_runtime_api.h>

static inline cudaStream_t cleave_part_stream(const cleave_part *part)
{
    return (cudaStream_t)part->stream;
}

/* For a function to return, as in `return cleave_cuda_status(cudaGetLastError())`. */
static inline cleave_status cleave_cuda_status(cudaError_t result)
{
    if (result == cudaErrorInsufficientDriver || result == cudaErrorNoDevice)
        return cleave_fail("%s; on a CPU device, launch with cleave_part_launch",
                           cudaGetErrorString(result));
    return result == cudaSuccess ? CLEAVE_OK : cleave_fail("%s", cudaGetErrorString(result));
}

/* The grid that covers the part's box with blocks of this many cells. */
static inline dim3 cleave_part_grid(const cleave_part *part, dim3 cells)
{
    dim3 grid = cells;
    grid.x = (unsigned)((part->box.size[0] + cells.x - 1) / cells.x);
    grid.y = (unsigned)((part->box.size[1] + cells.y - 1) / cells.y);
    grid.z = (unsigned)((part->box.size[2] + cells.z - 1) / cells.z);
    return grid;
}

typedef struct cleave_occupancy {
    int block_threads;   /* the block size that keeps most threads running on this device */
    int resident_blocks; /* how many of those it runs at once: the grid for a grid-stride loop */
} cleave_occupancy;

/* `kernel` is a __global__ function, and `shared_bytes` its dynamic shared memory. */
static inline cleave_status cleave_part_occupancy(const cleave_part *part, const void *kernel,
                                                  size_t shared_bytes, cleave_occupancy *best)
{
    struct cudaFuncAttributes limits;
    cudaError_t result = cudaFuncGetAttributes(&limits, kernel);
    best->block_threads = best->resident_blocks = 0;
    for (int threads = 32; result == cudaSuccess && threads <= limits.maxThreadsPerBlock;
         threads += 32) {
        int blocks = 0;
        result =
            cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared_bytes);
        blocks *= (int)part->device->multiprocessors;
        if (blocks * threads > best->resident_blocks * best->block_threads) {
            best->block_threads = threads;
            best->resident_blocks = blocks;
        }
    }
    if (result == cudaSuccess && !best->resident_blocks)
        return cleave_fail("no block of the kernel fits on %s", part->device->name);
    return cleave_cuda_status(result);
}

#endif
