#include "api/boxes.h"

#include "base/numbers.h"
#include "plan/tiles.h"

#include <inttypes.h>

/* The blocks of a tile's piece are only its name: its partition, and its phase. Where it
 * may run in slices, those along z are the tile's layers of cells. */
static block_range name_of(uint32_t partition_index, cleave_phase phase)
{
    return (block_range){.first = {partition_index, phase}};
}

static uint32_t partition_of(const block_range *blocks)
{
    return blocks->first[0];
}

static cleave_phase phase_of(const array_call *call, const block_range *blocks)
{
    return call->is_fixed ? (cleave_phase)blocks->first[1] : CLEAVE_PHASE_ALL;
}

static const array_layout *layout_of(const array_call *call, uint32_t array)
{
    return &call->arrays.items[array]->layout;
}

typedef struct margins {
    int64_t before[3], after[3];
} margins;

/* How far outside its box a use reads. */
static margins margins_of(const array_call *call, const array_use *use)
{
    const tile_layout *tiles = layout_of(call, use->array)->tiles;
    const uint64_t *reach = use->rule.reach;
    bool narrowed = reach[0] || reach[1] || reach[2] || use->no_halo;
    margins found = {{0}, {0}};
    for (int axis = 0; (use->access & CLEAVE_ACCESS_READ) && axis < 3; axis++) {
        int64_t most = !tiles || narrowed ? (int64_t)reach[axis] * !use->no_halo : INT64_MAX;
        found.before[axis] = tiles ? min_i64(tiles->before[axis], most) : most;
        found.after[axis] = tiles ? min_i64(tiles->after[axis], most) : most;
    }
    return found;
}

/* Staggered tiles start together, and end apart. */
static cell_box hull_of_tiles(const array_call *call, uint32_t partition_index)
{
    cell_box hull = {0};
    for (uint32_t i = 0; i < call->arrays.count; i++) {
        cell_box tile;
        if (!layout_of(call, i)->tiles || !tile_box(layout_of(call, i), partition_index, &tile))
            continue;
        for (int axis = 0; axis < 3; axis++) {
            hull.low[axis] = tile.low[axis];
            hull.high[axis] = max_i64(hull.high[axis], tile.high[axis]);
        }
    }
    return hull;
}

/* The cells whose reads all stay inside the partition's own tiles. */
static cell_box interior_of(const array_call *call, uint32_t partition_index)
{
    cell_box hull = hull_of_tiles(call, partition_index);
    cell_box interior = hull;
    for (size_t i = 0; i < call->uses.count; i++) {
        const array_use *use = &call->uses.items[i];
        margins reads = margins_of(call, use);
        cell_box own = hull;
        if (layout_of(call, use->array)->tiles && (use->access & CLEAVE_ACCESS_READ))
            tile_box(layout_of(call, use->array), partition_index, &own);
        for (int axis = 0; axis < 3; axis++) {
            own.low[axis] += reads.before[axis];
            own.high[axis] -= reads.after[axis];
        }
        interior = box_intersect(interior, own);
    }
    return interior;
}

static void list_tile_pieces(const array_call *call, uint32_t partition_index, arena *memory,
                             fixed_list *pieces)
{
    cell_box hull = hull_of_tiles(call, partition_index);
    cell_box interior =
        call->parting == TILES_IN_PHASES ? interior_of(call, partition_index) : hull;
    cell_box unused;
    /* A tile with no cells has no work, but an exchange still fills its halo. */
    if (call->only_fetches ? !tile_box(layout_of(call, call->lead), partition_index, &unused)
                           : box_is_empty(hull))
        return;
    if (box_is_empty(interior) || memcmp(&interior, &hull, sizeof hull) == 0) {
        block_range name = name_of(partition_index, CLEAVE_PHASE_ALL);
        if (call->sliced_axis)
            name.count[2] =
                (uint32_t)(hull.high[call->sliced_axis - 1] - hull.low[call->sliced_axis - 1]);
        ARENA_PUSH(memory, pieces, (fixed_piece){partition_index, name, call->only_fetches});
        return;
    }
    ARENA_PUSH(
        memory, pieces,
        (fixed_piece){partition_index, name_of(partition_index, CLEAVE_PHASE_INTERIOR), false});
    ARENA_PUSH(memory, pieces,
               (fixed_piece){partition_index, name_of(partition_index, CLEAVE_PHASE_EDGE), true});
}

void boxes_list_pieces(const array_call *call, arena *memory, fixed_list *pieces)
{
    for (uint32_t p = 0; p < call->context->core.partition_count; p++) {
        if (call->arrays.count)
            list_tile_pieces(call, p, memory, pieces);
        else
            ARENA_PUSH(memory, pieces,
                       (fixed_piece){.partition = p, .blocks = name_of(p, CLEAVE_PHASE_ALL)});
    }
}

