/* The memory that is left for a stage, on the host and on the devices. */
#ifndef RECON_SOLVER_ROOM_H
#define RECON_SOLVER_ROOM_H

#include "recon/solver/rig.h"

/* Doubles, since a size that is asked for can be past any integer. */
typedef struct bytes {
    double host, device;
} bytes;

typedef struct room {
    bytes left;
    double host_limit;
    double page_bytes;
    int partitions;
    bool devices_use_host;
} room;

/* Now, less host memory that others will still take. */
room room_left(const rig *on, uint64_t promised);

/* The most host memory that cleave takes for transfers of up to this size, in one direction. */
double staging_bytes(const rig *on, double transfer_bytes);

/* The same for messages to and from other ranks, about arrays of which this rank holds so much. */
double room_message_bytes(const room *space, double held_bytes);

/* What a slab takes on the devices, if a back-projection writes it. Where whole bricks don't suit
 * the shares, cleave cuts across the slices, and every strip is rounded to pages. */
double room_slab_bytes(const room *space, double slice_bytes, int slices);

/* How many things of a size fit beside `fixed`. Negative if not even that does. */
double room_count(const room *space, bytes fixed, bytes each);

/* A refusal says what `work` needs and what there is. */
bool room_check(const room *space, bytes needed, const char *work);

static inline bytes bytes_plus(bytes a, double times, bytes b)
{
    return (bytes){a.host + times * b.host, a.device + times * b.device};
}

#endif
