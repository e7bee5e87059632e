#include "tiles/random_tiles.h"

#include <stdlib.h>

typedef enum decomposition {
    CHOSEN,
    SLABS,
    PENCILS,
    BLOCKS,
    FEWER_TILES,
    EXPLICIT_SIZES,
    DECOMPOSITIONS
} decomposition;

typedef struct recipe {
    cleave_tile_desc tiles;
    size_t rank, partitions;
    const uint64_t *shape;
    double weights[MOST_PARTITIONS];
    uint64_t sizes[3][MOST_PARTITIONS];
} recipe;

static void factorise(test_rng *rng, recipe *cut, uint64_t tile_count)
{
    uint32_t *parts = cut->tiles.parts;
    parts[0] = parts[1] = parts[2] = 1;
    for (uint32_t factor = 2; tile_count > 1; factor++)
        for (; tile_count % factor == 0; tile_count /= factor)
            parts[test_random(rng) % cut->rank] *= factor;
}

static void choose_sizes(test_rng *rng, recipe *cut, size_t axis)
{
    uint32_t parts = cut->tiles.parts[axis];
    uint64_t left = cut->shape[axis];
    for (uint32_t i = 0; i < parts; i++) {
        uint64_t size = test_random(rng) % (2 * left / (parts - i) + 1);
        cut->sizes[axis][i] = i + 1 < parts ? size : left;
        left -= cut->sizes[axis][i];
    }
    cut->tiles.sizes[axis] = cut->sizes[axis];
}

static void choose_weights(test_rng *rng, recipe *cut, size_t tile_count)
{
    static const double shares[] = {0, 0, 0.1, 1, 1, 2.5, 40};
    for (size_t p = 0; p < cut->partitions; p++)
        cut->weights[p] = shares[test_random(rng) % COUNT(shares)];
    cut->weights[test_random_between(rng, 0, (int64_t)tile_count - 1)] = 1;
    cut->tiles.weights = cut->weights;
}

static void choose_cuts(test_rng *rng, recipe *cut)
{
    decomposition kind = test_random(rng) % DECOMPOSITIONS;
    size_t special = test_random(rng) % cut->rank;
    size_t tile_count =
        kind == FEWER_TILES ? 1 + test_random(rng) % cut->partitions : cut->partitions;
    if (kind >= BLOCKS)
        factorise(rng, cut, tile_count);
    for (size_t axis = 0; axis < cut->rank; axis++) {
        if ((kind == SLABS && axis != special) ||
            (kind == PENCILS && axis == special && cut->rank == 3))
            cut->tiles.parts[axis] = 1;
        if (kind == EXPLICIT_SIZES && (axis == special || test_random(rng) % 2))
            choose_sizes(rng, cut, axis);
    }
    if (kind != EXPLICIT_SIZES && test_random(rng) % 3 == 0)
        choose_weights(rng, cut, tile_count);
}

static uint32_t random_width(test_rng *rng, uint64_t cells)
{
    return (uint32_t)(test_random(rng) % (test_random(rng) % 4 ? 4 : 3 * cells + 2));
}

/* The cuts aren't known yet, so this takes the worst: all partitions along one axis. */
static uint64_t most_cells_with_halos(const recipe *cut)
{
    uint64_t most = 0;
    for (size_t cut_axis = 0; cut_axis < cut->rank; cut_axis++) {
        uint64_t cells = 1;
        for (size_t axis = 0; axis < cut->rank; axis++)
            cells *=
                cut->shape[axis] + (axis == cut_axis ? cut->partitions : 1) *
                                       (2 * cut->tiles.halo[axis] + cut->tiles.halo_before[axis] +
                                        cut->tiles.halo_after[axis]);
        most = cells > most ? cells : most;
    }
    return most;
}

