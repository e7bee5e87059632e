/* Inferred footprints hold all that a piece touches, and little more.
 *
 *     test_infer_tightness [-v] [PATTERN]
 *
 * The pattern picks launches by name, such as 'hotspot*' or '*.debug.*'. With -v each prints the
 * bytes that its pieces touch and share, truly and as inferred, and the analysis's times. */
#include "truth.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/numbers.h"
#include "infer/memo.h"
#include "support/require.h"

#include "marches_100_ptx.h"
#include "marches_75_ptx.h"
#include "programs_debug_ptx.h"
#include "programs_ptx.h"
#include "styles_debug_ptx.h"
#include "styles_ptx.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const double TOLERANCE = 1.05;

typedef struct test_round {
    const char *name;
    const char *ptx;
    bool (*example_at)(const example_sizes *sizes, size_t index, example *launch);
    const example_sizes *sizes;
    uint32_t pieces;
} test_round;

static const test_round ROUNDS[] = {
    {"optimised.even", programs_ptx, program_example, &EVEN_SIZES, 3},
    {"optimised.odd", programs_ptx, program_example, &ODD_SIZES, 7},
    {"debug.odd", programs_debug_ptx, program_example, &ODD_SIZES, 3},
    {"optimised.even", styles_ptx, style_example, &EVEN_SIZES, 3},
    {"optimised.odd", styles_ptx, style_example, &ODD_SIZES, 7},
    {"debug.odd", styles_debug_ptx, style_example, &ODD_SIZES, 3},
    {"75.odd", marches_75_ptx, march_example, &ODD_SIZES, 3},
    {"100.odd", marches_100_ptx, march_example, &ODD_SIZES, 3},
};

static bool verbose;
static const char *pattern = "*";
static size_t launches_tried;

typedef struct trial {
    char name[96];
    example launch;
    uint32_t pieces;
    binding bound;
    touches *truth, *inferred;
    arena memory;
    double seconds[3]; /* to prepare, to analyse, and for a piece's footprints */
    bool failed;
} trial;

__attribute__((format(printf, 2, 3))) static void complain(trial *tried, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    printf("FAILED %s: ", tried->name);
    vprintf(format, values);
    putchar('\n');
    va_end(values);
    tried->failed = true;
}

static bool must_split(const example *launch)
{
    return launch->axis != NOT_SPLIT && !launch->may_stay_whole;
}

typedef struct painter {
    uint8_t *marks;
    uint8_t piece_bit;
} painter;

static void paint_span(void *user, span run)
{
    const painter *brush = user;
    for (uint64_t at = run.start; at < run.end; at++)
        brush->marks[at] |= brush->piece_bit;
}

static void paint(trial *tried, uint32_t array, interpreter_access_kind kind, uint32_t piece,
                  region bytes)
{
    if (region_hull(bytes).end > tried->bound.launch.arrays[array].bytes)
        complain(tried, "piece %u's footprint sticks out of array %u", piece, array);
    else
        region_each_cluster(
            bytes, 0, paint_span,
            &(painter){tried->inferred[array].by_kind[kind], (uint8_t)(1U << piece)});
}

static cleave_status paint_piece(trial *tried, infer_memo *memo, uint32_t piece)
{
    const infer_launch *launch = &tried->bound.launch;
    block_range blocks = binding_piece(&tried->launch, piece, tried->pieces);
    footprint *prints = ARENA_NEW(&tried->memory, footprint, launch->array_count);
    if (!prints)
        return FAIL_NO_HOST_MEMORY();
    double started = clock_seconds();
    for (uint32_t array = 0; array < launch->array_count; array++)
        prints[array] = infer_memo_footprint(memo, array, &tried->memory, &blocks);
    tried->seconds[2] += (clock_seconds() - started) / tried->pieces;
    if (tried->memory.failed)
        return FAIL_NO_HOST_MEMORY();
    for (uint32_t array = 0; array < launch->array_count; array++) {
        paint(tried, array, INTERPRETER_READ, piece, prints[array].reads);
        paint(tried, array, INTERPRETER_WRITE, piece, prints[array].writes);
        for (uint32_t i = 0; i < prints[array].update_count; i++)
            paint(tried, array, INTERPRETER_ATOMIC, piece, prints[array].updates[i].bytes);
    }
    return CLEAVE_OK;
}

static cleave_status infer(trial *tried, const ptx_module *module)
{
    infer_program *program = NULL;
    infer_memo *memo = NULL;
    remembered found = {0};
    double started = clock_seconds();
    TRY(infer_prepare(module, tried->bound.kernel, &program));
    tried->seconds[0] = clock_seconds() - started;
    cleave_status status = infer_memo_create(program, &memo);
    if (status == CLEAVE_OK)
        status = infer_memo_find(memo, &tried->bound.launch, &found);
    tried->seconds[1] = clock_seconds() - started - tried->seconds[0];
    if (status == CLEAVE_OK && infer_why_unknown(found.summary) && must_split(&tried->launch))
        complain(tried, "the analysis gave up: %s", infer_why_unknown(found.summary));
    for (uint32_t piece = 0; status == CLEAVE_OK && piece < tried->pieces; piece++)
        status = paint_piece(tried, memo, piece);
    infer_memo_destroy(memo);
    infer_program_destroy(program);
    return status;
}

/* Summed over the pieces. Of those that touch a byte one owns it, and the others share it. */
typedef struct tally {
    uint64_t touched, shared, written, contested;
} tally;

