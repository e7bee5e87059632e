/* The 5-point kernel on cleave across ranks, beside the same kernel split by hand over MPI. */
#include "baselines/mpi_jacobi.h"
#include "cases/rows.h"
#include "inputs.h"
#include "solver.h"

enum {
    BY_HAND,
    OURS,
    RATIO
};

static const table_form FORM = {
    "jacobi",
    "The time of a step, in turns with a hand-written MPI solver, after a check that both give the "
    "same bytes. That solver runs its edges first, and sends them through pinned memory beside the "
    "interior.",
    .columns = {[BY_HAND] = {"mpi_us", "MPI by hand, us", 1, false},
                [OURS] = {"cleave_us", "cleave, us", 1, false},
                [RATIO] = {"ratio", "over MPI by hand", 3, true}},
    .headline = RATIO, .chart = CHART_BARS};

/* These may call MPI, since cleave's solver waits for its work before it returns. */

static bool run_steps(void *work, int steps)
{
    return baseline_works(mpi_jacobi_run(work, steps));
}

static bool read_plate(void *work, float *cells, double *total)
{
    *total = 0;
    return baseline_works(mpi_jacobi_download(work, cells));
}

static void release(void *work)
{
    mpi_jacobi_destroy(work);
}

static bool solver_by_hand(const field *plate, const fleet *devices, solver *made)
{
    mpi_jacobi *run = NULL;
    const char *error =
        mpi_jacobi_create(plate->values, (int)plate->shape[0], (int)plate->shape[1],
                          devices->members[launcher_rank()].gpu, company_communicator(), &run);
    *made = (solver){{run_steps, run}, read_plate, release, NULL};
    return company_succeeds(baseline_works(error));
}

static bool fill_row(const bench *run, const void *subject, row *line)
{
    const plate_size *size = subject;
    field plate = {0};
    solver by_hand = {0}, ours = {0};
    contest_times times = {0};
    bool measured = plate_create(size->width, size->height, &plate) &&
                    solver_on_cleave(&plate, &run->devices, (solver_desc){0}, &ours) &&
                    solver_by_hand(&plate, &run->devices, &by_hand) &&
                    solvers_agree(&by_hand, &ours, &plate, steps_to_check(run)) &&
                    contest_time(by_hand.steps, ours.steps, fine_rules(run), &times) &&
                    solver_note_ways(&ours, line);
    line->figures[BY_HAND] = summary_scaled(times.reference, 1e6);
    line->figures[OURS] = summary_scaled(times.candidate, 1e6);
    line->figures[RATIO] = times.ratio;
    solver_destroy(&by_hand);
    solver_destroy(&ours);
    field_destroy(&plate);
    return measured;
}

bool bench_jacobi_over_mpi(const bench *run)
{
    const fleet *devices = &run->devices;
    bench able = skipping_if(run, !fleet_has_real_gpus(devices), NEEDS_A_GPU);
    able = skipping_if(
        &able, devices->kind == DEVICES_SLICES || devices->count != fleet_rank_count(devices),
        "the baseline needs one partition for each rank, and no slices");
    const bool has_target =
        !able.why_skipped && devices->count == 2 && !run->wish->plate[0] && !run->wish->rules.steps;
    bool added = results_begin(run->out, &FORM, "Against a hand-written MPI Jacobi solver");
    for (int i = 0; added && i < plate_size_count(run); i++) {
        plate_size size = plate_size_of(run, i);
        row line = {.goal = {has_target ? AT_MOST : NO_TARGET, 1.1}};
        SET_TEXT(line.name, "jacobi-%s", size.name);
        added = measure_row(&able, line, fill_row, &size);
    }
    return added;
}
