#include "plan/draft.h"

#include "base/numbers.h"
#include "plan/halo.h"
#include "plan/tiles.h"

#include <stdlib.h>

enum {
    /* Older accesses of a lane are merged, and intricate ones widened to their hull. That can only
     * add waits, and it bounds the state. */
    MOST_RECORDS_OF_A_KIND = 4,
    MOST_BANDS_OF_AN_OLD_RECORD = 32,
};

static bool has_failed(const draft *work)
{
    return work->scratch->failed || work->result->memory.failed;
}

static cleave_status too_intricate(const draft *work)
{
    return FAIL(CLEAVE_ERROR_LIMIT,
                "the bytes that it touches are scattered too finely to plan within %s of memory",
                bytes_in_words(work->scratch->limit).text);
}

static void begin_array(draft *work, uint32_t index, const plan_array *source)
{
    uint32_t partitions = work->shares->count;
    const state_contents *contents = &source->state->contents;
    draft_array *array = &work->arrays[index];
    array->layout = source->layout;
    array->before = source->state;
    array->held = arena_copy(work->scratch, contents->held, partitions, sizeof(region));
    array->holders = hull_index_of(work->scratch, contents->held, partitions);
    array->touched = ARENA_NEW(work->scratch, region, partitions);
    array->records = ARENA_NEW(work->scratch, record_list, partitions);
    for (uint32_t i = 0; array->records && i < contents->record_count; i++)
        ARENA_PUSH(work->scratch, &array->records[contents->records[i].memory],
                   (draft_record){contents->records[i], {index, i}});
}

cleave_status draft_begin(draft *work, arena *scratch, const partition_shares *shares,
                          const plan_array *arrays, uint32_t array_count)
{
    *work = (draft){.scratch = scratch,
                    .result = calloc(1, sizeof(plan)),
                    .shares = shares,
                    .arrays = ARENA_NEW(scratch, draft_array, array_count),
                    .array_count = array_count};
    if (!work->result)
        return FAIL_NO_HOST_MEMORY();
    plan_retain(work->result);
    work->result->memory.limit = scratch->limit;
    for (uint32_t i = 0; work->arrays && i < array_count; i++)
        begin_array(work, i, &arrays[i]);
    return has_failed(work) ? too_intricate(work) : CLEAVE_OK;
}

void draft_abandon(draft *work)
{
    plan_release(work->result);
    work->result = NULL;
}

static plan_step *add_step(draft *work, plan_step step)
{
    ARENA_PUSH(&work->result->memory, &work->steps, step);
    work->result->crosses_processes |= step_has_peer(&step);
    return has_failed(work) ? NULL : &work->steps.items[work->steps.count - 1];
}

plan_step *draft_step(draft *work, step_kind kind, uint32_t partition, plan_lane lane)
{
    work->subject = partition;
    work->is_elsewhere = !shares_own(work->shares, partition);
    work->begun = (plan_step){.kind = kind, .partition = partition, .lane = lane};
    work->first_send = work->steps.count;
    return work->is_elsewhere ? &work->begun : add_step(work, work->begun);
}

void draft_hosted_step(draft *work, step_kind kind, uint32_t partition, uint32_t host)
{
    const plan_lane lane = kind == STEP_UPLOAD ? LANE_INBOUND : LANE_OUTBOUND;
    const bool has_device = shares_own(work->shares, partition);
    if (has_device == shares_own(work->shares, host)) {
        draft_step(work, kind, partition, lane);
        return;
    }
    plan_step *half =
        draft_step(work, has_device == (kind == STEP_UPLOAD) ? STEP_RECEIVE : STEP_SEND,
                   has_device ? partition : host, lane);
    if (half)
        half->peer = has_device ? host : partition;
    work->subject = partition;
}

