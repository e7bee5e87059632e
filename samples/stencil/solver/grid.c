#include "stencil/solver/grid.h"

#include <math.h>

enum {
    MOST_BLOCKS_ALONG_Y_OR_Z = 65535,
    MOST_ARGUMENTS = 8,
    SWEEP_PLANES = 8,
    SWEEP_PLANES_WITH_CORNERS = 16,
    /* For each multiprocessor. Layers keep four times what its blocks take in the cache, and a
     * large cache holds each line in both its halves. */
    LEAST_CACHE_FOR_LAYERS =
        2 * 4 * SWEEP_RESIDENT_BLOCKS * SWEEP_THREADS * SWEEP_ROWS * PACK_BYTES,
    /* Further from any cell than a halo reaches, and near enough that nothing overflows. */
    BEYOND = 1 << 28,
};

uint32_t grid_pack_cells(const grid *cells)
{
    return (uint32_t)(PACK_BYTES / problem_value_bytes(&cells->posed));
}

bool grid_is_on_gpus(const grid *cells)
{
    return cells->hardware.kilohertz && !cells->hardware.is_simulated;
}

static cleave_edge ghost_rule(const problem *posed, int axis)
{
    switch (posed->edges[axis].kind) {
    case EDGE_PERIODIC:
        return CLEAVE_EDGE_PERIODIC;
    /* To a reach of one the two are the same, and only mirrored ghosts can be stepped. */
    case EDGE_CLAMP:
        return posed->equation == EQUATION_WAVE ? CLEAVE_EDGE_CLAMP : CLEAVE_EDGE_MIRROR;
    case EDGE_MIRROR:
        return CLEAVE_EDGE_MIRROR;
    case EDGE_REFLECT:
        return CLEAVE_EDGE_REFLECT;
    default:
        return CLEAVE_EDGE_CONSTANT;
    }
}

/* A thread that has one cell within reach loads all its packs, of which a fused plate has more. */
static uint32_t reach_along(const grid *cells, int axis, uint32_t reach)
{
    if (axis >= cells->posed.rank || reach == 0)
        return 0;
    uint32_t packs = cells->posed.rank == 2 && reach > 1 ? PLATE_PACKS : 1;
    return axis ? reach : reach + packs * grid_pack_cells(cells) - 1;
}

bool grid_add_array(grid *cells, const char *label, halo_needs halo, cleave_array **made)
{
    const problem *posed = &cells->posed;
    union {
        float narrow;
        double wide;
    } constants[3];
    cleave_tile_desc tiles = {.cut_like = cells->arrays[0]};
    cleave_array_desc desc = {
        .label = label, .element_size = problem_value_bytes(posed), .tiles = &tiles};
    for (int axis = 0; axis < posed->rank; axis++) {
        desc.shape[axis] = posed->shape[axis];
        tiles.parts[axis] = tiles.cut_like ? 0 : cells->wanted.parts[axis];
        tiles.halo[axis] = reach_along(cells, axis, halo.reach);
        tiles.edges[axis] = ghost_rule(posed, axis);
        if (posed->edges[axis].kind != EDGE_CONSTANT || halo.is_homogeneous)
            continue;
        /* Adding zero takes the sign off -0, as a step of a ghost might. */
        if (posed->is_double)
            constants[axis].wide = posed->edges[axis].constant + 0.0;
        else
            constants[axis].narrow = (float)posed->edges[axis].constant + 0.0F;
        tiles.constants[axis] = &constants[axis];
    }
    if (!SUCCEEDS(cleave_array_create(cells->context, &desc, made)))
        return false;
    cells->arrays[cells->array_count++] = *made;
    return SUCCEEDS(cleave_array_fill(*made, &(double){0}));
}

bool grid_add_module(grid *cells, const char *label, const char *float_ptx, const char *double_ptx,
                     cleave_module **made)
{
    cleave_module_desc desc = {.label = label,
                               .ptx = cells->posed.is_double ? double_ptx : float_ptx};
    if (!SUCCEEDS(cleave_module_create(cells->context, &desc, made)))
        return false;
    cells->modules[cells->module_count++] = *made;
    return true;
}

void grid_release(grid *cells)
{
    while (cells->array_count)
        cleave_array_destroy(cells->arrays[--cells->array_count]);
    while (cells->module_count)
        cleave_module_destroy(cells->modules[--cells->module_count]);
}

free_box grid_free_box(const grid *cells)
{
    free_box box;
    for (int axis = 0; axis < 3; axis++) {
        edge_kind kind = axis < cells->posed.rank ? cells->posed.edges[axis].kind : EDGE_PERIODIC;
        int held = kind == EDGE_FIXED ? 1 : kind == EDGE_CONSTANT ? 0 : -BEYOND;
        box.low[axis] = held;
        box.high[axis] = (int)cells->posed.shape[axis] - held;
    }
    return box;
}

