/* Checks how the caller wants an array tiled, and has the tiles chosen. */
#include "api/balance/balance.h"

#include "balance/shares.h"
#include "base/numbers.h"
#include "plan/tiling.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static cleave_status read_halo(const cleave_tile_desc *desc, const exec_array *array,
                               tile_layout *halo)
{
    halo->star = desc->star;
    uint64_t bytes = array->layout.element_size;
    for (int axis = 0; axis < 3; axis++) {
        halo->before[axis] = max_i64(desc->halo[axis], desc->halo_before[axis]);
        halo->after[axis] = max_i64(desc->halo[axis], desc->halo_after[axis]);
        halo->edges[axis] = desc->edges[axis];
        halo->parts[axis] = desc->parts[axis];
        int64_t widest = max_i64(halo->before[axis], halo->after[axis]);
        uint64_t cells =
            array->layout.shape[axis] + (uint64_t)(halo->before[axis] + halo->after[axis]);
        if (widest > CLEAVE_MAX_HALO || __builtin_mul_overflow(bytes, cells, &bytes) ||
            bytes > CLEAVE_MAX_ARRAY_BYTES)
            return FAIL(CLEAVE_ERROR_LIMIT,
                        "`%s` has a halo of %" PRId64
                        " along %c, but a halo may have at most %d cells, and an array with it %s",
                        array->label, widest, axis_name(axis), CLEAVE_MAX_HALO,
                        bytes_in_words(CLEAVE_MAX_ARRAY_BYTES).text);
        if ((unsigned)desc->edges[axis] > CLEAVE_EDGE_REFLECT)
            return FAIL(CLEAVE_ERROR_ARGUMENT,
                        "`%s` has the edge rule %d along %c, which is no cleave_edge", array->label,
                        (int)desc->edges[axis], axis_name(axis));
    }
    return CLEAVE_OK;
}

static cleave_status check_sizes(const cleave_tile_desc *desc, const exec_array *array, int axis)
{
    if (!desc->parts[axis])
        return FAIL(CLEAVE_ERROR_ARGUMENT, "along %c, `%s` has sizes, but no number of parts",
                    axis_name(axis), array->label);
    uint64_t sum = 0;
    for (uint32_t i = 0; i < desc->parts[axis]; i++)
        sum += min_u64(desc->sizes[axis][i], 2 * CLEAVE_MAX_ARRAY_BYTES);
    if (sum == array->layout.shape[axis])
        return CLEAVE_OK;
    return FAIL(CLEAVE_ERROR_ARGUMENT,
                "along %c, the sizes of the %u parts of `%s` add up to %s%" PRIu64
                ", but it has %" PRIu64 " cells",
                axis_name(axis), desc->parts[axis], array->label,
                sum > CLEAVE_MAX_ARRAY_BYTES ? "at least " : "", sum, array->layout.shape[axis]);
}

static cleave_status check_parts(const cleave_tile_desc *desc, const exec_array *array,
                                 uint32_t partitions)
{
    const uint32_t *parts = desc->parts;
    uint64_t count = 1;
    for (int axis = 0; axis < 3; axis++)
        count = min_u64(count * max_u64(parts[axis], 1), UINT32_MAX);
    if (count > partitions)
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "`%s` asks for %u x %u x %u parts, but the context has %u partition%s",
                    array->label, parts[0], parts[1], parts[2], partitions, plural(partitions));
    for (int axis = 0; axis < 3; axis++)
        if (desc->sizes[axis])
            TRY(check_sizes(desc, array, axis));
    return CLEAVE_OK;
}

static cleave_status read_weights(const engine *core, const double *given, const char *label,
                                  uint64_t *weights)
{
    double largest = 0;
    for (uint32_t p = 0; p < core->partition_count; p++) {
        if (!isfinite(given[p]) || given[p] < 0)
            return FAIL(CLEAVE_ERROR_ARGUMENT,
                        "`%s` has the weight %g for partition %u, but weights must be finite and "
                        "not negative",
                        label, given[p], p);
        largest = fmax(largest, given[p]);
    }
    if (largest == 0)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "the weights of `%s` are all 0", label);
    shares_to_weights(core->partition_count, given, weights);
    return CLEAVE_OK;
}

