/* Pinned memory that is used round and round. Pinning is slow, so a ring is only as large as the
 * transfers that it has had. */
#ifndef EXEC_STAGING_H
#define EXEC_STAGING_H

#include "exec/lane.h"

enum {
    STAGING_CELLS = 256,
    STAGING_ALIGNMENT = 16, /* of each copy's packed bytes */
    STAGING_DOUBLINGS = 7   /* from the smallest ring to the largest */
};

typedef struct staging_ring {
    backend_port *on_port; /* whose memory it is in, in place of the host's; or NULL */
    void *buffer;
    uint64_t bytes;
    size_t next_cell;
    mark readers[STAGING_CELLS]; /* the last command that reads each cell */
    /* Kept to the end: commands may still use them, and freeing would wait for the whole GPU. */
    struct {
        void *buffer;
        uint64_t bytes;
    } outgrown[STAGING_DOUBLINGS];
    size_t outgrown_count;
} staging_ring;

typedef struct staging_lease {
    staging_ring *ring;
    size_t first_cell, end_cell;
    uint64_t address;
} staging_lease;

/* The size of ring that suits a transfer, where none may be above `largest`. */
uint64_t staging_size_for(uint64_t transfer_bytes, uint64_t largest);
/* On the partition's issuer, whose memory policy puts the pages on the GPU's NUMA node. The size is
 * one of staging_size_for, and above the ring's own. */
cleave_status staging_grow(staging_ring *ring, const backend *ops, uint64_t bytes);
void staging_close(staging_ring *ring, const backend *ops);

/* Takes room for `writer`, which is made to wait until it is free, and may be NULL. */
staging_lease staging_take(staging_ring *ring, uint64_t bytes, command *writer);
/* The room is free again once `reader` is done. */
void staging_give_back(staging_lease lease, mark reader);

#endif
