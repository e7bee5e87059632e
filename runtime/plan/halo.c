#include "plan/halo.h"

#include "base/numbers.h"
#include "plan/tiles.h"

/* Along one axis, a stretch of cells whose sources follow one rule and lie in one tile. */
typedef struct stretch {
    int64_t low, high;
    int64_t source;    /* of `low` */
    int64_t direction; /* in which the source moves: 1, -1 or 0 */
    bool is_constant;
    int64_t slot;
} stretch;

typedef ARENA_LIST(stretch) stretch_list;

/* The edge rule at a cell, and how far it goes on in the same way. */
static stretch rule_at(const array_layout *layout, int axis, int64_t cell)
{
    int64_t size = (int64_t)layout->shape[axis];
    int64_t edge = layout->tiles->edges[axis];
    if (cell >= 0 && cell < size)
        return (stretch){.low = cell, .high = size, .source = cell, .direction = 1};
    stretch found = {.low = cell,
                     .high = cell < 0 ? 0 : INT64_MAX,
                     .source = cell < 0 ? 0 : size - 1,
                     .is_constant = edge == CLEAVE_EDGE_CONSTANT};
    if (edge == CLEAVE_EDGE_CONSTANT || edge == CLEAVE_EDGE_CLAMP || size == 1)
        return found;
    /* The sources rise for `rise` cells and, unless the axis is periodic, fall for as many. */
    int64_t rise = edge == CLEAVE_EDGE_REFLECT ? size - 1 : size;
    int64_t period = edge == CLEAVE_EDGE_PERIODIC ? size : 2 * rise;
    int64_t phase = cell - divide_floor(cell, period) * period;
    found.direction = phase < rise ? 1 : -1;
    found.source = phase < rise ? phase : size - 1 - (phase - rise);
    found.high = min_i64(found.high, cell + (phase < rise ? rise : period) - phase);
    return found;
}

static stretch_list stretches_of(arena *memory, const array_layout *layout, int axis, cell_box own,
                                 cell_box wanted)
{
    stretch_list list = {0};
    for (int64_t cell = wanted.low[axis]; cell < wanted.high[axis] && !memory->failed;) {
        stretch next = rule_at(layout, axis, cell);
        tile_slot owner = tile_slot_of(layout, axis, next.source);
        next.slot = owner.index;
        if (next.direction)
            next.high =
                min_i64(next.high, cell + (next.direction > 0 ? owner.high - next.source
                                                              : next.source - owner.low + 1));
        if (cell < own.high[axis])
            next.high = min_i64(next.high, cell < own.low[axis] ? own.low[axis] : own.high[axis]);
        cell = next.high = min_i64(next.high, wanted.high[axis]);
        ARENA_PUSH(memory, &list, next);
    }
    return list;
}

static strided_end end_at(const array_layout *layout, uint32_t partition, const int64_t cell[3],
                          const int64_t direction[3])
{
    frame place = layout_local(layout, partition, layout_frame(layout, cell));
    return (strided_end){place.start,
                         {direction[0] * (int64_t)layout->element_size,
                          direction[1] * (int64_t)place.row, direction[2] * (int64_t)place.plane}};
}

/* The partition that is read. A constant lies in the subject's own storage. */
static uint32_t source_of(const draft *work, const array_layout *layout,
                          const stretch *const along[3])
{
    const int64_t *parts = layout->tiles->parts;
    if (along[0]->is_constant || along[1]->is_constant || along[2]->is_constant)
        return work->subject;
    return (uint32_t)(along[0]->slot + parts[0] * (along[1]->slot + parts[1] * along[2]->slot));
}