/* The step of this process that touches a partition's storage for the one begun last, or NULL. */
static plan_step *step_at(draft *work, uint32_t memory)
{
    if (has_failed(work) || (work->is_elsewhere && !shares_own(work->shares, memory)))
        return NULL;
    if (!work->is_elsewhere)
        return &work->steps.items[work->steps.count - 1];
    for (size_t i = work->first_send; i < work->steps.count; i++)
        if (work->steps.items[i].partition == memory)
            return &work->steps.items[i];
    return add_step(work, (plan_step){.kind = STEP_SEND,
                                      .partition = memory,
                                      .lane = LANE_SENDING,
                                      .peer = work->subject});
}

void draft_drop_idle_step(draft *work)
{
    if (!has_failed(work) && !work->is_elsewhere && step_at(work, work->subject)->moves.count == 0)
        work->steps.count--;
}

static void remove_record(record_list *records, size_t index)
{
    records->count--;
    for (size_t i = index; i < records->count; i++)
        records->items[i] = records->items[i + 1];
}

static region coarsened(arena *scratch, region bytes)
{
    span hull = region_hull(bytes);
    return bytes.count > MOST_BANDS_OF_AN_OLD_RECORD ? region_of_span(scratch, hull.start, hull.end)
                                                     : bytes;
}

static void merge_old_records(arena *scratch, record_list *records, uint32_t lane, bool write)
{
    size_t oldest[2] = {0};
    size_t found = 0;
    for (size_t i = 0; i < records->count; i++) {
        if (records->items[i].access.lane != lane || records->items[i].access.write != write)
            continue;
        if (found < COUNT_OF(oldest))
            oldest[found] = i;
        found++;
    }
    if (found <= MOST_RECORDS_OF_A_KIND)
        return;
    region *later = &records->items[oldest[1]].access.bytes;
    *later =
        coarsened(scratch, region_union(scratch, *later, records->items[oldest[0]].access.bytes));
    remove_record(records, oldest[0]);
}

/* A step has one record of its reads of a memory, and one of its writes. */
static void add_record(arena *scratch, record_list *records, draft_record fresh)
{
    for (size_t i = 0; i < records->count; i++) {
        draft_record *same = &records->items[i];
        if (same->step.array == PLAN_NO_ARRAY && same->step.index == fresh.step.index &&
            same->access.write == fresh.access.write) {
            same->access.bytes = region_union(scratch, same->access.bytes, fresh.access.bytes);
            return;
        }
    }
    ARENA_PUSH(scratch, records, fresh);
    merge_old_records(scratch, records, fresh.access.lane, fresh.access.write);
}

void draft_access(draft *work, uint32_t array, uint32_t memory, region bytes, bool write)
{
    plan_step *step =
        region_is_empty(bytes) || !shares_own(work->shares, memory) ? NULL : step_at(work, memory);
    if (!step)
        return;
    arena *scratch = work->scratch;
    uint32_t lane = step->partition * PLAN_LANES + step->lane;
    record_list *records = &work->arrays[array].records[memory];
    for (size_t i = records->count; i-- > 0;) {
        access_record *earlier = &records->items[i].access;
        bool conflicts = (write || earlier->write) && earlier->lane != lane;
        /* Whoever must wait for the earlier step here will wait for this one, which is later. */
        bool replaces = write || (!earlier->write && earlier->lane == lane);
        if (!(conflicts || replaces) || !region_meets(scratch, earlier->bytes, bytes))
            continue;
        if (conflicts)
            ARENA_PUSH(&work->result->memory, &step->edges,
                       (plan_edge){records->items[i].step, memory});
        if (replaces)
            earlier->bytes = region_subtract(scratch, coarsened(scratch, earlier->bytes), bytes);
        if (region_is_empty(earlier->bytes))
            remove_record(records, i);
    }
    step_ref self = {PLAN_NO_ARRAY, (uint32_t)(step - work->steps.items)};
    add_record(scratch, records, (draft_record){{memory, lane, write, bytes}, self});

    region *touched = &work->arrays[array].touched[memory];
    *touched = region_union(scratch, *touched, bytes);
}

