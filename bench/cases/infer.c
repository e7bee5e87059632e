/* What it costs to infer the footprints of the launches in samples/programs. No device is used. */
#include "cases/rows.h"

#include "base/error.h"
#include "base/numbers.h"
#include "infer/memo.h"
#include "launches/binding.h"

#include "common/wall_clock.h"
#include "programs_ptx.h"

/* The layers that are linked here keep their own message, apart from the library's. */
#define WORKS(call) ((call) == CLEAVE_OK || FAILURE("%s", error_message()))

enum {
    PIECES = 8,
    USUAL_ROUNDS = 7,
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

static const table_form FORM = {
    "infer",
    "Microseconds on one core, after a check that the pieces' writes don't meet, for about 4 "
    "million cells and for ten times as many. A kernel is prepared once. A launch is its first "
    "analysis and the footprints of one cut into 8 pieces (1 if it is never split). A repeat finds "
    "the analysis again.",
    .columns = {{"prepare_us", "prepare", 1, false},
                {"piece_us", "a piece", 1, false},
                {"launch_us", "a launch", 1, true},
                {"repeat_us", "a repeat", 3, false},
                {"larger_piece_us", "10x: a piece", 1, false},
                {"larger_launch_us", "10x: a launch", 1, false},
                {"larger_repeat_us", "10x: a repeat", 3, false}},
    .headline = LAUNCH, .chart = CHART_BARS};

static const devices_label HOST = {.description = "one core of the host"};

/* NULL if the arena fails. */
static footprint *footprints_of(const workload *work, const infer_summary *analysis, arena *memory,
                                block_range blocks)
{
    footprint *prints = ARENA_NEW(memory, footprint, work->bound.launch.array_count);
    if (prints)
        infer_footprints(analysis, &work->bound.launch, memory, &blocks, prints);
    return memory->failed ? NULL : prints;
}

/* Each piece changes something, and no two write the same byte. */
static bool check_pieces(const workload *work, const infer_summary *analysis, arena *memory)
{
    uint32_t arrays = work->bound.launch.array_count;
    region *written = ARENA_NEW(memory, region, arrays);
    for (uint32_t piece = 0; piece < work->pieces; piece++) {
        const footprint *prints = footprints_of(work, analysis, memory,
                                                binding_piece(&work->launch, piece, work->pieces));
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
    infer_summary *analysis = NULL;
    if (!WORKS(infer_analyse(work->program, &work->bound.launch, &analysis)))
        return false;
    arena memory = {0};
    const char *why = work->launch.axis == NOT_SPLIT ? NULL : infer_why_unknown(analysis);
    bool right = why ? FAILURE("%s", why) : check_pieces(work, analysis, &memory);
    arena_release(&memory);
    infer_summary_destroy(analysis);
    return right;
}

static bool time_preparing(const workload *work, double *seconds)
{
    infer_program *program = NULL;
    double started = wall_seconds();
    bool prepared = WORKS(infer_prepare(work->module, work->bound.kernel, &program));
    *seconds = wall_seconds() - started;
    infer_program_destroy(program);
    return prepared;
}

static bool time_first_analysis(const workload *work, double *seconds)
{
    infer_summary *analysis = NULL;
    arena memory = {0};
    double started = wall_seconds();
    bool done = WORKS(infer_analyse(work->program, &work->bound.launch, &analysis));
    for (uint32_t piece = 0; done && piece < work->pieces; piece++)
        done = footprints_of(work, analysis, &memory,
                             binding_piece(&work->launch, piece, work->pieces)) ||
               FAILURE("out of memory");
    *seconds = wall_seconds() - started;
    arena_release(&memory);
    infer_summary_destroy(analysis);
    return done;
}

static bool time_repeat(const workload *work, double *seconds)
{
    infer_memo *memo = NULL;
    remembered found;
    bool done = WORKS(infer_memo_create(work->program, &memo)) &&
                WORKS(infer_memo_find(memo, &work->bound.launch, &found));
    double started = wall_seconds();
    for (int i = 0; done && i < REPEATS; i++)
        done = WORKS(infer_memo_find(memo, &work->bound.launch, &found)) &&
               (!found.is_new || FAILURE("a repeat was analysed again"));
    *seconds = (wall_seconds() - started) / REPEATS;
    infer_memo_destroy(memo);
    return done;
}

static bool time_rounds(const workload *work, int rounds, summary *figures)
{
    double times[FIGURE_COUNT][MOST_ROUNDS];
    for (int round = 0; round < rounds; round++) {
        if (!time_preparing(work, &times[PREPARE][round]) ||
            !time_first_analysis(work, &times[LAUNCH][round]) ||
            !time_repeat(work, &times[REPEAT][round]))
            return false;
        times[PIECE][round] = times[LAUNCH][round] / work->pieces;
    }
    for (int i = 0; i < FIGURE_COUNT; i++)
        figures[i] = summary_scaled(summary_of(times[i], (size_t)rounds), 1e6);
    return true;
}

static bool measure(const ptx_module *module, const example *launch, int rounds, summary *figures)
{
    workload work = {
        .module = module, .launch = *launch, .pieces = launch->axis == NOT_SPLIT ? 1 : PIECES};
    bool measured = WORKS(binding_create(module, &work.launch, &work.bound)) &&
                    WORKS(infer_prepare(module, work.bound.kernel, &work.program)) &&
                    check(&work) && time_rounds(&work, rounds, figures);
    infer_program_destroy(work.program);
    binding_release(&work.bound);
    return measured;
}

typedef struct trial {
    const ptx_module *module;
    example launches[SIZE_COUNT];
} trial;

static bool fill_row(const bench *run, const void *subject, row *line)
{
    const trial *wish = subject;
    int rounds = rounds_or(run, USUAL_ROUNDS);
    summary larger[FIGURE_COUNT];
    if (!measure(wish->module, &wish->launches[0], rounds, line->figures) ||
        !measure(wish->module, &wish->launches[1], rounds, larger))
        return false;
    /* Preparing does not depend on the size. */
    memcpy(line->figures + FIGURE_COUNT, larger + PIECE, (FIGURE_COUNT - PIECE) * sizeof *larger);
    return true;
}

static bool add_median_and_worst(results *out)
{
    const table *kernels = &out->tables[out->table_count - 1];
    row median = {.name = "median", .devices = HOST}, worst = {.name = "worst", .devices = HOST};
    if (kernels->row_count < 2)
        return true;
    for (int which = 0; which < form_column_count(&FORM); which++) {
        double values[MOST_LAUNCHES];
        for (size_t i = 0; i < kernels->row_count; i++)
            values[i] = kernels->rows[i].figures[which].median;
        summary all = summary_of(values, kernels->row_count);
        median.figures[which] = summary_single(all.median);
        worst.figures[which] = summary_single(all.most);
    }
    return results_add(out, &median) && results_add(out, &worst);
}

static bool measure_all(const bench *run, const ptx_module *module)
{
    trial wish = {.module = module};
    for (size_t i = 0; program_example(&SIZES[0], i, &wish.launches[0]) &&
                       program_example(&SIZES[1], i, &wish.launches[1]);
         i++) {
        if (i == MOST_LAUNCHES)
            return FAILURE("there are more than %d launches", MOST_LAUNCHES);
        row line = {.devices = HOST};
        SET_TEXT(line.name, "%s", wish.launches[0].kernel);
        if (!measure_row(run, line, fill_row, &wish))
            return false;
    }
    return add_median_and_worst(run->out);
}

bool bench_infer(const bench *run)
{
    ptx_module *module = NULL;
    bool measured = results_begin(run->out, &FORM, "Inferring footprints") &&
                    WORKS(ptx_parse(programs_ptx, strlen(programs_ptx), "programs.ptx", &module)) &&
                    measure_all(run, module);
    ptx_module_destroy(module);
    return measured;
}
