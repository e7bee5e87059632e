#include "exec/guard.h"

#include "base/numbers.h"
#include "plan/footprint.h"
#include "plan/tiles.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* A copy, since an array that the piece doesn't touch may be destroyed before the piece runs. */
typedef struct guarded_array {
    char label[ARRAY_LABEL_BYTES];
    array_layout layout;
    span range;        /* its addresses */
    span with_slack;   /* as far as the slack has memory */
    footprint allowed; /* as offsets in its storage */
    bool is_tile;
    tile_storage tile;
} guarded_array;

typedef struct guard {
    guarded_array *arrays;
    size_t array_count;
    const span *host_buffers;
    size_t host_buffer_count;
} guard;

static bool holds(span range, uint64_t address)
{
    return address >= range.start && address < range.end;
}

/* What a piece may write is current before it runs, so it may read that too. What it only updates
 * may be a private copy, which nothing but atomics may reach. */
static bool find_run(const footprint *allowed, uint64_t offset, interpreter_access_kind kind,
                     span *run)
{
    if (kind == INTERPRETER_READ && region_find(allowed->reads, offset, run))
        return true;
    for (uint32_t i = 0; kind == INTERPRETER_ATOMIC && i < allowed->update_count; i++)
        if (region_find(allowed->updates[i].bytes, offset, run))
            return true;
    return region_find(allowed->writes, offset, run);
}

static bool allowed_run(const guarded_array *array, uint64_t address, interpreter_access_kind kind,
                        span *run)
{
    if (!holds(array->range, address)) {
        *run = address < array->range.start ? (span){array->with_slack.start, array->range.start}
                                            : (span){array->range.end, array->with_slack.end};
        return kind == INTERPRETER_READ && holds(*run, address);
    }
    if (!find_run(&array->allowed, address - array->range.start, kind, run))
        return false;
    *run = (span){array->range.start + run->start, array->range.start + run->end};
    return true;
}

static void describe_cell_of_tile(const guarded_array *array, uint64_t address, char *words,
                                  size_t room)
{
    frame place = array->tile.place;
    int64_t element = (int64_t)array->layout.element_size;
    int64_t width = (array->tile.stored.high[0] - array->tile.stored.low[0]) * element;
    /* The nearer half of the padding counts as lying before the next row. */
    int64_t margin = ((int64_t)place.row - width) / 2;
    int64_t offset = (int64_t)(address - array->range.start - place.start) + margin;
    int64_t row = divide_floor(offset, (int64_t)place.row);
    int64_t rows = (int64_t)(place.plane / place.row);
    int64_t plane =
        row < 0 ? 0
                : min_i64(row / rows, array->tile.stored.high[2] - array->tile.stored.low[2] - 1);
    const int64_t *low = array->tile.stored.low;
    snprintf(words, room,
             "at cell (%" PRId64 ",%" PRId64 ",%" PRId64 "), outside its halo or declared reach",
             low[0] + divide_floor(offset - row * (int64_t)place.row - margin, element),
             low[1] + row - plane * rows, low[2] + plane);
}

static void describe_place(const guarded_array *array, uint64_t address, char *words, size_t room)
{
    if (array->is_tile)
        describe_cell_of_tile(array, address, words, room);
    else if (address < array->range.start)
        snprintf(words, room, "%" PRIu64 " bytes before its start", array->range.start - address);
    else if (address >= array->range.end)
        snprintf(words, room, "%" PRIu64 " bytes past its end", address - array->range.end);
    else
        snprintf(words, room, "at %s, outside its footprint",
                 layout_cell_in_words(&array->layout, address - array->range.start).text);
}

