/* Declared footprints, as the planner takes them. */
#include "api/launch.h"

#include "base/numbers.h"

#include <inttypes.h>
#include <string.h>

enum {
    FEW_BOXES = 8,
    MOST_BOXES = 1 << 16
};

static cleave_status check_numbers(const cleave_arg *declaration, const char *label)
{
    for (int axis = 0; axis < 3; axis++) {
        int64_t origin = declaration->origin[axis];
        if (declaration->reach[axis] > REACH_MOST_CELLS ||
            declaration->cells_per_block[axis] > REACH_MOST_CELLS ||
            origin > (int64_t)REACH_MOST_CELLS || origin < -(int64_t)REACH_MOST_CELLS)
            return FAIL(CLEAVE_ERROR_LIMIT,
                        "along %c, `%s` has a reach of %" PRId64 ", %" PRId64
                        " cells a block and the origin %" PRId64
                        ", but the first two must be from 0 to 2^48, and the origin within 2^48",
                        axis_name(axis), label, (int64_t)declaration->reach[axis],
                        (int64_t)declaration->cells_per_block[axis], origin);
    }
    return CLEAVE_OK;
}

/* A flat index taken for a column would give most pieces an empty footprint, without a sign. */
static cleave_status check_flatness(const launch_job *job, const exec_array *array,
                                    const reach_rule *rule)
{
    const uint32_t *grid = job->desc.grid;
    const uint64_t *shape = array->layout.shape;
    bool is_line = grid[1] == 1 && grid[2] == 1;
    if (rule->flat && !is_line)
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "`%s` is declared flat, but the grid is %u x %u x %u and not a line",
                    array->label, grid[0], grid[1], grid[2]);
    uint64_t cells = rule->cells_per_block[0];
    if (!rule->flat && is_line && cells && !rule->cells_per_block[1] && shape[1] * shape[2] > 1 &&
        grid[0] > divide_up(shape[0], cells) + 1 &&
        grid[0] >= shape[0] * shape[1] * shape[2] / cells)
        return FAIL(
            CLEAVE_ERROR_ARGUMENT,
            "the grid's x axis has a cell for every element of `%s`, whose rows have %" PRIu64
            ": if the kernel indexes it as one line, declare .flat = true",
            array->label, shape[0]);
    return CLEAVE_OK;
}

static reach_rule rule_of(const launch_job *job, const cleave_arg *declaration,
                          const array_layout *layout)
{
    reach_rule rule = {.flat = declaration->flat};
    for (int axis = 0; axis < 3; axis++) {
        uint64_t cells = declaration->cells_per_block[axis];
        bool marches = !cells && job->desc.grid[axis] == 1 && job->desc.block[axis] == 1;
        /* All blocks along an axis that the array lacks touch the same cells. */
        bool lacks_axis = layout->shape[axis] == 1 && !rule.flat;
        if (!marches && !lacks_axis)
            rule.cells_per_block[axis] = cells ? cells : job->desc.block[axis];
        rule.origin[axis] = declaration->origin[axis];
        rule.reach[axis] = declaration->reach[axis];
        rule.periodic[axis] = declaration->periodic[axis];
    }
    return rule;
}

cleave_status launch_declare(launch_job *job, uint32_t array, const cleave_arg *declaration)
{
    const exec_array *target = job->arrays.items[array];
    if (declaration->all && declaration->boxes)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "`%s` is declared with both .all and .boxes",
                    target->label);
    TRY(check_numbers(declaration, target->label));
    array_use use = {.array = array,
                     .access = declaration->access,
                     .all = declaration->all,
                     .boxes = declaration->boxes,
                     .user = declaration->user};
    if (!use.all && !use.boxes) {
        use.rule = rule_of(job, declaration, &target->layout);
        TRY(check_flatness(job, target, &use.rule));
    }
    ARENA_PUSH(&job->scratch, &job->uses, use);
    return CLEAVE_OK;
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

static cleave_status ask_for_boxes(const launch_job *job, const array_use *use, arena *memory,
                                   const block_range *blocks, region *result)
{
    const cleave_array *array = (const cleave_array *)job->arrays.items[use->array];
    cleave_piece piece;
    memcpy(piece.first_block, blocks->first, sizeof piece.first_block);
    memcpy(piece.block_count, blocks->count, sizeof piece.block_count);
    memcpy(piece.grid, job->desc.grid, sizeof piece.grid);
    memcpy(piece.block, job->desc.block, sizeof piece.block);
    for (size_t capacity = FEW_BOXES;;) {
        cleave_box *boxes = ARENA_NEW(memory, cleave_box, capacity);
        if (!boxes)
            return CLEAVE_OK;
        callback_begin();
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

static cleave_status add_footprint(const launch_job *job, const array_use *use, arena *memory,
                                   const block_range *blocks, footprint *print)
{
    const array_layout *layout = &job->arrays.items[use->array]->layout;
    region touched = {0};
    if (use->all)
        touched = region_of_span(memory, 0, layout_bytes(layout));
    else if (use->boxes)
        TRY(ask_for_boxes(job, use, memory, blocks, &touched));
    else
        touched = reach_region(memory, layout, &use->rule, blocks);

    if (use->access & CLEAVE_ACCESS_READ)
        print->reads = region_union(memory, print->reads, touched);
    if (use->access == CLEAVE_ACCESS_UPDATE && !use->all && !use->boxes) {
        reach_rule own = use->rule;
        memset(own.reach, 0, sizeof own.reach);
        memset(own.periodic, 0, sizeof own.periodic);
        touched = reach_region(memory, layout, &own, blocks);
    }
    if (use->access & CLEAVE_ACCESS_WRITE)
        print->writes = region_union(memory, print->writes, touched);
    return CLEAVE_OK;
}

static cleave_status declared_footprints(void *user, arena *memory, const block_range *blocks,
                                         footprint *footprints)
{
    const launch_job *job = user;
    for (size_t i = 0; i < job->uses.count; i++) {
        const array_use *use = &job->uses.items[i];
        TRY(add_footprint(job, use, memory, blocks, &footprints[use->array]));
    }
    return CLEAVE_OK;
}

void launch_describe_footprints(launch_job *job, launch_request *request)
{
    enum {
        WORDS_A_USE = 12
    };
    uint64_t *key = ARENA_NEW(&job->scratch, uint64_t, job->uses.count * WORDS_A_USE);
    request->footprints = declared_footprints;
    request->user = job;
    request->key = key;
    request->key_words = job->uses.count * WORDS_A_USE;
    for (size_t i = 0; key && i < job->uses.count; i++) {
        const array_use *use = &job->uses.items[i];
        const reach_rule *rule = &use->rule;
        *key++ = use->array;
        *key++ = (uintptr_t)use->boxes;
        uint64_t flags = (uint64_t)use->access << 2 | (uint64_t)use->all << 1 | rule->flat;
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
