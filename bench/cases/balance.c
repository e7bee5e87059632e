/* How soon unequal devices, given no weights, reach the sum of their speeds. */
#include "cases/rows.h"
#include "inputs.h"
#include "solver.h"

#include <stdlib.h>

enum {
    USUAL_STEPS = 100, /* the second half of which are judged */
    MOST_STEPS = 10000,
    USUAL_RUNS = 5,
    TIME = 0,
    SHARE,
};

static const double GOOD_SHARE = 0.95;

static const table_form FORM = {
    "balance",
    "Each step of a compute-bound kernel from a fresh context, by the devices' clocks, with no "
    "waits between steps. The summed speed is that of each device alone on the whole plate. The "
    "bytes are checked against the first device. The last row is the second half of the steps.",
    .columns = {[TIME] = {"step_us", "us a step", 1, false},
                [SHARE] = {"share_of_summed_speed", "of the summed speed", 3, true}},
    .headline = SHARE,
    .chart = CHART_LINES,
    .x_heading = "step"};

typedef struct timeline {
    int steps, runs;
    double ideal_seconds;
    double (*seconds)[MOST_ROUNDS]; /* for each step and run */
} timeline;

static solver_desc lattice(const bench *run)
{
    return (solver_desc){.turns = lattice_turns(run)};
}

static bool check(const bench *run, const field *plate, int steps)
{
    fleet first = fleet_part(&run->devices, 0, 1);
    solver alone = {0}, all = {0};
    bool agree = solver_on_cleave(plate, &first, lattice(run), &alone) &&
                 solver_on_cleave(plate, &run->devices, lattice(run), &all) &&
                 solvers_agree(&alone, &all, plate, steps);
    solver_destroy(&alone);
    solver_destroy(&all);
    return agree;
}

static bool find_ideal(const bench *run, const field *plate, double *seconds)
{
    double steps_a_second = 0;
    bool measured = true;
    for (size_t i = 0; measured && i < run->devices.count; i++) {
        fleet one = fleet_part(&run->devices, i, 1);
        solver alone = {0};
        contest_times times;
        measured = solver_on_cleave(plate, &one, lattice(run), &alone) &&
                   alone.steps.run(alone.steps.work, 1) &&
                   contest_time((contestant){0}, alone.steps, run->wish->rules, &times);
        steps_a_second += measured ? 1 / times.candidate.median : 0;
        solver_destroy(&alone);
    }
    *seconds = 1 / steps_a_second;
    return measured;
}

/* The context frees the tickets. */
static bool time_each_step(const bench *run, const field *plate, timeline *steps, int round)
{
    cleave_ticket **marks = calloc((size_t)steps->steps + 1, sizeof(cleave_ticket *));
    solver all = {0};
    bool timed = (marks || FAILURE("out of memory")) &&
                 solver_on_cleave(plate, &run->devices, lattice(run), &all) &&
                 SUCCEEDS(cleave_context_mark(all.context, &marks[0]));
    for (int i = 0; timed && i < steps->steps; i++)
        timed =
            solver_start_step(&all) && SUCCEEDS(cleave_context_mark(all.context, &marks[i + 1]));
    for (int i = 0; timed && i < steps->steps; i++)
        timed = SUCCEEDS(
            cleave_ticket_seconds_between(marks[i], marks[i + 1], &steps->seconds[i][round]));
    solver_destroy(&all);
    free(marks);
    return timed;
}

/* Of the steps from `first` to before `end`. */
static void fill_figures(const timeline *steps, int first, int end, row *line)
{
    double seconds[MOST_ROUNDS] = {0};
    for (int round = 0; round < steps->runs; round++)
        for (int i = first; i < end; i++)
            seconds[round] += steps->seconds[i][round] / (end - first);
    summary time = summary_of(seconds, (size_t)steps->runs);
    line->figures[TIME] = summary_scaled(time, 1e6);
    line->figures[SHARE] = summary_inverse(time, steps->ideal_seconds);
}

static bool add_steps(const bench *run, const timeline *steps, row *settled)
{
    int last_slow = 0;
    for (int step = 1; step <= steps->steps; step++) {
        row line = {.devices = settled->devices,
                    .series = "each step",
                    .x = step,
                    .is_detail = step > 3 && step != 5 && step % 10 != 0};
        SET_TEXT(line.name, "step %d", step);
        fill_figures(steps, step - 1, step, &line);
        last_slow = line.figures[SHARE].median < GOOD_SHARE ? step : last_slow;
        if (!results_add(run->out, &line))
            return false;
    }
    fill_figures(steps, steps->steps / 2, steps->steps, settled);
    if (last_slow < steps->steps)
        SET_TEXT(settled->note, "every step from step %d on has %g or more", last_slow + 1,
                 GOOD_SHARE);
    return true;
}

static bool fill_row(const bench *run, const void *subject, row *line)
{
    const plate_size *size = subject;
    const contest_rules *rules = &run->wish->rules;
    timeline steps = {.steps = rules->steps ? rules->steps : USUAL_STEPS,
                      .runs = rounds_or(run, USUAL_RUNS)};
    if (steps.steps > MOST_STEPS)
        return FAILURE("--steps may be at most %d here", MOST_STEPS);
    steps.seconds = calloc((size_t)steps.steps, sizeof *steps.seconds);
    field plate = {0};
    bool measured = (steps.seconds || FAILURE("out of memory")) &&
                    plate_create(size->width, size->height, &plate) &&
                    check(run, &plate, steps.steps) &&
                    find_ideal(run, &plate, &steps.ideal_seconds);
    for (int round = 0; measured && round < steps.runs; round++)
        measured = time_each_step(run, &plate, &steps, round);
    measured = measured && add_steps(run, &steps, line);
    field_destroy(&plate);
    free(steps.seconds);
    return measured;
}

bool bench_balance(const bench *run)
{
    const fleet *devices = &run->devices;
    bench able = skipping_if(run, devices->kind == DEVICES_SHARED || devices->is_simulated,
                             devices->is_simulated
                                 ? "a simulated GPU's clock is not the wall clock"
                                 : "partitions that share a GPU have no speeds of their own");
    plate_size size = plate_size_of(run, MIDDLE_PLATE);
    row line = {.name = "balance", .goal = target_if(run, (target){AT_LEAST, GOOD_SHARE})};
    return results_begin(run->out, &FORM, "Balancing: compute-bound at %s", size.name) &&
           measure_row(&able, line, fill_row, &size);
}
