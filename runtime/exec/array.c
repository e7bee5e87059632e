#include "exec/array.h"

#include "base/numbers.h"
#include "exec/spares.h"
#include "plan/tiles.h"

#include <stdlib.h>
#include <string.h>

/* Also keeps an array's addresses alike, modulo this, on every partition. */
static const uint64_t SLACK_UNIT = 256;
static const uint64_t UNSHAPED_SLACK = 64 * KIB;
static const uint64_t MOST_SLACK = MIB;

/* A row and a little, or a guess at one where the rows are not known. */
static uint64_t slack_for(const array_layout *layout)
{
    uint64_t bytes = layout_bytes(layout);
    uint64_t row = layout->element_size * layout->shape[0];
    uint64_t slack = row < bytes ? row : min_u64(bytes, UNSHAPED_SLACK);
    return round_up(min_u64(slack, MOST_SLACK), SLACK_UNIT) + SLACK_UNIT;
}

/* How many arrays begin at or before an address. */
static size_t arrays_up_to(const engine *core, uint64_t address)
{
    size_t low = 0;
    for (size_t high = core->array_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (array_address(core->arrays[middle]) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

exec_array *array_at(const engine *core, uint64_t address, bool or_beside)
{
    size_t index = arrays_up_to(core, address);
    if (index > 0 && !core->arrays[index - 1]->layout.tiles) {
        const storage *store = &core->arrays[index - 1]->stores[core->own->index];
        uint64_t beside = or_beside ? max_u64(store->slack, 1) : 0;
        if (address - store->address < store->bytes + beside)
            return core->arrays[index - 1];
    }
    if (or_beside && index < core->array_count) {
        const storage *store = &core->arrays[index]->stores[core->own->index];
        if (store->address - address <= store->slack)
            return core->arrays[index];
    }
    return NULL;
}

static cleave_status enlist(engine *core, exec_array *array)
{
    if (core->array_count == core->array_capacity) {
        size_t capacity = 2 * core->array_capacity + 16;
        exec_array **arrays = realloc(core->arrays, capacity * sizeof(exec_array *));
        if (!arrays)
            return FAIL_NO_HOST_MEMORY();
        core->arrays = arrays;
        core->array_capacity = capacity;
    }
    size_t index = arrays_up_to(core, array_address(array));
    memmove(&core->arrays[index + 1], &core->arrays[index],
            (core->array_count++ - index) * sizeof(exec_array *));
    core->arrays[index] = array;
    return CLEAVE_OK;
}

static void delist(engine *core, const exec_array *array)
{
    size_t index = core->array_count;
    while (index > 0 && core->arrays[index - 1] != array)
        index--;
    if (index > 0)
        memmove(&core->arrays[index - 1], &core->arrays[index],
                (core->array_count-- - index) * sizeof(exec_array *));
}

static storage storage_for(const exec_array *array, const array_origin *origin, uint32_t index)
{
    uint64_t bytes = layout_bytes(&array->layout);
    if (origin->borrowed)
        return (storage){.bytes = bytes, .address = origin->borrowed[index], .borrowed = true};
    if (array->layout.tiles)
        return (storage){.bytes = tile_storage_of(&array->layout, index).bytes,
                         .slack = SLACK_UNIT,
                         .is_tile = true};
    return (storage){.bytes = bytes, .slack = slack_for(&array->layout)};
}

typedef struct constants_errand {
    const exec_array *array;
    const void *const *constants;
} constants_errand;

/* With these in its storage, a constant edge is one more copy in a partition's exchange. */
static cleave_status write_constants(partition *part, void *user)
{
    static const unsigned char zeros[BACKEND_PATTERN_BYTES];
    const constants_errand *errand = user;
    const array_layout *layout = &errand->array->layout;
    tile_storage tile = tile_storage_of(layout, part->index);
    backend_stream *stream = NULL;
    if (!tile.bytes)
        return CLEAVE_OK;
    cleave_status status = part->ops->stream_create(part->port, true, &stream);
    uint64_t address = errand->array->stores[part->index].address + tile.constants;
    for (int axis = 0; axis < 3; axis++, address += layout->element_size) {
        const unsigned char *element = errand->constants[axis];
        for (uint64_t at = 0; status == CLEAVE_OK && at < layout->element_size;
             at += sizeof zeros) {
            strided_copy slice = {.to.start = address + at,
                                  .run = min_u64(layout->element_size - at, sizeof zeros),
                                  .count = {1, 1, 1}};
            status = part->ops->fill(part->port, stream, &slice, element ? element + at : zeros,
                                     slice.run);
        }
    }
    if (stream)
        part->ops->stream_destroy(stream);
    return status;
}

static cleave_status furnish(engine *core, exec_array *array, const array_origin *origin)
{
    array->first_own = core->own->index;
    array->storage_serial = ++core->storages_made;
    for (uint32_t p = 0; p < core->partition_count; p++)
        array->stores[p] = storage_for(array, origin, p);
    if (!origin->borrowed && !array->layout.tiles)
        TRY(spares_take(core, array->stores));
    TRY(planner_first_state(core->plans, &array->layout, origin->holders, &array->state));
    TRY(array_place(core, array));
    if (array->layout.tiles)
        TRY(engine_on_all(core, write_constants, &(constants_errand){array, origin->constants}));
    return enlist(core, array);
}

cleave_status array_open(engine *core, exec_array *array, const array_origin *origin)
{
    array->stores = calloc(core->partition_count, sizeof(storage));
    if (!array->stores)
        return FAIL_NO_HOST_MEMORY();
    const collective call = {"create array", array->label,
                             core->ranks ? layout_hash(&array->layout) : 0};
    cleave_status status = team_agree(core->ranks, call, furnish(core, array, origin));
    if (status != CLEAVE_OK)
        array_close(core, array);
    return status;
}

void array_close(engine *core, exec_array *array)
{
    delist(core, array);
    stores_free(core, array->stores, array->marks,
                array->state ? array->state->contents.record_count : 0);
    planner_release_state(core->plans, array->state);
    free(array->marks);
    free(array->stores);
}

void array_close_to_spares(engine *core, exec_array *array)
{
    if (!spares_keep(core, array)) {
        array_close(core, array);
        return;
    }
    delist(core, array);
    planner_release_state(core->plans, array->state);
}

static void swap_bytes(void *a, void *b, size_t count)
{
    for (unsigned char *left = a, *right = b; count > 0; count--, left++, right++) {
        unsigned char kept = *left;
        *left = *right;
        *right = kept;
    }
}

void array_swap_tiles(exec_array *a, exec_array *b)
{
    /* Other threads may be reading the label, the shape or the grid of tiles. */
    const tile_layout *tiles = a->layout.tiles;
    swap_bytes(tiles_cuts(tiles, 0), tiles_cuts(b->layout.tiles, 0),
               tiles_bytes(tiles->parts) - sizeof *tiles);
    swap_bytes(&a->state, &b->state, sizeof *a - offsetof(exec_array, state));
}
