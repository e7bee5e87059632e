/* What it costs to infer the footprints of the launches in tests/programs. No device is used. */
#include "cases.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/numbers.h"
#include "infer/memo.h"
#include "infer/styles/binding.h"

#include "programs_ptx.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The layers that are linked here keep their own message, apart from the library's. */
#define WORKS(call) ((call) == CLEAVE_OK || FAILURE("%s", error_message()))

enum {
    PIECES = 8,
    ROUNDS = 7,
    REPEATS = 1000,
    MOST_LAUNCHES = 32,
    SIZE_COUNT = 2,
};

/* The second has ten times the cells. */
static const example_sizes SIZES[SIZE_COUNT] = {
    {.line = 4000037, .plane = {2001, 2003}, .volume = {161, 157, 159}},
    {.line = 40000370, .plane = {6328, 6334}, .volume = {347, 338, 343}},
};

typedef enum figure {
    PREPARE,
    PIECE,
    LAUNCH,
    REPEAT,
    FIGURE_COUNT,
} figure;

typedef struct workload {
    const ptx_module *module;
    example launch;
    binding bound;
    infer_program *program;
    uint32_t pieces;
} workload;

static int rising(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Leaves them sorted. */
static double median_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, rising);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* NULL if the arena fails. */
static footprint *footprints_of(const workload *work, const infer_summary *summary, arena *memory,
                                block_range blocks)
{
    footprint *prints = ARENA_NEW(memory, footprint, work->bound.launch.array_count);
    if (prints)
        infer_footprints(summary, &work->bound.launch, memory, &blocks, prints);
    return memory->failed ? NULL : prints;
}

/* Each piece changes something, and no two write the same byte. */
static bool check_pieces(const workload *work, const infer_summary *summary, arena *memory)
{
    uint32_t arrays = work->bound.launch.array_count;
    region *written = ARENA_NEW(memory, region, arrays);
    for (uint32_t piece = 0; piece < work->pieces; piece++) {
        const footprint *prints =
            footprints_of(work, summary, memory, binding_piece(&work->launch, piece, work->pieces));
        if (!prints)
            return FAILURE("out of memory");
        bool changes = false;
        for (uint32_t i = 0; i < arrays; i++) {
            if (region_meets(memory, written[i], prints[i].writes))
                return FAILURE("the pieces' writes meet");
            written[i] = region_union(memory, written[i], prints[i].writes);
            changes = changes || !region_is_empty(prints[i].writes) || prints[i].update_count;
        }
        if (!changes)
            return FAILURE("piece %u changes nothing", piece);
    }
    return !memory->failed || FAILURE("out of memory");
}

static bool check(const workload *work)
{
    infer_summary *summary = NULL;
    if (!WORKS(infer_analyse(work->program, &work->bound.launch, &summary)))
        return false;
    arena memory = {0};
    const char *why = work->launch.axis == NOT_SPLIT ? NULL : infer_why_unknown(summary);
    bool right = why ? FAILURE("%s", why) : check_pieces(work, summary, &memory);
    arena_release(&memory);
    infer_summary_destroy(summary);
    return right;
}

static bool time_preparing(const workload *work, double *seconds)
{
    infer_program *program = NULL;
    double started = clock_seconds();
    bool prepared = WORKS(infer_prepare(work->module, work->bound.kernel, &program));
    *seconds = clock_seconds() - started;
    infer_program_destroy(program);
    return prepared;
}

static bool time_first_analysis(const workload *work, double *seconds)
{
    infer_summary *summary = NULL;
    arena memory = {0};
    double started = clock_seconds();
    bool done = WORKS(infer_analyse(work->program, &work->bound.launch, &summary));
    for (uint32_t piece = 0; done && piece < work->pieces; piece++)
        done = footprints_of(work, summary, &memory,
                             binding_piece(&work->launch, piece, work->pieces)) ||
               FAILURE("out of memory");
    *seconds = clock_seconds() - started;
    arena_release(&memory);
    infer_summary_destroy(summary);
    return done;
}

