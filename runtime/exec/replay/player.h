/* Launches runs of turns as graphs: as long as have proved worth building. Its calls are made on
 * one thread. */
#ifndef EXEC_REPLAY_PLAYER_H
#define EXEC_REPLAY_PLAYER_H

#include "exec/replay/sightings.h"
#include "exec/replay/turn_graph.h"

typedef struct player {
    const graph_ops *ops;
    bool is_eager; /* and builds a graph the first time that it could use it */
    _Atomic uint64_t graphs_built;
    size_t kernels_kept;    /* in graphs of several calls */
    atomic_bool lacks_room; /* for more of those. Any thread may clear it. */
    sightings wanted;
} player;

/* Builds the graph of a turn alone, without which it cannot be played. */
cleave_status player_learn(player *self, const replayed_call *call);
void player_forget(player *self, turn *what);

cleave_status player_play(player *self, const replayed_call *calls, size_t count,
                          backend_stream *stream);

#endif
