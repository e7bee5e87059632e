// How threads find their cells in a tile.
#ifndef STENCIL_PLACES_CUH
#define STENCIL_PLACES_CUH

#include "pack.cuh"
#include "terms.h"

#include <cleave/view.cuh>

using source = cleave::view<const real>;
using target = cleave::view<real>;

__device__ inline int side(const cleave_view &view, int axis)
{
    return static_cast<int>(view.size[axis]);
}

// Calls `work(x, y, z, count)` for each of a thread's packs, in a grid of any height and depth.
template <typename Work> __device__ void for_own_packs(const cleave_view &view, Work work)
{
    const int x = (blockIdx.x * blockDim.x + threadIdx.x) * PACK, count = side(view, 0) - x;
#pragma unroll 1
    for (int z = blockIdx.z; count > 0 && z < side(view, 2); z += gridDim.z)
#pragma unroll 1
        for (int y = blockIdx.y * blockDim.y + threadIdx.y; y < side(view, 1);
             y += gridDim.y * blockDim.y)
            work(x, y, z, count);
}

// A block's stretch of the axis that it marches along. The blocks share the axis evenly.
struct stretch {
    int first, end;

    __device__ stretch(int cells, unsigned block, unsigned blocks)
    {
        int each = (cells + blocks - 1) / blocks;
        first = block * each;
        end = min(first + each, cells);
    }
};

// A free_box in a view's coordinates.
struct local_box : free_box {
    __device__ local_box(const free_box &box, const cleave_view &view)
    {
        UNROLLED (int axis = 0; axis < 3; axis++) {
            low[axis] = box.low[axis] - static_cast<int>(view.origin[axis]);
            high[axis] = box.high[axis] - static_cast<int>(view.origin[axis]);
        }
    }

    __device__ bool has(int axis, int cell) const
    {
        return cell >= low[axis] && cell < high[axis];
    }

    __device__ bool has(int x, int y, int z) const
    {
        return has(0, x) & has(1, y) & has(2, z);
    }

    __device__ bool covers(int axis, int first, int end) const
    {
        return first >= low[axis] && end <= high[axis];
    }
};

#endif
