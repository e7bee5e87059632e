/* The lane that replays calls, and its thread. One command there is a batch of calls, which grows
 * for as long as the devices are busy with the two before it. So nothing waits for a batch to fill.
 *
 * A replayed call stands in for its steps on their own lanes: it follows what they have been given,
 * and what they are given next follows it. */
#ifndef EXEC_REPLAY_BATCHES_H
#define EXEC_REPLAY_BATCHES_H

#include "exec/replay/player.h"

typedef struct batches {
    lane queue;
    worker hand;
    player plays; /* that worker's */

    pthread_mutex_t lock;
    struct batch *open; /* that calls may still join: under the lock */
    bool may_be_open;
    _Atomic uint64_t calls_waiting;
    mark latest[2];    /* batches, the newer first */
    mark_list awaited; /* what the lane has been told to follow */
    arena memory;
} batches;

void batches_init(batches *self, engine *core);
/* Starts the thread and its stream, unless that has been done. */
cleave_status batches_start(batches *self);
/* Once the lane is idle. */
void batches_stop(batches *self, const engine *core);
/* Once every worker has stopped. */
void batches_destroy(batches *self);

typedef struct batch_entry {
    const submission *job;
    turn *what;
    const void *arguments;
    size_t argument_bytes;
    mark_list waits; /* besides those of its plan */
} batch_entry;

/* Gives the moment by which the call will be done. */
cleave_status batches_add(batches *self, const batch_entry *entry, mark *end);
/* Whoever waits for the latest batch is not to wait for later calls too. */
void batches_seal(batches *self);

#endif
