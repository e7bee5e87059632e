// One sweep over a tile, at the speed of a copy. `finish(centre, laplacian, x, y, z)` gives a cell.
#ifndef STENCIL_SINGLE_STEP_CUH
#define STENCIL_SINGLE_STEP_CUH

#include "laplacian.cuh"

// A pack with the cell on each side of it. Loads of the cells that nothing uses are dropped.
struct wide_pack {
    real cells[PACK + 2];

    wide_pack() = default;

    __device__ explicit wide_pack(const real *first)
    {
        pack middle = load(first);
        cells[0] = __ldg(first - 1);
        cells[PACK + 1] = __ldg(first + PACK);
        UNROLLED (int i = 0; i < PACK; i++)
            cells[i + 1] = middle[i];
    }

    __device__ real operator[](int i) const
    {
        return cells[i + 1];
    }
};

// A thread's rows of one plane, with one more on each side.
struct patch {
    wide_pack rows[SWEEP_ROWS + 2];

    __device__ patch(const source &in, int x, int y, int z)
    {
        UNROLLED (int r = 0; r < SWEEP_ROWS + 2; r++)
            rows[r] = wide_pack(&in(x, min(y + r - 1, side(in, 1)), z));
    }

    __device__ real operator()(int i, int r) const
    {
        return rows[r + 1][i];
    }
};

template <bool ByDiagonals, typename Finish>
__device__ void sweep_plate(const source &in, const target &out, Finish finish)
{
    const int x = (blockIdx.x * blockDim.x + threadIdx.x) * PACK, height = side(in, 1);
    const int count = side(in, 0) - x, stride = gridDim.y * blockDim.y * SWEEP_ROWS;
#pragma unroll 1
    for (int y = (blockIdx.y * blockDim.y + threadIdx.y) * SWEEP_ROWS; count > 0 && y < height;
         y += stride) {
        const patch here(in, x, y, 0);
        UNROLLED (int r = 0; r < SWEEP_ROWS; r++) {
            pack result;
            UNROLLED (int i = 0; i < PACK; i++) {
                const real centre = here(i, r), west = here(i - 1, r), east = here(i + 1, r);
                const real north = here(i, r - 1), south = here(i, r + 1);
                result[i] =
                    finish(centre,
                           ByDiagonals ? five_point_by_diagonals(centre, north + west, south + east)
                                       : five_point(centre, west + east, north + south),
                           x + i, y + r, 0);
            }
            store_some(&out(x, y + r), result, y + r < height ? count : 0);
        }
    }
}

template <bool HasCorners>
__device__ real laplacian_in(const patch &below, const patch &here, const patch &above, int i,
                             int r)
{
    if (!HasCorners)
        return seven_point(here(i, r), here(i - 1, r) + here(i + 1, r),
                           here(i, r - 1) + here(i, r + 1), below(i, r) + above(i, r));
    auto column = [&](int x, int y) { return column_sums(here(x, y), below(x, y) + above(x, y)); };
    auto row = [&](int y) { return row_sums(column(i - 1, y), column(i, y), column(i + 1, y)); };
    return twenty_seven_point(row(r - 1).beside, row(r).own, row(r + 1).beside);
}

template <bool HasCorners, typename Finish>
__device__ void finish_patch(const patch &below, const patch &here, const patch &above,
                             const target &out, int3 first, int count, int height, Finish finish)
{
    const auto [x, y, z] = first;
    UNROLLED (int r = 0; r < SWEEP_ROWS; r++) {
        pack result;
        UNROLLED (int i = 0; i < PACK; i++)
            result[i] = finish(here(i, r), laplacian_in<HasCorners>(below, here, above, i, r),
                               x + i, y + r, z);
        store_some(&out(x, y + r, z), result, y + r < height ? count : 0);
    }
}

// Blocks start in the order x, y, z. Here y is cut into bands that each fill the GPU once, and come
// before z. A block then starts as the one below it ends, and finds their planes in the cache.
__device__ inline uint2 block_in_bands()
{
    unsigned multiprocessors;
    asm("mov.u32 %0, %%nsmid;" : "=r"(multiprocessors));
    const float fills = float(gridDim.x) * gridDim.y / (SWEEP_RESIDENT_BLOCKS * multiprocessors);
    const unsigned bands = max(__float2uint_rn(fills), 1), band = (gridDim.y + bands - 1) / bands;
    const unsigned turn = blockIdx.y + gridDim.y * blockIdx.z;
    const unsigned first = turn / (band * gridDim.z) * band, in_band = turn - first * gridDim.z;
    const unsigned across = min(band, gridDim.y - first);
    return {first + in_band % across, in_band / across};
}

// Where a thread's patches lie in the planes of a cube.
struct pillar {
    int x, y;
    int count, height; // the cells from x to the end of a row, and the rows of a plane
    unsigned block_z;
};

__device__ inline pillar own_pillar(const source &in)
{
    const auto [block_y, block_z] = block_in_bands();
    const int x = (blockIdx.x * blockDim.x + threadIdx.x) * PACK, count = side(in, 0) - x;
    const int y = (block_y * blockDim.y + threadIdx.y) * SWEEP_ROWS;
    return {x, y, count, side(in, 1), block_z};
}

// Each block takes one plane, and has the two beside it from the cache. Memory is then read and
// written in order, as by a copy, which marching blocks do not keep up.
template <typename Finish>
__device__ void sweep_layers(const source &in, const target &out, Finish finish)
{
    const auto [x, y, count, height, block_z] = own_pillar(in);
    const int z = block_z;
    if (count <= 0 || y >= height || z >= side(in, 2))
        return;
    const patch above(in, x, y, z + 1), here(in, x, y, z), below(in, x, y, z - 1);
    finish_patch<false>(below, here, above, out, {x, y, z}, count, height, finish);
}

// Each thread marches along z with three planes in registers.
template <bool HasCorners, typename Finish>
__device__ void sweep_cube(const source &in, const target &out, Finish finish)
{
    const auto [x, y, count, height, block_z] = own_pillar(in);
    const stretch planes(side(in, 2), block_z, gridDim.z);
    if (count <= 0 || y >= height || planes.first >= planes.end)
        return;
    patch below(in, x, y, planes.first - 1), here(in, x, y, planes.first);
#pragma unroll 1
    for (int z = planes.first; z < planes.end; z++) {
        patch above(in, x, y, z + 1);
        if (z + 2 <= planes.end)
            UNROLLED (int r = 0; r < SWEEP_ROWS; r++)
                prefetch(&in(x, min(y + r, height), z + 2));
        finish_patch<HasCorners>(below, here, above, out, {x, y, z}, count, height, finish);
        below = here;
        here = above;
    }
}

#endif
