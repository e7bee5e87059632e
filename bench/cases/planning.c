/* What a step costs the host of one rank, in a dry run among many. */
#include "cases/rows.h"
#include "heat2d_ptx.h"
#include "stencil27_ptx.h"
#include "stencil7_ptx.h"

#include <math.h>
#include <time.h>

enum {
    FIRST,
    PLANNED,
    REPEATED,
    REDUCED,
    WAITED,
    FIGURE_COUNT
};

enum {
    USUAL_ROUNDS = 5,
    SETTLING_STEPS = 24,
    REPEATS = 15,
    SIDE = 8, /* of a tile, and the depth of a slab */
    BLOCK_WIDTH = 16,
    MOST_RANKS = 1024,
};

static const table_form FORM = {
    "planning",
    "The calling thread's CPU time in a dry run, with a CPU device for each rank: the first "
    "launch, the slowest later one that is planned, and calls that find their plans.",
    .columns = {[FIRST] = {"first_ms", "first, ms", 2, false},
                [PLANNED] = {"planned_ms", "planned, ms", 2, true},
                [REPEATED] = {"repeated_us", "repeated, us", 1, false},
                [REDUCED] = {"sum_us", "a sum, us", 1, false},
                [WAITED] = {"wait_us", "a wait, us", 1, false}},
    .headline = PLANNED, .chart = CHART_BARS};

typedef enum step_style {
    VIEWS,
    VIEWS_APART,
    EACH,
    EACH_APART,
    INFERRED,
    DECLARED,
} step_style;

typedef struct workload {
    const char *name;
    step_style style;
    int dimensions, cut_axes;
    bool has_long_rows; /* so that an unmodified kernel's grid could be cut along either axis */
} workload;

static const workload WORKLOADS[] = {
    {"slabs", VIEWS, 3, 1, false},
    {"slabs-apart", VIEWS_APART, 3, 1, false},
    {"pencils", VIEWS, 3, 2, false},
    {"pencils-apart", VIEWS_APART, 3, 2, false},
    {"blocks", VIEWS, 3, 3, false},
    {"blocks-apart", VIEWS_APART, 3, 3, false},
    {"each", EACH, 3, 3, false},
    {"each-apart", EACH_APART, 3, 3, false},
    {"inferred-2d", INFERRED, 2, 1, false},
    {"inferred-3d", INFERRED, 3, 1, false},
    {"inferred-wide", INFERRED, 2, 1, true},
    {"declared-2d", DECLARED, 2, 1, false},
    {"declared-3d", DECLARED, 3, 1, false},
    {"declared-wide", DECLARED, 2, 1, true},
};

typedef struct dry_loop {
    const workload *work;
    uint32_t ranks;
    cleave_context *context;
    cleave_kernel *kernel;
    cleave_array *in, *out;
    int shape[3];
} dry_loop;

static double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static bool is_tiled(const workload *work)
{
    return work->style < INFERRED;
}

static bool make_arrays(dry_loop *loop)
{
    const workload *work = loop->work;
    const cleave_edge ring = CLEAVE_EDGE_PERIODIC;
    cleave_tile_desc tiles = {.halo = {1, 1, 1}, .edges = {ring, ring, ring}, .parts = {1, 1, 1}};
    for (int turn = 0; 1U << turn < loop->ranks; turn++)
        tiles.parts[work->dimensions - 1 - turn % work->cut_axes] *= 2;
    cleave_array_desc desc = {.element_size = sizeof(float),
                              .tiles = is_tiled(work) ? &tiles : NULL};
    for (int axis = 0; axis < work->dimensions; axis++) {
        const bool is_wide = !is_tiled(work) && axis < work->dimensions - 1;
        loop->shape[axis] = (is_wide ? 4 : (int)tiles.parts[axis]) * SIDE;
        if (work->has_long_rows)
            loop->shape[axis] = (is_wide ? MOST_RANKS : (int)loop->ranks) * BLOCK_WIDTH;
        desc.shape[axis] = (uint64_t)loop->shape[axis];
    }
    const float zero = 0;
    return SUCCEEDS(cleave_array_create(loop->context, &desc, &loop->in)) &&
           SUCCEEDS(cleave_array_create(loop->context, &desc, &loop->out)) &&
           SUCCEEDS(cleave_array_fill(loop->in, &zero)) &&
           SUCCEEDS(cleave_array_fill(loop->out, &zero));
}

static bool set_up(dry_loop *loop)
{
    const workload *work = loop->work;
    const cleave_context_desc desc = {.devices = "cpu:1",
                                      .ranks = cleave_dry_run(loop->ranks / 3, loop->ranks),
                                      .overlap = CLEAVE_WHEN_ALWAYS};
    const bool is_flat = work->dimensions == 2;
    const char *ptx = is_tiled(work) ? stencil27_ptx : is_flat ? heat2d_ptx : stencil7_ptx;
    const char *name = is_tiled(work) ? "stencil27" : is_flat ? "diffuse" : "stencil7";
    cleave_module *module = NULL;
    return SUCCEEDS(cleave_context_create(&desc, &loop->context)) &&
           SUCCEEDS(
               cleave_module_create(loop->context, &(cleave_module_desc){.ptx = ptx}, &module)) &&
           SUCCEEDS(cleave_module_kernel(module, name, &loop->kernel)) && make_arrays(loop);
}

static cleave_status do_nothing(const cleave_part *part, void *user)
{
    (void)part;
    (void)user;
    return CLEAVE_OK;
}

