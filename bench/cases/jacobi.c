/* The 5-point kernel on cleave, beside the same kernel split by hand. */
#include "cases/rows.h"
#include "inputs.h"
#include "solver.h"

enum {
    EDGES_FIRST,
    ONE_STREAM,
    OURS,
    SPEED
};

static const table_form FORM = {
    "jacobi",
    "The time of a step, in turns with a hand-written solver that has a thread for each partition, "
    "after a check that both give the same bytes. That solver runs with its edges first, and on "
    "one stream, and cleave is held to the faster of the two.",
    .columns = {[EDGES_FIRST] = {"edges_first_us", "edges first, us", 1, false},
                [ONE_STREAM] = {"one_stream_us", "one stream, us", 1, false},
                [OURS] = {"cleave_us", "cleave, us", 1, false},
                [SPEED] = {"speed_up", "times as fast", 3, true}},
    .headline = SPEED, .chart = CHART_BARS};

static bool check_both_ways(const bench *run, const solver *threaded, const solver *ours,
                            const field *plate)
{
    solver_set_edges_first(threaded, true);
    if (!solvers_agree(threaded, ours, plate, steps_to_check(run)))
        return false;
    solver_set_edges_first(threaded, false);
    return solvers_agree(threaded, ours, plate, steps_to_check(run));
}

static bool time_both_ways(const bench *run, const solver *threaded, const solver *ours, row *line)
{
    contest_times times[2];
    for (int way = EDGES_FIRST; way <= ONE_STREAM; way++) {
        solver_set_edges_first(threaded, way == EDGES_FIRST);
        if (!contest_time(threaded->steps, ours->steps, fine_rules(run), &times[way]))
            return false;
        line->figures[way] = summary_scaled(times[way].reference, 1e6);
    }
    const contest_times *harder = &times[times[1].reference.median < times[0].reference.median];
    line->figures[OURS] = summary_scaled(harder->candidate, 1e6);
    line->figures[SPEED] = summary_inverse(harder->ratio, 1);
    return true;
}

static bool fill_row(const bench *run, const void *subject, row *line)
{
    const plate_size *size = subject;
    field plate = {0};
    solver threaded = {0}, ours = {0};
    bool measured = plate_create(size->width, size->height, &plate) &&
                    solver_on_cleave(&plate, &run->devices, (solver_desc){0}, &ours) &&
                    solver_threaded(&plate, &run->devices, &threaded) &&
                    check_both_ways(run, &threaded, &ours, &plate) &&
                    time_both_ways(run, &threaded, &ours, line);
    solver_destroy(&threaded);
    solver_destroy(&ours);
    field_destroy(&plate);
    return measured;
}

bool bench_jacobi(const bench *run)
{
#ifdef HAS_MPI
    if (company_meeting())
        return bench_jacobi_over_mpi(run);
#endif
    static const target goals[PLATE_COUNT] = {{AT_LEAST, 1}, {AT_LEAST, 1}, {AT_LEAST, 3}};
    bool is_real = fleet_has_real_gpus(&run->devices);
    bench able = skipping_if(run, !is_real || run->devices.kind == DEVICES_SLICES,
                             is_real ? "the baseline cannot run on slices" : NEEDS_A_GPU);
    bool added = results_begin(run->out, &FORM, "Against a hand-written threaded Jacobi solver");
    for (int i = 0; added && i < plate_size_count(run); i++) {
        plate_size size = plate_size_of(run, i);
        row line = {.goal = target_if(run, goals[i])};
        SET_TEXT(line.name, "jacobi-%s", size.name);
        added = measure_row(&able, line, fill_row, &size);
    }
    return added;
}
