/* Turns a call's uses into footprints, and has them planned. */
#include "api/uses.h"

#include "api/balance/balance.h"
#include "api/boxes.h"
#include "base/numbers.h"

#include <string.h>

enum {
    FEW_BOXES = 8,
    MOST_BOXES = 1 << 16
};

cleave_status call_number(array_call *call, exec_array *array, uint32_t *number)
{
    for (*number = 0; *number < call->arrays.count; ++*number)
        if (call->arrays.items[*number] == array)
            return CLEAVE_OK;
    ARENA_PUSH(&call->scratch, &call->arrays, array);
    return call->scratch.failed ? FAIL_NO_HOST_MEMORY() : CLEAVE_OK;
}

void call_use_all(array_call *call, uint32_t number, cleave_access access)
{
    ARENA_PUSH(&call->scratch, &call->uses,
               (array_use){.array = number, .access = access, .all = true});
}

void call_use_inferred(array_call *call, uint32_t number, cleave_access access)
{
    for (size_t i = 0; i < call->uses.count; i++) {
        array_use *use = &call->uses.items[i];
        if (use->is_inferred && use->array == number) {
            use->access |= access;
            return;
        }
    }
    ARENA_PUSH(&call->scratch, &call->uses,
               (array_use){.array = number, .access = access, .all = true, .is_inferred = true});
}

/* Joins halves, so that many boxes don't cost their count squared. */
static cleave_status join_boxes(arena *memory, const cleave_array *array, const cleave_box *boxes,
                                size_t count, region *result)
{
    const array_layout *layout = &array->base.layout;
    if (count == 1) {
        cell_box box;
        TRY(read_box(array, boxes, &box));
        *result = layout_region(memory, layout, box_intersect(box, layout_domain(layout)));
        return CLEAVE_OK;
    }
    region second = {0};
    TRY(join_boxes(memory, array, boxes, count / 2, result));
    TRY(join_boxes(memory, array, boxes + count / 2, count - count / 2, &second));
    *result = region_union(memory, *result, second);
    return CLEAVE_OK;
}

/* Where pieces are boxes, a function is told of them as blocks of one cell. */
static cleave_status describe_piece(const array_call *call, const block_range *blocks,
                                    cleave_piece *piece)
{
    cell_box box = call->by_boxes ? boxes_hull(call, blocks) : (cell_box){0};
    for (int axis = 0; axis < 3; axis++) {
        uint64_t cells = call->by_boxes ? call->arrays.items[call->lead]->layout.shape[axis] : 0;
        if (cells > INT32_MAX)
            return FAIL(
                CLEAVE_ERROR_LIMIT,
                "with views, a footprint function needs `%s` to have under 2^31 cells on each axis",
                call->arrays.items[call->lead]->label);
        piece->first_block[axis] = cells ? (uint32_t)box.low[axis] : blocks->first[axis];
        piece->block_count[axis] =
            cells ? (uint32_t)(box.high[axis] - box.low[axis]) : blocks->count[axis];
        piece->grid[axis] = cells ? (uint32_t)cells : call->grid[axis];
        piece->block[axis] = cells ? 1 : call->block[axis];
    }
    return CLEAVE_OK;
}

static cleave_status ask_for_boxes(const array_call *call, const array_use *use, arena *memory,
                                   const block_range *blocks, region *result)
{
    const cleave_array *array = (const cleave_array *)call->arrays.items[use->array];
    cleave_piece piece;
    TRY(describe_piece(call, blocks, &piece));
    for (size_t capacity = FEW_BOXES;;) {
        cleave_box *boxes = ARENA_NEW(memory, cleave_box, capacity);
        if (!boxes)
            return CLEAVE_OK;
        callback_begin(NULL);
        size_t count = use->boxes(&piece, use->user, boxes, capacity);
        callback_end();
        if (count <= capacity)
            return count ? join_boxes(memory, array, boxes, count, result) : CLEAVE_OK;
        if (count > MOST_BOXES)
            return FAIL(CLEAVE_ERROR_LIMIT,
                        "the footprint function of `%s` gives %zu boxes, but may give at most %d",
                        array->base.label, count, MOST_BOXES);
        capacity = count;
    }
}

static region within_reach(const array_call *call, const array_layout *layout,
                           const reach_rule *rule, arena *memory, const block_range *blocks)
{
    return call->by_boxes ? reach_around(memory, layout, rule,
                                         boxes_own_cells(layout, boxes_hull(call, blocks)))
                          : reach_region(memory, layout, rule, blocks);
}

static cleave_status add_footprint(const array_call *call, const array_use *use, arena *memory,
                                   const block_range *blocks, footprint *print)
{
    const array_layout *layout = &call->arrays.items[use->array]->layout;
    if (layout->tiles) {
        boxes_tile_footprint(call, use, memory, blocks, print);
        return CLEAVE_OK;
    }
    region touched = {0};
    if (use->all)
        touched = region_of_span(memory, 0, layout_bytes(layout));
    else if (use->boxes)
        TRY(ask_for_boxes(call, use, memory, blocks, &touched));
    else
        touched = within_reach(call, layout, &use->rule, memory, blocks);

    if (use->access & CLEAVE_ACCESS_READ)
        print->reads = region_union(memory, print->reads, touched);
    if (use->access == CLEAVE_ACCESS_UPDATE && !use->all && !use->boxes) {
        reach_rule own = use->rule;
        memset(own.reach, 0, sizeof own.reach);
        memset(own.periodic, 0, sizeof own.periodic);
        touched = within_reach(call, layout, &own, memory, blocks);
    }
    if (use->access & CLEAVE_ACCESS_WRITE)
        print->writes = region_union(memory, print->writes, touched);
    return CLEAVE_OK;
}

