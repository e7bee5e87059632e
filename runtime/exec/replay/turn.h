/* A turn is a call that recurs, as the kernels that carry it out. Only the values of its arguments
 * differ from one time to the next. Once made, it changes only where said. */
#ifndef EXEC_REPLAY_TURN_H
#define EXEC_REPLAY_TURN_H

#include "exec/submission.h"

#define TURN_NO_SOURCE UINT32_MAX

typedef struct turn_kernel {
    partition *part;
    backend_launch launch;
    bool takes_arguments; /* the call's are added to its parameters, word by word */
    uint32_t step;
    uint32_t packs_for; /* the source whose bytes it stages for that step, or TURN_NO_SOURCE */
} turn_kernel;

typedef struct turn_array {
    uint64_t storage_serial;
    size_t record_count; /* after the call */
} turn_array;

typedef struct turn {
    uint64_t serial;
    plan *steps;
    turn_array *arrays;
    ARENA_LIST(turn_kernel) kernels; /* by step, and in a step those that pack come first */
    size_t argument_words;
    bool starts_together;

    ARENA_LIST(lane *) lanes;     /* that its steps would have taken */
    ARENA_LIST(step_ref) earlier; /* the records that its edges name */
    uint64_t direct_bytes, staged_bytes;
    ARENA_LIST(void *) pinned_buffers;

    /* The player's own. */
    struct turn_graph *alone;
    struct turn_graph *longer; /* those that begin with it, the latest used first */
    arena memory;

    mark latest_end; /* of its calls: under the lock of whoever enqueues */
} turn;

/* A reduction's arguments: where its parts' results go, one after the other. */
typedef struct reduction_arguments {
    uint64_t unused, partials;
} reduction_arguments;

/* Whether a graph can do all that the call does. */
bool turn_suits(const submission *job);

/* Of a prepared call that suits. Release it after a failure too. */
cleave_status turn_make(turn *self, const submission *job, arena *scratch,
                        uint64_t most_staged_bytes);
/* The call's arguments as the turn takes them, or zeros if it is no launch. NULL if memory has run
 * out. */
uint64_t *turn_arguments(const turn *self, const exec_call *call, arena *memory);
/* On a worker, once its graphs and its work are gone. */
void turn_release(turn *self, const backend *ops);

#endif
