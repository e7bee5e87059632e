#include "stencil/run.h"

#include "common/launcher.h"
#include "common/wall_clock.h"
#include "stencil/files/array_output.h"
#include "stencil/files/sections.h"
#include "stencil/start.h"
#include "stencil/stop_signal.h"
#include "stencil/summary.h"

#include <limits.h>
#include <math.h>

/* Heat stays between the extremes of its start and its edges, so one scale suits a whole series.
 * Waves fade and an iteration grows by orders of magnitude, so each of their pictures has its own.
 */
static bool settle_colours(job *work, simulation *run)
{
    const problem *posed = &work->posed;
    if (posed->equation != EQUATION_HEAT || work->record.has_colour_range)
        return true;
    const cleave_number type = posed->is_double ? CLEAVE_FLOAT64 : CLEAVE_FLOAT32;
    const cleave_reduce_desc find_least = {.operation = CLEAVE_REDUCE_MIN, .type = type},
                             find_greatest = {.operation = CLEAVE_REDUCE_MAX, .type = type};
    cleave_result least, greatest;
    if (!SUCCEEDS(cleave_array_reduce(simulation_field(run), &find_least, &least)) ||
        !SUCCEEDS(cleave_array_reduce(simulation_field(run), &find_greatest, &greatest)))
        return false;
    value_range range = {least.value, greatest.value};
    for (const edge_rule *edge = posed->edges; edge < posed->edges + posed->rank; edge++)
        if (edge->kind == EDGE_CONSTANT)
            range = (value_range){fmin(range.least, edge->constant),
                                  fmax(range.greatest, edge->constant)};
    work->record.colour_range = range;
    work->record.has_colour_range = true;
    return true;
}

static bool is_finished(const job *work, const simulation *run)
{
    const simulation_status status = simulation_status_of(run);
    return status.has_ended || status.steps_done == work->record.steps_wanted;
}

static bool snapshot_if_due(job *work, series *shots, simulation *run)
{
    const uint64_t step = simulation_status_of(run).steps_done;
    if (!shots->folder || (step % work->asked->snapshot_every && !is_finished(work, run)))
        return true;
    return series_add(simulation_context(run), shots, simulation_problem(run), step,
                      simulation_field(run),
                      work->record.has_colour_range ? &work->record.colour_range : NULL);
}

static bool save(job *work, simulation *run)
{
    const char *path = work->asked->given[OPTION_CHECKPOINT];
    if (!path)
        return true;
    const void *traces = NULL;
    if (!simulation_traces(run, &traces))
        return false;
    const simulation_state state = simulation_state_of(run);
    work->record.is_finished = is_finished(work, run);
    return checkpoint_write(simulation_context(run), path, simulation_problem(run), &work->record,
                            &state, traces);
}

/* The first multiple of `period` after `step`, if there is one before `limit`. */
static uint64_t next_multiple(uint64_t step, uint64_t period, uint64_t limit)
{
    const uint64_t next = period ? (step / period + 1) * period : limit;
    return next < limit ? next : limit;
}

static double next_deadline(const request *asked)
{
    const double seconds = asked->checkpoint_every.seconds;
    return asked->given[OPTION_CHECKPOINT] && seconds > 0 ? wall_seconds() + seconds : INFINITY;
}

/* A snapshot that cannot be written should not cost the steps since the latest checkpoint. */
static bool save_and_fail(job *work, simulation *run)
{
    char reason[PATH_MAX];
    snprintf(reason, sizeof reason, "%s", failure_message());
    const bool is_saved = work->asked->given[OPTION_CHECKPOINT] && save(work, run);
    return FAILURE("%s%s", reason, is_saved ? "; the checkpoint holds the run up to there" : "");
}