static uint32_t find_lead(const array_call *call)
{
    uint32_t lead = 0;
    int best = -1;
    for (size_t i = 0; i < call->uses.count; i++) {
        const array_use *use = &call->uses.items[i];
        int claim = 4 * (layout_of(call, use->array)->tiles != NULL) +
                    2 * (!use->all && !use->boxes) + ((use->access & CLEAVE_ACCESS_WRITE) != 0);
        if (claim > best) {
            best = claim;
            lead = use->array;
        }
    }
    return lead;
}

static uint64_t cells_worked_on(const array_call *call, int axis)
{
    uint64_t cells = layout_of(call, call->lead)->shape[axis];
    for (uint32_t i = 0; i < call->arrays.count; i++)
        if (layout_of(call, i)->tiles)
            cells = max_u64(cells, layout_of(call, i)->shape[axis]);
    return cells;
}

static bool is_used_whole(const array_call *call, uint32_t array)
{
    for (size_t i = 0; i < call->uses.count; i++)
        if (call->uses.items[i].array == array && call->uses.items[i].all)
            return true;
    return false;
}

/* An array of another size is likely a table, of which the boxes would reach only a part. */
static cleave_status check_fits_boxes(const array_call *call, const array_use *use)
{
    const exec_array *array = call->arrays.items[use->array];
    if (array->layout.tiles || use->boxes || is_used_whole(call, use->array))
        return CLEAVE_OK;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t size = array->layout.shape[axis];
        uint64_t cells = cells_worked_on(call, axis);
        uint64_t spare = use->access & CLEAVE_ACCESS_WRITE ? 0 : CLEAVE_MAX_STAGGER;
        if (size > 1 && (size > cells + spare || size + CLEAVE_MAX_STAGGER < cells))
            return FAIL(CLEAVE_ERROR_ARGUMENT,
                        "along %c, the boxes cover %" PRIu64 " cells, but `%s` has %" PRIu64
                        ": declare it with .all or .boxes",
                        axis_name(axis), cells, array->label, size);
    }
    return CLEAVE_OK;
}

/* A slice must not scribble on the cells of the next, as a tile may on its halo. Nor may it cut
 * rows, whose alignment kernels rely on. */
static uint32_t axis_to_slice(const array_call *call)
{
    for (size_t i = 0; i < call->uses.count; i++) {
        const array_use *use = &call->uses.items[i];
        if (layout_of(call, use->array)->tiles && (use->access & CLEAVE_ACCESS_WRITE) &&
            !use->no_halo)
            return 0;
    }
    int axis = cells_worked_on(call, 2) > 1 ? 2 : 1;
    uint64_t layers = cells_worked_on(call, axis);
    return layers > 1 && layers <= INT32_MAX ? (uint32_t)axis + 1 : 0;
}

cleave_status boxes_arrange(array_call *call, tile_parting parting)
{
    call->parting = parting;
    call->lead = find_lead(call);
    const exec_array *lead = call->arrays.count ? call->arrays.items[call->lead] : NULL;
    call->is_fixed = !lead || lead->layout.tiles;
    for (uint32_t i = 0; lead && i < call->arrays.count; i++)
        TRY(check_cut_alike(lead, call->arrays.items[i]));
    for (size_t i = 0; i < call->uses.count; i++)
        TRY(check_fits_boxes(call, &call->uses.items[i]));
    for (int axis = 0; !call->is_fixed && axis < 3; axis++) {
        call->granule[axis] = divide_up(lead->layout.shape[axis], INT32_MAX);
        call->grid[axis] = (uint32_t)divide_up(lead->layout.shape[axis], call->granule[axis]);
    }
    if (parting == TILES_IN_SLICES && lead && call->is_fixed)
        call->sliced_axis = axis_to_slice(call);
    return CLEAVE_OK;
}

/* The part of a partition's tile, or of their hull, that is in a piece's slice. */
static cell_box slice_of(const array_call *call, const block_range *blocks, cell_box tile)
{
    if (call->sliced_axis) {
        uint32_t axis = call->sliced_axis - 1;
        tile.low[axis] += blocks->first[2];
        tile.high[axis] = min_i64(tile.high[axis], tile.low[axis] + blocks->count[2]);
    }
    return tile;
}

cell_box boxes_hull(const array_call *call, const block_range *blocks)
{
    if (phase_of(call, blocks) == CLEAVE_PHASE_INTERIOR)
        return interior_of(call, partition_of(blocks));
    if (call->is_fixed)
        return slice_of(call, blocks, hull_of_tiles(call, partition_of(blocks)));
    cell_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = (int64_t)(blocks->first[axis] * call->granule[axis]);
        box.high[axis] = box.low[axis] + (int64_t)(blocks->count[axis] * call->granule[axis]);
    }
    return box_intersect(box, layout_domain(layout_of(call, call->lead)));
}

