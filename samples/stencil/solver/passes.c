#include "stencil/solver/passes.h"

#include "fused_cube_80_double_ptx.h"
#include "fused_cube_80_float_ptx.h"
#include "fused_cube_double_ptx.h"
#include "fused_cube_float_ptx.h"
#include "fused_plate_double_ptx.h"
#include "fused_plate_float_ptx.h"
#include "heat_double_ptx.h"
#include "heat_float_ptx.h"

#include <math.h>
#include <stdio.h>

/* Blocks that march further drift apart, and no longer find each other's cells in the cache. */
enum {
    LONGEST_PLATE_MARCH = 350,
    LONGEST_CUBE_MARCH = 160,
};

typedef struct fused_form {
    uint32_t points, depth, packs, rows, warps;
    uint64_t shared_bytes;
} fused_form;

#define PLATE_FORM(depth) {5, depth, PLATE_PACKS, 0, 1, 0},
#define CUBE_FORM(points, depth, rows, warps) \
    {points, depth, 1, rows, warps, CUBE_SHARED_BYTES(points, depth, rows, warps)},

static const fused_form FORMS[] = {PLATE_PASSES(PLATE_FORM) CUBE_PASSES(CUBE_FORM)};

static bool has_mirrored_ghosts(const problem *posed)
{
    for (const edge_rule *edge = posed->edges; edge < posed->edges + posed->rank; edge++)
        if (edge->kind == EDGE_CLAMP || edge->kind == EDGE_MIRROR || edge->kind == EDGE_REFLECT)
            return true;
    return false;
}

static bool find_kernel(const grid *cells, cleave_module *module, uint32_t points, pass *found)
{
    char name[32];
    const char *form = "";
    if (points == 5 && has_mirrored_ghosts(&cells->posed))
        form = "_mirrored";
    else if (found->depth == 1 && grid_sweeps_in_layers(cells))
        form = "_layers";
    snprintf(name, sizeof name, "heat_%u_%u%s", points, found->depth, form);
    return SUCCEEDS(cleave_module_kernel(module, name, &found->kernel));
}

static bool load_fused_module(grid *cells, cleave_module **module)
{
    if (cells->posed.rank == 2)
        return GRID_ADD_MODULE(cells, fused_plate, module);
    return cells->hardware.architecture >= 80 ? GRID_ADD_MODULE(cells, fused_cube_80, module)
                                              : GRID_ADD_MODULE(cells, fused_cube, module);
}

static bool add_fused(const grid *cells, cleave_module *module, const fused_form *form, pass *added)
{
    uint32_t pack = grid_pack_cells(cells), margin = (form->depth + pack - 1) / pack * pack;
    *added =
        (pass){.depth = form->depth,
               .shape = {.block = {LANES, form->warps, 1},
                         .cells = {LANES * form->packs * pack - 2 * margin,
                                   form->rows ? form->rows * form->warps - 2 * form->depth : 1, 1},
                         .shared_bytes = form->shared_bytes}};
    uint32_t blocks = 0;
    if (!find_kernel(cells, module, form->points, added) ||
        !SUCCEEDS(cleave_kernel_occupancy(added->kernel, LANES * form->warps, form->shared_bytes,
                                          &blocks)))
        return false;
    added->resident_blocks = (uint64_t)blocks * cells->hardware.multiprocessors;
    return true;
}

bool passes_load(grid *cells, uint32_t most_depth, pass_list *passes)
{
    const uint32_t points = cells->posed.rank == 2 ? 5 : cells->posed.heat.has_corners ? 27 : 7;
    cleave_module *single = NULL, *fused = NULL;
    *passes = (pass_list){.items = {{.depth = 1, .shape = grid_shape_of_sweep(cells)}}, .count = 1};
    if (!GRID_ADD_MODULE(cells, heat, &single) ||
        !find_kernel(cells, single, points, passes->items))
        return false;
    for (const fused_form *form = FORMS; form < FORMS + sizeof FORMS / sizeof *FORMS; form++) {
        if (form->points != points || form->depth > most_depth ||
            form->shared_bytes > cells->hardware.shared_bytes_per_block)
            continue;
        if ((!fused && !load_fused_module(cells, &fused)) ||
            !add_fused(cells, fused, form, &passes->items[passes->count++]))
            return false;
    }
    return true;
}

/* A short march spends more on its run-up, and a long one may leave the last wave half empty. */
static uint64_t best_march(const grid *cells, const pass *fused)
{
    const int last = cells->posed.rank - 1;
    const double length = (double)grid_tile_side(cells, last);
    double across = 1, least_cost = INFINITY, best = 1;
    for (int axis = 0; axis < last; axis++)
        across *= ceil((double)grid_tile_side(cells, axis) / (double)fused->shape.cells[axis]);
    for (int march = last == 1 ? LONGEST_PLATE_MARCH : LONGEST_CUBE_MARCH; march > 0; march--) {
        double marches = ceil(length / march), each = ceil(length / marches);
        double cost =
            ceil(across * marches / (double)fused->resident_blocks) * (each + 2 * fused->depth);
        if (cost < least_cost) {
            least_cost = cost;
            best = each;
        }
    }
    return (uint64_t)best;
}

void passes_fit(const grid *cells, pass_list *passes)
{
    for (pass *fused = passes->items + 1; fused < passes->items + passes->count; fused++)
        fused->shape.cells[cells->posed.rank - 1] = best_march(cells, fused);
}
