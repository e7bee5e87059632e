#include "checker.h"

#include "base/numbers.h"
#include "infer/memo.h"
#include "infer/translation.h"
#include "plan/footprint.h"
#include "ptx/names.h"
#include "ptx/pointers.h"
#include "ptx/traits.h"
#include "support/require.h"
#include "trace.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    BLOCKS_PER_LAUNCH = 4,
    LAUNCHES_PER_SCENARIO = 3, /* a new one, then variations */
    FOOTPRINT_BYTES = 64 << 20,
};

/* A summary must hold on every partition, so it is made for other addresses than those of the run.
 */
enum {
    LAYOUT_OF_RUN,
    LAYOUT_OF_RERUN,
    LAYOUT_OF_ANALYSIS,
};

typedef enum piece_shape {
    PIECE_BLOCK,
    PIECE_SLAB,
    PIECE_BOX,
    PIECE_GRID,
} piece_shape;

typedef struct checker {
    const batch *kernels;
    const generated_kernel *kernel;
    const ptx_function *function;
    interpreter_kernel *runnable;
    uint64_t space;
    check_counts *counts;
    test_rng rng;
    infer_program *program;
    infer_memo *memo;
    ptx_pointers *pointers[2]; /* without and with the optional pointer */
    arena memory;

    /* Of the current launch. */
    unsigned launch_number;
    scenario launch;
    const infer_summary *summary;
    infer_launch analysed;
    bool used_memo;
    uint64_t serial;
    block_range blocks[BLOCKS_PER_LAUNCH];
    /* Of the first block, for as long as a plan would be kept: while the serial stays. */
    const footprint *planned;
    arena plan_memory;
} checker;

static bool covers(region set, uint64_t start, uint64_t bytes)
{
    span run = {start, start};
    while (run.end < start + bytes)
        if (!region_find(set, run.end, &run))
            return false;
    return true;
}

static bool allows(const checker *c, const footprint *touched, const traced_access *access)
{
    if (access->kind == INTERPRETER_READ)
        return covers(touched->reads, access->offset, access->bytes);
    if (covers(touched->writes, access->offset, access->bytes))
        return true;
    const atomic_call *kind = atomic_call_at(c->kernel, access->offset, access->bytes);
    if (access->kind != INTERPRETER_ATOMIC || !kind->combines)
        return false;
    for (uint32_t i = 0; i < touched->update_count; i++) {
        const atomic_update *update = &touched->updates[i];
        if (update->operation == kind->operation && update->type == kind->type)
            return covers(update->bytes, access->offset, access->bytes);
    }
    return false;
}

static int compare_starts(const void *a, const void *b)
{
    const span *first = a, *second = b;
    return (first->start > second->start) - (first->start < second->start);
}

static uint64_t traced_bytes(arena *memory, const trace *run, uint32_t array, bool reads)
{
    ARENA_LIST(span) spans = {0};
    for (size_t i = 0; i < run->accesses.count; i++) {
        const traced_access *access = &run->accesses.items[i];
        if (access->array == array && (access->kind == INTERPRETER_READ) == reads)
            ARENA_PUSH(memory, &spans, (span){access->offset, access->offset + access->bytes});
    }
    if (!spans.count)
        return 0;
    qsort(spans.items, spans.count, sizeof *spans.items, compare_starts);
    uint64_t bytes = 0, end = 0;
    for (const span *next = spans.items; next < spans.items + spans.count; next++) {
        bytes += max_u64(next->end, end) - max_u64(next->start, end);
        end = max_u64(next->end, end);
    }
    return bytes;
}

static void count_tightness(checker *c, arena *memory, const footprint *touched, const trace *run)
{
    for (uint32_t i = 0; i < 2 * c->analysed.array_count; i++) {
        uint32_t array = i / 2;
        bool reads = i % 2;
        uint64_t traced = traced_bytes(memory, run, array, reads);
        if (!traced)
            continue;
        uint64_t inferred =
            region_bytes(reads ? touched[array].reads : footprint_changes(memory, &touched[array]));
        c->counts->footprints++;
        c->counts->smaller += inferred < c->analysed.arrays[array].bytes;
        c->counts->exact += inferred == traced;
    }
}

