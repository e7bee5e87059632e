#include "stencil/files/slabs.h"

#include <stdlib.h>

int64_t slab_cell_limit = 1 << 23;

cleave_box box_of_problem(const problem *posed)
{
    const uint64_t *shape = posed->shape;
    return (cleave_box){.size = {(int64_t)shape[0], (int64_t)shape[1], (int64_t)shape[2]}};
}

static int64_t lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static size_t value_bytes(const slab_walk *walk)
{
    return walk->is_double ? sizeof(double) : sizeof(float);
}

bool slab_walk_start(cleave_box whole, bool is_double, slab_walk *walk)
{
    *walk = (slab_walk){.whole = whole, .box = whole, .is_double = is_double};
    /* Once an axis is cut, the limit leaves room for only one cell along the later ones. */
    int64_t cells = 1;
    for (int axis = 0; axis < 3; axis++) {
        walk->full_size[axis] = lesser(whole.size[axis], slab_cell_limit / cells);
        cells *= walk->full_size[axis];
    }
    walk->values = malloc((size_t)cells * value_bytes(walk));
    return walk->values || FAILURE("there is no host memory for a slab of the field");
}

static int64_t cells_left(const slab_walk *walk, int axis)
{
    return walk->whole.origin[axis] + walk->whole.size[axis] - walk->box.origin[axis];
}

static bool move_on(slab_walk *walk)
{
    for (int axis = 0; axis < 3; axis++) {
        walk->box.origin[axis] += walk->full_size[axis];
        if (cells_left(walk, axis) > 0)
            return true;
        walk->box.origin[axis] = walk->whole.origin[axis];
    }
    return false;
}

bool slab_walk_next(slab_walk *walk)
{
    if (walk->cells && !move_on(walk))
        return false;
    walk->cells = 1;
    for (int axis = 0; axis < 3; axis++) {
        walk->box.size[axis] = lesser(walk->full_size[axis], cells_left(walk, axis));
        walk->cells *= (size_t)walk->box.size[axis];
    }
    walk->bytes = walk->cells * value_bytes(walk);
    return true;
}

void slab_walk_end(slab_walk *walk)
{
    free(walk->values);
    walk->values = NULL;
}

bool slab_download(slab_walk *walk, cleave_array *array)
{
    const cleave_transfer_desc desc = {.box = &walk->box};
    return SUCCEEDS(cleave_array_download_with(array, walk->values, &desc));
}

bool slab_upload(const slab_walk *walk, cleave_array *array)
{
    const cleave_transfer_desc desc = {.box = &walk->box};
    return SUCCEEDS(cleave_array_upload_with(array, walk->values, &desc));
}
