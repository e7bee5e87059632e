/* The order among the kernels of turns that follow each other: what their plans' lanes and edges
 * would have given on streams. */
#ifndef EXEC_REPLAY_TURN_ORDER_H
#define EXEC_REPLAY_TURN_ORDER_H

#include "exec/replay/turn.h"

/* One call of a turn. */
typedef struct replayed_call {
    turn *what;
    const uint64_t *arguments;
} replayed_call;

/* Kernels are numbered through all the calls. */
typedef ARENA_LIST(uint32_t) kernel_numbers;

/* For each kernel, the earlier ones that it waits for, with none that another implies. The arena
 * tells of failure. */
const kernel_numbers *turn_order(arena *memory, const replayed_call *calls, size_t call_count,
                                 size_t kernel_count);

#endif