static cleave_status launch_unmodified(const dry_loop *loop)
{
    const int *size = loop->shape;
    const bool is_flat = loop->work->dimensions == 2, declares = loop->work->style == DECLARED;
    const cleave_arg args[] = {
        declares ? CLEAVE_READS(loop->in, .reach = {1, 1, !is_flat}) : CLEAVE_ARRAY(loop->in),
        declares ? CLEAVE_WRITES(loop->out) : CLEAVE_ARRAY(loop->out), CLEAVE_VALUE(size[0]),
        CLEAVE_VALUE(size[1]), is_flat ? CLEAVE_VALUE(0.2F) : CLEAVE_VALUE(size[2])};
    return cleave_launch(loop->kernel,
                         &(cleave_launch_desc){.grid = {(uint32_t)size[0] / BLOCK_WIDTH,
                                                        (uint32_t)size[1] / 2, (uint32_t)size[2]},
                                               .block = {BLOCK_WIDTH, 2},
                                               .args = args,
                                               .arg_count = sizeof args / sizeof *args});
}

static cleave_status enqueue_step(const dry_loop *loop)
{
    const step_style style = loop->work->style;
    if (style == INFERRED || style == DECLARED)
        return launch_unmodified(loop);
    if (style == EACH || style == EACH_APART)
        return cleave_each(
            loop->context,
            &(cleave_each_desc){.function = do_nothing,
                                .hides_exchange = style == EACH_APART,
                                CLEAVE_ARGS(CLEAVE_READS(loop->in), CLEAVE_WRITES(loop->out))});
    return cleave_launch(loop->kernel, &(cleave_launch_desc){
                                           .grid = {1, 1, 1},
                                           .block = {SIDE, 2},
                                           .hides_exchange = style == VIEWS_APART,
                                           CLEAVE_ARGS(CLEAVE_READS(loop->in),
                                                       CLEAVE_WRITES(loop->out, .no_halo = true))});
}

static bool time_step(dry_loop *loop, double *seconds)
{
    const double start = thread_seconds();
    const cleave_status status = enqueue_step(loop);
    *seconds = thread_seconds() - start;
    cleave_array *written = loop->out;
    loop->out = loop->in;
    loop->in = written;
    return SUCCEEDS(status) && SUCCEEDS(cleave_context_wait(loop->context));
}

static bool time_sum(dry_loop *loop, double *seconds)
{
    cleave_result sum;
    cleave_ticket *ticket = NULL;
    const cleave_reduce_desc desc = {CLEAVE_REDUCE_SUM, CLEAVE_FLOAT32, .ticket = &ticket};
    const double start = thread_seconds();
    const cleave_status status = cleave_array_reduce(loop->in, &desc, &sum);
    *seconds = thread_seconds() - start;
    const bool is_done = SUCCEEDS(status) && SUCCEEDS(cleave_context_wait(loop->context));
    cleave_ticket_destroy(ticket);
    return is_done;
}

static bool time_wait(dry_loop *loop, double *seconds)
{
    const double start = thread_seconds();
    const cleave_status status = cleave_context_wait(loop->context);
    *seconds = thread_seconds() - start;
    return SUCCEEDS(status);
}

static bool time_repeats(dry_loop *loop, bool (*time_call)(dry_loop *, double *), double *median)
{
    double seconds[REPEATS];
    for (int i = 0; i < REPEATS; i++)
        if (!time_call(loop, &seconds[i]))
            return false;
    *median = summary_of(seconds, REPEATS).median;
    return true;
}

static bool time_round(dry_loop *loop, double times[FIGURE_COUNT][MOST_ROUNDS], int round)
{
    if (!set_up(loop) || !time_step(loop, &times[FIRST][round]))
        return false;
    for (int step = 0; step < SETTLING_STEPS; step++) {
        double seconds = 0;
        if (!time_step(loop, &seconds))
            return false;
        times[PLANNED][round] = fmax(times[PLANNED][round], seconds);
    }
    cleave_stats before, after;
    if (!SUCCEEDS(cleave_context_stats(loop->context, &before)) ||
        !time_repeats(loop, time_step, &times[REPEATED][round]) ||
        !SUCCEEDS(cleave_context_stats(loop->context, &after)))
        return false;
    if (after.plans_built != before.plans_built || after.received_bytes == before.received_bytes)
        return FAILURE("the steps of %s have not settled into an exchange", loop->work->name);
    return time_repeats(loop, time_sum, &times[REDUCED][round]) &&
           time_repeats(loop, time_wait, &times[WAITED][round]);
}

static bool fill_row(const bench *run, const void *subject, row *line)
{
    const int rounds = rounds_or(run, USUAL_ROUNDS);
    double times[FIGURE_COUNT][MOST_ROUNDS] = {{0}};
    for (int round = 0; round < rounds; round++) {
        dry_loop loop = *(const dry_loop *)subject;
        const bool measured = time_round(&loop, times, round);
        cleave_context_destroy(loop.context);
        if (!measured)
            return false;
    }
    for (int i = 0; i < FIGURE_COUNT; i++)
        line->figures[i] =
            summary_scaled(summary_of(times[i], (size_t)rounds), i <= PLANNED ? 1e3 : 1e6);
    return true;
}

bool bench_planning(const bench *run)
{
    static const uint32_t RANKS[] = {8, 64, MOST_RANKS};
    bool added = results_begin(run->out, &FORM, "Planning one rank's step");
    for (size_t i = 0; added && i < sizeof WORKLOADS / sizeof *WORKLOADS; i++) {
        for (size_t j = 0; added && j < sizeof RANKS / sizeof *RANKS; j++) {
            row line = {.devices = {.description = "one core of the host"}};
            SET_TEXT(line.name, "%s-%u", WORKLOADS[i].name, RANKS[j]);
            added = measure_row(run, line, fill_row,
                                &(dry_loop){.work = &WORKLOADS[i], .ranks = RANKS[j]});
        }
    }
    return added;
}