void draft_copy(draft *work, uint32_t to_array, uint32_t from_array, uint32_t source,
                strided_copy copy)
{
    plan_step *step = step_at(work, source);
    if (!step)
        return;
    arena *memory = &work->result->memory;
    size_t index = 0;
    for (; index < step->moves.count; index++) {
        const plan_move *move = &step->moves.items[index];
        if (move->to_array == to_array && move->from_array == from_array && move->source == source)
            break;
    }
    if (index == step->moves.count)
        ARENA_PUSH(memory, &step->moves,
                   (plan_move){.to_array = to_array, .from_array = from_array, .source = source});
    if (index == step->moves.count)
        return;
    plan_move *move = &step->moves.items[index];
    ARENA_PUSH(memory, &move->copies, copy);
    move->bytes += strided_bytes(&copy);
    work->result->crosses_processes |= !shares_own(work->shares, source);
    if (source != work->subject)
        work->result->moved_bytes += strided_bytes(&copy);
}

static frame local_frame(const draft *work, draft_place place, uint32_t partition)
{
    return place.array == PLAN_NO_ARRAY
               ? place.box
               : layout_local(work->arrays[place.array].layout, partition, place.box);
}

void draft_move(draft *work, draft_place to, draft_place from, uint32_t source, region part)
{
    if (region_is_empty(part) || !step_at(work, source))
        return;
    uint32_t here = work->subject;
    bool writes = work->begun.kind != STEP_REDUCE;
    frame own = to.array == PLAN_NO_ARRAY ? from.box : to.box;
    copy_list copies = {0};
    frame_copies(work->scratch, part, own, local_frame(work, to, here),
                 local_frame(work, from, source), &copies);
    for (size_t i = 0; i < copies.count; i++)
        draft_copy(work, to.array, from.array, source, copies.items[i]);
    if (from.array != PLAN_NO_ARRAY)
        draft_access(work, from.array, source, frame_translate(work->scratch, part, own, from.box),
                     false);
    if (to.array != PLAN_NO_ARRAY)
        draft_access(work, to.array, here, part, writes);
}

/* Processes know different parts of the halos, so there they go by the tiles alone. */
static region offered_by(const draft *work, const draft_array *array, uint32_t source)
{
    if (!array->layout->tiles || !work->shares->end_own)
        return array->before->contents.held[source];
    return tile_region(work->scratch, array->layout, source);
}

region draft_gather(draft *work, draft_place to, draft_place from, region part)
{
    if (has_failed(work))
        return (region){0};
    arena *scratch = work->scratch;
    const draft_array *array = &work->arrays[from.array];
    const hull_index *holders = &array->before->holders;
    const uint32_t here = work->subject;
    region wanted = frame_translate(scratch, part, to.box, from.box);
    /* The nearest holder first: neighbours in the order are usually neighbours in the machine. */
    uint32_t below = hull_index_previous(holders, wanted, here);
    uint32_t above = hull_index_next(holders, wanted, here);
    while (below != HULL_NONE || above != HULL_NONE) {
        const bool goes_down = below != HULL_NONE && here - below <= above - here;
        const uint32_t source = goes_down ? below : above;
        region found = region_intersect(scratch, wanted, offered_by(work, array, source));
        if (!region_is_empty(found)) {
            draft_move(work, to, from, source, frame_translate(scratch, found, from.box, to.box));
            wanted = region_subtract(scratch, wanted, found);
        }
        if (goes_down)
            below = hull_index_previous(holders, wanted, source);
        else
            above = hull_index_next(holders, wanted, source + 1);
    }
    return region_subtract(scratch, part, frame_translate(scratch, wanted, from.box, to.box));
}

static void add_holding(draft *work, draft_array *array, uint32_t partition, region bytes)
{
    array->held[partition] = region_union(work->scratch, array->held[partition], bytes);
    hull_index_set(&array->holders, partition, array->held[partition]);
}

