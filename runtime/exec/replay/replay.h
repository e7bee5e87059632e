/* Finds the calls that recur, and has them carried out as graphs. */
#ifndef EXEC_REPLAY_REPLAY_H
#define EXEC_REPLAY_REPLAY_H

#include "exec/replay/turn.h"

/* Leaves the engine with no replay where its devices or its options rule that out. */
cleave_status replay_start(engine *core);
/* The first comes while the partitions are open, and the second once every worker has stopped. */
void replay_stop(engine *core);
void replay_destroy(engine *core);

/* The turn of a prepared call, or NULL if the call is to take the streams. */
turn *replay_recognise(const submission *job);
/* In place of the commands of all its steps. */
cleave_status replay_enqueue(submission *job, turn *what);

/* Comes before anything else is enqueued or waited for. Gives the end of the replayed calls. */
mark replay_interrupt(engine *core);
/* Waits for all replayed calls, and drops every graph. Comes before a kernel is unloaded. */
void replay_forget(engine *core);

uint64_t replay_graphs_built(const engine *core);

#endif