/* It leaves the last checkpoint to its caller. */
static bool take_steps(job *work, series *shots, stepper *pace)
{
    const request *asked = work->asked;
    const uint64_t saving_period = asked->checkpoint_every.steps;
    simulation *run = pace->run;
    double deadline = next_deadline(asked);
    bool goes_on = !is_finished(work, run);
    for (uint64_t step = job_first_step(work); goes_on;) {
        const uint64_t until =
            next_multiple(step, asked->snapshot_every,
                          next_multiple(step, saving_period, work->record.steps_wanted));
        if (!stepper_advance(pace, until, deadline))
            return false;
        const uint64_t reached = simulation_status_of(run).steps_done;
        if ((reached > step || is_finished(work, run)) && !snapshot_if_due(work, shots, run))
            return save_and_fail(work, run);
        step = reached;
        goes_on = !is_finished(work, run) && !stop_signal_received();
        if (goes_on && (saving_period ? step % saving_period == 0 : pace->is_late)) {
            if (!save(work, run))
                return false;
            deadline = next_deadline(asked);
        }
    }
    return true;
}

static bool write_results(const request *asked, simulation *run)
{
    const problem *posed = simulation_problem(run);
    const char *output = asked->given[OPTION_OUTPUT], *traces_path = asked->given[OPTION_TRACES],
               *png = asked->given[OPTION_PNG];
    cleave_context *context = simulation_context(run);
    const void *traces = NULL;
    return (!output || array_output_write(context, output, posed, simulation_field(run))) &&
           (!traces_path ||
            (simulation_traces(run, &traces) &&
             all_ranks_succeed(context, !is_first_rank(context) ||
                                            array_output_write_traces(
                                                traces_path, posed,
                                                simulation_status_of(run).steps_done, traces)))) &&
           (!png || sections_draw(context, png, posed, simulation_field(run), NULL));
}

static bool begin_series(job *work, series *shots, simulation *run)
{
    cleave_context *context = simulation_context(run);
    return !shots->folder ||
           (settle_colours(work, run) &&
            all_ranks_succeed(context,
                              !is_first_rank(context) ||
                                  series_continue(shots, &work->posed, job_first_step(work))) &&
            snapshot_if_due(work, shots, run));
}

static bool solve(job *work, series *shots, cleave_context *context, simulation *run)
{
    double copy_rate = 0;
    const bool has_steps = work->record.steps_wanted > job_first_step(work);
    if ((has_steps && !simulation_measure_copy(run, &copy_rate)) || !start_simulation(work, run))
        return false;
    if (work->asked->given[OPTION_CHECKPOINT])
        stop_signal_catch();
    if (!begin_series(work, shots, run))
        return false;

    stepper pace = stepper_start(context, run, work->record.steps_wanted);
    const bool has_stepped = take_steps(work, shots, &pace);
    stepper_finish(&pace);
    if (!has_stepped || !ranks_greatest(context, &pace.seconds))
        return false;
    const bool is_saved = save(work, run);
    stop_signal_release();
    if (!stop_signal_agree(context))
        return false;
    if (stop_signal_received()) {
        if (is_saved && is_first_rank(context))
            summary_print_stop(work, run);
        return is_saved;
    }
    /* The results may still fit where the checkpoint did not. */
    if (!write_results(work->asked, run))
        return false;
    if (is_first_rank(context))
        summary_print(work, &pace, copy_rate);
    return is_saved && summary_judge(work, run);
}

bool run_job(job *work, series *shots)
{
    cleave_context_desc desc = {.devices = work->asked->given[OPTION_DEVICES],
                                .trace = work->asked->given[OPTION_TRACE]};
    cleave_context *context = NULL;
    simulation *run = NULL;
    const bool done = launcher_ranks(&desc.ranks) &&
                      SUCCEEDS(cleave_context_create(&desc, &context)) &&
                      simulation_create(context, &work->posed, &work->cuts, &run) &&
                      solve(work, shots, context, run);
    simulation_destroy(run);
    cleave_context_destroy(context);
    return done;
}
