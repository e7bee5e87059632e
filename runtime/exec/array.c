#include "exec/array.h"

#include "base/numbers.h"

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
    if (index > 0) {
        const storage *store = core->arrays[index - 1]->stores;
        uint64_t beside = or_beside ? max_u64(store->slack, 1) : 0;
        if (address - store->address < store->bytes + beside)
            return core->arrays[index - 1];
    }
    if (or_beside && index < core->array_count) {
        const storage *store = core->arrays[index]->stores;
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

typedef struct storage_errand {
    const device_info *devices;
    exec_array *array;
    region bytes;
    uint32_t reader;
} storage_errand;

static cleave_status back_storage(partition *part, void *user)
{
    const storage_errand *errand = user;
    return storage_back(&errand->array->stores[part->index], part, errand->devices, errand->bytes);
}

static cleave_status back_on(engine *core, exec_array *array, uint32_t index, region bytes)
{
    const partition *part = &core->partitions[index];
    if (storage_is_backed(&array->stores[index], part, bytes))
        return CLEAVE_OK;
    storage_errand errand = {.devices = core->chosen.devices, .array = array, .bytes = bytes};
    cleave_status status = engine_on_partitions(core, index, index + 1, back_storage, &errand);
    if (status == CLEAVE_OK)
        return CLEAVE_OK;
    uint64_t needed = region_is_empty(bytes) ? layout_bytes(&array->layout) : region_bytes(bytes);
    return FAIL(status, "no room for %s of `%s` on partition %u (%s), where arrays take %s: %s",
                bytes_in_words(needed).text, array->label, index, part->device->name,
                bytes_in_words(part->used_bytes).text, error_message());
}

static cleave_status trim_storages(partition *part, void *user)
{
    const engine *core = user;
    for (size_t i = 0; i < core->array_count; i++)
        storage_trim(&core->arrays[i]->stores[part->index], part,
                     core->arrays[i]->state->contents.held[part->index]);
    return CLEAVE_OK;
}

static void free_stale_pages(engine *core)
{
    engine_on_partitions(core, 0, core->partition_count, trim_storages, core);
    for (size_t i = 0; i < core->array_count; i++)
        memset(core->arrays[i]->backed_for, 0, sizeof core->arrays[i]->backed_for);
}

static cleave_status place_first(engine *core, exec_array *array)
{
    cleave_status status = back_on(core, array, 0, (region){0});
    if (status != CLEAVE_ERROR_MEMORY)
        return status;
    TRY(engine_drain(core));
    free_stale_pages(core);
    return back_on(core, array, 0, (region){0});
}

cleave_status array_open(engine *core, exec_array *array, const uint64_t *borrowed)
{
    uint64_t bytes = layout_bytes(&array->layout);
    array->stores = calloc(core->partition_count, sizeof(storage));
    if (!array->stores)
        return FAIL_NO_HOST_MEMORY();
    for (uint32_t p = 0; p < core->partition_count; p++)
        array->stores[p] = borrowed
                               ? (storage){.bytes = bytes, .address = borrowed[p], .borrowed = true}
                               : (storage){.bytes = bytes, .slack = slack_for(&array->layout)};
    cleave_status status = planner_first_state(core->plans, borrowed ? bytes : 0, &array->state);
    if (status == CLEAVE_OK)
        status = place_first(core, array);
    if (status == CLEAVE_OK)
        status = enlist(core, array);
    if (status != CLEAVE_OK)
        array_close(core, array);
    return status;
}

static cleave_status free_storage(partition *part, void *user)
{
    exec_array *array = user;
    storage_free(&array->stores[part->index], part);
    return CLEAVE_OK;
}

void array_close(engine *core, exec_array *array)
{
    if (array->state)
        marks_wait(array->marks, array->state->contents.record_count);
    delist(core, array);
    if (!array->stores[0].borrowed)
        engine_on_partitions(core, 0, core->partition_count, free_storage, array);
    planner_release_state(core->plans, array->state);
    free(array->marks);
    free(array->stores);
}

static cleave_status back_array(engine *core, const plan *steps, uint32_t number, exec_array *array)
{
    size_t slot = steps->serial % ARRAY_REMEMBERED_PLANS;
    if (array->backed_for[slot].serial == steps->serial && array->backed_for[slot].number == number)
        return CLEAVE_OK;
    const region *touched = steps->effects[number].touched;
    for (uint32_t p = 0; p < core->partition_count; p++)
        if (!region_is_empty(touched[p]))
            TRY(back_on(core, array, p, touched[p]));
    /* A piece is given the address of an array even if it touches none of it. */
    for (uint32_t i = 0; i < steps->cut.piece_count; i++)
        TRY(back_on(core, array, steps->cut.pieces[i].partition, (region){0}));
    array->backed_for[slot].serial = steps->serial;
    array->backed_for[slot].number = number;
    return CLEAVE_OK;
}

static cleave_status back_all(engine *core, const plan *steps, exec_array *const *arrays)
{
    for (uint32_t i = 0; i < steps->array_count; i++)
        TRY(back_array(core, steps, i, arrays[i]));
    return CLEAVE_OK;
}

cleave_status arrays_back(engine *core, const plan *steps, exec_array *const *arrays)
{
    cleave_status status = back_all(core, steps, arrays);
    if (status != CLEAVE_ERROR_MEMORY)
        return status;
    TRY(engine_drain(core));
    free_stale_pages(core);
    status = back_all(core, steps, arrays);
    /* A refused call keeps none of the pages that it got. */
    if (status != CLEAVE_OK)
        free_stale_pages(core);
    return status;
}

static cleave_status grant_storage(partition *part, void *user)
{
    const storage_errand *errand = user;
    return storage_grant(&errand->array->stores[part->index], part, errand->devices,
                         errand->reader);
}

cleave_status array_grant(engine *core, exec_array *array, uint32_t reader, uint32_t owner)
{
    uint32_t device = core->partitions[reader].device_index;
    if (!core->ops->grant || device == core->partitions[owner].device_index ||
        (array->stores[owner].readers >> device & 1))
        return CLEAVE_OK;
    storage_errand errand = {.devices = core->chosen.devices, .array = array, .reader = device};
    return engine_on_partitions(core, owner, owner + 1, grant_storage, &errand);
}