static trace run_block(checker *c, arena *memory, const placement *placed, unsigned block,
                       const traced_access *stop_at)
{
    return trace_block(memory, &(trace_request){c->runnable, c->function, placed, c->space,
                                                c->blocks[block].first, stop_at});
}

/* An index so wild that it lands in another array breaks the analysis' one assumption. Such an
 * access does not come again once the arrays have moved apart. */
static bool happens_elsewhere(checker *c, unsigned block, const traced_access *access)
{
    arena *memory = &c->memory;
    placement moved = place(memory, c->kernels, &c->launch, c->space, LAYOUT_OF_RERUN);
    placement_fill(&moved, &c->launch, c->space);
    for (unsigned i = 0; i < block; i++)
        run_block(c, memory, &moved, i, NULL);
    return run_block(c, memory, &moved, block, access).stopped;
}

static void print_set(void *user, const strided_set *set)
{
    unsigned *printed = user;
    if (++*printed > 12)
        return;
    printf("    from %" PRIu64 ", %" PRIu64 " bytes", set->start, set->run);
    for (int level = 0; level < STRIDED_LEVELS && set->count[level] > 1; level++)
        printf(", %" PRIu64 " times every %" PRIu64, set->count[level], set->stride[level]);
    printf("\n");
}

static void print_miss(checker *c, const block_range *piece, const footprint *touched,
                       const traced_access *access)
{
    static const char *const kinds[] = {"read", "write", "atomic"};
    const uint32_t *first = piece->first, *count = piece->count;
    const char *const *options = c->kernels->options;
    printf("\nMissed %s of %" PRIu64 " bytes at byte %" PRIu64
           " of array %u, in launch %u of %s%s\n",
           kinds[access->kind], access->bytes, access->offset, access->array, c->launch_number,
           c->kernel->name, c->used_memo ? ", through the memo" : "");
    printf("The interpreter, made to fault there: %s\n", error_message());
    printf("The %u,%u,%u blocks from %u,%u,%u were to %s:\n", count[0], count[1], count[2],
           first[0], first[1], first[2], access->kind == INTERPRETER_READ ? "read" : "change");
    region_each_set(access->kind == INTERPRETER_READ ? touched->reads
                                                     : footprint_changes(&c->memory, touched),
                    print_set, &(unsigned){0});
    scenario_print(&c->launch);
    printf("%sCompiled with: %s %s %s %s\n", c->kernel->source, c->kernels->path, options[0],
           options[1], options[2] ? options[2] : "");
    printf("Replay with: --seed %" PRIu64 " --launches 1\n", c->kernel->number);
    fflush(stdout);
}

static block_range piece_around(checker *c, const block_range *block, piece_shape shape)
{
    block_range piece = *block;
    int cut_axis = (int)(test_random(&c->rng) % 3);
    while (cut_axis && c->launch.grid[cut_axis] == 1)
        cut_axis--;
    for (int axis = 0; axis < 3 && shape != PIECE_BLOCK; axis++) {
        int64_t at = block->first[axis], first = 0, last = c->launch.grid[axis] - 1;
        if (shape == PIECE_BOX || (shape == PIECE_SLAB && axis == cut_axis)) {
            int64_t reach = test_random(&c->rng) % 2 ? 2 : INT32_MAX;
            first = test_random_between(&c->rng, max_i64(first, at - reach), at);
            last = test_random_between(&c->rng, at, min_i64(last, at + reach));
        }
        piece.first[axis] = (uint32_t)first;
        piece.count[axis] = (uint32_t)(last - first + 1);
    }
    return piece;
}

