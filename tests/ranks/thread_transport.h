/* A transport between the threads of one process. A message is copied only when both ends have
 * posted it, and is done only some tests later, so that a buffer which is reused too soon shows. */
#ifndef TESTS_RANKS_THREAD_TRANSPORT_H
#define TESTS_RANKS_THREAD_TRANSPORT_H

#include <cleave/transport.h>

typedef struct thread_world {
    uint32_t rank_count, ranks_a_node;
    bool takes_device_memory;
} thread_world;

/* For one context at a time. */
cleave_ranks thread_ranks(const thread_world *world, uint32_t rank);

/* Whether every message was taken. */
bool thread_world_is_quiet(void);

/* How many were sent from a GPU's memory. */
unsigned thread_world_device_messages(void);

#endif
