/* Strong scaling on 2 to 16 GPUs, modelled. Only the planner runs, on CPU devices. */
#include "cases/rows.h"
#include "heat2d_ptx.h"
#include "link_model.h"
#include "plate_loop.h"
#include "stencil7_ptx.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    COUNTS = 4, /* 2, 4, 8 and 16 */
    MOST_GPUS = 1 << COUNTS,
    MOST_SIDE = 1 << 15,
    RECEIVED = 0,
    EXCHANGE,
    EXPOSED_STEP,
    EXPOSED_SPEED_UP,
    HIDDEN_SPEED_UP,
};

/* The plain launch of heat-16384 on one H100. */
static const double USUAL_GIGACELLS = 248;

/* Published measurements, each of one machine. docs/benchmarks.md has their sources. Speeds are for
 * each way while both are in use, as in a halo exchange. */
static const struct published_link {
    const char *name, *words;
    link_figures figures;
} LINKS[] = {
    {"nvswitch", "H100 NVSwitch", {371e9, 2e-6}},
    {"nvlink", "one V100 NVLink", {24e9, 2e-6}},
    {"pcie5", "PCIe 5, direct", {56e9, 0.4e-6}},
    {"pcie5-staged", "PCIe 5, staged", {28e9, 14e-6}},
    {"pcie4-staged", "PCIe 4, staged", {15e9, 24e-6}},
};

static const table_form FORM = {
    "model",
    "Blocks and bytes come from cleave's own plan of the settled loop. A GPU computes its blocks' "
    "share of one GPU's time, and pays a published link's latency for each source and its speed "
    "for the bytes. Splitting adds 3.8 us. The exchange is exposed, or wholly hidden behind the "
    "computing.",
    .columns = {[RECEIVED] = {"received_kibibytes", "KiB into a GPU", 0, false},
                [EXCHANGE] = {"exchange_us", "exchange, us", 1, false},
                [EXPOSED_STEP] = {"exposed_step_us", "step, us", 1, false},
                [EXPOSED_SPEED_UP] = {"exposed_speed_up", "speed-up, exposed", 2, false},
                [HIDDEN_SPEED_UP] = {"hidden_speed_up", "speed-up, hidden", 2, false}},
    .headline = EXPOSED_SPEED_UP,
    .chart = CHART_SCALING,
    .x_heading = "modelled GPUs"};

typedef struct workload {
    char name[24];
    uint64_t shape[3]; /* a plate's third is 0 */
    double alone_seconds;
    cleave_explain_load loads[COUNTS][MOST_GPUS];
} workload;

static bool explain_loop(cleave_context *context, const workload *work, cleave_explain_load *loads)
{
    bool is_cube = work->shape[2];
    int sides[3];
    cleave_array_desc cells = {.element_size = sizeof(float)};
    cleave_launch_desc launch = {
        .block = {PLATE_BLOCK, is_cube ? 4 : PLATE_BLOCK, is_cube ? 4 : 1}};
    for (int axis = 0; axis < 3; axis++) {
        sides[axis] = (int)(cells.shape[axis] = work->shape[axis]);
        launch.grid[axis] = ((uint32_t)sides[axis] + launch.block[axis] - 1) / launch.block[axis];
    }
    cleave_module *module = NULL;
    cleave_kernel *kernel = NULL;
    cleave_array *arrays[2];
    cleave_module_desc code = {.ptx = is_cube ? stencil7_ptx : heat2d_ptx};
    if (!SUCCEEDS(cleave_module_create(context, &code, &module)) ||
        !SUCCEEDS(cleave_module_kernel(module, is_cube ? "stencil7" : "diffuse", &kernel)) ||
        !SUCCEEDS(cleave_explain_array(context, &cells, &arrays[0])) ||
        !SUCCEEDS(cleave_explain_array(context, &cells, &arrays[1])))
        return false;
    const cleave_arg args[] = {CLEAVE_ARRAY(arrays[0]), CLEAVE_ARRAY(arrays[1]),
                               CLEAVE_VALUE(sides[0]), CLEAVE_VALUE(sides[1]),
                               is_cube ? CLEAVE_VALUE(sides[2])
                                       : CLEAVE_VALUE(plate_coefficient(LOOP_PLAIN, 0))};
    launch.args = args;
    launch.arg_count = sizeof args / sizeof *args;
    cleave_explain_desc loop = {.swaps = arrays,
                                .swap_count = 2,
                                .loads = loads,
                                .load_count = cleave_context_partition_count(context)};
    char *text = NULL;
    bool explained = SUCCEEDS(cleave_explain_with(kernel, &launch, &loop, &text));
    free(text);
    return explained;
}

