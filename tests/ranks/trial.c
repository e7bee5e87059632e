#include "ranks/trial.h"

#include "rank_kernels_ptx.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void trial_check(bool holds, const char *what, const char *file, int line)
{
    if (holds)
        return;
    fprintf(stderr, "%s:%d: %s does not hold. The latest message: %s\n", file, line, what,
            cleave_error_message());
    _exit(EXIT_FAILURE);
}

trial trial_open(const cleave_context_desc *desc)
{
    const char *seed = getenv("TRIAL_SEED");
    trial run = {.rng = {seed ? strtoull(seed, NULL, 10) : 1},
                 .is_alone = !desc->ranks.transport && !desc->ranks.handle};
    DO(cleave_context_create(desc, &run.context));
    DO(cleave_module_create(run.context, &(cleave_module_desc){.ptx = rank_kernels_ptx},
                            &run.module));
    return run;
}

void trial_close(trial *run)
{
    cleave_context_destroy(run->context);
    free(run->transcript);
}

cleave_kernel *trial_kernel(const trial *run, const char *name)
{
    cleave_kernel *kernel = NULL;
    DO(cleave_module_kernel(run->module, name, &kernel));
    return kernel;
}

cleave_array *trial_array(trial *run, cleave_array_desc desc)
{
    cleave_array *array = NULL;
    cleave_array_info info;
    desc.element_size = sizeof(uint32_t);
    DO(cleave_array_create(run->context, &desc, &array));
    DO(cleave_array_describe(array, &info));
    uint32_t *values = malloc(info.bytes);
    for (size_t i = 0; values && i < info.bytes / sizeof *values; i++)
        values[i] = (uint32_t)test_random(&run->rng);
    DO(cleave_array_upload(array, values));
    free(values);
    return array;
}

static void *more_transcript(trial *run, size_t count)
{
    unsigned char *longer = realloc(run->transcript, run->transcript_bytes + count);
    if (!longer)
        abort();
    run->transcript = longer;
    run->transcript_bytes += count;
    return memset(longer + run->transcript_bytes - count, 0xEE, count);
}

void trial_note(trial *run, const void *bytes, size_t count)
{
    memcpy(more_transcript(run, count), bytes, count);
}

void trial_note_array(trial *run, cleave_array *array)
{
    cleave_array_info info;
    DO(cleave_array_describe(array, &info));
    DO(cleave_array_download(array, more_transcript(run, info.bytes)));
}

static void swap(cleave_array *pair[2])
{
    cleave_array *first = pair[0];
    pair[0] = pair[1];
    pair[1] = first;
}

void trial_mix_tiles(trial *run, cleave_array *pair[2], int reach)
{
    const uint64_t cells = (uint64_t)reach;
    DO(cleave_launch(
        trial_kernel(run, "mix_box"),
        &(cleave_launch_desc){.block = {8, 4, 1},
                              .hides_exchange = true,
                              CLEAVE_ARGS(CLEAVE_READS(pair[0], .reach = {cells, cells, cells}),
                                          CLEAVE_WRITES(pair[1], .no_halo = true),
                                          CLEAVE_VALUE(reach))}));
    swap(pair);
}

void trial_launch_flat(trial *run, const char *kernel, cleave_array *pair[2])
{
    cleave_array_info info;
    DO(cleave_array_describe(pair[0], &info));
    const int nx = (int)info.shape[0], ny = (int)info.shape[1];
    DO(cleave_launch(
        trial_kernel(run, kernel),
        &(cleave_launch_desc){.grid = {(uint32_t)(nx + 15) / 16, (uint32_t)(ny + 1) / 2},
                              .block = {16, 2},
                              CLEAVE_ARGS(CLEAVE_ARRAY(pair[0]), CLEAVE_ARRAY(pair[1]),
                                          CLEAVE_VALUE(nx), CLEAVE_VALUE(ny))}));
    swap(pair);
}

#define NAMED(function)     \
    {                       \
#function, function \
    }

static const struct {
    const char *name;
    void (*run)(trial *run);
} TRIALS[] = {NAMED(tiles_in_any_cut),  NAMED(tiles_in_own_functions),
              NAMED(reductions),        NAMED(inferred_launches),
              NAMED(random_calls),      NAMED(random_tiles),
              NAMED(moving_footprints), NAMED(own_parts),
              NAMED(refusals),          NAMED(given_shares),
              NAMED(measured_shares)};

static void pick_devices(const char *list, uint32_t rank, char *own, size_t room)
{
    const char *item = list;
    for (; rank > 0; rank--)
        item = strchr(item, '/') ? strchr(item, '/') + 1 : list;
    snprintf(own, room, "%.*s", (int)strcspn(item, "/"), item);
}

int trials_run(cleave_ranks ranks, uint32_t rank, const char *devices, const char *pattern)
{
    char own[64];
    pick_devices(devices, rank, own, sizeof own);
    trial together = trial_open(&(cleave_context_desc){.devices = own, .ranks = ranks});
    trial alone = trial_open(&(cleave_context_desc){.devices = "cpu:1", .trace = ""});
    CHECK(cleave_context_rank(together.context) == rank);
    int count = 0;
    for (size_t i = 0; i < sizeof TRIALS / sizeof *TRIALS; i++) {
        if (fnmatch(pattern, TRIALS[i].name, FNM_EXTMATCH) != 0)
            continue;
        TRIALS[i].run(&alone);
        TRIALS[i].run(&together);
        trial_check(together.transcript_bytes == alone.transcript_bytes && alone.transcript &&
                        together.transcript &&
                        memcmp(together.transcript, alone.transcript, alone.transcript_bytes) == 0,
                    TRIALS[i].name, __FILE__, __LINE__);
        count++;
    }
    if (rank == 0)
        printf("%d agree on %s\n", count, cleave_context_description(together.context));
    trial_close(&alone);
    trial_close(&together);
    return count;
}