cleave_status call_declared_footprint(const array_call *call, uint32_t array, arena *memory,
                                      const block_range *blocks, footprint *print)
{
    for (size_t i = 0; i < call->uses.count; i++)
        if (call->uses.items[i].array == array && !call->uses.items[i].is_inferred)
            TRY(add_footprint(call, &call->uses.items[i], memory, blocks, print));
    return CLEAVE_OK;
}

static void add_inferred(const array_call *call, const array_use *use, arena *memory,
                         const block_range *blocks, footprint *print)
{
    footprint found = infer_memo_footprint(call->memo, use->array, memory, blocks);
    if (!(use->access & CLEAVE_ACCESS_READ))
        found.reads = (region){0};
    if (!(use->access & CLEAVE_ACCESS_WRITE))
        found = (footprint){.reads = found.reads};
    found.reads = region_union(memory, found.reads, print->reads);
    found.writes = region_union(memory, found.writes, print->writes);
    *print = found;
}

static void list_fixed(void *user, arena *memory, fixed_list *pieces)
{
    boxes_list_pieces(user, memory, pieces);
}

static cleave_status find_footprints(void *user, arena *memory, const block_range *blocks,
                                     footprint *footprints)
{
    const array_call *call = user;
    for (size_t i = 0; i < call->uses.count; i++) {
        const array_use *use = &call->uses.items[i];
        footprint *print = &footprints[use->array];
        if (use->is_inferred && call->analysis.summary)
            add_inferred(call, use, memory, blocks, print);
        else
            TRY(add_footprint(call, use, memory, blocks, print));
    }
    return CLEAVE_OK;
}

static void describe_footprints(array_call *call, launch_request *request)
{
    enum {
        WORDS_A_USE = 12
    };
    const uint64_t head[] = {call->analysis.serial, (uint64_t)call->parting << 1 | call->by_boxes,
                             call->check_key[0], call->check_key[1], call->check_key[2]};
    request->key_words = COUNT_OF(head) + call->uses.count * WORDS_A_USE;
    uint64_t *key = ARENA_NEW(&call->scratch, uint64_t, request->key_words);
    request->footprints = find_footprints;
    request->check_cut = call->check_cut;
    request->user = call;
    request->key = key;
    for (size_t i = 0; key && i < COUNT_OF(head); i++)
        *key++ = head[i];
    for (size_t i = 0; key && i < call->uses.count; i++) {
        const array_use *use = &call->uses.items[i];
        const reach_rule *rule = &use->rule;
        *key++ = use->array;
        *key++ = (uintptr_t)use->boxes;
        uint64_t flags = (uint64_t)call->sliced_axis << 7 | (uint64_t)use->access << 5 |
                         (uint64_t)use->is_inferred << 4 | (uint64_t)use->no_halo << 2 |
                         (uint64_t)use->all << 1 | rule->flat;
        for (int axis = 0; axis < 3; axis++) {
            flags = flags << 1 | rule->periodic[axis];
            *key++ = rule->cells_per_block[axis];
            *key++ = (uint64_t)rule->origin[axis];
            *key++ = rule->reach[axis];
        }
        *key++ = flags;
        request->footprints_may_vary |= use->boxes != NULL;
    }
}

uint64_t call_hash_cut(const array_call *call, const plan_cut *cut)
{
    const launch_request *request = call->request;
    if (request->footprints_may_vary)
        return 0;
    uint64_t hash = hash_bytes(0, request->key, request->key_words * sizeof *request->key);
    for (uint32_t i = 0; i < request->array_count; i++)
        hash = hash_word(hash, layout_hash(request->arrays[i].layout));
    for (uint32_t i = 0; i < cut->piece_count; i++)
        hash = hash_bytes(hash, &cut->pieces[i].blocks, sizeof(block_range));
    return hash;
}

uint64_t call_hash_uses(const array_call *call)
{
    uint64_t hash = 0;
    for (const array_use *use = call->uses.items; use != call->uses.items + call->uses.count;
         use++) {
        hash = hash_word(hash, (uint64_t)use->array << 8 | use->access << 1 | use->no_halo);
        for (int axis = 0; axis < 3; axis++)
            hash = hash_word(hash, use->rule.reach[axis]);
    }
    return hash;
}

cleave_status call_plan(array_call *call, launch_placement where, planned *decided)
{
    plan_array *arrays = ARENA_NEW(&call->scratch, plan_array, call->arrays.count);
    for (size_t i = 0; arrays && i < call->arrays.count; i++) {
        arrays[i] = array_for_planner(call->arrays.items[i]);
        if (call->supposed_states)
            arrays[i].state = call->supposed_states[i];
    }
    launch_request request = {.arrays = arrays,
                              .array_count = (uint32_t)call->arrays.count,
                              .placement = call->is_fixed ? PLACE_AS_GIVEN : where,
                              .proven_axis = call->proven_axis,
                              .cuts_afresh = balance_cuts_afresh(call),
                              .overlap_from_bytes =
                                  where == PLACE_SPLIT ? call->overlap_from_bytes : 0,
                              .fixed = call->lone_piece,
                              .fixed_count = call->lone_piece != NULL,
                              .list_fixed = call->is_fixed && call->by_boxes ? list_fixed : NULL,
                              .fixed_are_stacked = call->sliced_axis != 0,
                              .only_fetches = call->only_fetches};
    memcpy(request.grid, call->grid, sizeof request.grid);
    describe_footprints(call, &request);
    if (call->scratch.failed)
        return FAIL_NO_HOST_MEMORY();
    call->request = &request;
    cleave_status status = planner_launch(call->context->core.plans, &request, decided);
    call->request = NULL;
    return status;
}
