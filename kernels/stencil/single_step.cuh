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

template <int Rows, typename Finish>
__device__ void sweep_plate(const source &in, const target &out, Finish finish)
{
    const int x = (blockIdx.x * blockDim.x + threadIdx.x) * PACK, height = side(in, 1);
    const int count = side(in, 0) - x, stride = gridDim.y * blockDim.y * Rows;
#pragma unroll 1
    for (int y = (blockIdx.y * blockDim.y + threadIdx.y) * Rows; count > 0 && y < height;
         y += stride) {
        wide_pack rows[Rows + 2];
        UNROLLED (int r = 0; r < Rows + 2; r++)
            rows[r] = wide_pack(&in(x, min(y + r - 1, height)));
        UNROLLED (int r = 0; r < Rows; r++) {
            const wide_pack &here = rows[r + 1];
            pack result;
            UNROLLED (int i = 0; i < PACK; i++)
                result[i] = finish(
                    here[i],
                    five_point(here[i], here[i - 1] + here[i + 1], rows[r][i] + rows[r + 2][i]),
                    x + i, y + r, 0);
            store_some(&out(x, y + r), result, y + r < height ? count : 0);
        }
    }
}

// A thread's rows of one plane, with one more on each side.
template <int Rows> struct patch {
    wide_pack rows[Rows + 2];

    __device__ patch(const source &in, int x, int y, int z)
    {
        UNROLLED (int r = 0; r < Rows + 2; r++)
            rows[r] = wide_pack(&in(x, min(y + r - 1, side(in, 1)), z));
    }

    __device__ real operator()(int i, int r) const
    {
        return rows[r + 1][i];
    }
};

template <bool HasCorners, typename Patch>
__device__ real laplacian_in(const Patch &below, const Patch &here, const Patch &above, int i,
                             int r)
{
    if (!HasCorners)
        return seven_point(here(i, r), here(i - 1, r) + here(i + 1, r),
                           here(i, r - 1) + here(i, r + 1), below(i, r) + above(i, r));
    auto column = [&](int x, int y) { return column_sums(here(x, y), below(x, y) + above(x, y)); };
    auto row = [&](int y) { return row_sums(column(i - 1, y), column(i, y), column(i + 1, y)); };
    return twenty_seven_point(row(r - 1).beside, row(r).own, row(r + 1).beside);
}

// Each thread marches along z with three planes in registers.
template <int Rows, bool HasCorners, int Unroll, typename Finish>
__device__ void sweep_cube(const source &in, const target &out, Finish finish, unsigned band)
{
    const unsigned turn = blockIdx.y + gridDim.y * blockIdx.z,
                   first = turn / (band * gridDim.z) * band;
    const unsigned in_band = turn - first * gridDim.z, across = min(band, gridDim.y - first);
    const unsigned block_y = first + in_band % across, block_z = in_band / across;
    const int x = (blockIdx.x * blockDim.x + threadIdx.x) * PACK, count = side(in, 0) - x;
    const int y = (block_y * blockDim.y + threadIdx.y) * Rows, height = side(in, 1);
    const stretch planes(side(in, 2), block_z, gridDim.z);
    if (count <= 0 || y >= height || planes.first >= planes.end)
        return;
    patch<Rows> below(in, x, y, planes.first - 1), here(in, x, y, planes.first);
#pragma unroll 1
    for (int z = planes.first; z < planes.end; z++) {
        patch<Rows> above(in, x, y, z + 1);
        if (Unroll && z + 1 + Unroll <= planes.end)
            UNROLLED (int r = 0; r < Rows; r++)
                prefetch(&in(x, min(y + r, height), z + 1 + Unroll));
        UNROLLED (int r = 0; r < Rows; r++) {
            pack result;
            UNROLLED (int i = 0; i < PACK; i++)
                result[i] = finish(here(i, r), laplacian_in<HasCorners>(below, here, above, i, r),
                                   x + i, y + r, z);
            store_some(&out(x, y + r, z), result, y + r < height ? count : 0);
        }
        below = here;
        here = above;
    }
}

#endif
