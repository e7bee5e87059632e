#include "plan/reach.h"

#include "base/numbers.h"

/* Saturates far outside any array. */
static int64_t cell_of_block(const reach_rule *rule, int axis, uint64_t block)
{
    uint64_t cells = 0;
    uint64_t far = 16 * REACH_MOST_CELLS;
    if (__builtin_mul_overflow(block, rule->cells_per_block[axis], &cells) || cells > far)
        cells = far;
    return rule->origin[axis] + (int64_t)cells;
}

/* The cells that low..high comes to on one axis: one interval, or two if it wraps round. */
static int wrap_interval(int64_t low, int64_t high, int64_t size, bool periodic, int64_t ends[2][2])
{
    if (periodic && high - low < size) {
        int64_t shift = divide_floor(low, size) * size;
        low -= shift;
        high -= shift;
    } else if (periodic) {
        low = 0;
        high = size;
    }
    ends[0][0] = max_i64(low, 0);
    ends[0][1] = min_i64(high, size);
    ends[1][0] = 0;
    ends[1][1] = high - size;
    return periodic && high > size ? 2 : 1;
}

region reach_around(arena *memory, const array_layout *layout, const reach_rule *rule, cell_box own)
{
    if (box_is_empty(own))
        return (region){0};
    int64_t ends[3][2][2];
    int counts[3];
    for (int axis = 0; axis < 3; axis++) {
        int64_t reach = (int64_t)rule->reach[axis];
        counts[axis] =
            wrap_interval(own.low[axis] - reach, own.high[axis] + reach,
                          (int64_t)layout->shape[axis], rule->periodic[axis], ends[axis]);
    }
    region result = {0};
    for (int z = 0; z < counts[2]; z++)
        for (int y = 0; y < counts[1]; y++)
            for (int x = 0; x < counts[0]; x++) {
                cell_box box = {{ends[0][x][0], ends[1][y][0], ends[2][z][0]},
                                {ends[0][x][1], ends[1][y][1], ends[2][z][1]}};
                result = region_union(memory, result, layout_region(memory, layout, box));
            }
    return result;
}

/* A stretch of cells in memory order is a few boxes: part of a row, rows, planes, rows, a part. */
static region grown_stretch(arena *memory, const array_layout *layout, const reach_rule *rule,
                            int64_t first, int64_t end)
{
    const cell_box domain = layout_domain(layout);
    const int64_t units[3] = {1, domain.high[0], domain.high[0] * domain.high[1]};
    first = max_i64(first, 0);
    end = min_i64(end, units[2] * domain.high[2]);
    /* Along x a flat kernel may step from one row into the next. */
    int64_t low = max_i64(first - (int64_t)rule->reach[0], 0);
    int64_t high = min_i64(end + (int64_t)rule->reach[0], units[2] * domain.high[2]);
    region result = {0};
    if (first < end)
        result = region_of_span(memory, (uint64_t)low * layout->element_size,
                                (uint64_t)high * layout->element_size);
    while (first < end) {
        int axis = 2;
        while (axis > 0 && (first % units[axis] || end - first < units[axis]))
            axis--;
        cell_box box = domain;
        layout_cell_at(layout, (uint64_t)first * layout->element_size, box.low);
        int64_t count = min_i64((end - first) / units[axis], domain.high[axis] - box.low[axis]);
        for (int outer = axis; outer < 3; outer++)
            box.high[outer] = box.low[outer] + (outer == axis ? count : 1);
        result = region_union(memory, result, reach_around(memory, layout, rule, box));
        first += count * units[axis];
    }
    return result;
}

region reach_region(arena *memory, const array_layout *layout, const reach_rule *rule,
                    const block_range *blocks)
{
    cell_box own = layout_domain(layout);
    if (rule->flat)
        own.high[0] *= own.high[1] * own.high[2];
    for (int axis = 0; axis < 3; axis++) {
        if (!rule->cells_per_block[axis])
            continue;
        own.low[axis] = cell_of_block(rule, axis, blocks->first[axis]);
        own.high[axis] =
            cell_of_block(rule, axis, (uint64_t)blocks->first[axis] + blocks->count[axis]);
    }
    return rule->flat ? grown_stretch(memory, layout, rule, own.low[0], own.high[0])
                      : reach_around(memory, layout, rule, own);
}
