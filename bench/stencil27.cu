// A 27-point stencil that marches along z. A thread reads each plane once for all its rows, and
// keeps two partial sums a row in registers: 4.5 loads a cell in place of 27.
#include "stencil27.h"

#include <cleave/view.cuh>

// What a plane adds to a cell in it, and to the cells above and below that one.
struct contribution {
    float within, beside;
};

// The roundings are spelled out, so that a cell's bits don't depend on its place in a block.
__device__ static float weigh(float a, float x, float b, float y, float c, float z)
{
    return __fmaf_rn(a, x, __fmaf_rn(b, y, __fmul_rn(c, z)));
}

__device__ static void read_plane(const float *plane, const int (&rows)[STENCIL27_ROWS + 2],
                                  contribution (&adds)[STENCIL27_ROWS])
{
    float middle[STENCIL27_ROWS + 2], sides[STENCIL27_ROWS + 2];
#pragma unroll
    for (int j = 0; j < STENCIL27_ROWS + 2; j++) {
        const float *at = plane + rows[j];
        middle[j] = __ldg(at);
        sides[j] = __ldg(at - 1) + __ldg(at + 1);
    }
#pragma unroll
    for (int j = 0; j < STENCIL27_ROWS; j++) {
        float centre = middle[j + 1];
        float cross = sides[j + 1] + (middle[j] + middle[j + 2]);
        float diagonal = sides[j] + sides[j + 2];
        adds[j] = {
            weigh(STENCIL27_CENTRE, centre, STENCIL27_FACE, cross, STENCIL27_EDGE, diagonal),
            weigh(STENCIL27_FACE, centre, STENCIL27_EDGE, cross, STENCIL27_CORNER, diagonal)};
    }
}

__global__ void stencil27(cleave::view<const float> in, cleave::view<float> out)
{
    cleave::cell first = cleave::thread_cell();
    first.y *= STENCIL27_ROWS;
    first.z *= STENCIL27_PLANES;
    if (!out.contains(first))
        return;
    const int row_count = min(out.size[1] - first.y, 1LL * STENCIL27_ROWS);
    const int plane_count = min(out.size[2] - first.z, 1LL * STENCIL27_PLANES);

    // Rows past the box's end repeat the halo's, and their results are dropped.
    int rows[STENCIL27_ROWS + 2];
#pragma unroll
    for (int j = 0; j < STENCIL27_ROWS + 2; j++)
        rows[j] = min(j - 1, row_count) * static_cast<int>(in.row);

    const float *source = &in(first);
    float *target = &out(first);
    contribution below[STENCIL27_ROWS], level[STENCIL27_ROWS], above[STENCIL27_ROWS];
    read_plane(source - in.plane, rows, below);
    read_plane(source, rows, level);
#pragma unroll 2
    for (int z = 0; z < plane_count; z++, target += out.plane) {
        source += in.plane;
        read_plane(source, rows, above);
#pragma unroll
        for (int j = 0; j < STENCIL27_ROWS; j++) {
            if (j < row_count)
                target[j * out.row] = below[j].beside + level[j].within + above[j].beside;
            below[j] = level[j];
            level[j] = above[j];
        }
    }
}
