/* A plan: the steps that carry out one call, and the order among them.
 *
 * It holds no addresses, handles or argument values. Arrays are numbered as the request listed
 * them, and offsets count from the start of a partition's storage. Once built it never changes, so
 * any thread may read it. */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "plan/atomics.h"
#include "plan/layout.h"
#include "plan/state.h"

#include <stdatomic.h>

/* In place of an array's number: the host's memory, or this plan's own steps. */
#define PLAN_NO_ARRAY UINT32_MAX

typedef struct plan_array {
    const array_layout *layout;
    array_state *state;
} plan_array;

/* Whole, aligned elements that atomics of one kind may change, without using the result. */
typedef struct atomic_update {
    atomic_operation operation;
    atomic_type type;
    region bytes;
} atomic_update;

typedef struct footprint {
    region reads, writes;
    const atomic_update *updates; /* at most one of each kind */
    uint32_t update_count;
} footprint;

typedef struct block_range {
    uint32_t first[3], count[3];
} block_range;

typedef struct plan_piece {
    uint32_t partition;
    block_range blocks;
    footprint *footprints; /* for each array */
} plan_piece;

/* Copies between one pair of places. One end is the step's own partition. */
typedef struct plan_move {
    uint32_t to_array, from_array;
    uint32_t source; /* the partition that is read */
    copy_list copies;
    uint64_t bytes;
} plan_move;

/* A step of this plan, or the step behind a record of an array's state from before it. */
typedef struct step_ref {
    uint32_t array;
    uint32_t index;
} step_ref;

typedef struct plan_edge {
    step_ref after;
    uint32_t memory; /* the partition whose storage is the reason */
} plan_edge;

typedef enum step_kind {
    STEP_PIECE,
    STEP_GATHER, /* from the storage of any partitions into its own */
    STEP_UPLOAD,
    STEP_DOWNLOAD,
    STEP_FILL,
    STEP_REDUCE,   /* reads both ends of its moves */
    STEP_IDENTITY, /* fills a private copy with the identity of its atomics */
    STEP_FOLD,     /* combines one other partition's private copy with its own */
    /* This process's half of another's step, or of a transfer with another's host memory. */
    STEP_SEND,
    STEP_RECEIVE,
} step_kind;

/* A step follows the earlier steps of its lane, and those that its edges name. */
typedef struct plan_step {
    step_kind kind;
    uint32_t partition;
    plan_lane lane;
    const plan_piece *piece; /* of the cut, or with overlap some of its blocks */
    atomic_kind atomic;
    uint32_t peer; /* of a send or a receive: a partition of the other process */
    ARENA_LIST(plan_move) moves;
    ARENA_LIST(plan_edge) edges;
    bool fills_zeros; /* a byte at a time, in place of the call's element */
} plan_step;

static inline bool step_is_between_partitions(const plan_step *step)
{
    return step->kind == STEP_GATHER || step->kind == STEP_FOLD;
}

static inline bool step_has_peer(const plan_step *step)
{
    return step->kind == STEP_SEND || step->kind == STEP_RECEIVE;
}

/* What a plan does to one array. */
typedef struct plan_effect {
    const region *touched;   /* for each partition, the bytes that need memory behind them */
    const step_ref *records; /* the step behind each record of the new state */
    bool writes;             /* whether it changes the array's value */
} plan_effect;

typedef enum split_obstacle {
    SPLIT_NO_OBSTACLE,
    SPLIT_FORBIDDEN, /* by the request */
    SPLIT_ONE_BLOCK,
    SPLIT_WRITES_MEET,
    SPLIT_ATOMICS_MIXED, /* with another kind, or with plain accesses, so they can't be combined */
} split_obstacle;

typedef struct plan_cut {
    plan_piece *pieces; /* in the order of their partitions */
    uint32_t piece_count;
    int axis; /* or -1 */
    split_obstacle obstacle;
    /* For the last two obstacles: a byte, and two pieces of a refused cut that clash there. For
     * SPLIT_ATOMICS_MIXED the first updates it, and the second does something else to it. */
    uint32_t contested_array;
    uint64_t contested_offset;
    block_range contenders[2];
} plan_cut;

typedef struct plan {
    const plan_step *steps; /* in an order that agrees with the edges */
    size_t step_count;
    const plan_effect *effects;
    uint32_t array_count;
    plan_cut cut;          /* of a launch */
    bool runs_edges_first; /* in some piece */
    uint64_t moved_bytes;  /* between partitions */
    bool crosses_processes;
    uint64_t digest; /* the same in all processes that made the same request */
    uint64_t serial; /* never reused */
    atomic_size_t references;
    arena memory;
} plan;

plan *plan_retain(plan *steps);
/* Accepts NULL. Any thread may drop the last reference. */
void plan_release(plan *steps);

#endif