static bool plan(workload *work)
{
    bool planned = true;
    for (int i = 0; planned && i < COUNTS; i++) {
        fleet devices = {.kind = DEVICES_CPU, .count = (size_t)2 << i};
        cleave_context *context = NULL;
        planned = fleet_open(&devices, (cleave_context_desc){0}, &context) &&
                  explain_loop(context, work, work->loads[i]);
        cleave_context_destroy(context);
    }
    return planned;
}

static bool add_row(const bench *run, const workload *work, const struct published_link *link,
                    int which_count)
{
    size_t count = (size_t)2 << which_count;
    const cleave_explain_load *loads = work->loads[which_count];
    row line = {.devices = {.kind = DEVICES_MODELLED, .partitions = count},
                .series = link->words,
                .x = (double)count};
    SET_TEXT(line.name, "%s-%s-%zu", work->name, link->name, count);
    SET_TEXT(line.devices.description, "%zu modelled GPUs", count);
    SET_TEXT(line.note, "%s: %g GB/s, %g us", link->words, 1e-9 * link->figures.bytes_a_second,
             1e6 * link->figures.latency_seconds);
    uint64_t received = 0;
    for (size_t i = 0; i < count; i++)
        received = loads[i].received_bytes > received ? loads[i].received_bytes : received;
    modelled_step step = model_step(loads, count, work->alone_seconds, link->figures);
    line.figures[RECEIVED] = summary_single((double)received / 1024);
    line.figures[EXCHANGE] = summary_single(1e6 * step.exchange);
    line.figures[EXPOSED_STEP] = summary_single(1e6 * step.exposed);
    line.figures[EXPOSED_SPEED_UP] = summary_single(work->alone_seconds / step.exposed);
    line.figures[HIDDEN_SPEED_UP] = summary_single(work->alone_seconds / step.hidden);
    return !row_is_picked(run, line.name) || results_add(run->out, &line);
}

static bool add_table(const bench *run, workload *work, const char *kernel, const char *size)
{
    const uint64_t *shape = work->shape;
    if (shape[0] > MOST_SIDE || shape[1] > MOST_SIDE)
        return FAILURE("the model takes sides of at most %d", MOST_SIDE);
    double gigacells = run->wish->gigacells > 0 ? run->wish->gigacells : USUAL_GIGACELLS;
    work->alone_seconds =
        1e-9 * (double)(shape[0] * shape[1] * (shape[2] ? shape[2] : 1)) / gigacells;
    bool added = plan(work) && results_begin(run->out, &FORM, "%s at %s, %.0f us on one GPU",
                                             kernel, size, 1e6 * work->alone_seconds);
    for (size_t i = 0; added && i < COUNTS * sizeof LINKS / sizeof *LINKS; i++)
        added = add_row(run, work, &LINKS[i / COUNTS], (int)(i % COUNTS));
    return added;
}

bool bench_model(const bench *run)
{
    /* Nothing is run, so the sizes are a GPU's on any machine. */
    bench on_gpus = *run;
    on_gpus.devices = (fleet){.kind = DEVICES_GPUS};
    for (int i = 0; i < plate_size_count(&on_gpus) && i < SMALL_PLATE; i++) {
        plate_size size = plate_size_of(&on_gpus, i);
        workload plate = {.shape = {size.width, size.height}};
        SET_TEXT(plate.name, "%s", size.name);
        if (!add_table(run, &plate, "5-point", size.name))
            return false;
    }
    uint64_t side = run->wish->cube ? run->wish->cube : 1024;
    workload cube = {.name = "cube", .shape = {side, side, side}};
    char size[32];
    SET_TEXT(size, "%" PRIu64 "^3", side);
    return add_table(run, &cube, "7-point", size);
}
