/* Poisson's equation by conjugate gradients. The dot products are exact, so the iterations are the
 * same on any partitions. */
#include "stencil/solver/method.h"

#include "poisson_double_ptx.h"
#include "poisson_float_ptx.h"

#include <float.h>
#include <math.h>

/* A true residual this far above the carried one is made of rounding, which no iteration lowers. */
static const double STALLED_RATIO = 4;

enum {
    /* Read or written for each cell in an iteration: 2, 2, 3, 1 and 5 in its five passes. */
    VALUES_MOVED = 13
};

typedef struct spread {
    double mean, square; /* the sum of squares about that mean */
} spread;

typedef struct poisson {
    simulation run;
    cleave_kernel *apply, *weigh, *subtract, *turn;
    cleave_array *solution, *residual, *direction, *source, *applied;
    poisson_rows rows;
    double row_weights; /* their sum */
    /* No edge ties the solution down, so the residual's mean can never be taken away. */
    bool is_floating;
    spread carried; /* the residual that the iteration updates */
} poisson;

static void describe_rows(poisson *solver)
{
    const problem *posed = &solver->run.cells.posed;
    solver->rows.free = solver->rows.whole = grid_free_box(&solver->run.cells);
    solver->row_weights = 1;
    solver->is_floating = true;
    for (int axis = 0; axis < posed->rank; axis++) {
        edge_kind kind = posed->edges[axis].kind;
        bool is_halved = kind == EDGE_REFLECT && posed->shape[axis] > 1;
        if (is_halved) {
            solver->rows.whole.low[axis] = 1;
            solver->rows.whole.high[axis] = (int)posed->shape[axis] - 1;
        }
        solver->row_weights *= (double)(posed->shape[axis] - is_halved);
        solver->is_floating &= kind != EDGE_FIXED && kind != EDGE_CONSTANT;
    }
}

static bool create(simulation *run)
{
    poisson *solver = (poisson *)run;
    grid *cells = &run->cells;
    cleave_module *module = NULL;
    if (!simulation_add_state(run, "field", (halo_needs){.reach = 1}) ||
        !simulation_add_state(run, "residual", (halo_needs){0}) ||
        !simulation_add_state(run, "direction", (halo_needs){.reach = 1, .is_homogeneous = true}) ||
        !simulation_add_state(run, "source", (halo_needs){0}) ||
        !grid_add_array(cells, "applied direction", (halo_needs){0}, &solver->applied) ||
        !GRID_ADD_MODULE(cells, poisson, &module))
        return false;
    solver->solution = run->state.arrays[0].array;
    solver->residual = run->state.arrays[1].array;
    solver->direction = run->state.arrays[2].array;
    solver->source = run->given = run->state.arrays[3].array;
    describe_rows(solver);
    run->status.bytes_per_cell = VALUES_MOVED * (double)problem_value_bytes(&cells->posed);
    const char *in_cubes = grid_sweeps_in_layers(cells) ? "apply_3d_layers" : "apply_3d";
    return SUCCEEDS(cleave_module_kernel(module, cells->posed.rank == 2 ? "apply_2d" : in_cubes,
                                         &solver->apply)) &&
           SUCCEEDS(cleave_module_kernel(module, "weigh", &solver->weigh)) &&
           SUCCEEDS(cleave_module_kernel(module, "subtract", &solver->subtract)) &&
           SUCCEEDS(cleave_module_kernel(module, "turn", &solver->turn));
}

static bool apply(const poisson *solver, cleave_array *array)
{
    const grid *cells = &solver->run.cells;
    return GRID_LAUNCH(cells, solver->apply, grid_shape_of_sweep(cells),
                       grid_reads(cells, array, 1), WRITES_TILE(solver->applied),
                       CLEAVE_VALUE(solver->rows));
}

static bool weigh(const poisson *solver, cleave_array *array, double scale, double shift)
{
    return GRID_LAUNCH(&solver->run.cells, solver->weigh, grid_shape_of_packs(&solver->run.cells),
                       UPDATES_TILE(array), CLEAVE_VALUE(solver->rows), CLEAVE_VALUE(scale),
                       CLEAVE_VALUE(shift));
}

static bool subtract(const poisson *solver, cleave_array *from, double factor, cleave_array *taken)
{
    return GRID_LAUNCH(&solver->run.cells, solver->subtract,
                       grid_shape_of_packs(&solver->run.cells), UPDATES_TILE(from),
                       READS_TILE(taken), CLEAVE_VALUE(factor));
}

static bool turn(const poisson *solver, double step, double kept)
{
    return GRID_LAUNCH(&solver->run.cells, solver->turn, grid_shape_of_packs(&solver->run.cells),
                       UPDATES_TILE(solver->solution), UPDATES_TILE(solver->direction),
                       READS_TILE(solver->residual), CLEAVE_VALUE(step), CLEAVE_VALUE(kept),
                       CLEAVE_VALUE(solver->carried.mean));
}

