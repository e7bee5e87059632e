/* Poisson's equation by conjugate gradients. The dot products are exact, so the iterations are the
 * same on any partitions. */
#include "stencil/solver/method.h"

#include "poisson_double_ptx.h"
#include "poisson_float_ptx.h"

#include <math.h>

enum {
    /* Read or written for each cell in an iteration: 2, 2, 3, 1 and 5 in its five passes. */
    VALUES_MOVED = 13
};

typedef struct poisson {
    simulation run;
    cleave_kernel *apply, *weigh, *descend, *turn;
    cleave_array *solution, *residual, *direction, *applied;
    poisson_rows rows;
    double row_weights; /* their sum */
    /* No edge ties the solution down, so the residual's mean can never be taken away. */
    bool is_floating;
    double square, mean; /* of the residual; the square is about the mean */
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
        !grid_add_array(cells, "applied direction", (halo_needs){0}, &solver->applied) ||
        !GRID_ADD_MODULE(cells, poisson, &module))
        return false;
    solver->solution = run->state.arrays[0].array;
    solver->residual = run->given = run->state.arrays[1].array;
    solver->direction = run->state.arrays[2].array;
    describe_rows(solver);
    run->status.bytes_per_cell = VALUES_MOVED * (double)problem_value_bytes(&cells->posed);
    return SUCCEEDS(cleave_module_kernel(module, cells->posed.rank == 2 ? "apply_2d" : "apply_3d",
                                         &solver->apply)) &&
           SUCCEEDS(cleave_module_kernel(module, "weigh", &solver->weigh)) &&
           SUCCEEDS(cleave_module_kernel(module, "descend", &solver->descend)) &&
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

static bool descend(const poisson *solver, double step)
{
    return GRID_LAUNCH(&solver->run.cells, solver->descend, grid_shape_of_packs(&solver->run.cells),
                       UPDATES_TILE(solver->residual), READS_TILE(solver->applied),
                       CLEAVE_VALUE(step));
}

static bool turn(const poisson *solver, double step, double kept)
{
    return GRID_LAUNCH(&solver->run.cells, solver->turn, grid_shape_of_packs(&solver->run.cells),
                       UPDATES_TILE(solver->solution), UPDATES_TILE(solver->direction),
                       READS_TILE(solver->residual), CLEAVE_VALUE(step), CLEAVE_VALUE(kept),
                       CLEAVE_VALUE(solver->mean));
}

static bool measure_residual(poisson *solver)
{
    const grid *cells = &solver->run.cells;
    double sum = 0;
    if (!grid_reduce(cells, CLEAVE_DOT, solver->residual, solver->residual, &solver->square) ||
        (solver->is_floating && !grid_reduce(cells, CLEAVE_SUM, solver->residual, NULL, &sum)))
        return false;
    if (!isfinite(solver->square))
        return FAILURE("the residual has overflowed: scale the problem down");
    solver->mean = sum / problem_cells(&cells->posed);
    solver->square = fmax(solver->square - sum * solver->mean, 0);
    return true;
}

static void judge(poisson *solver)
{
    simulation *run = &solver->run;
    double first = run->state.first_residual;
    run->status.residual = first > 0 ? sqrt(solver->square) / first : 0;
    run->status.has_converged = run->status.residual <= run->cells.posed.tolerance;
}

static bool find_mean_of_given(poisson *solver, double *mean)
{
    if (!SUCCEEDS(cleave_array_copy(solver->applied, solver->run.given)) ||
        !weigh(solver, solver->applied, 1, 0) ||
        !grid_reduce(&solver->run.cells, CLEAVE_SUM, solver->applied, NULL, mean))
        return false;
    *mean /= solver->row_weights;
    return true;
}

static bool start(simulation *run)
{
    poisson *solver = (poisson *)run;
    const double area = run->cells.posed.spacing * run->cells.posed.spacing;
    double range[2], *mean = &run->status.removed_mean;
    if (!grid_find_range(&run->cells, run->given, "the right-hand side", range) ||
        (solver->is_floating && !find_mean_of_given(solver, mean)) ||
        !weigh(solver, solver->residual, area, area * *mean) || !apply(solver, solver->solution) ||
        !descend(solver, 1) || !measure_residual(solver))
        return false;
    run->state.first_residual = sqrt(solver->square);
    judge(solver);
    return turn(solver, 0, 0);
}

static bool resume(simulation *run, const void *traces)
{
    (void)traces;
    if (!measure_residual((poisson *)run))
        return false;
    judge((poisson *)run);
    return true;
}

static bool advance(simulation *run, uint64_t most, uint64_t *taken)
{
    (void)most;
    poisson *solver = (poisson *)run;
    const double before = solver->square;
    double curvature = 0;
    if (!apply(solver, solver->direction) ||
        !grid_reduce(&run->cells, CLEAVE_DOT, solver->direction, solver->applied, &curvature))
        return false;
    if (!(curvature > 0))
        return FAILURE("rounding stops the residual at %.3g, above the tolerance of %g",
                       run->status.residual, run->cells.posed.tolerance);
    const double step = before / curvature;
    if (!descend(solver, step) || !measure_residual(solver))
        return false;
    judge(solver);
    *taken = 1;
    return turn(solver, step, solver->square / before);
}

const method poisson_method = {.size = sizeof(poisson),
                               .create = create,
                               .start = start,
                               .resume = resume,
                               .advance = advance};
