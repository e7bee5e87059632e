/* Orders a function's operations so that lanes that have parted meet again as early as they can.
 *
 * The order is that of the text, except that an operation comes after all that lead to it other
 * than round a loop. nvcc often puts a rare case at the end of a function and jumps back from it;
 * in the order of the text, the other lanes would never wait for those that took it. */
#include "interpreter/decoder.h"

typedef struct node {
    uint32_t edges_followed;
    uint32_t unranked_before; /* operations that lead here and have no rank yet */
    uint32_t finished_at;     /* in the depth-first search, from 1 */
    bool seen;
} node;

typedef struct ready_set {
    uint32_t *heap; /* a binary heap, least first */
    uint32_t count;
} ready_set;

/* The operations that may follow one, by number; false past the last of them. */
static bool successor(const routine *code, uint32_t at, uint32_t number, uint32_t *next)
{
    const op *o = &code->ops[at];
    uint32_t jumps = o->kind == OP_BRANCH ? 1 : o->kind == OP_BRANCH_TABLE ? o->mode : 0;
    bool leaves = jumps || o->kind == OP_RETURN || o->kind == OP_EXIT;
    if (number < jumps)
        *next = o->kind == OP_BRANCH ? o->target : o->targets[number];
    else
        *next = at + 1;
    return number < jumps + (o->guarded || !leaves);
}

static void count_forward_edges(const routine *code, node *nodes, uint32_t *stack)
{
    uint32_t depth = 0, finished = 0, next;
    stack[depth++] = 0;
    nodes[0].seen = true;
    while (depth) {
        uint32_t at = stack[depth - 1];
        if (!successor(code, at, nodes[at].edges_followed++, &next)) {
            nodes[at].finished_at = ++finished;
            depth--;
        } else if (!nodes[next].seen) {
            nodes[next].seen = true;
            nodes[next].unranked_before++;
            stack[depth++] = next;
        } else if (nodes[next].finished_at) {
            nodes[next].unranked_before++;
        }
    }
}

static void add_ready(ready_set *ready, uint32_t added)
{
    uint32_t at = ready->count++;
    for (; at && ready->heap[(at - 1) / 2] > added; at = (at - 1) / 2)
        ready->heap[at] = ready->heap[(at - 1) / 2];
    ready->heap[at] = added;
}

static uint32_t take_first_ready(ready_set *ready)
{
    uint32_t *heap = ready->heap;
    uint32_t first = heap[0], moved = heap[--ready->count], at = 0;
    for (uint32_t child = 1; child < ready->count; at = child, child = 2 * at + 1) {
        child += child + 1 < ready->count && heap[child + 1] < heap[child];
        if (heap[child] > moved)
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
    return first;
}

void rank_operations(routine *code, arena *scratch)
{
    node *nodes = ARENA_NEW(scratch, node, code->op_count);
    uint32_t *work = ARENA_NEW(scratch, uint32_t, code->op_count);
    if (!nodes || !work)
        return;
    count_forward_edges(code, nodes, work);

    ready_set ready = {.heap = work};
    add_ready(&ready, 0);
    for (uint32_t rank = 0; ready.count; rank++) {
        uint32_t at = take_first_ready(&ready), next;
        code->ops[at].rank = rank;
        for (uint32_t number = 0; successor(code, at, number, &next); number++)
            if (nodes[next].finished_at < nodes[at].finished_at && !--nodes[next].unranked_before)
                add_ready(&ready, next);
    }
}