static cleave_status check_model(const cleave_tile_desc *desc, const cleave_array *array)
{
    const exec_array *model = &desc->cut_like->base;
    const char *label = array->base.label;
    if (desc->cut_like->context != array->context || !model->layout.tiles)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "`%s` is to be cut like `%s`, which %s", label,
                    model->label,
                    model->layout.tiles ? "belongs to another context" : "is not tiled");
    for (int axis = 0; axis < 3; axis++) {
        if (desc->parts[axis] || desc->sizes[axis] || desc->weights)
            return FAIL(
                CLEAVE_ERROR_ARGUMENT,
                "`%s` is to be cut like `%s`, so it cannot have parts, sizes or weights too", label,
                model->label);
        int64_t size = (int64_t)array->base.layout.shape[axis];
        if (llabs(size - (int64_t)model->layout.shape[axis]) > CLEAVE_MAX_STAGGER)
            return FAIL(CLEAVE_ERROR_ARGUMENT,
                        "along %c, `%s` has %" PRId64 " cells and `%s` has %" PRIu64
                        ", but arrays that are cut alike may differ by at most %d",
                        axis_name(axis), label, size, model->label, model->layout.shape[axis],
                        CLEAVE_MAX_STAGGER);
    }
    return CLEAVE_OK;
}

static tile_layout *cut_like(const tile_layout *model, const tile_layout *halo)
{
    tile_layout *tiles = malloc(tiles_bytes(model->parts));
    if (!tiles)
        return NULL;
    memcpy(tiles, model, tiles_bytes(model->parts));
    memcpy(tiles, halo, offsetof(tile_layout, parts));
    return tiles;
}

static cleave_status cut_by_weights(cleave_array *array, const cleave_tile_desc *desc,
                                    const tile_layout *halo)
{
    const engine *core = &array->context->core;
    const context_balance *balance = array->context->balance;
    const uint64_t *shape = array->base.layout.shape;
    uint64_t given[CLEAVE_MAX_PARTITIONS];
    tiling_wish wish = {{shape[0], shape[1], shape[2]},
                        halo,
                        {desc->sizes[0], desc->sizes[1], desc->sizes[2]},
                        *planner_shares(core->plans)};
    TRY(check_parts(desc, &array->base, core->partition_count));
    if (desc->weights) {
        TRY(read_weights(core, desc->weights, array->base.label, given));
        wish.shares.weights = given;
    } else {
        balance_expect_tiles(array->context);
        wish.shares.weights = balance->grid_weights;
    }
    array->tiles_follow_shares =
        !desc->weights && !desc->sizes[0] && !desc->sizes[1] && !desc->sizes[2];
    tile_layout *tiles = tiling_choose(&wish);
    if (tiles && array->tiles_follow_shares)
        tiling_recut(tiles, &(partition_shares){.count = core->partition_count,
                                                .weights = balance->tile_weights});
    array->base.layout.tiles = tiles;
    return CLEAVE_OK;
}

/* They are needed again if the array is cut anew. */
static cleave_status keep_constants(cleave_array *array, const cleave_tile_desc *desc)
{
    uint64_t bytes = array->base.layout.element_size;
    for (int axis = 0; axis < 3; axis++) {
        if (!desc->constants[axis])
            continue;
        array->edge_constants[axis] = malloc(bytes);
        if (!array->edge_constants[axis])
            return FAIL_NO_HOST_MEMORY();
        memcpy(array->edge_constants[axis], desc->constants[axis], bytes);
    }
    return CLEAVE_OK;
}

/* The best cuts depend on the halo, but arrays of one shape are likely to meet in a call. */
static const cleave_array *find_default_model(const cleave_array *array)
{
    const engine *core = &array->context->core;
    const uint64_t *shape = array->base.layout.shape;
    for (size_t i = 0; i < core->array_count; i++) {
        const cleave_array *other = (const cleave_array *)core->arrays[i];
        if (other->has_default_cuts &&
            memcmp(other->base.layout.shape, shape, 3 * sizeof *shape) == 0)
            return other;
    }
    return NULL;
}

static bool asks_for_cuts(const cleave_tile_desc *desc)
{
    bool asks = desc->cut_like || desc->weights;
    for (int axis = 0; axis < 3; axis++)
        asks = asks || desc->parts[axis] || desc->sizes[axis];
    return asks;
}

cleave_status array_choose_tiles(cleave_array *array, const cleave_tile_desc *desc)
{
    tile_layout halo;
    TRY(read_halo(desc, &array->base, &halo));
    if (desc->cut_like)
        TRY(check_model(desc, array));
    const cleave_array *model = asks_for_cuts(desc) ? desc->cut_like : find_default_model(array);
    array->has_default_cuts = !asks_for_cuts(desc);
    if (model) {
        array->base.layout.tiles = cut_like(model->base.layout.tiles, &halo);
        array->tiles_follow_shares = model->tiles_follow_shares;
    } else {
        TRY(cut_by_weights(array, desc, &halo));
    }
    return array->base.layout.tiles ? keep_constants(array, desc) : FAIL_NO_HOST_MEMORY();
}
