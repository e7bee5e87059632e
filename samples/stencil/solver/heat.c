/* Explicit heat steps, as many in a pass as pays. */
#include "stencil/solver/method.h"
#include "stencil/solver/passes.h"
#include "stencil/solver/stopwatch.h"

#include <math.h>

static const double TRIAL_SECONDS = 0.002;

typedef struct heat {
    simulation run;
    pass_list passes;
    cleave_array *next;
} heat;

static bool create(simulation *run)
{
    heat *solver = (heat *)run;
    grid *cells = &run->cells;
    /* CPU devices are bound by their instructions, which fusing only adds to. */
    uint32_t chosen = grid_is_on_gpus(cells) ? UINT32_MAX : 1;
    if (!passes_load(cells, cells->wanted.depth ? cells->wanted.depth : chosen, &solver->passes))
        return false;
    halo_needs halo = {.reach = solver->passes.items[solver->passes.count - 1].depth};
    if (!simulation_add_state(run, "field", halo) ||
        !grid_add_array(cells, "next field", halo, &solver->next))
        return false;
    passes_fit(cells, &solver->passes);
    run->status.bytes_per_cell = 2.0 * (double)problem_value_bytes(&cells->posed);
    return true;
}

static bool launch_pass(const heat *solver, const pass *chosen)
{
    const grid *cells = &solver->run.cells;
    const heat_terms *terms = &cells->posed.heat;
    return GRID_LAUNCH(cells, chosen->kernel, chosen->shape,
                       grid_reads(cells, simulation_field(&solver->run), chosen->depth),
                       WRITES_TILE(solver->next), CLEAVE_VALUE(grid_free_box(cells)),
                       CLEAVE_VALUE(terms->alpha / (terms->has_corners ? CORNER_SCALE : 1)));
}

static bool launch_deepest(const void *user)
{
    const heat *solver = user;
    return launch_pass(solver, &solver->passes.items[solver->passes.count - 1]);
}

/* Deeper passes compute more cells twice, which a GPU with slow doubles or a small grid may not
 * repay. A trial leaves the field as it is. */
static bool drop_slower_passes(heat *solver)
{
    pass_list *passes = &solver->passes;
    size_t best = 1;
    double least = INFINITY;
    for (; passes->count; passes->count--) {
        double seconds = 0;
        if (!stopwatch_time(solver->run.cells.context, launch_deepest, solver, TRIAL_SECONDS,
                            &seconds))
            return false;
        seconds /= passes->items[passes->count - 1].depth;
        if (seconds >= least)
            break;
        least = seconds;
        best = passes->count;
    }
    passes->count = best;
    return true;
}

static bool start(simulation *run)
{
    heat *solver = (heat *)run;
    if (!run->cells.wanted.depth && solver->passes.count > 1 && !drop_slower_passes(solver))
        return false;
    run->status.depth = solver->passes.items[solver->passes.count - 1].depth;
    return true;
}

static bool resume(simulation *run, const void *traces)
{
    (void)traces;
    return start(run);
}

static bool advance(simulation *run, uint64_t most, uint64_t *taken)
{
    heat *solver = (heat *)run;
    const pass *chosen = &solver->passes.items[solver->passes.count - 1];
    while (chosen->depth > most)
        chosen--;
    if (!launch_pass(solver, chosen))
        return false;
    simulation_swap_field(run, &solver->next);
    *taken = chosen->depth;
    return true;
}

const method heat_method = {.size = sizeof(heat),
                            .state_arrays = 1,
                            .create = create,
                            .start = start,
                            .resume = resume,
                            .advance = advance};
