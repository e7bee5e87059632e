/* A plan being written. It follows who holds what as steps are added, and derives their edges from
 * the bytes that they touch. Private to the planner.
 *
 * Nothing here reports failure: when either arena has failed, draft_finish does. */
#ifndef PLAN_DRAFT_H
#define PLAN_DRAFT_H

#include "base/error.h"
#include "plan/plan.h"

typedef struct draft_record {
    access_record access;
    step_ref step;
} draft_record;

typedef ARENA_LIST(draft_record) record_list;

typedef struct draft_array {
    const array_layout *layout;
    const array_state *before;
    region *held; /* these three for each partition */
    region *touched;
    record_list *records;
    hull_index holders; /* covers `held` */
    bool written;
    region stale_ghosts; /* whose sources have been written */
} draft_array;

typedef struct draft {
    arena *scratch;
    plan *result;
    const partition_shares *shares;
    draft_array *arrays;
    uint32_t array_count;
    ARENA_LIST(plan_step) steps;

    plan_step begun;  /* last, as it was asked for */
    uint32_t subject; /* the partition whose storage its moves are about */
    /* It is another process's. What it reads here becomes sends, from `first_send` on. */
    bool is_elsewhere;
    size_t first_send;
} draft;

/* A box as it lies in one of the draft's arrays, or in host memory. */
typedef struct draft_place {
    uint32_t array;
    frame box;
} draft_place;

cleave_status draft_begin(draft *work, arena *scratch, const partition_shares *shares,
                          const plan_array *arrays, uint32_t array_count);
/* Gives the plan, and a reference to each array's new state. */
cleave_status draft_finish(draft *work, state_table *states, plan **result, array_state **after);
void draft_abandon(draft *work);

/* The calls below add to the step that was begun last. It is returned, unless an arena has failed,
 * and stays in place until the next. */
plan_step *draft_step(draft *work, step_kind kind, uint32_t partition, plan_lane lane);
/* An upload or a download whose host memory is that of the process with the partition `host`. */
void draft_hosted_step(draft *work, step_kind kind, uint32_t partition, uint32_t host);
/* Drops that step if it moves nothing. */
void draft_drop_idle_step(draft *work);

/* Adds a copy between offsets in storage, and records no access. */
void draft_copy(draft *work, uint32_t to_array, uint32_t from_array, uint32_t source,
                strided_copy copy);

void draft_access(draft *work, uint32_t array, uint32_t memory, region bytes, bool write);

/* Moves `part` of a box, given in the frame of `to`, or of `from` if `to` is the host. */
void draft_move(draft *work, draft_place to, draft_place from, uint32_t source, region part);

/* Moves `part` of a box, given in the frame of `to`, from whoever held it before the plan. Returns
 * what of it somebody held. */
region draft_gather(draft *work, draft_place to, draft_place from, region part);

/* Brings the step's partition what it lacks of these bytes. */
void draft_fetch(draft *work, uint32_t array, region needed);

/* From now on this partition alone holds the bytes; or, for those in a tile's halo, lacks them. */
void draft_own(draft *work, uint32_t array, uint32_t partition, region bytes);

#endif
