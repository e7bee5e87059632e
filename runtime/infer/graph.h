/* Order and dominance in a program's blocks. */
#ifndef INFER_GRAPH_H
#define INFER_GRAPH_H

#include "infer/program.h"

typedef struct graph {
    number_list *after, *before; /* for each block; swapped if the graph runs from the exit */
    number_list order;           /* the blocks that can be reached, in reverse postorder */
    uint32_t *rank;              /* for each block, its place in that order, or NOTHING */
    uint32_t *dominator;         /* the nearest; the root is its own */
} graph;

/* Backwards, a block that never gets to the exit counts as leading there. These return false if
 * the arena failed. */
bool graph_forwards(const infer_program *program, arena *scratch, graph *result);
bool graph_backwards(const infer_program *program, arena *scratch, graph *result);

bool graph_dominates(const graph *flow, uint32_t first, uint32_t second);

#endif
