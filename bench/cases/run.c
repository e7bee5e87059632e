/* The programs in samples/programs under `cleave run`, beside themselves alone. */
#include "cases/rows.h"
#include "cases/run_process.h"

enum {
    USUAL_ROUNDS = 3,
    /* All of a row's runs hold their memory at once. */
    MOST_RUN_ROUNDS = 9
};

/* These are the table's columns too. */
typedef enum way {
    ALONE,
    ONE_PARTITION,
    SPLIT,
    WAY_COUNT
} way;

static const table_form LOOPS = {
    "run",
    "Each program's own time for its whole loop, under `cleave run --split always` and alone. That "
    "includes loading the kernel and the first moves of data. Each first checks itself against the "
    "host at a small size, and all runs must print one checksum.",
    .columns = {[ALONE] = {"alone_us", "alone, us a step", 1, false},
                [ONE_PARTITION] = {"one_partition_ratio", "one partition", 3, true},
                [SPLIT] = {"split_ratio", "split, over alone", 3, true}},
    .headline = SPLIT, .chart = CHART_BARS};

static const table_form START = {
    "start", "A program at its default size, from start to exit, with its kernels cached.",
    .columns = {{"alone_s", "alone, s", 3, true}, {"cleave_s", "under cleave run, s", 3, true}},
    .headline = 1};

typedef struct example {
    const char *name, *size;
    int steps;
    bool is_stencil;
    bool is_staged;
    target goal;
} example;

/* Loops of a second or so, since their start is timed too. */
static const example TARGETS[] = {
    {"heat2d", "16384", 1000, true, false, {AT_MOST, 1.02}},
    {"heat2d", "16384", 1000, true, true, {AT_MOST, 1.05}},
    {"heat2d", "4096", 10000, true, false, {AT_MOST, 1.1}},
    {"heat2d", "1024", 100000, true, false, {AT_MOST, 2}},
};

/* Sizes at which a launch takes a millisecond or more on an H100. */
static const example EXAMPLES[] = {
    {"blur", "8200", 250, .is_stencil = true},
    {"flat3d", "570", 250, .is_stencil = true},
    {"heat2d", "16000", 250, .is_stencil = true},
    {"heat3d", "545", 250, .is_stencil = true},
    {"life", "17000", 250, .is_stencil = true},
    {"poisson", "16384", 200, .is_stencil = true},
    {"smooth1d", "265000000", 250, .is_stencil = true},
    {"wave3d", "620", 750, .is_stencil = true},
    {"wave3d", "720", 750, .is_stencil = true},
    {"compact", "250000000", 200, .is_stencil = false},
    {"histogram", "1500000000", 250, .is_stencil = false},
    {"matmul", "2400", 200, .is_stencil = false},
    {"saxpy", "260000000", 15, .is_stencil = false},
    {"spmv", "22000000", 250, .is_stencil = false},
    {"transpose", "19000", 250, .is_stencil = false},
};

/* Run i is round i / way_count of ways[i % way_count]. */
typedef struct batch {
    process runs[MOST_RUN_ROUNDS * WAY_COUNT];
    way ways[WAY_COUNT];
    int count, way_count;
    int steps;
    char steps_text[16];
    row line;
} batch;

typedef struct selectors {
    selector_text one, all;
} selectors;

static bool batch_start(batch *all, process model, const selectors *devices)
{
    const char *texts[WAY_COUNT] = {
        [ONE_PARTITION] = devices->one.text, [SPLIT] = devices->all.text};
    for (int i = 0; i < all->count; i++) {
        all->runs[i] = model;
        all->runs[i].devices = texts[all->ways[i % all->way_count]];
        if (!process_start(&all->runs[i]))
            return false;
    }
    return true;
}

static bool batch_take_turns(batch *all)
{
    for (int i = 0; i < all->count; i++)
        if (!process_await_stop(&all->runs[i]))
            return false;
    for (int i = 0; i < all->count; i++) {
        process_resume(&all->runs[i]);
        if (!process_await_stop(&all->runs[i]))
            return false;
    }
    for (int i = 0; i < all->count; i++)
        process_resume(&all->runs[i]);
    return true;
}

static bool batch_finish(batch *all)
{
    for (int i = 0; i < all->count; i++) {
        process *run = &all->runs[i];
        if (!process_finish(run))
            return false;
        if (strcmp(run->checksum, all->runs[ALONE].checksum) != 0)
            return FAILURE("%s gives the checksum %s %s%s, and %s alone", run->name, run->checksum,
                           run->devices ? "on " : "once", run->devices ? run->devices : "",
                           all->runs[ALONE].checksum);
    }
    return true;
}

static void batch_discard(batch *all)
{
    for (int i = 0; i < all->count; i++)
        process_discard(&all->runs[i]);
}

static void fill_figures(batch *all)
{
    int rounds = all->count / all->way_count;
    for (int w = 0; w < all->way_count; w++) {
        double figures[MOST_RUN_ROUNDS];
        for (int round = 0; round < rounds; round++) {
            const process *runs = &all->runs[round * all->way_count];
            figures[round] =
                runs[w].loop_seconds / (w == ALONE ? 1e-6 * all->steps : runs[ALONE].loop_seconds);
        }
        all->line.figures[all->ways[w]] = summary_of(figures, (size_t)rounds);
    }
}

