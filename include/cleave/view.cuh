// Indexing for kernels that take views. It needs no other header of CUDA's or the host's.
//
//     __global__ void step(cleave::view<const float> in, cleave::view<float> out)
//     {
//         auto [x, y, z] = cleave::thread_cell();
//         if (out.contains(x, y))
//             out(x, y) = (in(x - 1, y) + in(x + 1, y) + in(x, y - 1) + in(x, y + 1)) / 4;
//     }
#ifndef CLEAVE_VIEW_CUH
#define CLEAVE_VIEW_CUH

#include "view.h"

namespace cleave
{

// Counted from the first cell of a view's box. Add view.origin for the place in the array.
struct cell {
    long long x, y, z;
};

template <typename T> struct view : cleave_view {
    view() = default;

    __host__ __device__ view(const cleave_view &untyped) : cleave_view(untyped)
    {
    }

    __host__ __device__ T &operator()(long long x, long long y = 0, long long z = 0) const
    {
        return static_cast<T *>(data)[x + y * row + z * plane];
    }

    __host__ __device__ T &operator()(cell at) const
    {
        return (*this)(at.x, at.y, at.z);
    }

    // Whether the cell is in the box, and not in its halo or beyond.
    __host__ __device__ bool contains(long long x, long long y = 0, long long z = 0) const
    {
        return x >= 0 && x < size[0] && y >= 0 && y < size[1] && z >= 0 && z < size[2];
    }

    __host__ __device__ bool contains(cell at) const
    {
        return contains(at.x, at.y, at.z);
    }
};

// This thread's cell, in a launch with a thread for each.
__device__ inline cell thread_cell()
{
    return {static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x,
            blockIdx.y * blockDim.y + threadIdx.y, blockIdx.z * blockDim.z + threadIdx.z};
}

} // namespace cleave

#endif