typedef enum verdict {
    VERDICT_COVERED,
    VERDICT_STRAYED, /* and the rerun has overwritten the launch's memory */
    VERDICT_MISSED,
} verdict;

static const footprint *infer_piece(checker *c, arena *memory, const block_range *piece)
{
    footprint *touched = ARENA_NEW(memory, footprint, c->analysed.array_count);
    assert_non_null(touched);
    if (!c->used_memo)
        infer_footprints(c->summary, &c->analysed, memory, piece, touched);
    for (uint32_t array = 0; c->used_memo && array < c->analysed.array_count; array++) {
        const footprint borrowed = infer_memo_footprint(c->memo, array, memory, piece);
        touched[array] = footprint_copy(memory, &borrowed);
        int64_t bytes = 0;
        c->counts->translated +=
            translation_find(c->summary, &c->analysed, array, piece, &bytes) && bytes != 0;
    }
    c->counts->too_complex += memory->failed;
    return memory->failed ? NULL : touched;
}

static verdict check_piece(checker *c, unsigned block, const trace *run, piece_shape shape)
{
    arena memory = {.limit = FOOTPRINT_BYTES};
    block_range piece = piece_around(c, &c->blocks[block], shape);
    const footprint *touched =
        block == 0 && shape == PIECE_BLOCK ? c->planned : infer_piece(c, &memory, &piece);
    verdict result = VERDICT_COVERED;
    for (size_t i = 0; touched && i < run->accesses.count && !result; i++) {
        const traced_access *access = &run->accesses.items[i];
        if (allows(c, &touched[access->array], access))
            continue;
        result = happens_elsewhere(c, block, access) ? VERDICT_MISSED : VERDICT_STRAYED;
        if (result == VERDICT_MISSED)
            print_miss(c, &piece, &touched[access->array], access);
    }
    if (shape == PIECE_BLOCK && touched && !result)
        count_tightness(c, &memory, touched, run);
    arena_release(&memory);
    return result;
}

static verdict check_blocks(checker *c)
{
    static const piece_shape larger[BLOCKS_PER_LAUNCH] = {PIECE_SLAB, PIECE_BOX, PIECE_SLAB,
                                                          PIECE_GRID};
    arena memory = {0};
    placement placed = place(&memory, c->kernels, &c->launch, c->space, LAYOUT_OF_RUN);
    placement_fill(&placed, &c->launch, c->space);
    for (unsigned i = c->planned ? 1 : 0; i < BLOCKS_PER_LAUNCH; i++)
        c->blocks[i] = scenario_pick_block(&c->launch, &c->rng);
    if (!c->planned) {
        arena_release(&c->plan_memory);
        c->planned = infer_piece(c, &c->plan_memory, &c->blocks[0]);
    }
    verdict result = VERDICT_COVERED;
    for (unsigned i = 0; i < BLOCKS_PER_LAUNCH && !result; i++) {
        trace run = run_block(c, &memory, &placed, i, NULL);
        c->counts->blocks++;
        c->counts->unfinished_blocks += !run.reached_end;
        c->counts->accesses += run.accesses.count;
        result = check_piece(c, i, &run, PIECE_BLOCK);
        if (!result)
            result = check_piece(c, i, &run, larger[i]);
    }
    arena_release(&memory);
    return result;
}

/* As a launch does, it takes what may be done to each array from the kernel's use of pointers. */
static bool restrict_access(checker *c, placement *placed)
{
    const infer_launch *launch = &placed->launch;
    bool has_optional = launch->word_arrays[OPTIONAL_POINTER] != PLAN_NO_ARRAY;
    uint64_t mask = (1U << POINTER_COUNT) - 1 - (has_optional ? 0 : 1U << OPTIONAL_POINTER);
    if (!c->pointers[has_optional])
        require(ptx_pointers_analyse(c->kernels->module, c->function, &mask,
                                     &c->pointers[has_optional]));
    const ptx_pointers *pointers = c->pointers[has_optional];
    for (uint32_t i = 0; i < launch->array_count; i++)
        placed->arrays[i].access = 0;
    for (uint32_t i = 0; i < POINTER_COUNT; i++)
        if (launch->word_arrays[i] != PLAN_NO_ARRAY)
            placed->arrays[launch->word_arrays[i]].access |= pointers->words[i].access;
    for (uint32_t i = 0; i < c->kernels->module->variable_count; i++)
        if (launch->variable_arrays[i] != PLAN_NO_ARRAY)
            placed->arrays[launch->variable_arrays[i]].access |= pointers->variable_access[i];
    return !pointers->follows_unknown_pointer && !pointers->leaks_pointer;
}

