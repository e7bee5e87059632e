/* What the planner knows of an array: who holds the current value of each byte, and which earlier
 * steps later ones may have to wait for.
 *
 * States are immutable and interned, so that equal states are one object. A loop that returns to a
 * state therefore finds its plans again. */
#ifndef PLAN_STATE_H
#define PLAN_STATE_H

#include "plan/hull_index.h"
#include "plan/layout.h"

/* The queues of a partition. Steps on one lane run in order. */
typedef enum plan_lane {
    LANE_COMPUTE,
    LANE_EDGE, /* halos and the blocks that need them, beside the compute lane and ahead of it */
    LANE_INBOUND,
    LANE_OUTBOUND,
    LANE_SENDING, /* packs what others fetch, where they cannot read it themselves */
    PLAN_LANES,
} plan_lane;

/* An earlier step's access. The executor keeps a mark beside each, to wait on. */
typedef struct access_record {
    uint32_t memory; /* the partition whose storage it touched */
    uint32_t lane;   /* partition * PLAN_LANES + plan_lane */
    bool write;
    region bytes;
} access_record;

typedef struct state_contents {
    const region *held;           /* for each partition */
    const access_record *records; /* by memory, oldest first */
    size_t record_count;
    const tile_layout *tiles; /* or NULL. So a plan's key need not list their cuts */
} state_contents;

typedef struct array_state {
    state_contents contents;
    hull_index holders;
    uint64_t serial; /* never reused */
    uint64_t hash;
    size_t references;
    struct array_state *next;
    arena memory;
} array_state;

enum {
    STATE_BUCKETS = 1024
};

typedef struct state_table {
    uint32_t partitions;
    /* Processes meet different states, but must walk a holding alike to agree on its messages.
     * Those of tiles are boxes, whichever way their regions are built. */
    bool needs_twins;
    uint64_t serials;
    array_state *buckets[STATE_BUCKETS];
} state_table;

/* A new reference to the state with these contents, or NULL if memory ran out. */
array_state *state_intern(state_table *table, arena *scratch, const state_contents *contents);
array_state *state_retain(array_state *state);
/* Accepts NULL. */
void state_release(state_table *table, array_state *state);

#endif
