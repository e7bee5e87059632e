#include "plan/layout.h"

#include "base/numbers.h"
#include "plan/tiles.h"

#include <inttypes.h>
#include <stdio.h>

/* A smaller array is a table that every piece is likely to read, and not worth scattering. */
static const uint64_t SMALLEST_SPREAD_BYTES = 4 * KIB;
/* Whole planes or rows are dealt out only if each partition gets enough to keep shares even. */
static const uint64_t FEWEST_UNITS_EACH = 4;

uint64_t layout_bytes(const array_layout *layout)
{
    return layout->element_size * layout->shape[0] * layout->shape[1] * layout->shape[2];
}

uint64_t layout_hash(const array_layout *layout)
{
    uint64_t hash = hash_bytes(layout->element_size, layout->shape, sizeof layout->shape);
    return layout->tiles ? hash_bytes(hash, layout->tiles, tiles_bytes(layout->tiles->parts))
                         : hash;
}

cell_box layout_domain(const array_layout *layout)
{
    const uint64_t *shape = layout->shape;
    return (cell_box){.high = {(int64_t)shape[0], (int64_t)shape[1], (int64_t)shape[2]}};
}

cell_box box_intersect(cell_box a, cell_box b)
{
    for (int axis = 0; axis < 3; axis++) {
        a.low[axis] = max_i64(a.low[axis], b.low[axis]);
        a.high[axis] = min_i64(a.high[axis], b.high[axis]);
    }
    return a;
}

bool box_is_empty(cell_box box)
{
    return box.low[0] >= box.high[0] || box.low[1] >= box.high[1] || box.low[2] >= box.high[2];
}

cell_box box_widened(cell_box box, const int64_t before[3], const int64_t after[3])
{
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] -= before[axis];
        box.high[axis] += after[axis];
    }
    return box;
}

cell_box layout_space(const array_layout *layout)
{
    const tile_layout *tiles = layout->tiles;
    cell_box space = layout_domain(layout);
    for (int axis = 0; tiles && axis < 3; axis++)
        space.high[axis] = max_i64(space.high[axis], tiles_cuts(tiles, axis)[tiles->parts[axis]]);
    return tiles ? box_widened(space, tiles->before, tiles->after) : space;
}

frame layout_frame_from(const array_layout *layout, frame first, const int64_t origin[3],
                        const int64_t cell[3])
{
    first.start += (uint64_t)(cell[0] - origin[0]) * layout->element_size +
                   (uint64_t)(cell[1] - origin[1]) * first.row +
                   (uint64_t)(cell[2] - origin[2]) * first.plane;
    return first;
}

frame layout_frame(const array_layout *layout, const int64_t cell[3])
{
    cell_box space = layout_space(layout);
    frame_extent extent = layout_extent(layout, space);
    return layout_frame_from(layout, (frame){0, extent.size[0], extent.size[0] * extent.size[1]},
                             space.low, cell);
}

frame layout_local(const array_layout *layout, uint32_t partition, frame global)
{
    if (!layout->tiles)
        return global;
    int64_t cell[3];
    layout_cell_at(layout, global.start, cell);
    tile_storage store = tile_storage_of(layout, partition);
    return layout_frame_from(layout, store.place, store.stored.low, cell);
}

cell_box layout_bounds(arena *memory, const array_layout *layout, region bytes)
{
    cell_box space = layout_space(layout);
    span spans[3];
    frame_bounds(memory, bytes, layout_frame(layout, space.low), spans);
    cell_box box = {0};
    for (int axis = 0; spans[0].start < spans[0].end && axis < 3; axis++) {
        uint64_t unit = axis ? 1 : layout->element_size;
        box.low[axis] = space.low[axis] + (int64_t)(spans[axis].start / unit);
        box.high[axis] = space.low[axis] + (int64_t)divide_up(spans[axis].end, unit);
    }
    return box;
}

frame_extent layout_extent(const array_layout *layout, cell_box box)
{
    return (frame_extent){{(uint64_t)(box.high[0] - box.low[0]) * layout->element_size,
                           (uint64_t)(box.high[1] - box.low[1]),
                           (uint64_t)(box.high[2] - box.low[2])}};
}

region layout_region(arena *memory, const array_layout *layout, cell_box box)
{
    if (box_is_empty(box))
        return (region){0};
    return frame_region(memory, layout_frame(layout, box.low), layout_extent(layout, box));
}

void layout_cell_at(const array_layout *layout, uint64_t offset, int64_t cell[3])
{
    cell_box space = layout_space(layout);
    int64_t index = (int64_t)(offset / layout->element_size);
    for (int axis = 0; axis < 3; axis++) {
        cell[axis] = space.low[axis] + index % (space.high[axis] - space.low[axis]);
        index /= space.high[axis] - space.low[axis];
    }
}

cell_words layout_cell_in_words(const array_layout *layout, uint64_t offset)
{
    cell_words words;
    int64_t cell[3];
    layout_cell_at(layout, offset, cell);
    if (layout->shape[2] > 1)
        snprintf(words.text, sizeof words.text,
                 "plane %" PRId64 ", row %" PRId64 ", column %" PRId64, cell[2], cell[1], cell[0]);
    else if (layout->shape[1] > 1)
        snprintf(words.text, sizeof words.text, "row %" PRId64 ", column %" PRId64, cell[1],
                 cell[0]);
    else
        snprintf(words.text, sizeof words.text, "element %" PRId64, cell[0]);
    return words;
}

region *layout_homes(arena *memory, const array_layout *layout, const partition_shares *shares)
{
    region *homes = ARENA_NEW(memory, region, shares->count);
    uint64_t *cuts = ARENA_NEW(memory, uint64_t, shares->count + 1);
    if (!homes || !cuts)
        return NULL;
    for (uint32_t p = 0; layout->tiles && p < shares->count; p++)
        homes[p] = tile_region(memory, layout, p);
    if (layout->tiles)
        return homes;
    uint64_t bytes = layout_bytes(layout);
    if (bytes < SMALLEST_SPREAD_BYTES) {
        homes[0] = region_of_span(memory, 0, bytes);
        return homes;
    }
    uint64_t unit = bytes;
    for (int axis = 2; axis >= 0 && bytes / unit < FEWEST_UNITS_EACH * shares->count; axis--)
        unit /= layout->shape[axis];
    shares_cut(shares, bytes / unit, cuts);
    for (uint32_t p = 0; p < shares->count; p++)
        homes[p] = region_of_span(memory, cuts[p] * unit, cuts[p + 1] * unit);
    return homes;
}
