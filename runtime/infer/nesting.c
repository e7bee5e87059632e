/* Finds a sliced program's loops, and the order in which to run its blocks. */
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
