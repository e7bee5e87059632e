#include "stencil/solver/method.h"

#include "field_double_ptx.h"
#include "field_float_ptx.h"

#include <stdlib.h>

static const method *const METHODS[] = {[EQUATION_HEAT] = &heat_method,
                                        [EQUATION_WAVE] = &wave_method,
                                        [EQUATION_POISSON] = &poisson_method};

static bool copy_receivers(simulation *run)
{
    wave_terms *wave = &run->cells.posed.wave;
    if (!wave->receiver_count)
        return true;
    run->receivers = calloc(wave->receiver_count, sizeof *run->receivers);
    if (!run->receivers)
        return FAILURE("there is no memory for the receivers");
    wave->receivers =
        memcpy(run->receivers, wave->receivers, wave->receiver_count * sizeof *run->receivers);
    return true;
}

bool simulation_create(cleave_context *context, const problem *posed, const layout *wanted,
                       simulation **made)
{
    if (!problem_check(posed))
        return false;
    const method *chosen = METHODS[posed->equation];
    simulation *run = calloc(1, chosen->size);
    if (!run)
        return FAILURE("there is no memory for the solver");
    *run = (simulation){.method = chosen,
                        .cells = {.context = context, .posed = *posed, .wanted = *wanted},
                        .status.depth = 1};
    if (!copy_receivers(run) || !SUCCEEDS(cleave_context_hardware(context, &run->cells.hardware)) ||
        !GRID_ADD_MODULE(&run->cells, field, &run->field_module) || !chosen->create(run)) {
        simulation_destroy(run);
        return false;
    }
    *made = run;
    return true;
}

void simulation_destroy(simulation *run)
{
    if (!run)
        return;
    if (run->method->release)
        run->method->release(run);
    grid_release(&run->cells);
    free(run->receivers);
    free(run);
}

bool simulation_add_state(simulation *run, const char *name, halo_needs halo)
{
    size_t index = run->state.array_count++;
    run->state.arrays[index].name = name;
    return grid_add_array(&run->cells, name, halo, &run->state.arrays[index].array);
}

void simulation_swap_field(simulation *run, cleave_array **other)
{
    cleave_array *written = *other;
    *other = simulation_field(run);
    run->state.arrays[0].array = written;
}

cleave_context *simulation_context(const simulation *run)
{
    return run->cells.context;
}

const problem *simulation_problem(const simulation *run)
{
    return &run->cells.posed;
}

cleave_array *simulation_field(const simulation *run)
{
    return run->state.arrays[0].array;
}

cleave_array *simulation_given(const simulation *run)
{
    return run->given;
}

bool simulation_start(simulation *run)
{
    double range[2];
    return grid_find_range(&run->cells, simulation_field(run), "the starting field", range) &&
           run->method->start(run);
}

simulation_state simulation_state_of(const simulation *run)
{
    return run->state;
}

size_t simulation_array_count(const problem *posed)
{
    return METHODS[posed->equation]->state_arrays;
}

bool simulation_resume(simulation *run, uint64_t steps_done, double first_residual,
                       const void *traces)
{
    run->state.steps_done = steps_done;
    run->state.first_residual = first_residual;
    return run->method->resume(run, traces);
}

bool simulation_advance(simulation *run, uint64_t steps)
{
    for (uint64_t taken = 0; steps && !run->status.has_ended; steps -= taken) {
        if (!run->method->advance(run, steps, &taken))
            return false;
        run->state.steps_done += taken;
    }
    return true;
}

bool simulation_traces(simulation *run, const void **traces)
{
    *traces = NULL;
    return !run->method->traces || run->method->traces(run, traces);
}

simulation_status simulation_status_of(const simulation *run)
{
    simulation_status status = run->status;
    status.steps_done = run->state.steps_done;
    return status;
}
