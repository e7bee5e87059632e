/* A device's graph for a sequence of turns. Its calls are made on the player's thread. */
#ifndef EXEC_REPLAY_TURN_GRAPH_H
#define EXEC_REPLAY_TURN_GRAPH_H

#include "exec/replay/turn_order.h"

typedef struct turn_graph {
    struct turn_graph *next; /* its owner's */
    const graph_ops *ops;
    backend_graph *graph;
    size_t call_count, kernel_count;
    uint64_t *serials;
    uint64_t **arguments; /* that each call has in the graph now */
    uint64_t *parameters; /* room for one kernel's */
    arena memory;
} turn_graph;

cleave_status turn_graph_build(const graph_ops *ops, const replayed_call *calls, size_t count,
                               turn_graph **built);
/* Accepts NULL. Work that was launched carries on. */
void turn_graph_destroy(turn_graph *self);

bool turn_graph_matches(const turn_graph *self, const replayed_call *calls, size_t count);
/* For calls that match it. */
cleave_status turn_graph_launch(turn_graph *self, const replayed_call *calls,
                                backend_stream *stream);

#endif
