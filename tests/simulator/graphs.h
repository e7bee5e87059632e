/* A graph's nodes lie on branches, and its clocks count nodes on branches as the others count work
 * on queues. */
#ifndef TESTS_SIMULATOR_GRAPHS_H
#define TESTS_SIMULATOR_GRAPHS_H

#include "simulator/streams.h"

/* A node's `queue` is its branch, and its `after` is on the graph's clock. */
typedef struct graph {
    work **nodes;
    size_t node_count, branch_count;
    vector_clock ends; /* of the branches */
} graph;

void graph_destroy(void *object);
/* Its own copy of the nodes, or NULL unless it was made from that graph. */
graph *graph_of_exec(const void *exec_handle, const void *graph_handle);

#endif
