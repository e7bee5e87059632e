#include "cells.h"

#include <cleave/view.cuh>

using cleave::cell;
using cleave::view;

__device__ static uint8_t *bytes_of(const cleave_view &of, cell at)
{
    return static_cast<uint8_t *>(of.data) +
           (at.x + at.y * of.row + at.z * of.plane) * of.element_size;
}

__device__ static point in_array(const cleave_view &of, cell at)
{
    return {{of.origin[0] + at.x, of.origin[1] + at.y, of.origin[2] + at.z}};
}

// Visits a cell of the box, and the halo cells to which it is the nearest.
template <typename Visit>
__device__ static void visit_nearest(const cleave_view &of, cell own, const margins &halo,
                                     Visit visit)
{
    auto first = [&](long long at, int axis) { return at == 0 ? -halo.before[axis] : at; };
    auto last = [&](long long at, int axis) {
        return at == of.size[axis] - 1 ? at + halo.after[axis] : at;
    };
    for (long long z = first(own.z, 2); z <= last(own.z, 2); z++)
        for (long long y = first(own.y, 1); y <= last(own.y, 1); y++)
            for (long long x = first(own.x, 0); x <= last(own.x, 0); x++) {
                int axes_outside = (x != own.x) + (y != own.y) + (z != own.z);
                if (!halo.star || axes_outside <= 1)
                    visit(cell{x, y, z}, axes_outside > 0);
            }
}

// Brings a halo of any width out, through an array that has only the tile's cells.
__global__ void digest(view<const uint8_t> in, view<uint32_t> out, margins halo)
{
    cell own = cleave::thread_cell();
    if (!out.contains(own))
        return;
    uint32_t sum = 0;
    visit_nearest(in, own, halo, [&](cell at, bool) {
        sum += cell_digest(in_array(in, at), bytes_of(in, at), in.element_size);
    });
    out(own) = sum;
}

// Paints the columns from `first_column` on, and scribbles on the halo beside them.
__global__ void paint(view<uint8_t> out, uint32_t key, long long first_column, margins scribble)
{
    cell own = cleave::thread_cell();
    if (out.contains(own) && out.origin[0] + own.x >= first_column)
        visit_nearest(out, own, scribble, [&](cell at, bool in_halo) {
            cell_paint(in_array(out, at), in_halo ? ~key : key, bytes_of(out, at),
                       out.element_size);
        });
}

__global__ void shift(view<const int> in, view<int> out, int dx, int dy)
{
    auto [x, y, z] = cleave::thread_cell();
    if (out.contains(x, y, z))
        out(x, y, z) = in(x + dx, y + dy, z);
}

__global__ void store_beside(view<int> out, int dx)
{
    auto [x, y, z] = cleave::thread_cell();
    if (out.contains(x, y, z))
        out(x + dx, y, z) = 1;
}

// Each has a cell more than `out` along its own axis.
__global__ void divergence(view<const int> u, view<const int> v, view<int> out)
{
    auto [x, y, z] = cleave::thread_cell();
    if (out.contains(x, y))
        out(x, y) = u(x + 1, y) - u(x, y) + v(x, y + 1) - v(x, y);
}

// For a grid of any size along x.
__global__ void look_up(view<int> values, const int *table)
{
    auto [first, y, z] = cleave::thread_cell();
    for (long long x = first; values.contains(x, y, z); x += gridDim.x * blockDim.x)
        values(x, y, z) = table[values(x, y, z) & 255];
}

__global__ void plain_pointer(int *values)
{
    values[threadIdx.x] = 0;
}

__global__ void count_beside(view<int> out, int dx)
{
    auto [x, y, z] = cleave::thread_cell();
    if (out.contains(x, y))
        atomicAdd(&out(x + dx, y), 1);
}

__global__ void difference_along_y(view<const int> centres, view<int> faces)
{
    auto [x, y, z] = cleave::thread_cell();
    if (faces.contains(x, y))
        faces(x, y) = centres(x, y + 1) - centres(x, y - 1);
}

__constant__ int addend = 7;
__device__ int last_added;

__global__ void add_constant(view<int> out)
{
    cell at = cleave::thread_cell();
    if (out.contains(at))
        out(at) += addend;
}

__device__ int pointed_at = 5;
__device__ int *pointer = &pointed_at;

__global__ void add_through_pointer(view<int> out)
{
    cell at = cleave::thread_cell();
    if (out.contains(at))
        out(at) += *pointer;
}

__global__ void note_constant(view<int>)
{
    last_added = addend;
}

__global__ void take_western(view<int> cells)
{
    cell at = cleave::thread_cell();
    if (at.x == 0 && cells.contains(at))
        cells(at) = cells(-1, at.y);
}
