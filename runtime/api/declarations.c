/* Checks the caller's declarations, and turns them into uses. */
#include "api/uses.h"

#include "base/numbers.h"
#include "plan/tiles.h"

#include <inttypes.h>

enum {
    MOST_ARGUMENTS = 1 << 15
};

static cleave_status resize_args(array_call *call, const cleave_arg **list, size_t count,
                                 size_t arg_size)
{
    cleave_arg *ours = ARENA_NEW(&call->scratch, cleave_arg, count);
    if (!ours)
        return FAIL_NO_HOST_MEMORY();
    for (size_t i = 0; i < count; i++)
        TRY(read_sized(&ours[i], sizeof *ours, (const char *)*list + i * arg_size, arg_size,
                       "cleave_arg"));
    *list = ours;
    return CLEAVE_OK;
}

cleave_status call_read_args(array_call *call, const cleave_arg **list, size_t count,
                             size_t arg_size, const char *name)
{
    if (count && !*list)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "its count of %s is %zu, but their list is NULL", name,
                    count);
    if (count > MOST_ARGUMENTS)
        return FAIL(CLEAVE_ERROR_LIMIT, "it has %zu %s, but may have at most %d", count, name,
                    MOST_ARGUMENTS);
    if (arg_size != sizeof(cleave_arg))
        TRY(resize_args(call, list, count, arg_size));
    for (size_t i = 0; i < count; i++)
        TRY(CHECK_RESERVED(cleave_arg, &(*list)[i]));
    return CLEAVE_OK;
}

static bool any_of(const uint64_t values[3])
{
    return values[0] || values[1] || values[2];
}

static bool has_origin(const cleave_arg *arg)
{
    return arg->origin[0] || arg->origin[1] || arg->origin[2];
}

static bool wraps(const cleave_arg *arg)
{
    return arg->periodic[0] || arg->periodic[1] || arg->periodic[2];
}

cleave_status call_check_array(const array_call *call, const cleave_arg *arg, const char *list,
                               size_t index)
{
    if (arg->kind != CLEAVE_ARG_ARRAY || !arg->array)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "%s %zu has no array", list, index + 1);
    const exec_array *array = &arg->array->base;
    if (arg->array->context != call->context)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "%s %zu, `%s`, belongs to another context", list,
                    index + 1, array->label);
    if (arg->byte_offset > layout_bytes(&array->layout))
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "%s %zu points %" PRIu64 " bytes into `%s`, which has %" PRIu64, list,
                    index + 1, arg->byte_offset, array->label, layout_bytes(&array->layout));
    if ((unsigned)arg->access > CLEAVE_ACCESS_UPDATE)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "%s %zu has the access %d, which is no cleave_access",
                    list, index + 1, (int)arg->access);
    if (!arg->access && (any_of(arg->reach) || any_of(arg->cells_per_block) || has_origin(arg) ||
                         wraps(arg) || arg->flat || arg->boxes || arg->no_halo))
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "%s %zu gives `%s` a footprint, so it needs CLEAVE_READS, CLEAVE_WRITES or "
                    "CLEAVE_UPDATES in place of CLEAVE_ARRAY",
                    list, index + 1, array->label);
    return CLEAVE_OK;
}