static tally count_bytes(const touches *marks, uint64_t bytes)
{
    tally sum = {0};
    for (uint64_t at = 0; at < bytes; at++) {
        unsigned writers = marks->by_kind[INTERPRETER_WRITE][at];
        unsigned users =
            writers | marks->by_kind[INTERPRETER_READ][at] | marks->by_kind[INTERPRETER_ATOMIC][at];
        sum.written += writers != 0;
        sum.contested += (writers & (writers - 1)) != 0;
        sum.touched += users != 0;
        for (users &= users - 1; users; users &= users - 1)
            sum.shared++;
    }
    sum.touched += sum.shared;
    return sum;
}

static void check_nothing_is_missed(trial *tried, uint32_t array)
{
    static const char *const KINDS[] = {"read", "write", "atomic"};
    const touches *truth = &tried->truth[array], *inferred = &tried->inferred[array];
    for (size_t kind = 0; kind < COUNT_OF(KINDS); kind++) {
        /* An atomic may count as a write. */
        const uint8_t *or_else =
            inferred->by_kind[kind == INTERPRETER_ATOMIC ? INTERPRETER_WRITE : kind];
        for (uint64_t at = 0; at < tried->bound.launch.arrays[array].bytes; at++) {
            int missed = truth->by_kind[kind][at] & ~(inferred->by_kind[kind][at] | or_else[at]);
            if (missed) {
                complain(tried, "unsound: it misses piece %d's %s of byte %" PRIu64 " of array %u",
                         __builtin_ctz((unsigned)missed), KINDS[kind], at, array);
                break;
            }
        }
    }
}

static void check_tightness(trial *tried, uint32_t array, tally truth, tally inferred)
{
    const argument *given = tried->bound.origins[array].argument;
    if (truth.contested)
        complain(tried, "the table is wrong: pieces do write the same bytes of array %u", array);
    else if (inferred.contested)
        complain(tried, "writes seem to meet in %" PRIu64 " bytes of array %u", inferred.contested,
                 array);
    if (inferred.written && !truth.written)
        complain(tried, "array %u seems to be written", array);
    if (!given || given->read_whole)
        return;
    double allowed = (double)truth.shared * TOLERANCE;
    if ((double)inferred.shared > allowed)
        complain(tried, "loose: pieces share %" PRIu64 " bytes of array %u, not %" PRIu64,
                 truth.shared, array, inferred.shared);
}

static void compare(trial *tried)
{
    tally all_true = {0}, all_inferred = {0};
    for (uint32_t array = 0; array < tried->bound.launch.array_count; array++) {
        uint64_t bytes = tried->bound.launch.arrays[array].bytes;
        tally truth = count_bytes(&tried->truth[array], bytes);
        tally inferred = count_bytes(&tried->inferred[array], bytes);
        check_nothing_is_missed(tried, array);
        if (must_split(&tried->launch))
            check_tightness(tried, array, truth, inferred);
        all_true.touched += truth.touched;
        all_true.shared += truth.shared;
        all_inferred.touched += inferred.touched;
        all_inferred.shared += inferred.shared;
    }
    if (!all_true.touched)
        complain(tried, "the table is wrong: it touches nothing");
    if (verbose)
        printf("%-42s touched %7" PRIu64 " as %7" PRIu64 ", shared %6" PRIu64 " as %7" PRIu64
               "; us: prepare %4.0f, analyse %5.0f, a piece %5.0f\n",
               tried->name, all_true.touched, all_inferred.touched, all_true.shared,
               all_inferred.shared, tried->seconds[0] * 1e6, tried->seconds[1] * 1e6,
               tried->seconds[2] * 1e6);
}

static cleave_status run_trial(trial *tried, const subject *opened)
{
    TRY(binding_create(opened->module, &tried->launch, &tried->bound));
    tried->truth = touches_create(&tried->memory, &tried->bound);
    tried->inferred = touches_create(&tried->memory, &tried->bound);
    if (!tried->truth || !tried->inferred)
        return FAIL_NO_HOST_MEMORY();
    TRY(truth_record(opened, &tried->launch, &tried->bound, tried->pieces, &tried->memory,
                     tried->truth));
    TRY(infer(tried, opened->module));
    compare(tried);
    return CLEAVE_OK;
}

static size_t failures_in(const test_round *chosen)
{
    subject opened;
    require(subject_open(chosen->ptx, &opened));
    size_t failures = 0;
    example launch;
    for (size_t i = 0; chosen->example_at(chosen->sizes, i, &launch); i++) {
        uint64_t blocks = (uint64_t)launch.grid[launch.axis == NOT_SPLIT ? ALONG_X : launch.axis];
        trial tried = {.launch = launch, .pieces = (uint32_t)min_u64(chosen->pieces, blocks)};
        snprintf(tried.name, sizeof tried.name, "%s.%s", example_name_of(&launch).text,
                 chosen->name);
        if (fnmatch(pattern, tried.name, 0) != 0)
            continue;
        if (run_trial(&tried, &opened) != CLEAVE_OK)
            complain(&tried, "%s", error_message());
        launches_tried++;
        failures += tried.failed;
        binding_release(&tried.bound);
        arena_release(&tried.memory);
    }
    subject_close(&opened);
    return failures;
}

static void footprints_are_sound_and_tight(void **state)
{
    (void)state;
    size_t failures = 0;
    for (size_t i = 0; i < COUNT_OF(ROUNDS); i++)
        failures += failures_in(&ROUNDS[i]);
    if (!launches_tried)
        fail_msg("no launch is named like '%s'", pattern);
    if (failures)
        fail_msg("%zu of %zu launches failed", failures, launches_tried);
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "-v") == 0)
            verbose = true;
        else
            pattern = argv[i];
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(footprints_are_sound_and_tight)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
