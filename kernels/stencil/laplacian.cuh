// The Laplacians, in the one order of operations that single and fused steps share.
//
// Opposite neighbours are added first, so a mirrored ghost rounds exactly as its source does. That
// lets a fused pass step the ghosts like any other cells.
#ifndef STENCIL_LAPLACIAN_CUH
#define STENCIL_LAPLACIAN_CUH

#include "places.cuh"

// Each `along` is the sum of the two neighbours on that axis.
__device__ inline real five_point(real centre, real along_x, real along_y)
{
    return fma(real(-4), centre, along_x) + along_y;
}

// Where no ghost is mirrored. A cell's east and south are the north and west of the cell diagonally
// below, so a fused pass needs one addition less.
__device__ inline real five_point_by_diagonals(real centre, real north_west, real south_east)
{
    return fma(real(-4), centre, north_west + south_east);
}

__device__ inline real seven_point(real centre, real along_x, real along_y, real along_z)
{
    return fma(real(-6), centre, along_x + along_y) + along_z;
}

// CORNER_SCALE times the 27-point Laplacian: 14 for a face, 3 for an edge, 1 for a corner and -128
// for the centre. It is summed along z, then x, then y.

// What three cells along z give to the cells that are 0, 1 and 2 steps away in the plane.
struct column_sums {
    real own, beside, diagonal;

    column_sums() = default;

    __device__ column_sums(real centre, real along_z)
        : own(fma(real(14), along_z, real(-128) * centre)),
          beside(fma(real(3), along_z, real(14) * centre)), diagonal(fma(real(3), centre, along_z))
    {
    }
};

// What nine cells in x and z give to their own row, and to the next.
struct row_sums {
    real own, beside;

    row_sums() = default;

    __device__ row_sums(const column_sums &west, const column_sums &centre, const column_sums &east)
        : own(centre.own + (west.beside + east.beside)),
          beside(centre.beside + (west.diagonal + east.diagonal))
    {
    }
};

__device__ inline real twenty_seven_point(real north_beside, real own, real south_beside)
{
    return own + (north_beside + south_beside);
}

#endif
