/* Makes the summary of a launch. */
#include "infer/machine.h"

#include "base/error.h"
#include "base/numbers.h"

#include <stdlib.h>

enum {
    MOST_STEPS = 400000,
    MOST_UNROLLED_STEPS = 60000,
    MOST_STEPS_OF_ONE_THREAD = 200000,
    /* How far back an access looks for one that differs only by a constant. */
    GROUPING_WINDOW = 64,
};

static const size_t ANALYSIS_BYTES = 96 * MIB;

static bool differ_by_shift(const array_access *a, const array_access *b)
{
    return a->array == b->array && a->known == b->known && a->offset == b->offset &&
           a->touch.how == b->touch.how && a->touch.bytes == b->touch.bytes &&
           a->touch.may_be_smaller == b->touch.may_be_smaller &&
           a->touch.operation == b->touch.operation && a->touch.type == b->touch.type;
}

static void add_shift(arena *memory, array_access *group, int64_t shift)
{
    for (size_t i = 0; i < group->shifts.count && i < GROUPING_WINDOW; i++)
        if (group->shifts.items[i] == shift)
            return;
    ARENA_PUSH(memory, &group->shifts, shift);
}

/* The points of a stencil then cost one projection between them. */
static void group_accesses(infer_summary *summary)
{
    array_access *groups = summary->accesses.items;
    size_t count = 0;
    for (size_t i = 0; i < summary->accesses.count; i++) {
        array_access each = groups[i];
        bool is_near = each.offset && wide_abs(each.offset->constant) < power_of_two(56);
        int64_t shift = is_near ? (int64_t)each.offset->constant : 0;
        each.offset = sum_offset(&summary->math, each.offset, -shift);
        size_t at = count > GROUPING_WINDOW ? count - GROUPING_WINDOW : 0;
        while (at < count && !differ_by_shift(&groups[at], &each))
            at++;
        if (at == count)
            groups[count++] = each;
        groups[at].inputs |= each.inputs;
        add_shift(&summary->math.memory, &groups[at], shift);
    }
    summary->accesses.count = count;
}

static void run_program(machine *run)
{
    const infer_program *program = run->program;
    for (uint32_t i = 0; i < INDEX_SYMBOLS; i++) {
        uint32_t size = i < 3 ? run->launch->grid[i] : run->launch->block[i - 3];
        run->summary->indices[i] =
            symbol_new(run->math, (interval){0, (wide)size - 1}, (lineage){0});
    }
    run->registers = ARENA_NEW(&run->scratch, tracked, program->register_bits.count);
    run->waiting = ARENA_NEW(&run->scratch, arrival *, program->blocks.count);
    run->array_bases = ARENA_NEW(&run->scratch, const sum *, run->launch->array_count);
    run->object_bases = ARENA_NEW(&run->scratch, const sum *, program->objects.count);
    arrival start = {
        .block = ENTRY_BLOCK,
        .live = ARENA_NEW(&run->scratch, tracked, program->blocks.items[ENTRY_BLOCK].live.count)};
    if (machine_has_stopped(run))
        return;
    arrive(run, &start);
    run_members(run, &program->members, NOTHING);
    group_accesses(run->summary);
}

/* It keeps the inputs that were read, since other values of them may do better. */
static void give_up(infer_summary *summary)
{
    infer_summary kept = {.program = summary->program,
                          .why_unknown = "its analysis ran out of steps",
                          .deciding_inputs = UINT64_MAX};
    for (size_t i = 0; i < summary->inputs.count; i++)
        ARENA_PUSH(&kept.math.memory, &kept.inputs, summary->inputs.items[i]);
    arena_release(&summary->math.memory);
    *summary = kept;
}

cleave_status summary_create(const infer_program *program, const infer_launch *launch,
                             const uint32_t *thread, infer_summary **summary)
{
    infer_summary *made = malloc(sizeof *made);
    if (!made)
        return FAIL_NO_HOST_MEMORY();
    *made = (infer_summary){.program = program,
                            .why_unknown = program->why_unknown,
                            .math.memory.limit = ANALYSIS_BYTES};
    machine run = {.program = program,
                   .launch = launch,
                   .thread = thread,
                   .summary = made,
                   .math = &made->math,
                   .scratch.limit = ANALYSIS_BYTES,
                   .at.math = &made->math,
                   .turns = 1,
                   .steps_left = MOST_STEPS,
                   .unrolling_left = thread ? MOST_STEPS_OF_ONE_THREAD : MOST_UNROLLED_STEPS};
    if (!made->why_unknown)
        run_program(&run);
    if (machine_has_stopped(&run))
        give_up(made);
    arena_release(&run.scratch);
    *summary = made;
    return CLEAVE_OK;
}

cleave_status infer_analyse(const infer_program *program, const infer_launch *launch,
                            infer_summary **summary)
{
    return summary_create(program, launch, NULL, summary);
}

void infer_summary_destroy(infer_summary *summary)
{
    if (summary)
        arena_release(&summary->math.memory);
    free(summary);
}

const char *infer_why_unknown(const infer_summary *summary)
{
    return summary->why_unknown;
}

bool infer_knows_every_array(const infer_summary *summary)
{
    return !summary->why_unknown && !summary->has_untraced_access;
}

double infer_most_turns(const infer_summary *summary)
{
    return summary->most_turns;
}