static bool measure(const poisson *solver, cleave_array *residual, spread *found)
{
    const grid *cells = &solver->run.cells;
    double sum = 0, square = 0;
    if (!grid_reduce(cells, CLEAVE_REDUCE_DOT, residual, residual, &square) ||
        (solver->is_floating && !grid_reduce(cells, CLEAVE_REDUCE_SUM, residual, NULL, &sum)))
        return false;
    if (!isfinite(square))
        return FAILURE("the residual has overflowed: scale the problem down");
    found->mean = sum / problem_cells(&cells->posed);
    found->square = fmax(square - sum * found->mean, 0);
    return true;
}

static double over_the_first(const poisson *solver, spread residual)
{
    const double first = solver->run.state.first_residual;
    return first > 0 ? sqrt(residual.square) / first : 0;
}

/* The carried residual goes on falling when the solution no longer improves, so the solution's own
 * has the last word. Finding it changes none of the state. */
static bool judge(poisson *solver, bool can_go_on)
{
    const problem *posed = &solver->run.cells.posed;
    simulation_status *status = &solver->run.status;
    const double carried = status->residual = over_the_first(solver, solver->carried);
    if (can_go_on && carried > fmax(posed->tolerance, posed->is_double ? DBL_EPSILON : FLT_EPSILON))
        return true;
    spread own;
    if (!apply(solver, solver->solution) || !subtract(solver, solver->applied, 1, solver->source) ||
        !measure(solver, solver->applied, &own))
        return false;
    status->residual = over_the_first(solver, own);
    status->has_converged = status->residual <= posed->tolerance;
    status->has_ended =
        status->has_converged || status->residual > STALLED_RATIO * carried || !can_go_on;
    return true;
}

static bool find_mean_of_given(poisson *solver, double *mean)
{
    if (!SUCCEEDS(cleave_array_copy(solver->applied, solver->run.given)) ||
        !weigh(solver, solver->applied, 1, 0) ||
        !grid_reduce(&solver->run.cells, CLEAVE_REDUCE_SUM, solver->applied, NULL, mean))
        return false;
    *mean /= solver->row_weights;
    return true;
}

/* A residual that underflows would pass for a solved problem. */
static bool check_scale(const poisson *solver, const double given[2], double area)
{
    const grid *cells = &solver->run.cells;
    const double least = 1 / problem_largest_value(&cells->posed);
    if (solver->run.state.first_residual >= least)
        return true;
    double low = 0, high = 0;
    if (!grid_reduce(cells, CLEAVE_REDUCE_MIN, solver->residual, NULL, &low) ||
        !grid_reduce(cells, CLEAVE_REDUCE_MAX, solver->residual, NULL, &high))
        return false;
    const double residual = fmax(-low, high), source = fmax(-given[0], given[1]);
    const bool is_too_small = residual > 0 ? residual < least : source > 0 && area * source < least;
    return !is_too_small ||
           FAILURE("the first residual is under %g, and would underflow: scale the problem up",
                   least);
}

static bool start(simulation *run)
{
    poisson *solver = (poisson *)run;
    const double area = run->cells.posed.spacing * run->cells.posed.spacing;
    double range[2], *mean = &run->status.removed_mean;
    run->status.has_ended = run->status.has_converged = false;
    if (!grid_find_range(&run->cells, run->given, "the right-hand side", range) ||
        (solver->is_floating && !find_mean_of_given(solver, mean)) ||
        !weigh(solver, solver->source, area, area * *mean) ||
        !SUCCEEDS(cleave_array_copy(solver->residual, solver->source)) ||
        !apply(solver, solver->solution) ||
        !subtract(solver, solver->residual, 1, solver->applied) ||
        !measure(solver, solver->residual, &solver->carried))
        return false;
    run->state.first_residual = sqrt(solver->carried.square);
    return check_scale(solver, range, area) && turn(solver, 0, 0) && judge(solver, true);
}

static bool resume(simulation *run, const void *traces)
{
    (void)traces;
    poisson *solver = (poisson *)run;
    return measure(solver, solver->residual, &solver->carried) && judge(solver, true);
}

static bool advance(simulation *run, uint64_t most, uint64_t *taken)
{
    (void)most;
    poisson *solver = (poisson *)run;
    const double before = solver->carried.square;
    double curvature = 0;
    if (!apply(solver, solver->direction) ||
        !grid_reduce(&run->cells, CLEAVE_REDUCE_DOT, solver->direction, solver->applied,
                     &curvature))
        return false;
    *taken = curvature > 0;
    if (!*taken)
        return judge(solver, false);
    const double step = before / curvature;
    return subtract(solver, solver->residual, step, solver->applied) &&
           measure(solver, solver->residual, &solver->carried) &&
           turn(solver, step, solver->carried.square / before) && judge(solver, true);
}

const method poisson_method = {.size = sizeof(poisson),
                               .state_arrays = 4,
                               .create = create,
                               .start = start,
                               .resume = resume,
                               .advance = advance};
