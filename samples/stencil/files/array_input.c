#include "stencil/files/array_input.h"

#include "stencil/files/slabs.h"
#include "stencil/files/vocabulary.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static cleave_box reversed(cleave_box box)
{
    return (cleave_box){{box.origin[2], box.origin[1], box.origin[0]},
                        {box.size[2], box.size[1], box.size[0]}};
}

/* Fortran order is the usual order of the box with its axes reversed. */
static bool upload_reversed(const slab_walk *stored, cleave_array *array)
{
    slab_walk turned = *stored;
    turned.box = reversed(stored->box);
    turned.values = malloc(stored->bytes);
    if (!turned.values)
        return FAILURE("there is no host memory for a slab of the field");
    const int64_t nx = turned.box.size[0], ny = turned.box.size[1], nz = turned.box.size[2];
    for (int64_t y = 0; y < ny; y++) {
        for (int64_t z = 0; z < nz; z++) {
            for (int64_t x = 0; x < nx; x++) {
                int64_t from = (x * ny + y) * nz + z, to = (z * ny + y) * nx + x;
                if (stored->is_double)
                    ((double *)turned.values)[to] = ((const double *)stored->values)[from];
                else
                    ((float *)turned.values)[to] = ((const float *)stored->values)[from];
            }
        }
    }
    bool done = slab_upload(&turned, array);
    free(turned.values);
    return done;
}

static bool refuse_value(const npy_file *file, const slab_walk *stored, size_t index)
{
    const int64_t *size = stored->box.size, *origin = stored->box.origin, place = (int64_t)index;
    cleave_box cell = {.origin = {origin[0] + place % size[0],
                                  origin[1] + place / size[0] % size[1],
                                  origin[2] + place / size[0] / size[1]}};
    if (file->header.fortran_order)
        cell = reversed(cell);
    char plane[40] = "";
    if (file->header.rank == 3)
        snprintf(plane, sizeof plane, "plane %" PRId64 ", ", cell.origin[2]);
    return FAILURE("'%s' has a value that is not finite in %s, the first at %srow %" PRId64
                   ", column %" PRId64,
                   file->path, precision_name(stored->is_double), plane, cell.origin[1],
                   cell.origin[0]);
}

static bool check_finite(const npy_file *file, const slab_walk *stored)
{
    for (size_t i = 0; i < stored->cells; i++)
        if (!isfinite(slab_value(stored, i)))
            return refuse_value(file, stored, i);
    return true;
}

bool array_input_load(npy_file *file, const problem *posed, cleave_array *array)
{
    const bool is_reversed = file->header.fortran_order;
    const cleave_box whole = box_of_problem(posed);
    slab_walk walk;
    bool done = slab_walk_start(is_reversed ? reversed(whole) : whole, posed->is_double, &walk);
    while (done && slab_walk_next(&walk))
        done = npy_file_read(file, walk.cells, posed->is_double, walk.values) &&
               check_finite(file, &walk) &&
               (is_reversed ? upload_reversed(&walk, array) : slab_upload(&walk, array));
    slab_walk_end(&walk);
    return done;
}