void draft_fetch(draft *work, uint32_t array, region needed)
{
    if (has_failed(work))
        return;
    const array_layout *layout = work->arrays[array].layout;
    region missing =
        region_subtract(work->scratch, needed, work->arrays[array].held[work->subject]);
    if (region_is_empty(missing))
        return;
    draft_place place = {array, layout_frame(layout, (int64_t[3]){0})};
    region found =
        layout->tiles ? halo_fill(work, array, missing) : draft_gather(work, place, place, missing);
    add_holding(work, &work->arrays[array], work->subject, found);
}

/* Returns the part of what was written that is in the tile. */
static region spoil_halo(draft *work, draft_array *array, uint32_t partition, region written)
{
    arena *scratch = work->scratch;
    region own = region_intersect(scratch, written, tile_region(scratch, array->layout, partition));
    array->held[partition] = region_subtract(scratch, array->held[partition], written);
    if (!region_is_empty(own))
        array->stale_ghosts = region_union(
            scratch, array->stale_ghosts,
            halo_ghosts_of(scratch, array->layout, layout_bounds(scratch, array->layout, own)));
    return own;
}

/* Spares the work on halos that the writer cannot reach, or that this process does not follow. */
static bool may_hold_copies(const draft *work, const array_layout *layout, uint32_t holder,
                            uint32_t writer)
{
    return !layout->tiles ||
           ((shares_own(work->shares, holder) || shares_own(work->shares, writer)) &&
            tile_is_near(layout, holder, writer, writer + 1));
}

void draft_own(draft *work, uint32_t array, uint32_t partition, region bytes)
{
    if (has_failed(work) || region_is_empty(bytes))
        return;
    draft_array *target = &work->arrays[array];
    target->written = true;
    if (target->layout->tiles && !tile_matters(target->layout, work->shares, partition))
        return;
    if (target->layout->tiles)
        bytes = spoil_halo(work, target, partition, bytes);
    FOR_EACH_HULL_MEETING (p, &target->holders, bytes)
        if (p != partition && may_hold_copies(work, target->layout, p, partition))
            target->held[p] = region_subtract(work->scratch, target->held[p], bytes);
    add_holding(work, target, partition, bytes);
}

static array_state *finish_array(draft *work, const draft_array *array, state_table *states,
                                 plan_effect *effect)
{
    arena *memory = &work->result->memory;
    ARENA_LIST(access_record) records = {0};
    ARENA_LIST(step_ref) steps = {0};
    region *touched = ARENA_NEW(memory, region, work->shares->count);
    for (uint32_t p = 0; touched && p < work->shares->count; p++) {
        touched[p] = region_copy(memory, array->touched[p]);
        if (!region_is_empty(array->stale_ghosts) && tile_matters(array->layout, work->shares, p))
            array->held[p] = region_subtract(work->scratch, array->held[p], array->stale_ghosts);
        for (size_t i = 0; i < array->records[p].count; i++) {
            ARENA_PUSH(work->scratch, &records, array->records[p].items[i].access);
            ARENA_PUSH(memory, &steps, array->records[p].items[i].step);
        }
    }
    *effect = (plan_effect){touched, steps.items, array->written};
    if (has_failed(work))
        return NULL;
    return state_intern(
        states, work->scratch,
        &(state_contents){array->held, records.items, records.count, array->layout->tiles});
}

cleave_status draft_finish(draft *work, state_table *states, plan **result, array_state **after)
{
    plan_effect *effects = ARENA_NEW(&work->result->memory, plan_effect, work->array_count);
    if (has_failed(work))
        return too_intricate(work);
    for (uint32_t i = 0; i < work->array_count; i++) {
        after[i] = finish_array(work, &work->arrays[i], states, &effects[i]);
        if (after[i])
            continue;
        while (i > 0)
            state_release(states, after[--i]);
        return has_failed(work) ? too_intricate(work) : FAIL_NO_HOST_MEMORY();
    }
    work->result->steps = work->steps.items;
    work->result->step_count = work->steps.count;
    work->result->effects = effects;
    work->result->array_count = work->array_count;
    *result = work->result;
    work->result = NULL;
    return CLEAVE_OK;
}
