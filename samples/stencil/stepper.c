#include "stencil/stepper.h"

#include "common/launcher.h"
#include "common/wall_clock.h"
#include "stencil/files/vocabulary.h"
#include "stencil/stop_signal.h"

#include <math.h>

enum {
    BAR_UNITS = 1 << 30
};

static const double batch_seconds = 0.1;
/* The time of a short batch is mostly noise. */
static const double most_growth = 8;

typedef struct batch {
    cleave_ticket *end;
    uint64_t steps;
    simulation_status after;
} batch;

stepper stepper_start(cleave_context *context, simulation *run, uint64_t last_step)
{
    const simulation_status status = simulation_status_of(run);
    return (stepper){.context = context,
                     .run = run,
                     .first_step = status.steps_done,
                     .last_step = last_step,
                     .batch_steps = status.depth,
                     .bar = is_first_rank(context)
                                ? progress_start(solver_name(simulation_problem(run)), BAR_UNITS)
                                : NULL};
}

static void show_progress(stepper *pace, const simulation_status *status)
{
    const problem *posed = simulation_problem(pace->run);
    double part = (double)(status->steps_done - pace->first_step) /
                  (double)(pace->last_step - pace->first_step);
    /* The residual falls by about the same factor in each iteration. */
    if (posed->equation == EQUATION_POISSON)
        part = fmax(part, log(status->residual) / log(posed->tolerance));
    const uint64_t units = (uint64_t)(fmin(part, 1) * BAR_UNITS);
    if (units > pace->shown) {
        progress_advance(pace->bar, units - pace->shown);
        pace->shown = units;
    }
}

static bool issue(stepper *pace, uint64_t steps, batch *issued)
{
    if (!simulation_advance(pace->run, steps))
        return false;
    *issued = (batch){.steps = steps, .after = simulation_status_of(pace->run)};
    return SUCCEEDS(cleave_context_mark(pace->context, &issued->end));
}

static bool await(stepper *pace, const batch *before, const batch *awaited)
{
    double seconds = 0;
    if (!SUCCEEDS(cleave_ticket_seconds_between(before->end, awaited->end, &seconds)))
        return false;
    pace->seconds += seconds;
    if (!ranks_greatest(pace->context, &seconds))
        return false;
    const double depth = awaited->after.depth,
                 wanted = fmin((double)awaited->steps * batch_seconds / fmax(seconds, 1e-9),
                               most_growth * (double)pace->batch_steps);
    pace->batch_steps = (uint64_t)(fmax(floor(wanted / depth), 1) * depth);
    show_progress(pace, &awaited->after);
    return true;
}

static bool agree_on_stopping(stepper *pace, double deadline)
{
    double overrun = wall_seconds() - deadline;
    if (!ranks_greatest(pace->context, &overrun))
        return false;
    pace->is_late = overrun >= 0;
    return stop_signal_agree(pace->context);
}

bool stepper_advance(stepper *pace, uint64_t until, double deadline)
{
    batch finished = {0}, running = {0};
    bool done = SUCCEEDS(cleave_context_mark(pace->context, &finished.end));
    for (bool is_first = true; done && (is_first || running.end); is_first = false) {
        const simulation_status status = simulation_status_of(pace->run);
        const uint64_t left = until - status.steps_done;
        batch next = {0};
        done = agree_on_stopping(pace, deadline);
        if (done && left && !status.has_ended && !stop_signal_received() &&
            (is_first || !pace->is_late))
            done = issue(pace, left < pace->batch_steps ? left : pace->batch_steps, &next);
        if (running.end) {
            done = done && await(pace, &finished, &running);
            cleave_ticket_destroy(finished.end);
            finished = running;
        }
        running = next;
    }
    cleave_ticket_destroy(finished.end);
    cleave_ticket_destroy(running.end);
    return done && agree_on_stopping(pace, deadline);
}

void stepper_finish(stepper *pace)
{
    progress_finish(pace->bar);
    pace->bar = NULL;
}
