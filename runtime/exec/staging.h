/* Pinned memory that is used round and round. */
#ifndef EXEC_STAGING_H
#define EXEC_STAGING_H

#include "exec/lane.h"

enum {
    STAGING_CELLS = 256
};

typedef struct staging_ring {
    void *buffer;
    uint64_t bytes;
    size_t next_cell;
    mark readers[STAGING_CELLS]; /* the last command that reads each cell */
} staging_ring;

typedef struct staging_lease {
    staging_ring *ring;
    size_t first_cell, end_cell;
    uint64_t address;
} staging_lease;

/* Takes room for `writer`, which is made to wait until it is free, and may be NULL. */
staging_lease staging_take(staging_ring *ring, uint64_t bytes, command *writer);
/* The room is free again once `reader` is done. */
void staging_give_back(staging_lease lease, mark reader);

#endif
