/* Finds the registers that are live at each block, and those that each loop changes. */
#include "infer/graph.h"

typedef struct liveness {
    infer_program *program;
    arena *scratch;
    graph flow;
    number_list *readers; /* for each register, the blocks that read it before they write it */
    number_list *writers;
    uint32_t *writes, *has_live; /* for each block, the latest register for which that is so */
} liveness;

static void note_read(liveness *job, uint32_t reg, uint32_t index)
{
    const number_list *writers = &job->writers[reg];
    if (!writers->count || writers->items[writers->count - 1] != index)
        ARENA_PUSH(job->scratch, &job->readers[reg], index);
}

static void scan_block(liveness *job, uint32_t index)
{
    const block *here = &job->program->blocks.items[index];
    for (uint32_t i = here->first; i < here->end; i++) {
        const step *each = &job->program->steps.items[i];
        for (int k = 0; k < 3; k++)
            if (is_register(each->from[k]))
                note_read(job, each->from[k].reg, index);
        if (each->to != NOTHING)
            ARENA_PUSH(job->scratch, &job->writers[each->to], index);
    }
    if (here->predicate != NOTHING)
        note_read(job, here->predicate, index);
}

static void spread_back(liveness *job, uint32_t reg)
{
    number_list *to_do = &job->readers[reg];
    for (size_t i = 0; i < job->writers[reg].count; i++)
        job->writes[job->writers[reg].items[i]] = reg;
    while (to_do->count && !job->program->memory.failed) {
        uint32_t index = to_do->items[--to_do->count];
        if (job->has_live[index] == reg)
            continue;
        job->has_live[index] = reg;
        ARENA_PUSH(&job->program->memory, &job->program->blocks.items[index].live, reg);
        for (size_t i = 0; i < job->flow.before[index].count; i++) {
            uint32_t from = job->flow.before[index].items[i];
            if (job->writes[from] != reg && job->flow.rank[from] != NOTHING)
                ARENA_PUSH(job->scratch, to_do, from);
        }
    }
}

static bool is_written_in(const liveness *job, uint32_t reg, uint32_t wanted)
{
    for (size_t i = 0; i < job->writers[reg].count; i++) {
        uint32_t around = job->program->blocks.items[job->writers[reg].items[i]].loop;
        while (around != NOTHING && around != wanted)
            around = job->program->loops.items[around].parent;
        if (around == wanted)
            return true;
    }
    return false;
}

void program_find_live(infer_program *program, arena *scratch)
{
    liveness job = {.program = program,
                    .scratch = scratch,
                    .readers = ARENA_NEW(scratch, number_list, program->register_bits.count),
                    .writers = ARENA_NEW(scratch, number_list, program->register_bits.count),
                    .writes = ARENA_NEW(scratch, uint32_t, program->blocks.count),
                    .has_live = ARENA_NEW(scratch, uint32_t, program->blocks.count)};
    if (!graph_forwards(program, scratch, &job.flow))
        return;
    for (size_t i = 0; i < job.flow.order.count; i++)
        scan_block(&job, job.flow.order.items[i]);
    for (uint32_t reg = 1; reg < program->register_bits.count; reg++)
        spread_back(&job, reg);
    for (uint32_t i = 0; i < program->loops.count; i++) {
        loop *each = &program->loops.items[i];
        const number_list *live = &program->blocks.items[each->header].live;
        each->changes = ARENA_NEW(&program->memory, bool, live->count);
        for (size_t k = 0; each->changes && k < live->count; k++)
            each->changes[k] = is_written_in(&job, live->items[k], i);
    }
}