static bool report_batch(const bench *run, batch *all)
{
    bool reported = batch_finish(all);
    if (reported && all->count) {
        fill_figures(all);
        reported = results_add(run->out, &all->line);
    }
    batch_discard(all);
    all->count = 0;
    return reported;
}

static row row_of(const bench *run, const example *program)
{
    row line = {.devices = fleet_label(&run->devices), .goal = program->goal};
    SET_TEXT(line.name, "run-%s-%s%s", program->name, program->size,
             program->is_staged ? "-staged" : "");
    return line;
}

/* One round of it. */
static batch batch_for(const bench *run, const example *program)
{
    batch all = {.ways = {ALONE}, .way_count = 1, .line = row_of(run, program)};
    if (!run->has_targets)
        all.ways[all.way_count++] = ONE_PARTITION;
    if (program->is_stencil || run->wish->example)
        all.ways[all.way_count++] = SPLIT;
    all.count = all.way_count;
    all.steps = run->wish->rules.steps ? run->wish->rules.steps : program->steps;
    SET_TEXT(all.steps_text, "%d", all.steps);
    SET_TEXT(all.line.note, "%d steps", all.steps);
    return all;
}

/* The small runs check the program against the host, and fill the driver's cache of kernels. The
 * earlier batch sums its results meanwhile, and this one is left doing so. */
static bool time_loops(const bench *run, const example *program, const selectors *devices,
                       batch *earlier, batch *large)
{
    batch small = *large = batch_for(run, program);
    large->count *= rounds_or(run, USUAL_ROUNDS);
    process checked = {
        .name = program->name, .uuid = run->devices.first_uuid, .is_staged = program->is_staged};
    process timed = checked;
    timed.size = program->size;
    timed.steps = large->steps_text;
    bool measured = batch_start(&small, checked, devices) && batch_start(large, timed, devices) &&
                    report_batch(run, earlier) && batch_finish(&small) && batch_take_turns(large);
    batch_discard(&small);
    return measured;
}

static bool is_named(const bench *run, const example *program)
{
    return !run->wish->example || strcmp(program->name, run->wish->example) == 0;
}

static bool add_loops(const bench *run, const example *programs, size_t count)
{
    fleet first = fleet_part(&run->devices, 0, 1);
    selectors devices = {fleet_selector(&first), fleet_selector(&run->devices)};
    batch batches[2] = {0};
    int next = 0;
    bool added = results_begin(run->out, &LOOPS, "Whole programs under cleave run");
    for (const example *program = programs; added && program < programs + count; program++) {
        row line = row_of(run, program);
        if (!is_named(run, program) || !row_is_picked(run, line.name))
            continue;
        added = run->why_skipped
                    ? measure_row(run, line, NULL, NULL)
                    : time_loops(run, program, &devices, &batches[1 - next], &batches[next]);
        next = 1 - next;
    }
    added = added && report_batch(run, &batches[1 - next]);
    batch_discard(&batches[0]);
    batch_discard(&batches[1]);
    return added;
}

static bool run_whole(void *model, int times)
{
    bool finished = true;
    for (int i = 0; finished && i < times; i++) {
        process run = *(process *)model;
        finished = process_start(&run) && process_finish(&run);
        process_discard(&run);
    }
    return finished;
}

static bool fill_start(const bench *run, const void *name, row *line)
{
    fleet first = fleet_part(&run->devices, 0, 1);
    selector_text selector = fleet_selector(&first);
    process alone = {.name = name, .uuid = first.first_uuid};
    process ours = {.name = name, .devices = selector.text};
    contest_times times;
    if (!run_whole(&alone, 1) || !run_whole(&ours, 1) ||
        !contest_time((contestant){run_whole, &alone}, (contestant){run_whole, &ours},
                      (contest_rules){.rounds = run->wish->rules.rounds, .steps = 1}, &times))
        return false;
    line->devices = fleet_label(&first);
    line->figures[0] = times.reference;
    line->figures[1] = times.candidate;
    return true;
}

bool bench_run(const bench *run)
{
    const size_t count = sizeof EXAMPLES / sizeof *EXAMPLES;
    bench able = skipping_if(run, !fleet_has_real_gpus(&run->devices), NEEDS_A_GPU);
    if (run->wish->rules.rounds > MOST_RUN_ROUNDS)
        return FAILURE("whole programs take at most %d rounds", MOST_RUN_ROUNDS);
    if (run->has_targets)
        return add_loops(&able, TARGETS, sizeof TARGETS / sizeof *TARGETS);
    size_t found = 0;
    while (found < count && !is_named(run, &EXAMPLES[found]))
        found++;
    if (found == count)
        return FAILURE("there is no program '%s' in samples/programs", run->wish->example);
    const char *started = run->wish->example ? run->wish->example : "heat2d";
    row line = {0};
    SET_TEXT(line.name, "start-%s", started);
    return results_begin(run->out, &START, "Start-up under cleave run") &&
           measure_row(&able, line, fill_start, started) && add_loops(&able, EXAMPLES, count);
}
