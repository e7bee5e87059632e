#include "cases.h"

#include "contest.h"
#include "run_process.h"

#include <stdlib.h>
#include <string.h>

enum {
    ROUNDS = 3
};

typedef enum way {
    ALONE,
    ONE_PARTITION,
    SPLIT,
    WAY_COUNT
} way;

/* Sizes at which a launch takes a millisecond or more on an H100. */
static const struct example {
    const char *name, *size;
    int steps;
    bool is_stencil;
} EXAMPLES[] = {
    {"blur", "8200", 250, true},
    {"flat3d", "570", 250, true},
    {"heat2d", "16000", 250, true},
    {"heat3d", "545", 250, true},
    {"life", "17000", 250, true},
    {"poisson", "16384", 200, true},
    {"smooth1d", "265000000", 250, true},
    {"wave3d", "620", 750, true},
    {"wave3d", "720", 750, true},
    {"compact", "250000000", 200, false},
    {"histogram", "1500000000", 250, false},
    {"matmul", "2400", 200, false},
    {"saxpy", "260000000", 15, false},
    {"spmv", "22000000", 250, false},
    {"transpose", "19000", 250, false},
};

/* Run i is round i / ways of way i % ways. */
typedef struct batch {
    process runs[ROUNDS * WAY_COUNT];
    int count, ways;
    int steps;
    char steps_text[16];
} batch;

static bool batch_start(batch *all, process model, const char *split_devices)
{
    const char *devices[WAY_COUNT] = {[ONE_PARTITION] = "share:1", [SPLIT] = split_devices};
    for (int i = 0; i < all->count; i++) {
        all->runs[i] = model;
        all->runs[i].devices = devices[i % all->ways];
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

static int rising(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void print_row(const batch *all)
{
    printf("%-10s %10s %5d", all->runs->name, all->runs->size, all->steps);
    for (int w = 0; w < all->ways; w++) {
        double figures[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            const process *runs = &all->runs[round * all->ways];
            figures[round] =
                runs[w].loop_seconds / (w == ALONE ? 1e-3 * all->steps : runs[ALONE].loop_seconds);
        }
        qsort(figures, ROUNDS, sizeof *figures, rising);
        printf("  %6.3f (%6.3f-%6.3f)", figures[ROUNDS / 2], figures[0], figures[ROUNDS - 1]);
    }
    putchar('\n');
    fflush(stdout);
}

static bool report_batch(batch *all)
{
    bool finished = batch_finish(all);
    if (finished && all->count)
        print_row(all);
    batch_discard(all);
    return finished;
}

/* The small runs check the program against the host, and fill the driver's cache of kernels. The
 * earlier batch sums its results meanwhile, and this one is left doing so. */
static bool time_loops(const struct example *program, const options *wish, batch *earlier,
                       batch *large)
{
    int ways = program->is_stencil || wish->program ? WAY_COUNT : SPLIT;
    batch small = {.count = ways, .ways = ways};
    *large = (batch){
        .count = ROUNDS * ways, .ways = ways, .steps = wish->steps ? wish->steps : program->steps};
    snprintf(large->steps_text, sizeof large->steps_text, "%d", large->steps);
    process timed = {.name = program->name, .size = program->size, .steps = large->steps_text};
    bool measured = batch_start(&small, (process){.name = program->name}, wish->devices) &&
                    batch_start(large, timed, wish->devices) && report_batch(earlier) &&
                    batch_finish(&small) && batch_take_turns(large);
    batch_discard(&small);
    return measured;
}

static bool print_rows(const struct example *programs, size_t count, const options *wish)
{
    batch batches[2] = {0};
    bool measured = true;
    for (size_t i = 0; measured && i < count; i++)
        measured = time_loops(&programs[i], wish, &batches[1 - i % 2], &batches[i % 2]);
    measured = measured && report_batch(&batches[1 - count % 2]);
    batch_discard(&batches[0]);
    batch_discard(&batches[1]);
    return measured;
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

static bool measure_start(process alone)
{
    process ours = alone;
    ours.devices = "share:1";
    contest_times times;
    if (!run_whole(&alone, 1) || !run_whole(&ours, 1) ||
        !contest_time((contestant){run_whole, &alone}, (contestant){run_whole, &ours}, 1, &times))
        return false;
    const int median = CONTEST_ROUNDS / 2, last = CONTEST_ROUNDS - 1;
    printf("%s at its default size, from start to exit, as medians of %d rounds:\n"
           "%.3f s (%.3f-%.3f) alone, and %.3f s (%.3f-%.3f) under cleave run\n\n",
           alone.name, CONTEST_ROUNDS, times.reference[median], times.reference[0],
           times.reference[last], times.candidate[median], times.candidate[0],
           times.candidate[last]);
    return true;
}

bool bench_run(const options *wish)
{
    const struct example *first = EXAMPLES, *end = EXAMPLES + sizeof EXAMPLES / sizeof *EXAMPLES;
    if (wish->program) {
        while (first < end && strcmp(first->name, wish->program) != 0)
            first++;
        if (first == end)
            return FAILURE("there is no program '%s' in tests/programs", wish->program);
        const struct example *last = first;
        while (last + 1 < end && strcmp(last[1].name, wish->program) == 0)
            last++;
        end = last + 1;
    }
    options settled = *wish;
    settled.devices = wish->devices ? wish->devices : "share:4";
    if (!measure_start((process){.name = wish->program ? wish->program : "heat2d"}))
        return false;
    printf("Loops under cleave run --split always, over the same alone on GPU 0: medians (ranges) "
           "of %d rounds,\nwhose checksums agree. share:N is N partitions on one GPU\n",
           ROUNDS);
    printf("%-10s %10s %5s  %22s  %22s  %22s\n", "", "size", "steps", "alone, ms a step", "share:1",
           settled.devices);
    return print_rows(first, (size_t)(end - first), &settled);
}
