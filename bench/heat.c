#include "cases.h"

#include "baselines/plain_heat2d.h"
#include "contest.h"
#include "heat2d_ptx.h"
#include "inputs.h"

#include <inttypes.h>
#include <stdio.h>

/* The kernel indexes with an int. */
static const uint64_t MOST_CELLS = INT32_MAX;

typedef struct solvers {
    int nx, ny;
    plain_heat2d *plain;
    cleave_context *context;
    cleave_kernel *diffuse;
    cleave_array *in, *out;
} solvers;

static bool plain_succeeds(const char *error)
{
    return !error || FAILURE("the plain launch needs a GPU, and failed: %s", error);
}

static bool set_up(solvers *both, const field *plate, const cleave_context_desc *devices)
{
    cleave_module *module = NULL;
    cleave_array_desc desc = {.shape = {plate->shape[0], plate->shape[1]},
                              .element_size = sizeof(float)};
    return SUCCEEDS(cleave_context_create(devices, &both->context)) &&
           plain_succeeds(plain_heat2d_create(plate->values, both->nx, both->ny, &both->plain)) &&
           SUCCEEDS(cleave_module_create(both->context, &(cleave_module_desc){.ptx = heat2d_ptx},
                                         &module)) &&
           SUCCEEDS(cleave_module_kernel(module, "diffuse", &both->diffuse)) &&
           SUCCEEDS(cleave_array_create(both->context, &desc, &both->in)) &&
           SUCCEEDS(cleave_array_create(both->context, &desc, &both->out)) &&
           SUCCEEDS(cleave_array_upload(both->in, plate->values)) &&
           SUCCEEDS(cleave_array_copy(both->out, both->in));
}

static bool run_cleave(void *work, int steps)
{
    solvers *both = work;
    for (int step = 0; step < steps; step++) {
        cleave_launch_desc launch = {
            .grid = {(uint32_t)(both->nx + 15) / 16, (uint32_t)(both->ny + 15) / 16},
            .block = {16, 16},
            CLEAVE_ARGS(CLEAVE_ARRAY(both->in), CLEAVE_ARRAY(both->out), CLEAVE_VALUE(both->nx),
                        CLEAVE_VALUE(both->ny), CLEAVE_VALUE(0.2F))};
        if (!SUCCEEDS(cleave_launch(both->diffuse, &launch)))
            return false;
        cleave_array *written = both->out;
        both->out = both->in;
        both->in = written;
    }
    return SUCCEEDS(cleave_context_wait(both->context));
}

static bool run_plain(void *work, int steps)
{
    double own_timing = 0;
    return plain_succeeds(plain_heat2d_run(((solvers *)work)->plain, steps, &own_timing));
}

static bool results_agree(const solvers *both, const field *plate)
{
    field plain = {0};
    field ours = {0};
    bool agree =
        field_create(2, plate->shape, &plain) && field_create(2, plate->shape, &ours) &&
        plain_succeeds(plain_heat2d_download(both->plain, plain.values)) &&
        SUCCEEDS(cleave_array_download(both->in, ours.values)) &&
        (fields_equal(&plain, &ours) || FAILURE("on %s the result is not that of the plain launch",
                                                cleave_context_describe(both->context)));
    field_destroy(&plain);
    field_destroy(&ours);
    return agree;
}

/* Both arrays divided evenly, and the most that a partition held. */
static bool measure_memory(const solvers *both, const field *plate, double mebibytes[2])
{
    size_t partitions = cleave_context_partition_count(both->context);
    uint64_t largest = 0;
    for (size_t p = 0; p < partitions; p++) {
        cleave_partition_info info;
        if (!SUCCEEDS(cleave_context_partition(both->context, p, &info)))
            return false;
        if (info.peak_bytes > largest)
            largest = info.peak_bytes;
    }
    mebibytes[0] = (double)(2 * field_count(plate) * sizeof(float)) / (double)partitions / 0x1p20;
    mebibytes[1] = (double)largest / 0x1p20;
    return true;
}

static bool print_row(const field *plate, const char *devices, cleave_route transfers, int steps)
{
    solvers both = {.nx = (int)plate->shape[0], .ny = (int)plate->shape[1]};
    contest_times times;
    double mebibytes[2];
    bool measured =
        set_up(&both, plate, &(cleave_context_desc){.devices = devices, .transfers = transfers}) &&
        run_plain(&both, steps) && run_cleave(&both, steps) && results_agree(&both, plate) &&
        contest_time((contestant){run_plain, &both}, (contestant){run_cleave, &both}, steps,
                     &times) &&
        measure_memory(&both, plate, mebibytes);
    if (measured)
        contest_print_row(transfers == CLEAVE_ROUTE_STAGED ? "staged" : "direct", &times, mebibytes,
                          cleave_context_describe(both.context));
    plain_heat2d_destroy(both.plain);
    cleave_context_destroy(both.context);
    return measured;
}

static bool print_table(const field *plate, const options *wish)
{
    char title[128];
    snprintf(title, sizeof title,
             "5-point kernel, %" PRIu64 "x%" PRIu64 ", beside its plain launch", wish->plate[0],
             wish->plate[1]);
    contest_print_headings(title, wish->steps,
                           (const char *[]){"plain us", "cleave us", "even MiB", "most MiB"});
    const char *usual[] = {"share:1", "share:2", "share:8", NULL};
    const char *given[] = {wish->devices, NULL};
    const char *last = NULL;
    for (const char **devices = wish->devices ? given : usual; *devices; last = *devices++)
        if (!print_row(plate, *devices, CLEAVE_ROUTE_AUTO, wish->steps))
            return false;
    return print_row(plate, last, CLEAVE_ROUTE_STAGED, wish->steps);
}

bool bench_heat(const options *wish)
{
    if (wish->plate[0] > MOST_CELLS / wish->plate[1])
        return FAILURE("--size may have at most %" PRIu64 " cells", MOST_CELLS);
    field plate;
    if (!noise_create(2, wish->plate, &plate))
        return false;
    bool printed = print_table(&plate, wish);
    field_destroy(&plate);
    return printed;
}
