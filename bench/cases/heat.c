/* The 5-point kernel on cleave, beside its plain launch: the cases heat, loops and launch. */
#include "cases/rows.h"
#include "inputs.h"
#include "solver.h"

#include <math.h>

enum {
    PLAIN,
    OURS,
    RATIO,
    MEMORY
};

#define COLUMNS                                                        \
    .columns = {[PLAIN] = {"plain_us", "plain, us", 1, false},         \
                [OURS] = {"cleave_us", "cleave, us", 1, false},        \
                [RATIO] = {"ratio", "over the plain launch", 3, true}, \
                [MEMORY] = {"fullest_mebibytes", "fullest partition, MiB", 0, false}}

static const table_form HEAT = {
    "heat",
    "The time of a step, in turns with the same PTX launched by <<<>>> on the first GPU, after a "
    "check that both give the same bytes.",
    COLUMNS, .headline = RATIO, .chart = CHART_BARS};

static const table_form LOOPS = {
    "loops",
    "As heat. In scalar an argument changes on every step. In sum each step's sum is read a step "
    "late; the baseline's sum is in double precision, and cleave's exact.",
    COLUMNS, .headline = RATIO, .chart = CHART_BARS};

static const table_form LAUNCH = {
    "launch",
    "The time of a step whose kernel has next to no work, after a check of its bytes. Steps are "
    "queued, or each is waited for.",
    .columns = {[PLAIN] = {"plain_us", "plain, us", 1, false},
                [OURS] = {"cleave_us", "us a step", 1, true},
                [RATIO] = {"ratio", "over the plain launch", 2, true}},
    .headline = OURS,
    .chart = CHART_LINES,
    .x_heading = "partitions"};

typedef struct trial {
    plate_size size;
    size_t partitions;
    solver_desc desc;
} trial;

static bool find_fullest(cleave_context *context, summary *mebibytes)
{
    double largest = 0;
    for (size_t p = 0; p < cleave_context_partition_count(context); p++) {
        cleave_partition_info info;
        if (!SUCCEEDS(cleave_context_partition(context, p, &info)))
            return false;
        largest = fmax(largest, (double)info.peak_bytes);
    }
    if (!ranks_greatest(context, &largest))
        return false;
    *mebibytes = summary_single(largest / 0x1p20);
    return true;
}

/* Where there is no plain launch, one partition gives the right bytes. */
static bool fill_row(const bench *run, const void *subject, row *line)
{
    const trial *wish = subject;
    fleet devices = fleet_part(&run->devices, 0, wish->partitions);
    fleet first = fleet_part(&run->devices, 0, 1);
    bool has_baseline = fleet_has_real_gpus(&devices);
    field plate = {0};
    solver expected = {0}, ours = {0};
    contest_times times = {0};
    bool measured = plate_create(wish->size.width, wish->size.height, &plate) &&
                    solver_on_cleave(&plate, &devices, wish->desc, &ours) &&
                    (has_baseline ? solver_plain(&plate, &first, wish->desc.loop, &expected)
                                  : solver_on_cleave(&plate, &first, wish->desc, &expected)) &&
                    solvers_agree(&expected, &ours, &plate, steps_to_check(run)) &&
                    contest_time(has_baseline ? expected.steps : (contestant){0}, ours.steps,
                                 fine_rules(run), &times) &&
                    find_fullest(ours.context, &line->figures[MEMORY]);
    line->figures[PLAIN] = summary_scaled(times.reference, 1e6);
    line->figures[OURS] = summary_scaled(times.candidate, 1e6);
    line->figures[RATIO] = times.ratio;
    if (measured && has_baseline)
        measured = solver_note_ways(&ours, line);
    else
        SET_TEXT(line->note, "%s", BASELINE_NEEDS_A_GPU);
    solver_destroy(&expected);
    solver_destroy(&ours);
    field_destroy(&plate);
    return measured;
}

static bool add_row(const bench *run, row line, trial wish)
{
    fleet devices = fleet_part(&run->devices, 0, wish.partitions);
    line.devices = fleet_label(&devices);
    return measure_row(run, line, fill_row, &wish);
}

bool bench_heat(const bench *run)
{
    static const target direct_goals[PLATE_COUNT] = {{AT_MOST, 1.02}, {AT_MOST, 1.1}, {AT_MOST, 2}};
    static const target staged_goals[PLATE_COUNT] = {{AT_MOST, 1.05}};
    size_t count = run->devices.count;
    bool added = results_begin(run->out, &HEAT, "An unmodified 5-point kernel");
    for (int i = 0; added && i < plate_size_count(run); i++) {
        plate_size size = plate_size_of(run, i);
        row one = {0};
        row direct = {.goal = target_if(run, direct_goals[i])};
        row staged = {.goal = target_if(run, staged_goals[i])};
        SET_TEXT(one.name, "heat-%s-one", size.name);
        SET_TEXT(direct.name, "heat-%s", size.name);
        SET_TEXT(staged.name, "heat-%s-staged", size.name);
        added = (count == 1 || run->has_targets || add_row(run, one, (trial){size, 1, {0}})) &&
                add_row(run, direct, (trial){size, count, {0}}) &&
                (count == 1 ||
                 add_row(run, staged, (trial){size, count, {.transfers = CLEAVE_ROUTE_STAGED}}));
    }
    return added;
}

bool bench_loops(const bench *run)
{
    static const struct {
        const char *name;
        solver_desc desc;
    } loops[] = {{"scalar", {.loop = LOOP_SCALAR}},
                 {"sum", {.loop = LOOP_SUM}},
                 {"no-overlap", {.overlap = CLEAVE_WHEN_NEVER}},
                 {"no-replay", {.replay = CLEAVE_WHEN_NEVER}}};
    bool added = results_begin(run->out, &LOOPS, "Other loops round the 5-point kernel");
    for (size_t loop = 0; loop < sizeof loops / sizeof *loops; loop++) {
        /* Where the host's work is the point, the targets leave out the slow, large plate. */
        bool spares_large = run->has_targets && loops[loop].desc.loop != LOOP_PLAIN;
        for (int i = spares_large ? MIDDLE_PLATE : 0; added && i < plate_size_count(run); i++) {
            trial wish = {plate_size_of(run, i), run->devices.count, loops[loop].desc};
            row line = {0};
            SET_TEXT(line.name, "%s-%s", loops[loop].name, wish.size.name);
            added = add_row(run, line, wish);
        }
    }
    return added;
}

bool bench_launch(const bench *run)
{
    count_list counts;
    bool added = options_counts(run->wish, run->devices.count, &counts) &&
                 results_begin(run->out, &LAUNCH, "Launch overhead");
    /* A block for each partition. */
    plate_size size = {PLATE_BLOCK, PLATE_BLOCK * run->devices.count, ""};
    for (int waits = 0; waits < 2; waits++) {
        for (size_t i = 0; added && i < counts.count; i++) {
            row line = {.series = waits ? "waited" : "queued", .x = (double)counts.items[i]};
            SET_TEXT(line.name, "%s-%zu", line.series, counts.items[i]);
            added = add_row(
                run, line,
                (trial){size, counts.items[i], {.loop = waits ? LOOP_WAITING : LOOP_PLAIN}});
        }
    }
    return added;
}
