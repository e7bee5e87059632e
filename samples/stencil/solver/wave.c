/* Acoustic waves by leapfrog steps, from rest. */
#include "stencil/solver/method.h"
#include "stencil/solver/receivers.h"

#include "wave_double_ptx.h"
#include "wave_float_ptx.h"

#include <math.h>

/* In cells a step: 2 / sqrt(3 x 6.5016), the last being the stencil's answer to a zigzag. */
static const double STABLE_COURANT = 0.45285;
static const double USUAL_COURANT = 0.4;
/* The wavelet's shortest waves, at 2.5 times its peak, then have the 4 cells that they need. */
static const double CELLS_A_PEAK_WAVELENGTH = 10;
/* The wavelet has hardly begun this many periods before its peak. */
static const double PERIODS_TO_PEAK = 1.5;
/* What the sponge lets back, had it no echo of its own; and the most that keeps a corner stable. */
static const double SPONGE_RETURN = 1e-3;
static const double STRONGEST_DAMPING = 0.6;

enum {
    MARCH_PLANES = 48
};

typedef struct wave {
    simulation run;
    cleave_kernel *step, *to_courant;
    receivers *listeners;
} wave;

static bool create(simulation *run)
{
    wave *solver = (wave *)run;
    grid *cells = &run->cells;
    const halo_needs halo = {.reach = WAVE_REACH};
    cleave_module *module = NULL;
    if (!simulation_add_state(run, "field", halo) || !simulation_add_state(run, "previous", halo) ||
        !simulation_add_state(run, "courant", (halo_needs){0}) ||
        !GRID_ADD_MODULE(cells, wave, &module))
        return false;
    run->given = run->state.arrays[2].array;
    run->status.bytes_per_cell = 4.0 * (double)problem_value_bytes(&cells->posed);
    return SUCCEEDS(cleave_module_kernel(module, "wave_step", &solver->step)) &&
           SUCCEEDS(cleave_module_kernel(module, "to_courant", &solver->to_courant)) &&
           (!cells->posed.wave.receiver_count ||
            receivers_create(cells, module, &solver->listeners));
}

static bool settle_terms(problem *posed, double slowest, double fastest)
{
    wave_terms *terms = &posed->wave;
    const double longest_step = STABLE_COURANT * posed->spacing / fastest;
    if (slowest <= 0)
        return FAILURE("the velocity model has the value %g, but all must be positive", slowest);
    if (slowest < 1 / problem_largest_value(posed))
        return FAILURE("the velocity model has the value %g, but all must be at least %g", slowest,
                       1 / problem_largest_value(posed));
    if (terms->time_step > longest_step)
        return FAILURE("the time step is %g s, but with a spacing of %g and velocities up to %g "
                       "the steps are stable only up to %.4g s",
                       terms->time_step, posed->spacing, fastest, 0.9995 * longest_step);
    if (terms->time_step == 0)
        terms->time_step = USUAL_COURANT * posed->spacing / fastest;
    if (terms->frequency == 0)
        terms->frequency = slowest / (CELLS_A_PEAK_WAVELENGTH * posed->spacing);
    return !terms->has_source || terms->frequency * terms->time_step <= 0.5 ||
           FAILURE("the frequency is %g Hz, but time steps of %g s can sample only up to %g Hz",
                   terms->frequency, terms->time_step, 0.5 / terms->time_step);
}

static bool start(simulation *run)
{
    grid *cells = &run->cells;
    problem *posed = &cells->posed;
    double range[2];
    return grid_find_range(cells, run->given, "the velocity model", range) &&
           settle_terms(posed, range[0], range[1]) &&
           GRID_LAUNCH(cells, ((wave *)run)->to_courant, grid_shape_of_packs(cells),
                       UPDATES_TILE(run->given), CLEAVE_VALUE(grid_free_box(cells)),
                       CLEAVE_VALUE(posed->wave.time_step / posed->spacing)) &&
           SUCCEEDS(cleave_array_copy(run->state.arrays[1].array, simulation_field(run)));
}

static bool resume(simulation *run, const void *traces)
{
    receivers *listeners = ((wave *)run)->listeners;
    return !listeners || receivers_restore(listeners, traces, run->state.steps_done);
}

static double ricker(double periods)
{
    double square = pow(M_PI * (periods - PERIODS_TO_PEAK), 2);
    return (1 - 2 * square) * exp(-square);
}

static wave_step_terms terms_of_step(const problem *posed, uint64_t step)
{
    const wave_terms *given = &posed->wave;
    const double thickness = fmax((double)given->sponge_cells, 1);
    /* A square law sums to a third of its peak, and a wave crosses the sponge twice. */
    const double peak = fmin(-1.5 * log(SPONGE_RETURN) / thickness, STRONGEST_DAMPING);
    wave_step_terms terms = {
        .damping = (float)(peak / (thickness * thickness)),
        /* A point's source is spread over a cell's volume, and the Laplacian lacks its spacing. */
        .impulse = ricker((double)step * given->time_step * given->frequency) / posed->spacing,
        .kick = step ? 1 : 0.5};
    for (int axis = 0; axis < 3; axis++) {
        int sponge = posed->edges[axis].kind == EDGE_ABSORBING ? (int)given->sponge_cells : 0;
        terms.calm.low[axis] = axis == 2 && given->has_free_surface ? 0 : sponge;
        terms.calm.high[axis] = (int)posed->shape[axis] - sponge;
        terms.source[axis] = given->has_source ? (int)given->source.at[axis] : -1;
    }
    return terms;
}

static bool advance(simulation *run, uint64_t most, uint64_t *taken)
{
    (void)most;
    wave *solver = (wave *)run;
    const grid *cells = &run->cells;
    cleave_array **other = &run->state.arrays[1].array;
    if (!GRID_LAUNCH(cells, solver->step, grid_shape(cells, LANES, 1, MARCH_PLANES),
                     grid_reads(cells, simulation_field(run), WAVE_REACH), UPDATES_TILE(*other),
                     READS_TILE(run->given),
                     CLEAVE_VALUE(terms_of_step(&cells->posed, run->state.steps_done))))
        return false;
    simulation_swap_field(run, other);
    *taken = 1;
    return !solver->listeners || receivers_record(solver->listeners, simulation_field(run));
}

static bool give_traces(simulation *run, const void **traces)
{
    receivers *listeners = ((wave *)run)->listeners;
    return !listeners || receivers_traces(listeners, traces);
}

static void release(simulation *run)
{
    receivers_destroy(((wave *)run)->listeners);
}

const method wave_method = {.size = sizeof(wave),
                            .state_arrays = 3,
                            .create = create,
                            .start = start,
                            .resume = resume,
                            .advance = advance,
                            .traces = give_traces,
                            .release = release};