static bool have_equal_sizes(const infer_launch *a, const infer_launch *b)
{
    for (uint32_t i = 0; i < a->array_count; i++)
        if (a->arrays[i].bytes != b->arrays[i].bytes)
            return false;
    return true;
}

static void ask_memo(checker *c, const infer_launch *launch)
{
    remembered found;
    require(infer_memo_find(c->memo, launch, &found));
    c->counts->reused += !found.is_new;
    c->summary = found.summary;
    if (!c->used_memo || c->serial != found.serial || !have_equal_sizes(&c->analysed, launch))
        c->planned = NULL;
    c->serial = found.serial;
}

static verdict check_launch(checker *c, bool uses_memo)
{
    placement placed = place(&c->memory, c->kernels, &c->launch, c->space, LAYOUT_OF_ANALYSIS);
    if (!restrict_access(c, &placed)) {
        c->counts->refused++;
        return VERDICT_COVERED;
    }
    infer_summary *own = NULL;
    if (uses_memo) {
        ask_memo(c, &placed.launch);
    } else {
        require(infer_analyse(c->program, &placed.launch, &own));
        c->summary = own;
        c->planned = NULL;
    }
    c->analysed = placed.launch;
    c->used_memo = uses_memo;
    c->counts->launches++;
    c->counts->given_up += infer_why_unknown(c->summary) != NULL;
    verdict result = check_blocks(c);
    infer_summary_destroy(own);
    return result;
}

void check_kernel(const batch *kernels, const generated_kernel *kernel, uint64_t space,
                  check_counts *counts)
{
    checker c = {.kernels = kernels,
                 .kernel = kernel,
                 .space = space,
                 .counts = counts,
                 .plan_memory.limit = FOOTPRINT_BYTES,
                 .rng = {hash_word(2, kernel->number)}};
    ptx_traits traits;
    require(ptx_find_kernel(kernels->module, kernel->name, &c.function));
    require(ptx_kernel_traits(kernels->module, c.function, &traits));
    if (traits.touches_everything) {
        counts->refused += LAUNCHES_PER_KERNEL;
        return;
    }
    require(interpreter_prepare(kernels->instance, kernel->name, &c.runnable));
    require(infer_prepare(kernels->module, c.function, &c.program));
    require(infer_memo_create(c.program, &c.memo));

    /* Apart from the checks' own numbers, so that a launch is the same whatever they find. */
    test_rng scenarios = {hash_word(3, kernel->number)};
    verdict result = VERDICT_COVERED;
    for (; c.launch_number < LAUNCHES_PER_KERNEL && result != VERDICT_MISSED; c.launch_number++) {
        bool uses_memo = c.launch_number >= LAUNCHES_PER_KERNEL / 2;
        if (uses_memo && c.launch_number % LAUNCHES_PER_SCENARIO)
            scenario_vary(&c.launch, &scenarios);
        else
            c.launch = scenario_draw(&scenarios);
        result = check_launch(&c, uses_memo);
    }
    counts->misses += result == VERDICT_MISSED;

    infer_memo_destroy(c.memo);
    infer_program_destroy(c.program);
    ptx_pointers_destroy(c.pointers[0]);
    ptx_pointers_destroy(c.pointers[1]);
    arena_release(&c.plan_memory);
    arena_release(&c.memory);
}