static bool time_repeat(const workload *work, double *seconds)
{
    infer_memo *memo = NULL;
    remembered found;
    bool done = WORKS(infer_memo_create(work->program, &memo)) &&
                WORKS(infer_memo_find(memo, &work->bound.launch, &found));
    double started = clock_seconds();
    for (int i = 0; done && i < REPEATS; i++)
        done = WORKS(infer_memo_find(memo, &work->bound.launch, &found)) &&
               (!found.is_new || FAILURE("a repeat was analysed again"));
    *seconds = (clock_seconds() - started) / REPEATS;
    infer_memo_destroy(memo);
    return done;
}

static bool time_rounds(const workload *work, double *figures)
{
    double times[FIGURE_COUNT][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        if (!time_preparing(work, &times[PREPARE][round]) ||
            !time_first_analysis(work, &times[LAUNCH][round]) ||
            !time_repeat(work, &times[REPEAT][round]))
            return false;
        times[PIECE][round] = times[LAUNCH][round] / work->pieces;
    }
    for (int i = 0; i < FIGURE_COUNT; i++)
        figures[i] = median_of(times[i], ROUNDS);
    return true;
}

static bool measure(const ptx_module *module, const example *launch, double *figures)
{
    workload work = {
        .module = module, .launch = *launch, .pieces = launch->axis == NOT_SPLIT ? 1 : PIECES};
    bool measured = WORKS(binding_create(module, &work.launch, &work.bound)) &&
                    WORKS(infer_prepare(module, work.bound.kernel, &work.program)) &&
                    check(&work) && time_rounds(&work, figures);
    infer_program_destroy(work.program);
    binding_release(&work.bound);
    return measured || FAILURE("%s: %s", launch->kernel, failure_message());
}

typedef struct row {
    double seconds[SIZE_COUNT][FIGURE_COUNT];
} row;

static void print_row(const char *name, const row *figures)
{
    const double *base = figures->seconds[0], *larger = figures->seconds[1];
    printf("%-16s %9.1f %9.1f %9.1f %9.3f %12.1f %9.1f %9.3f\n", name, 1e6 * base[PREPARE],
           1e6 * base[PIECE], 1e6 * base[LAUNCH], 1e6 * base[REPEAT], 1e6 * larger[PIECE],
           1e6 * larger[LAUNCH], 1e6 * larger[REPEAT]);
    fflush(stdout);
}

static void print_summary(const row *rows, size_t count)
{
    row median, worst;
    for (int size = 0; size < SIZE_COUNT; size++) {
        for (int which = 0; which < FIGURE_COUNT; which++) {
            double column[MOST_LAUNCHES];
            for (size_t i = 0; i < count; i++)
                column[i] = rows[i].seconds[size][which];
            median.seconds[size][which] = median_of(column, count);
            worst.seconds[size][which] = column[count - 1];
        }
    }
    print_row("median", &median);
    print_row("worst", &worst);
}

static bool measure_all(const ptx_module *module)
{
    printf("Inferring footprints on one core, in us: medians of %d rounds, after a check that the "
           "pieces'\nwrites don't meet. A kernel is prepared once. A launch is its first analysis "
           "and the footprints\nof one cut into %d pieces (1 if it is never split); a repeat finds "
           "the analysis again.\n",
           ROUNDS, PIECES);
    printf("%-26s %-32s %s\n", "", "  about 4 million cells", "  ten times the cells");
    printf("%-16s %9s %9s %9s %9s %12s %9s %9s\n", "kernel", "prepare", "a piece", "a launch",
           "a repeat", "a piece", "a launch", "a repeat");
    row rows[MOST_LAUNCHES];
    size_t count = 0;
    example launches[SIZE_COUNT];
    for (; program_example(&SIZES[0], count, &launches[0]) &&
           program_example(&SIZES[1], count, &launches[1]);
         count++) {
        if (count == MOST_LAUNCHES)
            return FAILURE("there are more than %d launches", MOST_LAUNCHES);
        for (int size = 0; size < SIZE_COUNT; size++)
            if (!measure(module, &launches[size], rows[count].seconds[size]))
                return false;
        print_row(launches[0].kernel, &rows[count]);
    }
    if (!count)
        return FAILURE("there are no launches");
    print_summary(rows, count);
    return true;
}

bool bench_infer(const options *wish)
{
    (void)wish;
    ptx_module *module = NULL;
    bool measured = WORKS(ptx_parse(programs_ptx, strlen(programs_ptx), "programs.ptx", &module)) &&
                    measure_all(module);
    ptx_module_destroy(module);
    return measured;
}
