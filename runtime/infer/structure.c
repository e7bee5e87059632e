/* Finds a sliced program's loops, the order in which to run its blocks, and its live registers. */
#include "infer/graph.h"

static uint32_t outermost(const infer_program *program, uint32_t index)
{
    while (program->loops.items[index].parent != NOTHING)
        index = program->loops.items[index].parent;
    return index;
}

/* Walks back from the edges that return to the header. Inner loops have been found already. */
static void claim_body(infer_program *program, arena *scratch, const graph *flow, number_list to_do)
{
    block *blocks = program->blocks.items;
    uint32_t own = (uint32_t)program->loops.count - 1;
    blocks[program->loops.items[own].header].loop = own;
    while (to_do.count) {
        uint32_t here = to_do.items[--to_do.count];
        uint32_t inner =
            blocks[here].loop == NOTHING ? NOTHING : outermost(program, blocks[here].loop);
        if (inner == own || flow->rank[here] == NOTHING)
            continue;
        if (inner == NOTHING) {
            blocks[here].loop = own;
        } else {
            program->loops.items[inner].parent = own;
            here = program->loops.items[inner].header;
        }
        for (size_t i = 0; i < flow->before[here].count; i++)
            ARENA_PUSH(scratch, &to_do, flow->before[here].items[i]);
    }
}

static void find_loop_at(infer_program *program, arena *scratch, const graph *flow, uint32_t header)
{
    number_list latches = {0};
    for (size_t i = 0; i < flow->before[header].count; i++) {
        uint32_t from = flow->before[header].items[i];
        if (flow->rank[from] == NOTHING || flow->rank[from] < flow->rank[header])
            continue;
        if (!graph_dominates(flow, header, from))
            program->why_unknown = "it jumps into the middle of a loop";
        ARENA_PUSH(scratch, &latches, from);
    }
    if (!latches.count || program->why_unknown)
        return;
    ARENA_PUSH(&program->memory, &program->loops, (loop){.header = header, .parent = NOTHING});
    if (!program->memory.failed)
        claim_body(program, scratch, flow, latches);
}

void program_find_loops(infer_program *program, arena *scratch)
{
    enum {
        MOST_NESTING = 32
    };
    graph flow;
    graph from_exit;
    if (!graph_forwards(program, scratch, &flow) || !graph_backwards(program, scratch, &from_exit))
        return;
    for (size_t i = flow.order.count; i-- > 0;)
        find_loop_at(program, scratch, &flow, flow.order.items[i]);
    loop *loops = program->loops.items;
    for (size_t i = 0; i < flow.order.count && !program->why_unknown; i++) {
        uint32_t index = flow.order.items[i];
        block *here = &program->blocks.items[index];
        uint32_t owner = here->loop;
        if (owner != NOTHING && loops[owner].header == index) {
            ARENA_PUSH(&program->memory, &loops[owner].members, index);
            owner = loops[owner].parent;
        }
        ARENA_PUSH(&program->memory, owner == NOTHING ? &program->members : &loops[owner].members,
                   index);
        uint32_t above = flow.dominator[index];
        here->rejoins =
            program->blocks.items[above].loop == owner && graph_dominates(&from_exit, index, above);
        for (int depth = 0; owner != NOTHING; owner = loops[owner].parent)
            if (++depth == MOST_NESTING)
                program->why_unknown = "its loops are nested too deeply";
    }
}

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
