#include "stencil/summary.h"

#include "stencil/files/vocabulary.h"

#include <inttypes.h>

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void print_wave(const problem *posed, uint64_t steps)
{
    const wave_terms *wave = &posed->wave;
    printf("wave3d: reached %.6g s with a time step of %.9g s", (double)steps * wave->time_step,
           wave->time_step);
    if (wave->has_source)
        printf("; a source of %.6g Hz at %.10g,%.10g,%.10g m", wave->frequency,
               (double)wave->source.at[0] * posed->spacing,
               (double)wave->source.at[1] * posed->spacing,
               (double)wave->source.at[2] * posed->spacing);
    if (wave->receiver_count)
        printf("; %zu receiver%s", wave->receiver_count, plural(wave->receiver_count));
    putchar('\n');
}

static bool has_stalled(const simulation_status *status)
{
    return status->has_ended && !status->has_converged;
}

static void print_poisson(const job *work, const simulation_status *status)
{
    if (work->record.removed_mean != 0)
        printf("poisson: no edge is fixed or constant, so the mean of f, %.6g, was removed\n",
               work->record.removed_mean);
    printf("poisson: %s the tolerance of %g in %" PRIu64 " iteration%s: %s %.3g\n",
           status->has_converged ? "reached" : "did not reach", work->posed.tolerance,
           status->steps_done, plural(status->steps_done),
           has_stalled(status) ? "rounding holds the residual at" : "the residual is",
           status->residual);
}

void summary_print(const job *work, const stepper *pace, double copy_rate)
{
    const problem *posed = simulation_problem(pace->run);
    const simulation_status status = simulation_status_of(pace->run);
    if (posed->equation == EQUATION_WAVE)
        print_wave(posed, status.steps_done);
    if (posed->equation == EQUATION_POISSON)
        print_poisson(work, &status);

    const uint64_t steps = status.steps_done - pace->first_step;
    printf("%s: %s %s, %" PRIu64 " step%s", solver_name(posed),
           size_in_words(posed->rank, posed->shape).text, precision_name(posed->is_double), steps,
           plural(steps));
    if (pace->first_step)
        printf(" after step %" PRIu64, pace->first_step);
    printf(" in %.3g s on %s", pace->seconds, cleave_context_description(pace->context));
    if (pace->seconds > 0 && copy_rate > 0) {
        const double rate = problem_cells(posed) * (double)steps / pace->seconds,
                     percent = 100 * rate * status.bytes_per_cell / copy_rate;
        printf(": %.4g Gcell/s, %.*f%% of the copy bandwidth of %.4g GB/s", rate / 1e9,
               percent < 10, percent, copy_rate / 1e9);
        if (status.depth > 1)
            printf(", at depth %" PRIu32, status.depth);
    }
    putchar('\n');
}

void summary_print_stop(const job *work, const simulation *run)
{
    fprintf(stderr, "cleave-stencil: stopped at step %" PRIu64 " of %" PRIu64 ". To go on:\n  ",
            simulation_status_of(run).steps_done, work->record.steps_wanted);
    request_print_resumption(work->asked, stderr);
    fputc('\n', stderr);
}

bool summary_judge(const job *work, const simulation *run)
{
    const simulation_status status = simulation_status_of(run);
    if (has_stalled(&status))
        return !work->record.has_given_tolerance ||
               FAILURE("the tolerance is out of this precision's reach, so the outputs hold the "
                       "last iteration: allow a larger --tolerance%s",
                       work->posed.is_double ? "" : ", or use --precision float64");
    return work->posed.equation != EQUATION_POISSON || !work->record.must_converge ||
           status.has_converged ||
           FAILURE("the tolerance was not reached, so the outputs hold the last iteration: allow "
                   "more --steps, or a larger --tolerance");
}