/* The box lies within the three stretches. */
static void fill_box(draft *work, uint32_t array, cell_box box, const stretch *const along[3])
{
    const array_layout *layout = work->arrays[array].layout;
    uint32_t here = work->subject;
    uint32_t source = source_of(work, layout, along);
    strided_copy copy = {.to = end_at(layout, here, box.low, (int64_t[3]){1, 1, 1}),
                         .run = layout->element_size};
    int64_t first[3];
    int64_t direction[3];
    cell_box read;
    int constant_axis = -1;
    for (int axis = 0; axis < 3; axis++) {
        int64_t count = box.high[axis] - box.low[axis];
        copy.count[axis] = (uint64_t)count;
        direction[axis] = along[axis]->direction;
        first[axis] = along[axis]->source + direction[axis] * (box.low[axis] - along[axis]->low);
        int64_t last = first[axis] + direction[axis] * (count - 1);
        read.low[axis] = min_i64(first[axis], last);
        read.high[axis] = max_i64(first[axis], last) + 1;
        constant_axis = along[axis]->is_constant ? axis : constant_axis;
    }
    if (constant_axis >= 0) {
        copy.from.start = tile_storage_of(layout, here).constants +
                          (uint64_t)constant_axis * layout->element_size;
    } else {
        copy.from = end_at(layout, source, first, direction);
        draft_access(work, array, source, layout_region(work->scratch, layout, read), false);
    }
    draft_copy(work, array, array, source, strided_simplify(copy));
}

region halo_fill(draft *work, uint32_t array, region missing)
{
    arena *scratch = work->scratch;
    const array_layout *layout = work->arrays[array].layout;
    cell_box own;
    tile_box(layout, work->subject, &own);
    cell_box wanted = layout_bounds(scratch, layout, missing);
    stretch_list axes[3];
    for (int axis = 0; axis < 3; axis++)
        axes[axis] = stretches_of(scratch, layout, axis, own, wanted);

    region filled = {0};
    size_t count = axes[0].count * axes[1].count * axes[2].count;
    for (size_t i = 0; i < count && !scratch->failed; i++) {
        const stretch *along[3] = {&axes[0].items[i % axes[0].count],
                                   &axes[1].items[i / axes[0].count % axes[1].count],
                                   &axes[2].items[i / axes[0].count / axes[1].count]};
        if (work->is_elsewhere && !shares_own(work->shares, source_of(work, layout, along)))
            continue;
        cell_box box = {{along[0]->low, along[1]->low, along[2]->low},
                        {along[0]->high, along[1]->high, along[2]->high}};
        region part = region_intersect(scratch, missing, layout_region(scratch, layout, box));
        if (region_is_empty(part) || scratch->failed)
            continue;
        box = layout_bounds(scratch, layout, part);
        fill_box(work, array, box, along);
        filled = region_union(scratch, filled, layout_region(scratch, layout, box));
    }
    draft_access(work, array, work->subject, filled, true);
    return filled;
}

/* Narrows one axis of `zone`, which lies outside the array, to the ghosts of cells low to high. */
static void narrow_to_ghosts(const array_layout *layout, int axis, int64_t low, int64_t high,
                             cell_box *zone)
{
    int64_t first = zone->high[axis];
    int64_t end = zone->low[axis];
    for (int64_t cell = zone->low[axis]; cell < zone->high[axis]; cell++) {
        stretch rule = rule_at(layout, axis, cell);
        if (!rule.is_constant && rule.source >= low && rule.source < high) {
            first = min_i64(first, cell);
            end = cell + 1;
        }
    }
    zone->low[axis] = first;
    zone->high[axis] = end;
}

region halo_ghosts_of(arena *memory, const array_layout *layout, cell_box cells)
{
    /* For each axis: the ghosts before the array, the cells themselves, the ghosts after it. */
    cell_box zones[3] = {layout_space(layout), cells, layout_space(layout)};
    for (int axis = 0; axis < 3; axis++) {
        zones[0].high[axis] = 0;
        zones[2].low[axis] = (int64_t)layout->shape[axis];
        narrow_to_ghosts(layout, axis, cells.low[axis], cells.high[axis], &zones[0]);
        narrow_to_ghosts(layout, axis, cells.low[axis], cells.high[axis], &zones[2]);
    }
    region ghosts = {0};
    for (int i = 0; i < 27; i++) {
        const cell_box *x = &zones[i % 3];
        const cell_box *y = &zones[i / 3 % 3];
        const cell_box *z = &zones[i / 9];
        cell_box box = {{x->low[0], y->low[1], z->low[2]}, {x->high[0], y->high[1], z->high[2]}};
        if (x != &zones[1] || y != x || z != x)
            ghosts = region_union(memory, ghosts, layout_region(memory, layout, box));
    }
    return ghosts;
}
