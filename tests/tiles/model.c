#include "tiles/model.h"

#include <stdlib.h>

static int larger(uint32_t a, uint32_t b)
{
    return (int)(a > b ? a : b);
}

static void adopt_tiles(model *array, const cleave_tile_desc *tiles)
{
    size_t element_size = array->info.element_size;
    array->halo.star = tiles->star;
    array->constants = calloc(3, element_size);
    assert_non_null(array->constants);
    for (size_t axis = 0; axis < 3; axis++) {
        array->halo.before[axis] = larger(tiles->halo[axis], tiles->halo_before[axis]);
        array->halo.after[axis] = larger(tiles->halo[axis], tiles->halo_after[axis]);
        array->edges[axis] = tiles->edges[axis];
        if (tiles->constants[axis])
            memcpy(array->constants + axis * element_size, tiles->constants[axis], element_size);
    }
    assert_in_range(array->partitions, 1, MOST_PARTITIONS);
    for (size_t p = 0; p < array->partitions; p++)
        OK(cleave_array_tile(array->array, p, &array->tiles[p]));
}

model model_create(cleave_context *context, cleave_array_desc desc, uint64_t seed)
{
    model array = {.array = test_array(context, desc, NULL)};
    OK(cleave_array_describe(array.array, &array.info));
    for (int axis = 0; axis < 3; axis++)
        array.all.size[axis] = desc.shape[axis] ? (int64_t)desc.shape[axis] : 1;
    assert_memory_equal(array.info.shape, array.all.size, sizeof array.info.shape);
    assert_int_equal(array.info.bytes, (uint64_t)box_cells(array.all) * desc.element_size);
    assert_int_equal(array.info.address == NULL, desc.tiles != NULL);
    array.truth = view_packed(test_new_bytes(seed, array.info.bytes), array.all, desc.element_size);
    OK(cleave_array_upload(array.array, array.truth.data));
    if (desc.tiles) {
        array.partitions = cleave_context_partition_count(context);
        adopt_tiles(&array, desc.tiles);
    }
    return array;
}

model model_of_ints(cleave_context *context, point shape, const cleave_tile_desc *tiles)
{
    static uint64_t seed;
    cleave_array_desc desc = {.element_size = sizeof(int), .tiles = tiles};
    memcpy(desc.shape, shape.on, sizeof desc.shape);
    return model_create(context, desc, ++seed);
}

void model_destroy(model *array)
{
    cleave_array_destroy(array->array);
    free(array->truth.data);
    free(array->constants);
}

/* One fold at a time, so that it shares no formula with the library. */
static int64_t fold(cleave_edge edge, int64_t at, int64_t size)
{
    while (at < 0 || at >= size) {
        if (edge == CLEAVE_EDGE_PERIODIC)
            at += at < 0 ? size : -size;
        else if (edge == CLEAVE_EDGE_CLAMP || size == 1)
            at = at < 0 ? 0 : size - 1;
        else if (edge == CLEAVE_EDGE_MIRROR)
            at = at < 0 ? -1 - at : 2 * size - 1 - at;
        else
            at = at < 0 ? -at : 2 * size - 2 - at;
    }
    return at;
}

int model_resolve(const model *array, point *at)
{
    for (int axis = 2; axis >= 0; axis--) {
        int64_t size = array->all.size[axis];
        if (array->edges[axis] == CLEAVE_EDGE_CONSTANT &&
            (at->on[axis] < 0 || at->on[axis] >= size))
            return axis;
        at->on[axis] = fold(array->edges[axis], at->on[axis], size);
    }
    return -1;
}

uint8_t *model_cell(const model *array, point at)
{
    int constant = model_resolve(array, &at);
    return constant < 0 ? view_cell(&array->truth, at)
                        : array->constants + constant * array->truth.element_size;
}

void model_paint_array(const model *array, cleave_kernel *paint, uint32_t key)
{
    const margins no_scribble = {0};
    OK(cleave_launch(
        paint, &(cleave_launch_desc){.block = {16, 4},
                                     CLEAVE_ARGS(CLEAVE_WRITES(array->array), CLEAVE_VALUE(key),
                                                 CLEAVE_VALUE(0LL), CLEAVE_VALUE(no_scribble))}));
}

void model_paint(model *array, cleave_kernel *paint, uint32_t key)
{
    model_paint_array(array, paint, key);
    model_paint_truth(array, key, 0);
}

void model_paint_truth(model *array, uint32_t key, int64_t first_column)
{
    for (int64_t cell = 0; cell < box_cells(array->all); cell++) {
        point at = box_cell(array->all, cell);
        if (at.on[0] >= first_column)
            cell_paint(at, key, model_cell(array, at), array->truth.element_size);
    }
}

void model_shift_truth(model *to, const model *from, point by)
{
    for (int64_t cell = 0; cell < box_cells(to->all); cell++) {
        point at = box_cell(to->all, cell);
        point source = {{at.on[0] + by.on[0], at.on[1] + by.on[1], at.on[2] + by.on[2]}};
        memcpy(model_cell(to, at), model_cell(from, source), to->info.element_size);
    }
}

void assert_model_holds(const model *array)
{
    assert_array_holds(array->array, array->truth.data);
}
