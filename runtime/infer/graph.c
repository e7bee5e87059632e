#include "infer/graph.h"

#include <string.h>

static bool open_graph(const infer_program *program, arena *scratch, graph *flow)
{
    size_t count = program->blocks.count;
    *flow = (graph){.after = ARENA_NEW(scratch, number_list, count),
                    .before = ARENA_NEW(scratch, number_list, count),
                    .rank = ARENA_NEW(scratch, uint32_t, count),
                    .dominator = ARENA_NEW(scratch, uint32_t, count)};
    return !scratch->failed;
}

static void add_edge(arena *scratch, graph *flow, uint32_t from, uint32_t to)
{
    ARENA_PUSH(scratch, &flow->after[from], to);
    ARENA_PUSH(scratch, &flow->before[to], from);
}

static bool put_in_order(arena *scratch, graph *flow, size_t count, uint32_t root)
{
    uint32_t *stack = ARENA_NEW(scratch, uint32_t, count);
    uint32_t *tried = ARENA_NEW(scratch, uint32_t, count);
    uint32_t *order = ARENA_NEW(scratch, uint32_t, count);
    if (scratch->failed)
        return false;
    memset(flow->rank, 0xff, count * sizeof *flow->rank);
    size_t depth = 1;
    size_t start = count;
    stack[0] = root;
    flow->rank[root] = 0;
    while (depth) {
        uint32_t top = stack[depth - 1];
        if (tried[top] == flow->after[top].count) {
            order[--start] = stack[--depth];
            continue;
        }
        uint32_t next = flow->after[top].items[tried[top]++];
        if (flow->rank[next] == NOTHING)
            stack[depth++] = next;
        flow->rank[next] = 0;
    }
    flow->order = (number_list){order + start, count - start, count - start};
    for (uint32_t i = 0; i < flow->order.count; i++)
        flow->rank[flow->order.items[i]] = i;
    return true;
}

static uint32_t common_dominator(const graph *flow, uint32_t a, uint32_t b)
{
    while (a != b) {
        if (flow->rank[a] > flow->rank[b])
            a = flow->dominator[a];
        else
            b = flow->dominator[b];
    }
    return a;
}

/* The iteration of Cooper, Harvey and Kennedy. */
static void find_dominators(graph *flow, size_t count)
{
    memset(flow->dominator, 0xff, count * sizeof *flow->dominator);
    flow->dominator[flow->order.items[0]] = flow->order.items[0];
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 1; i < flow->order.count; i++) {
            uint32_t here = flow->order.items[i];
            uint32_t best = NOTHING;
            for (size_t k = 0; k < flow->before[here].count; k++) {
                uint32_t from = flow->before[here].items[k];
                if (flow->dominator[from] != NOTHING)
                    best = best == NOTHING ? from : common_dominator(flow, best, from);
            }
            changed = changed || best != flow->dominator[here];
            flow->dominator[here] = best;
        }
    }
}

bool graph_forwards(const infer_program *program, arena *scratch, graph *result)
{
    if (!open_graph(program, scratch, result))
        return false;
    for (uint32_t from = 0; from < program->blocks.count; from++)
        for (uint32_t i = 0; i < successor_count(&program->blocks.items[from]); i++)
            add_edge(scratch, result, from, program->blocks.items[from].next[i]);
    if (!put_in_order(scratch, result, program->blocks.count, ENTRY_BLOCK))
        return false;
    find_dominators(result, program->blocks.count);
    return true;
}

bool graph_backwards(const infer_program *program, arena *scratch, graph *result)
{
    size_t count = program->blocks.count;
    if (!open_graph(program, scratch, result))
        return false;
    for (uint32_t from = 0; from < count; from++)
        for (uint32_t i = 0; i < successor_count(&program->blocks.items[from]); i++)
            add_edge(scratch, result, program->blocks.items[from].next[i], from);
    if (!put_in_order(scratch, result, count, EXIT_BLOCK))
        return false;
    for (uint32_t stuck = 0; stuck < count; stuck++)
        if (result->rank[stuck] == NOTHING)
            add_edge(scratch, result, EXIT_BLOCK, stuck);
    if (!put_in_order(scratch, result, count, EXIT_BLOCK))
        return false;
    find_dominators(result, count);
    return true;
}

bool graph_dominates(const graph *flow, uint32_t first, uint32_t second)
{
    while (flow->rank[second] > flow->rank[first])
        second = flow->dominator[second];
    return first == second;
}
