/* Puts memory behind arrays, and takes it back under pressure. */
#include "exec/spares.h"

#include <string.h>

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
    const storage *store = &array->stores[index];
    uint64_t needed = region_is_empty(bytes) ? store->bytes : region_bytes(bytes);
    return FAIL(status, "no room for %s of `%s` on partition %u (%s), where arrays take %s: %s",
                bytes_in_words(needed).text, array->label, index, part->device->name,
                bytes_in_words(part->used_bytes).text, error_message());
}

static cleave_status trim_storages(partition *part, void *user)
{
    const engine *core = user;
    for (size_t i = 0; i < core->array_count; i++)
        if (!core->arrays[i]->lent_for)
            storage_trim(&core->arrays[i]->stores[part->index], part,
                         core->arrays[i]->state->contents.held[part->index]);
    return CLEAVE_OK;
}

static void free_stale_pages(engine *core)
{
    spares_free(core);
    engine_on_partitions(core, 0, core->partition_count, trim_storages, core);
    for (size_t i = 0; i < core->array_count; i++)
        memset(core->arrays[i]->backed_for, 0, sizeof core->arrays[i]->backed_for);
}

/* What needs memory: a plan's arrays, or with no plan one new array. */
typedef struct demand {
    const plan *steps;
    exec_array *const *arrays;
    uint32_t count;
} demand;

/* The demand's own arrays keep their states, on which its plan rests. */
static cleave_status drop_spare_copies(engine *core, demand wanted)
{
    for (size_t i = 0; i < core->array_count; i++) {
        exec_array *array = core->arrays[i];
        bool spared = array->layout.tiles || array->lent_for || array->stores[0].borrowed;
        for (uint32_t j = 0; j < wanted.count; j++)
            spared = spared || wanted.arrays[j] == array;
        array_state *before = array->state;
        if (spared)
            continue;
        TRY(planner_drop_copies(core->plans, array_for_planner(array), &array->state));
        planner_release_state(core->plans, before);
    }
    return CLEAVE_OK;
}

static cleave_status back_for_plan(engine *core, const plan *steps, uint32_t number,
                                   exec_array *array)
{
    size_t slot = steps->serial % ARRAY_REMEMBERED_PLANS;
    if (array->layout.tiles || (array->backed_for[slot].serial == steps->serial &&
                                array->backed_for[slot].number == number))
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

static cleave_status back_new_array(engine *core, exec_array *array)
{
    for (uint32_t p = 0; p < (array->layout.tiles ? core->partition_count : 1); p++)
        if (array->stores[p].bytes)
            TRY(back_on(core, array, p, (region){0}));
    return CLEAVE_OK;
}

static cleave_status try_to_meet(engine *core, demand wanted)
{
    for (uint32_t i = 0; i < wanted.count; i++)
        TRY(wanted.steps ? back_for_plan(core, wanted.steps, i, wanted.arrays[i])
                         : back_new_array(core, wanted.arrays[i]));
    return CLEAVE_OK;
}

/* Under pressure, first stale pages go, and then copies of bytes that another partition holds. */
static cleave_status meet(engine *core, demand wanted)
{
    cleave_status status = try_to_meet(core, wanted);
    for (int round = 0; status == CLEAVE_ERROR_MEMORY && round < 2; round++) {
        TRY(round == 0 ? engine_drain(core) : drop_spare_copies(core, wanted));
        free_stale_pages(core);
        status = try_to_meet(core, wanted);
    }
    /* A refused call keeps none of the pages that it got. */
    if (status == CLEAVE_ERROR_MEMORY)
        free_stale_pages(core);
    return status;
}

cleave_status array_place(engine *core, exec_array *array)
{
    return meet(core, (demand){NULL, &array, 1});
}

cleave_status arrays_back(engine *core, const plan *steps, exec_array *const *arrays)
{
    return meet(core, (demand){steps, arrays, steps->array_count});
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