static uint64_t divide_up(uint64_t value, uint64_t divisor)
{
    return (value + divisor - 1) / divisor;
}

uint64_t grid_tile_side(const grid *cells, int axis)
{
    cleave_array_info info = {0};
    cleave_array_describe(cells->arrays[0], &info);
    return divide_up(info.shape[axis], info.parts[axis] ? info.parts[axis] : 1);
}

launch_shape grid_shape(const grid *cells, uint32_t most_across, uint32_t rows, uint64_t planes)
{
    /* A narrow grid gets narrow blocks, or most threads would have no cells. */
    uint32_t across = 1, pack = grid_pack_cells(cells);
    while (across < most_across && (uint64_t)across * pack < cells->posed.shape[0])
        across *= 2;
    uint32_t down = SWEEP_THREADS / across;
    return (launch_shape){.block = {across, down, 1},
                          .cells = {(uint64_t)across * pack, (uint64_t)down * rows, planes}};
}

launch_shape grid_shape_of_packs(const grid *cells)
{
    return grid_shape(cells, SWEEP_THREADS, 2, 1);
}

bool grid_sweeps_in_layers(const grid *cells)
{
    const problem *posed = &cells->posed;
    if (posed->rank != 3 || posed->heat.has_corners || posed->shape[2] > MOST_BLOCKS_ALONG_Y_OR_Z)
        return false;
    if (cells->wanted.sweep != SWEEP_BY_CACHE)
        return cells->wanted.sweep == SWEEP_IN_LAYERS;
    return grid_is_on_gpus(cells) &&
           cells->hardware.l2_bytes / cells->hardware.multiprocessors >= LEAST_CACHE_FOR_LAYERS;
}

launch_shape grid_shape_of_sweep(const grid *cells)
{
    if (cells->posed.rank == 2)
        return grid_shape(cells, SWEEP_THREADS, SWEEP_ROWS, 1);
    uint64_t marched = cells->posed.heat.has_corners ? SWEEP_PLANES_WITH_CORNERS : SWEEP_PLANES;
    return grid_shape(cells, LANES, SWEEP_ROWS, grid_sweeps_in_layers(cells) ? 1 : marched);
}

bool grid_launch(const grid *cells, cleave_kernel *kernel, launch_shape shape,
                 cleave_launch_desc desc)
{
    cleave_arg args[MOST_ARGUMENTS];
    memcpy(args, desc.args, desc.arg_count * sizeof *args);
    for (int axis = 0; axis < 3; axis++) {
        /* Kernels loop over what the grid leaves. A cube has too few rows for its stencils to need
         * to. */
        uint64_t least =
            axis > 0 ? divide_up(cells->posed.shape[axis], MOST_BLOCKS_ALONG_Y_OR_Z) : 0;
        args[0].cells_per_block[axis] = shape.cells[axis] > least ? shape.cells[axis] : least;
        desc.block[axis] = shape.block[axis];
    }
    desc.args = args;
    desc.shared_bytes = shape.shared_bytes;
    desc.trusts_declarations = desc.hides_exchange = true;
    return SUCCEEDS(cleave_launch(kernel, &desc));
}

cleave_arg grid_reads(const grid *cells, cleave_array *array, uint32_t reach)
{
    return CLEAVE_READS(array, .reach = {reach_along(cells, 0, reach), reach_along(cells, 1, reach),
                                         reach_along(cells, 2, reach)});
}

bool grid_reduce(const grid *cells, cleave_reduction operation, cleave_array *array,
                 cleave_array *other, double *value)
{
    cleave_reduce_desc desc = {.operation = operation,
                               .type = cells->posed.is_double ? CLEAVE_FLOAT64 : CLEAVE_FLOAT32,
                               .other = other};
    cleave_result result;
    if (!SUCCEEDS(cleave_array_reduce(array, &desc, &result)))
        return false;
    *value = result.value;
    return true;
}

bool grid_find_range(const grid *cells, cleave_array *array, const char *what, double range[2])
{
    if (!grid_reduce(cells, CLEAVE_REDUCE_MIN, array, NULL, &range[0]) ||
        !grid_reduce(cells, CLEAVE_REDUCE_MAX, array, NULL, &range[1]))
        return false;
    double most = problem_largest_value(&cells->posed);
    return (range[0] >= -most && range[1] <= most) ||
           FAILURE("%s has the value %g, but all must be finite and within %g of zero", what,
                   range[0] >= -most ? range[1] : range[0], most);
}
