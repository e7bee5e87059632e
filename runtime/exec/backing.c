/* Puts memory behind arrays, and takes it back. */
#include "exec/spares.h"

#include <string.h>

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
    engine_on_all(core, trim_storages, core);
    for (size_t i = 0; i < core->array_count; i++)
        memset(core->arrays[i]->backed_for, 0, sizeof core->arrays[i]->backed_for);
}

cleave_status arrays_free_stale_pages(engine *core)
{
    TRY(engine_drain(core));
    free_stale_pages(core);
    return CLEAVE_OK;
}

/* What needs memory: a plan's arrays, or with no plan one new array. */
typedef struct demand {
    const device_info *devices;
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

static bool is_remembered(const demand *wanted, uint32_t number)
{
    const exec_array *array = wanted->arrays[number];
    size_t slot = wanted->steps->serial % ARRAY_REMEMBERED_PLANS;
    return array->backed_for[slot].serial == wanted->steps->serial &&
           array->backed_for[slot].number == number;
}

static void remember(const demand *wanted, uint32_t number)
{
    exec_array *array = wanted->arrays[number];
    size_t slot = wanted->steps->serial % ARRAY_REMEMBERED_PLANS;
    array->backed_for[slot].serial = wanted->steps->serial;
    array->backed_for[slot].number = number;
}

static bool has_piece(const plan *steps, uint32_t index)
{
    for (size_t i = 0; i < steps->step_count; i++)
        if (steps->steps[i].kind == STEP_PIECE && steps->steps[i].partition == index)
            return true;
    return false;
}

static region bytes_wanted(const demand *wanted, uint32_t number, const partition *part)
{
    return wanted->steps ? wanted->steps->effects[number].touched[part->index] : (region){0};
}

static bool lacks_memory(const demand *wanted, uint32_t number, const partition *part)
{
    const exec_array *array = wanted->arrays[number];
    const storage *store = &array->stores[part->index];
    if (!wanted->steps)
        return (array->layout.tiles || part->index == array->first_own) && store->bytes &&
               !store->address;
    if (array->layout.tiles || is_remembered(wanted, number))
        return false;
    region bytes = bytes_wanted(wanted, number, part);
    /* A piece is given the address of an array even if it touches none of it. */
    return !storage_is_backed(store, part, bytes) &&
           (!region_is_empty(bytes) || has_piece(wanted->steps, part->index));
}

static cleave_status back_array(const demand *wanted, uint32_t number, partition *part)
{
    exec_array *array = wanted->arrays[number];
    storage *store = &array->stores[part->index];
    region bytes = bytes_wanted(wanted, number, part);
    cleave_status status = storage_back(store, part, wanted->devices, bytes);
    if (status == CLEAVE_OK)
        return CLEAVE_OK;
    uint64_t needed = region_is_empty(bytes) ? store->bytes : region_bytes(bytes);
    return FAIL(status, "no room for %s of `%s` on partition %u (%s), where arrays take %s: %s",
                bytes_in_words(needed).text, array->label, part->index, part->device->name,
                bytes_in_words(part->used_bytes).text, error_message());
}

static cleave_status back_arrays(partition *part, void *user)
{
    const demand *wanted = user;
    for (uint32_t i = 0; i < wanted->count; i++)
        if (lacks_memory(wanted, i, part))
            TRY(back_array(wanted, i, part));
    return CLEAVE_OK;
}

/* All partitions map at once, each all of its arrays in one errand. */
static cleave_status try_to_meet(engine *core, demand wanted)
{
    uint32_t first = 0;
    uint32_t end = 0;
    for (uint32_t p = core->members.first_own; p < core->members.end_own; p++) {
        for (uint32_t i = 0; end <= p && i < wanted.count; i++) {
            if (lacks_memory(&wanted, i, &core->partitions[p])) {
                first = end ? first : p;
                end = p + 1;
            }
        }
    }
    if (end)
        TRY(engine_on_partitions(core, first, end, back_arrays, &wanted));
    for (uint32_t i = 0; wanted.steps && i < wanted.count; i++)
        remember(&wanted, i);
    return CLEAVE_OK;
}

/* Under pressure, first stale pages go, and then copies of bytes that another partition holds. */
static cleave_status meet(engine *core, demand wanted)
{
    cleave_status status = try_to_meet(core, wanted);
    /* Other ranks would go on fetching from copies that this one had dropped. */
    const int rounds = core->ranks ? 1 : 2;
    for (int round = 0; status == CLEAVE_ERROR_MEMORY && round < rounds; round++) {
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
    return meet(core, (demand){core->chosen.devices, NULL, &array, 1});
}

cleave_status arrays_back(engine *core, const plan *steps, exec_array *const *arrays)
{
    return meet(core, (demand){core->chosen.devices, steps, arrays, steps->array_count});
}

static cleave_status free_storage(partition *part, void *stores)
{
    storage_free((storage *)stores + part->index, part);
    return CLEAVE_OK;
}

void stores_free(engine *core, storage *stores, const mark *uses, size_t use_count)
{
    marks_wait(uses, use_count);
    marks_wait(&core->inherited_work, 1);
    /* A step that was passed over vouches for none of those that it should have followed. */
    if (core->trouble.happened)
        engine_wait(core);
    if (!stores->borrowed)
        engine_on_all(core, free_storage, stores);
}

typedef struct grant_errand {
    const device_info *devices;
    exec_array *array;
    uint32_t reader;
} grant_errand;

static cleave_status grant_storage(partition *part, void *user)
{
    const grant_errand *errand = user;
    return storage_grant(&errand->array->stores[part->index], part, errand->devices,
                         errand->reader);
}

cleave_status array_grant(engine *core, exec_array *array, uint32_t reader, uint32_t owner)
{
    uint32_t device = core->partitions[reader].device_index;
    if (!core->ops->grant || device == core->partitions[owner].device_index ||
        (array->stores[owner].readers >> device & 1))
        return CLEAVE_OK;
    grant_errand errand = {.devices = core->chosen.devices, .array = array, .reader = device};
    return engine_on_one(core, owner, grant_storage, &errand);
}
