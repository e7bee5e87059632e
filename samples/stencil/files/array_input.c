#include "stencil/files/array_input.h"

#include "stencil/files/slabs.h"
#include "stencil/files/vocabulary.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static cleave_box reversed(cleave_box box)
{
    return (cleave_box){{box.origin[2], box.origin[1], box.origin[0]},
                        {box.size[2], box.size[1], box.size[0]}};
}

/* Fortran order is the usual order of the box with its axes reversed. */
static bool turn_round(slab *part)
{
    part->box = reversed(part->box);
    if (part->cells <= 1)
        return true;
    const size_t bytes = part->cells * part->value_bytes;
    void *stored = malloc(bytes);
    if (!stored)
        return FAILURE("there is no host memory for a slab of the field");
    memcpy(stored, part->values, bytes);
    const int64_t nx = part->box.size[0], ny = part->box.size[1], nz = part->box.size[2];
    for (int64_t y = 0; y < ny; y++) {
        for (int64_t z = 0; z < nz; z++) {
            for (int64_t x = 0; x < nx; x++) {
                int64_t from = (x * ny + y) * nz + z, to = (z * ny + y) * nx + x;
                if (holds_doubles(part))
                    ((double *)part->values)[to] = ((const double *)stored)[from];
                else
                    ((float *)part->values)[to] = ((const float *)stored)[from];
            }
        }
    }
    free(stored);
    return true;
}

static bool refuse_value(const npy_file *file, const slab *stored, size_t index)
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
                   file->path, precision_name(holds_doubles(stored)), plane, cell.origin[1],
                   cell.origin[0]);
}

static bool check_finite(const npy_file *file, const slab *stored)
{
    for (size_t i = 0; i < stored->cells; i++)
        if (!isfinite(slab_value(stored, i)))
            return refuse_value(file, stored, i);
    return true;
}

static bool read_slab(slab *part, void *user)
{
    npy_file *file = user;
    return npy_file_seek(file, part->first_cell) &&
           npy_file_read(file, part->cells, holds_doubles(part), part->values) &&
           check_finite(file, part) && (!file->header.fortran_order || turn_round(part));
}

bool array_input_load(cleave_context *context, npy_file *file, const problem *posed,
                      cleave_array *array)
{
    slab_walk walk = slab_walk_of_field(context, posed, array);
    if (file->header.fortran_order)
        walk.whole = reversed(walk.whole);
    return slabs_upload(walk, read_slab, file);
}