size_t boxes_of_piece(const array_call *call, const block_range *blocks,
                      cell_box boxes[MOST_BOXES_OF_A_PIECE], cleave_phase *phase)
{
    *phase = phase_of(call, blocks);
    cell_box rest = boxes[0] = boxes_hull(call, blocks);
    if (*phase != CLEAVE_PHASE_EDGE)
        return 1;
    /* The slowest axis first, so that the boxes with the longest rows are the largest. */
    cell_box interior = interior_of(call, partition_of(blocks));
    size_t count = 0;
    for (int axis = 2; axis >= 0; axis--) {
        cell_box sides[2] = {rest, rest};
        sides[0].high[axis] = rest.low[axis] = interior.low[axis];
        sides[1].low[axis] = rest.high[axis] = interior.high[axis];
        for (int side = 0; side < 2; side++)
            if (!box_is_empty(sides[side]))
                boxes[count++] = sides[side];
    }
    return count;
}

cell_box boxes_own_cells(const array_layout *layout, cell_box box)
{
    for (int axis = 0; axis < 3; axis++) {
        if (layout->shape[axis] == 1) {
            box.low[axis] = 0;
            box.high[axis] = 1;
        }
    }
    return box;
}

/* The work may run past this tile, over a staggered one, and a star's arms then start there too. */
static region halo_read(const array_call *call, const array_use *use, arena *memory,
                        const block_range *blocks, cell_box tile)
{
    const array_layout *layout = layout_of(call, use->array);
    margins reads = margins_of(call, use);
    cell_box hull = boxes_hull(call, blocks);
    for (int axis = 0; !call->only_fetches && axis < 3; axis++) {
        int64_t beyond = min_i64(hull.high[axis] - tile.high[axis], reads.after[axis]);
        tile.high[axis] += beyond;
        reads.after[axis] -= beyond;
    }
    return tile_with_halo(memory, layout, tile, reads.before, reads.after);
}

void boxes_tile_footprint(const array_call *call, const array_use *use, arena *memory,
                          const block_range *blocks, footprint *print)
{
    const array_layout *layout = layout_of(call, use->array);
    uint32_t index = partition_of(blocks);
    if (!tile_matters(layout, planner_shares(call->context->core.plans), index))
        return;
    cleave_phase phase = phase_of(call, blocks);
    cell_box tile;
    tile_box(layout, index, &tile);
    tile = slice_of(call, blocks, tile);
    if (use->access & CLEAVE_ACCESS_READ)
        print->reads = region_union(memory, print->reads,
                                    phase == CLEAVE_PHASE_INTERIOR
                                        ? layout_region(memory, layout, tile)
                                        : halo_read(call, use, memory, blocks, tile));
    if (!(use->access & CLEAVE_ACCESS_WRITE))
        return;
    region inner =
        phase == CLEAVE_PHASE_ALL
            ? (region){0}
            : layout_region(memory, layout, box_intersect(tile, interior_of(call, index)));
    region stored =
        layout_region(memory, layout, use->no_halo ? tile : tile_storage_of(layout, index).stored);
    print->writes = region_union(
        memory, print->writes,
        phase == CLEAVE_PHASE_INTERIOR ? inner : region_subtract(memory, stored, inner));
}

cleave_view boxes_view(const array_call *call, const array_use *use, uint32_t partition_index,
                       cell_box box)
{
    const exec_array *array = call->arrays.items[use->array];
    const array_layout *layout = &array->layout;
    cell_box limits = layout_domain(layout);
    if (layout->tiles)
        tile_box(layout, partition_index, &limits);
    else
        box = use->all || use->boxes ? limits : boxes_own_cells(layout, box);
    box = box_intersect(box, limits);

    frame place = layout_frame(layout, box.low);
    if (layout->tiles) {
        tile_storage store = tile_storage_of(layout, partition_index);
        place = layout_frame_from(layout, store.place, store.stored.low, box.low);
    }
    cleave_view view = {.data = pointer_at(array->stores[partition_index].address + place.start),
                        .row = (long long)(place.row / layout->element_size),
                        .plane = (long long)(place.plane / layout->element_size),
                        .element_size = (long long)layout->element_size};
    margins reads = margins_of(call, use);
    for (int axis = 0; axis < 3; axis++) {
        view.origin[axis] = box.low[axis];
        view.size[axis] = max_i64(box.high[axis] - box.low[axis], 0);
        view.shape[axis] = (long long)layout->shape[axis];
        int64_t before = layout->tiles ? INT32_MAX : min_i64(box.low[axis], INT32_MAX);
        int64_t after =
            layout->tiles ? INT32_MAX : min_i64(limits.high[axis] - box.high[axis], INT32_MAX);
        view.halo_before[axis] = (int)min_i64(reads.before[axis], before);
        view.halo_after[axis] = (int)min_i64(reads.after[axis], after);
    }
    return view;
}

cleave_status boxes_check_plan(const array_call *call, const plan *steps)
{
    if (!call->is_fixed || steps->cut.obstacle != SPLIT_WRITES_MEET)
        return CLEAVE_OK;
    return FAIL(CLEAVE_ERROR_ARGUMENT,
                "each tile stays on its partition, but their writes to `%s` may meet: "
                "write to a tiled array, and combine its cells with cleave_array_reduce",
                call->arrays.items[steps->cut.contested_array]->label);
}
