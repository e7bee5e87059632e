#include "plan/tiles.h"

#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

size_t tiles_bytes(const int64_t parts[3])
{
    return sizeof(tile_layout) + (size_t)(parts[0] + parts[1] + parts[2] + 3) * sizeof(int64_t);
}

int64_t *tiles_cuts(const tile_layout *tiles, int axis)
{
    const int64_t *cuts = tiles->cuts;
    for (int earlier = 0; earlier < axis; earlier++)
        cuts += tiles->parts[earlier] + 1;
    return (int64_t *)cuts;
}

bool tiles_cut_alike(const tile_layout *a, const tile_layout *b)
{
    return memcmp(a->parts, b->parts, sizeof a->parts) == 0 &&
           memcmp(a->cuts, b->cuts, tiles_bytes(a->parts) - sizeof *a) == 0;
}

/* The last tile that has any cells ends where this array does. */
static tile_slot slot_at(const array_layout *layout, int axis, int64_t index)
{
    const int64_t *cuts = tiles_cuts(layout->tiles, axis);
    int64_t size = (int64_t)layout->shape[axis];
    bool is_last = cuts[index + 1] == cuts[layout->tiles->parts[axis]];
    return (tile_slot){index, cuts[index],
                       max_i64(cuts[index], is_last ? size : min_i64(cuts[index + 1], size))};
}

bool tile_box(const array_layout *layout, uint32_t partition, cell_box *box)
{
    int64_t rest = partition;
    bool exists = true;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t *cuts = tiles_cuts(layout->tiles, axis);
        tile_slot slot = slot_at(layout, axis, rest % layout->tiles->parts[axis]);
        exists = exists && cuts[slot.index] < cuts[slot.index + 1];
        box->low[axis] = slot.low;
        box->high[axis] = slot.high;
        rest /= layout->tiles->parts[axis];
    }
    if (exists && rest == 0)
        return true;
    *box = (cell_box){0};
    return false;
}

region tile_region(arena *memory, const array_layout *layout, uint32_t partition)
{
    cell_box tile;
    tile_box(layout, partition, &tile);
    return layout_region(memory, layout, tile);
}

tile_slot tile_slot_of(const array_layout *layout, int axis, int64_t cell)
{
    const int64_t *cuts = tiles_cuts(layout->tiles, axis);
    int64_t low = 0;
    int64_t high = layout->tiles->parts[axis];
    cell = min_i64(cell, cuts[high] - 1);
    while (high - low > 1) {
        int64_t middle = low + (high - low) / 2;
        *(cuts[middle] <= cell ? &low : &high) = middle;
    }
    return slot_at(layout, axis, low);
}

/* Mirrored and clamped ghosts come from within the halo's width too. */
static bool slot_is_near(const array_layout *layout, int axis, int64_t slot, int64_t first,
                         int64_t last)
{
    const tile_layout *tiles = layout->tiles;
    const int64_t *cuts = tiles_cuts(tiles, axis);
    const int64_t size = cuts[tiles->parts[axis]];
    const int64_t stagger = llabs(size - (int64_t)layout->shape[axis]);
    int64_t gap = max_i64(cuts[slot] - cuts[last + 1], cuts[first] - cuts[slot + 1]);
    if (tiles->edges[axis] == CLEAVE_EDGE_PERIODIC)
        gap = min_i64(gap, size - max_i64(cuts[slot + 1], cuts[last + 1]) +
                               min_i64(cuts[slot], cuts[first]));
    return gap <= max_i64(tiles->before[axis], tiles->after[axis]) + stagger;
}

bool tile_is_near(const array_layout *layout, uint32_t partition, uint32_t first, uint32_t end)
{
    const int64_t *parts = layout->tiles->parts;
    const int64_t below[3] = {1, parts[0], parts[0] * parts[1]};
    const int64_t last = min_i64(end, below[2] * parts[2]) - 1;
    if (first > last || partition >= below[2] * parts[2])
        return false;
    for (int axis = 2; axis >= 0; axis--) {
        const int64_t low = first / below[axis], high = last / below[axis];
        if (!slot_is_near(layout, axis, partition / below[axis] % parts[axis], low % parts[axis],
                          high % parts[axis]))
            return false;
        /* Partitions in several layers may lie anywhere along the faster axes. */
        if (low != high)
            break;
    }
    return true;
}

bool tile_matters(const array_layout *layout, const partition_shares *shares, uint32_t partition)
{
    return shares_own(shares, partition) ||
           tile_is_near(layout, partition, shares->first_own, shares->end_own);
}

tile_storage tile_storage_of(const array_layout *layout, uint32_t partition)
{
    const tile_layout *tiles = layout->tiles;
    tile_storage store = {0};
    if (!tile_box(layout, partition, &store.stored))
        return store;
    store.stored = box_widened(store.stored, tiles->before, tiles->after);
    frame_extent extent = layout_extent(layout, store.stored);
    /* Rows are whole elements too, so that a view can index them. */
    uint64_t element = layout->element_size;
    uint64_t unit =
        element / greatest_common_divisor(element, TILE_ROW_ALIGNMENT) * TILE_ROW_ALIGNMENT;
    uint64_t halo_bytes = (uint64_t)tiles->before[0] * element;
    store.place.start = round_up(halo_bytes, unit) - halo_bytes;
    store.place.row = round_up(max_u64(extent.size[0], 1), unit);
    store.place.plane = store.place.row * max_u64(extent.size[1], 1);
    store.constants = round_up(store.place.start, unit) + store.place.plane * extent.size[2];
    store.bytes = store.constants + 3 * element;
    return store;
}

region tile_with_halo(arena *memory, const array_layout *layout, cell_box box,
                      const int64_t before[3], const int64_t after[3])
{
    cell_box wide = box_widened(box, before, after);
    if (!layout->tiles->star)
        return layout_region(memory, layout, wide);
    region arms = {0};
    for (int axis = 0; axis < 3; axis++) {
        cell_box arm = box;
        arm.low[axis] = wide.low[axis];
        arm.high[axis] = wide.high[axis];
        arms = region_union(memory, arms, layout_region(memory, layout, arm));
    }
    return arms;
}