static cleave_status refuse(const interpreter_access *access, const guarded_array *array,
                            uint64_t address)
{
    static const char *const verbs[] = {[INTERPRETER_READ] = "read",
                                        [INTERPRETER_WRITE] = "wrote",
                                        [INTERPRETER_ATOMIC] = "atomically updated"};
    char place[160];
    if (array)
        describe_place(array, address, place, sizeof place);
    else
        snprintf(place, sizeof place, "address %#" PRIx64 ", which is in none of its arrays",
                 address);
    return FAIL(CLEAVE_ERROR_KERNEL, "block (%u,%u,%u) %s %s%s%s%s", access->block[0],
                access->block[1], access->block[2], verbs[access->kind], array ? "`" : "",
                array ? array->label : "", array ? "` " : "", place);
}

static uint64_t distance(span range, uint64_t address)
{
    if (address < range.start)
        return range.start - address;
    return address < range.end ? 0 : address - range.end + 1;
}

/* The array that an address is in or was probably meant for, or NULL. */
static const guarded_array *array_near(const guard *rules, uint64_t address)
{
    const guarded_array *nearest = NULL;
    for (size_t i = 0; i < rules->array_count; i++) {
        const guarded_array *array = &rules->arrays[i];
        if (holds(array->with_slack, address))
            return array;
        if (!nearest || distance(array->range, address) < distance(nearest->range, address))
            nearest = array;
    }
    return nearest && distance(nearest->range, address) <= MIB ? nearest : NULL;
}

static cleave_status allow(void *user, const interpreter_access *access, interpreter_window *window)
{
    const guard *rules = user;
    for (size_t i = 0; i < rules->host_buffer_count; i++) {
        span buffer = rules->host_buffers[i];
        if (holds(buffer, access->address) && access->bytes <= buffer.end - access->address) {
            *window = (interpreter_window){buffer.start, buffer.end};
            return CLEAVE_OK;
        }
    }
    const guarded_array *array = array_near(rules, access->address);
    *window = (interpreter_window){access->address, access->address};
    while (window->high - access->address < access->bytes) {
        span run = {0, 0};
        if (!array || !allowed_run(array, window->high, access->kind, &run))
            return refuse(access, array, window->high);
        *window = (interpreter_window){min_u64(window->low, run.start), run.end};
    }
    return CLEAVE_OK;
}

static void guard_tile(arena *memory, const array_layout *layout, uint32_t partition_index,
                       guarded_array *array)
{
    array->is_tile = true;
    array->tile = tile_storage_of(layout, partition_index);
    frame global = layout_frame(layout, array->tile.stored.low);
    region changes = footprint_changes(memory, &array->allowed);
    array->allowed = (footprint){
        .reads = frame_translate(memory, array->allowed.reads, global, array->tile.place),
        .writes = frame_translate(memory, changes, global, array->tile.place)};
}

static void allow_slack(const storage *store, region touched, guarded_array *array)
{
    if (storage_slack_comes_with(store, touched, false))
        array->with_slack.start -= store->slack;
    if (storage_slack_comes_with(store, touched, true))
        array->with_slack.end += store->slack;
}

interpreter_guard guard_create(arena *memory, const exec_call *call, const plan_piece *piece)
{
    const plan *steps = call->decided.steps;
    guard rules = {.arrays = ARENA_NEW(memory, guarded_array, steps->array_count),
                   .array_count = steps->array_count,
                   .host_buffers = arena_copy(memory, call->kernel->host_buffers,
                                              call->kernel->host_buffer_count, sizeof(span)),
                   .host_buffer_count = call->kernel->host_buffer_count};
    for (uint32_t i = 0; rules.arrays && i < steps->array_count; i++) {
        const storage *store = &call->arrays[i]->stores[piece->partition];
        guarded_array *array = &rules.arrays[i];
        memcpy(array->label, call->arrays[i]->label, sizeof array->label);
        array->layout = call->arrays[i]->layout;
        array->layout.tiles = NULL;
        array->allowed = piece->footprints[i];
        array->range = array->with_slack = (span){store->address, store->address + store->bytes};
        if (store->is_tile)
            guard_tile(memory, &call->arrays[i]->layout, piece->partition, array);
        else
            allow_slack(store, steps->effects[i].touched[piece->partition], array);
    }
    return (interpreter_guard){allow, arena_copy(memory, &rules, 1, sizeof rules)};
}