static cleave_status check_numbers(const cleave_arg *declaration, const char *label)
{
    if (declaration->all && declaration->boxes)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "`%s` is declared with both .all and .boxes", label);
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
static cleave_status check_flatness(const array_call *call, const exec_array *array,
                                    const reach_rule *rule)
{
    const uint32_t *grid = call->grid;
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

/* A GPU cannot notice a footprint that is too small, so the usual slips are refused here: a
 * grid-stride loop, a missing shape or element size, and a pointer that was moved. */
static cleave_status check_coverage(const array_call *call, const cleave_arg *declaration,
                                    const reach_rule *rule)
{
    const exec_array *array = &declaration->array->base;
    if (declaration->byte_offset && !has_origin(declaration))
        return FAIL(
            CLEAVE_ERROR_ARGUMENT,
            "`%s` is passed with a byte offset, which moves no footprint: give its .origin too",
            array->label);
    for (int axis = 0;
         axis < 3 && !has_origin(declaration) && !any_of(declaration->cells_per_block); axis++) {
        uint64_t size = rule->flat && axis == 0
                            ? layout_bytes(&array->layout) / array->layout.element_size
                            : array->layout.shape[axis];
        uint64_t covered = rule->cells_per_block[axis] * call->grid[axis] + rule->reach[axis];
        if (rule->cells_per_block[axis] && 2 * covered <= size)
            return FAIL(
                CLEAVE_ERROR_ARGUMENT,
                "with a cell for each thread, the grid covers only %" PRIu64 " of the %" PRIu64
                " elements of `%s` along %c: check its shape and element size, or say what a "
                "block touches with .cells_per_block, .boxes or .all",
                covered, size, array->label, axis_name(axis));
    }
    return CLEAVE_OK;
}

static cleave_status rule_for_blocks(const array_call *call, const cleave_arg *declaration,
                                     reach_rule *rule)
{
    const exec_array *array = &declaration->array->base;
    rule->flat = declaration->flat;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t cells = declaration->cells_per_block[axis];
        bool marches = !cells && call->grid[axis] == 1 && call->block[axis] == 1;
        /* All blocks along an axis that the array lacks touch the same cells. */
        bool lacks_axis = array->layout.shape[axis] == 1 && !rule->flat;
        if (!marches && !lacks_axis)
            rule->cells_per_block[axis] = cells ? cells : call->block[axis];
        rule->origin[axis] = declaration->origin[axis];
    }
    TRY(check_flatness(call, array, rule));
    return check_coverage(call, declaration, rule);
}

static cleave_status check_for_tiles(const cleave_arg *declaration)
{
    const exec_array *array = &declaration->array->base;
    const tile_layout *tiles = array->layout.tiles;
    if (declaration->all || declaration->boxes || wraps(declaration))
        return FAIL(
            CLEAVE_ERROR_ARGUMENT,
            "`%s` is tiled, so a partition has only its tile and halo: .all, .boxes and .periodic "
            "are for the whole layout",
            array->label);
    for (int axis = 0; axis < 3; axis++) {
        int64_t widest = max_i64(tiles->before[axis], tiles->after[axis]);
        if (declaration->reach[axis] > (uint64_t)widest)
            return FAIL(CLEAVE_ERROR_ARGUMENT,
                        "along %c, `%s` is read with a reach of %" PRIu64
                        ", but its halo is %" PRId64,
                        axis_name(axis), array->label, declaration->reach[axis], widest);
    }
    return CLEAVE_OK;
}

static cleave_status check_for_boxes(const cleave_arg *declaration, bool has_rule)
{
    const exec_array *array = &declaration->array->base;
    if (array->layout.tiles)
        TRY(check_for_tiles(declaration));
    if (has_rule && (declaration->flat || declaration->byte_offset || has_origin(declaration)))
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "with views, the own cells of `%s` are the partition's box: .flat, .origin and "
                    ".byte_offset do not apply",
                    array->label);
    return CLEAVE_OK;
}

cleave_status call_declare(array_call *call, const cleave_arg *declaration)
{
    exec_array *array = &declaration->array->base;
    TRY(check_numbers(declaration, array->label));
    array_use use = {.access = declaration->access,
                     .all = declaration->all,
                     .no_halo = declaration->no_halo,
                     .boxes = declaration->boxes,
                     .user = declaration->user};
    TRY(call_number(call, array, &use.array));
    bool has_rule = !use.all && !use.boxes;
    for (int axis = 0; has_rule && axis < 3; axis++) {
        use.rule.reach[axis] = declaration->reach[axis];
        use.rule.periodic[axis] = declaration->periodic[axis];
    }
    if (call->by_boxes)
        TRY(check_for_boxes(declaration, has_rule));
    else if (has_rule)
        TRY(rule_for_blocks(call, declaration, &use.rule));
    ARENA_PUSH(&call->scratch, &call->uses, use);
    return call->scratch.failed ? FAIL_NO_HOST_MEMORY() : CLEAVE_OK;
}
