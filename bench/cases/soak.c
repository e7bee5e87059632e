/* Whether memory, or the time of a step, grows in a long loop. */
#include "cases/rows.h"
#include "common/memory_limit.h"
#include "inputs.h"
#include "solver.h"

#include <cuda_runtime_api.h>
#include <malloc.h>

enum {
    TENTHS = 10,
    ROUNDS_A_TENTH = 5,
    ROUNDS = TENTHS * ROUNDS_A_TENTH,
    FIRST = 0,
    LAST,
    GROWTH,
};

static const table_form FORM = {
    "soak",
    "One loop of the 5-point kernel, after a check against one partition. Time is in us a step, "
    "and its growth in percent. Memory is in MiB, at the end of that tenth: on the host what is "
    "resident, and on a real GPU all that the driver counts.",
    .columns = {[FIRST] = {"first_tenth", "first tenth", 2, true},
                [LAST] = {"last_tenth", "last tenth", 2, true},
                [GROWTH] = {"growth", "growth", 2, false}},
    .headline = GROWTH};

typedef enum quantity {
    STEP_TIME,
    HOST_MEMORY,
    DEVICE_MEMORY,
    QUANTITY_COUNT
} quantity;

/* The loop runs once, for the first row that is picked. */
typedef struct outcome {
    int steps_a_round;
    bool is_known;
    summary tenths[QUANTITY_COUNT][2];
} outcome;

typedef struct question {
    outcome *loop;
    quantity about;
} question;

static bool find_resident(summary *mebibytes)
{
    /* Pages that earlier cases freed would hide a leak. */
    malloc_trim(0);
    const uint64_t bytes = memory_resident();
    *mebibytes = summary_single((double)bytes / 0x1p20);
    return bytes || FAILURE("cannot read /proc/self/status");
}

static bool find_device_memory(const fleet *devices, cleave_context *context, summary *mebibytes)
{
    double bytes = 0;
    for (size_t p = 0; p < devices->count; p++) {
        cleave_partition_info info;
        size_t unused = 0, total = 0;
        if (!SUCCEEDS(cleave_context_partition(context, p, &info)))
            return false;
        if (!fleet_has_real_gpus(devices))
            total = info.used_bytes;
        else if ((p == 0 || devices->kind == DEVICES_GPUS) &&
                 (cudaSetDevice(info.cuda_device) || cudaMemGetInfo(&unused, &total)))
            return FAILURE("cannot ask for the memory of GPU %d", info.cuda_device);
        bytes += (double)(total - unused);
    }
    *mebibytes = summary_single(bytes / 0x1p20);
    return true;
}

static bool run_tenths(const bench *run, const solver *ours, outcome *loop)
{
    for (int tenth = 0; tenth < TENTHS; tenth++) {
        double seconds[ROUNDS_A_TENTH];
        for (int round = 0; round < ROUNDS_A_TENTH; round++)
            if (!time_steps(ours->steps, loop->steps_a_round, &seconds[round]))
                return false;
        int which = tenth ? LAST : FIRST;
        loop->tenths[STEP_TIME][which] = summary_scaled(summary_of(seconds, ROUNDS_A_TENTH), 1e6);
        if (!find_device_memory(&run->devices, ours->context,
                                &loop->tenths[DEVICE_MEMORY][which]) ||
            !find_resident(&loop->tenths[HOST_MEMORY][which]))
            return false;
    }
    return true;
}

static bool run_loop(const bench *run, outcome *loop)
{
    plate_size size = plate_size_of(run, SMALL_PLATE);
    fleet first = fleet_part(&run->devices, 0, 1);
    field plate = {0};
    solver alone = {0}, ours = {0};
    bool checked = plate_create(size.width, size.height, &plate) &&
                   solver_on_cleave(&plate, &run->devices, (solver_desc){0}, &ours) &&
                   solver_on_cleave(&plate, &first, (solver_desc){0}, &alone) &&
                   solvers_agree(&alone, &ours, &plate, steps_to_check(run));
    solver_destroy(&alone);
    field_destroy(&plate);
    loop->is_known = checked && run_tenths(run, &ours, loop);
    solver_destroy(&ours);
    return loop->is_known;
}

static bool fill_row(const bench *run, const void *subject, row *line)
{
    const question *asked = subject;
    if (!asked->loop->is_known && !run_loop(run, asked->loop))
        return false;
    const summary *tenths = asked->loop->tenths[asked->about];
    double growth = tenths[LAST].median - tenths[FIRST].median;
    line->figures[FIRST] = tenths[FIRST];
    line->figures[LAST] = tenths[LAST];
    line->figures[GROWTH] =
        summary_single(asked->about == STEP_TIME ? 100 * growth / tenths[FIRST].median : growth);
    return true;
}

bool bench_soak(const bench *run)
{
    /* What counts as no growth: the noise of a timing, and about a byte a step. */
    static const row rows[QUANTITY_COUNT] = {
        [STEP_TIME] = {.name = "soak-time", .goal = {AT_MOST, 3}},
        [HOST_MEMORY] = {.name = "soak-host-memory", .goal = {AT_MOST, 1}},
        [DEVICE_MEMORY] = {.name = "soak-device-memory", .goal = {AT_MOST, 0}}};
    int steps = (int)size_or(run, (uint64_t)run->wish->rules.steps, 1000000, 200);
    outcome loop = {.steps_a_round = (steps + ROUNDS - 1) / ROUNDS};
    bool added = results_begin(run->out, &FORM, "%d steps at %s", loop.steps_a_round * ROUNDS,
                               plate_size_of(run, SMALL_PLATE).name);
    for (quantity about = 0; added && about < QUANTITY_COUNT; about++) {
        row line = rows[about];
        line.goal = target_if(run, line.goal);
        added = measure_row(run, line, fill_row, &(question){&loop, about});
    }
    return added;
}
