#include "heat.h"

#include "baselines/plain_heat2d.h"
#include "heat2d_ptx.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct contest {
    int nx, ny, steps;
    plain_heat2d *plain;
    cleave_context *context;
    cleave_kernel *diffuse;
    cleave_array *in, *out;
} contest;

static bool plain_succeeds(const char *error)
{
    return !error || FAILURE("the plain launch needs a GPU, and failed: %s", error);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static bool set_up(contest *both, const field *plate, const heat_case *setup)
{
    cleave_module *module = NULL;
    cleave_context_desc devices = {.devices = setup->devices, .transfers = setup->transfers};
    cleave_array_desc desc = {.shape = {plate->shape[0], plate->shape[1]},
                              .element_size = sizeof(float)};
    return SUCCEEDS(cleave_context_create(&devices, &both->context)) &&
           plain_succeeds(plain_heat2d_create(plate->values, both->nx, both->ny, &both->plain)) &&
           SUCCEEDS(cleave_module_create(both->context, &(cleave_module_desc){.ptx = heat2d_ptx},
                                         &module)) &&
           SUCCEEDS(cleave_module_kernel(module, "diffuse", &both->diffuse)) &&
           SUCCEEDS(cleave_array_create(both->context, &desc, &both->in)) &&
           SUCCEEDS(cleave_array_create(both->context, &desc, &both->out)) &&
           SUCCEEDS(cleave_array_upload(both->in, plate->values)) &&
           SUCCEEDS(cleave_array_copy(both->out, both->in));
}

static bool run_cleave(contest *both, double *seconds)
{
    double start = now();
    for (int step = 0; step < both->steps; step++) {
        cleave_launch_desc launch = {
            .grid = {(uint32_t)(both->nx + 15) / 16, (uint32_t)(both->ny + 15) / 16},
            .block = {16, 16},
            CLEAVE_ARGS(CLEAVE_READS(both->in, .reach = {1, 1}), CLEAVE_WRITES(both->out),
                        CLEAVE_VALUE(both->nx), CLEAVE_VALUE(both->ny), CLEAVE_VALUE(0.2F))};
        if (!SUCCEEDS(cleave_launch(both->diffuse, &launch)))
            return false;
        cleave_array *written = both->out;
        both->out = both->in;
        both->in = written;
    }
    bool finished = SUCCEEDS(cleave_context_wait(both->context));
    *seconds = now() - start;
    return finished;
}

static bool run_round(contest *both, double *plain_seconds, double *seconds)
{
    return plain_succeeds(plain_heat2d_run(both->plain, both->steps, plain_seconds)) &&
           run_cleave(both, seconds);
}

static bool results_agree(const contest *both, const field *plate)
{
    field plain = {0};
    field ours = {0};
    bool agree = field_create(2, plate->shape, &plain) && field_create(2, plate->shape, &ours) &&
                 plain_succeeds(plain_heat2d_download(both->plain, plain.values)) &&
                 SUCCEEDS(cleave_array_download(both->in, ours.values)) &&
                 (memcmp((void *)plain.values, (void *)ours.values,
                         field_count(plate) * sizeof(float)) == 0 ||
                  FAILURE("on %s the result is not that of the plain launch",
                          cleave_context_describe(both->context)));
    field_destroy(&plain);
    field_destroy(&ours);
    return agree;
}

static int rising(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The two take turns, so that both see the same clocks and temperature. */
static bool time_rounds(contest *both, heat_result *result)
{
    for (int round = 0; round < HEAT_ROUNDS; round++) {
        if (!run_round(both, &result->plain_seconds[round], &result->seconds[round]))
            return false;
        result->ratios[round] = result->seconds[round] / result->plain_seconds[round];
        result->plain_seconds[round] /= both->steps;
        result->seconds[round] /= both->steps;
    }
    qsort(result->plain_seconds, HEAT_ROUNDS, sizeof(double), rising);
    qsort(result->seconds, HEAT_ROUNDS, sizeof(double), rising);
    qsort(result->ratios, HEAT_ROUNDS, sizeof(double), rising);
    return true;
}

static bool measure_memory(const contest *both, const field *plate, heat_result *result)
{
    size_t partitions = cleave_context_partition_count(both->context);
    result->share_bytes = 2 * field_count(plate) * sizeof(float) / partitions;
    for (size_t p = 0; p < partitions; p++) {
        cleave_partition_info info;
        if (!SUCCEEDS(cleave_context_partition(both->context, p, &info)))
            return false;
        if (info.peak_bytes > result->largest_bytes)
            result->largest_bytes = info.peak_bytes;
    }
    return true;
}

bool heat_measure(const field *plate, const heat_case *setup, heat_result *result)
{
    contest both = {.nx = (int)plate->shape[0], .ny = (int)plate->shape[1], .steps = setup->steps};
    *result = (heat_result){0};
    double unused = 0;
    bool measured = set_up(&both, plate, setup) && run_round(&both, &unused, &unused) &&
                    results_agree(&both, plate) && time_rounds(&both, result) &&
                    measure_memory(&both, plate, result);
    snprintf(result->devices, sizeof result->devices, "%s", cleave_context_describe(both.context));
    plain_heat2d_destroy(both.plain);
    cleave_context_destroy(both.context);
    return measured;
}