static void choose_halos(test_rng *rng, recipe *cut, uint64_t most_cells)
{
    cleave_tile_desc *tiles = &cut->tiles;
    tiles->star = test_random(rng) % 3 == 0;
    for (size_t axis = 0; axis < cut->rank; axis++) {
        tiles->edges[axis] = test_random(rng) % (CLEAVE_EDGE_REFLECT + 1);
        tiles->halo[axis] = random_width(rng, cut->shape[axis]);
        if (test_random(rng) % 3 == 0)
            tiles->halo_before[axis] = random_width(rng, cut->shape[axis]);
        if (test_random(rng) % 3 == 0)
            tiles->halo_after[axis] = random_width(rng, cut->shape[axis]);
    }
    uint32_t *widths[] = {tiles->halo, tiles->halo_before, tiles->halo_after};
    for (int cutback = 0; cutback < 200 && most_cells_with_halos(cut) > most_cells; cutback++) {
        uint32_t *side = widths[test_random(rng) % COUNT(widths)];
        side[test_random(rng) % cut->rank] /= 2;
    }
}

/* Tiles at the same place along an axis have the same cells along it, and later ones later cells.
 */
static void assert_tiles_form_the_grid(const model *array, const recipe *cut)
{
    const uint64_t *parts = array->info.parts;
    cleave_box grid = {.size = {(int64_t)parts[0], (int64_t)parts[1], (int64_t)parts[2]}};
    assert_in_range(box_cells(grid), 1, array->partitions);
    for (size_t p = 0; p < array->partitions; p++) {
        const cleave_box *tile = &array->tiles[p];
        if (box_cells(*tile) == 0) {
            assert_true(tile->size[0] == 0 && tile->size[1] == 0 && tile->size[2] == 0);
            continue;
        }
        assert_true((int64_t)p < box_cells(grid));
        for (int axis = 0; axis < 3; axis++) {
            int64_t place = box_cell(grid, (int64_t)p).on[axis];
            if (cut->tiles.sizes[axis])
                assert_int_equal(tile->size[axis], cut->sizes[axis][place]);
            for (size_t other = 0; other < p; other++) {
                if (box_cells(array->tiles[other]) == 0)
                    continue;
                int64_t ahead = place - box_cell(grid, (int64_t)other).on[axis];
                int64_t cells_ahead = tile->origin[axis] - array->tiles[other].origin[axis];
                assert_true((ahead > 0) == (cells_ahead > 0) && (ahead < 0) == (cells_ahead < 0));
            }
        }
    }
}

static void assert_cut_as_asked(const model *array, const recipe *cut, const model *like)
{
    assert_boxes_cover_once(array->tiles, array->partitions, array->all);
    assert_tiles_form_the_grid(array, cut);
    int axes_cut = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (cut->tiles.parts[axis])
            assert_int_equal(array->info.parts[axis], cut->tiles.parts[axis]);
        axes_cut += array->info.parts[axis] > 1;
    }
    for (size_t p = 0; p < array->partitions; p++) {
        if (axes_cut == 1 && cut->tiles.weights && cut->weights[p] == 0)
            assert_int_equal(box_cells(array->tiles[p]), 0);
        if (like && box_cells(like->tiles[p]) > 0 && box_cells(array->tiles[p]) > 0)
            assert_memory_equal(array->tiles[p].origin, like->tiles[p].origin,
                                sizeof like->tiles[p].origin);
    }
}

model random_tiled_model(cleave_context *context, test_rng *rng, cleave_array_desc desc,
                         const model *like, int64_t most_bytes)
{
    recipe cut = {.rank = 1U + (desc.shape[1] > 0) + (desc.shape[2] > 0),
                  .partitions = cleave_context_partition_count(context),
                  .shape = desc.shape};
    if (like)
        cut.tiles.cut_like = like->array;
    else
        choose_cuts(rng, &cut);
    choose_halos(rng, &cut, (uint64_t)most_bytes / desc.element_size);
    uint8_t *constants = test_new_bytes(test_random(rng), 3 * desc.element_size);
    for (size_t axis = 0; axis < cut.rank; axis++)
        if (cut.tiles.edges[axis] == CLEAVE_EDGE_CONSTANT && test_random(rng) % 4)
            cut.tiles.constants[axis] = constants + axis * desc.element_size;
    desc.tiles = &cut.tiles;
    model array = model_create(context, desc, test_random(rng));
    free(constants);
    assert_cut_as_asked(&array, &cut, like);
    return array;
}
