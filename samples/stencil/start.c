#include "stencil/start.h"

#include "stencil/files/array_input.h"

static bool fill(const problem *posed, cleave_array *array, double value)
{
    const float narrow = (float)value;
    return SUCCEEDS(cleave_array_fill(array, posed->is_double ? (const void *)&value : &narrow));
}

static bool set_field(job *work, simulation *run)
{
    if (work->field_file.stream)
        return array_input_load(simulation_context(run), &work->field_file, &work->posed,
                                simulation_field(run));
    if (work->posed.equation == EQUATION_HEAT)
        return simulation_paint_field(run);
    return fill(&work->posed, simulation_field(run), 0);
}

static bool set_given(job *work, simulation *run)
{
    cleave_array *given = simulation_given(run);
    if (!given)
        return true;
    if (work->given_file.stream)
        return array_input_load(simulation_context(run), &work->given_file, &work->posed, given);
    if (work->asked->given[OPTION_VELOCITY])
        return fill(&work->posed, given, work->asked->velocity.uniform);
    if (work->posed.equation == EQUATION_POISSON && work->field_file.stream)
        return fill(&work->posed, given, 0);
    return simulation_paint_given(run);
}

static bool resume(checkpoint *stored, simulation *run)
{
    const simulation_state state = simulation_state_of(run);
    return checkpoint_load(simulation_context(run), stored, &state) &&
           simulation_resume(run, stored->header.steps_done, stored->header.first_residual,
                             stored->traces);
}

bool start_simulation(job *work, simulation *run)
{
    if (work->resumed.stream)
        return resume(&work->resumed, run);
    if (!set_field(work, run) || !set_given(work, run) || !simulation_start(run))
        return false;
    work->record.removed_mean = simulation_status_of(run).removed_mean;
    return true;
}
