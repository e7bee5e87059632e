/* Turns requests into plans, and remembers them. It is pure: it calls no device, starts no thread
 * and reads no clock. One thread at a time may use a planner. */
#ifndef PLAN_PLANNER_H
#define PLAN_PLANNER_H

#include "plan/request.h"

typedef struct planner planner;

/* Borrowed until the planner's next request. Planning changes no array: the caller moves them to
 * their new states once it has decided to carry the plan out. */
typedef struct planned {
    plan *steps;
    array_state *const *after; /* for each array */
} planned;

cleave_status planner_create(const partition_shares *shares, planner **result);
/* Every state must have been released. Accepts NULL. */
void planner_destroy(planner *plans);

const partition_shares *planner_shares(const planner *plans);
/* Forgets all plans, since they were made for the old weights. */
void planner_set_weights(planner *plans, const uint64_t *weights);

/* The state of a new array. In the whole layout, the first `holders` partitions hold all of it. */
cleave_status planner_first_state(planner *plans, const array_layout *layout, uint32_t holders,
                                  array_state **state);
/* For an array in the whole layout with no work in flight: a state in which each byte has one
 * holder. */
cleave_status planner_drop_copies(planner *plans, plan_array array, array_state **state);
void planner_release_state(planner *plans, array_state *state);

cleave_status planner_launch(planner *plans, const launch_request *request, planned *result);
cleave_status planner_transfer(planner *plans, const transfer_request *request, planned *result);

/* How many requests found no plan in the cache. */
uint64_t planner_plans_built(const planner *plans);
/* The memory that all requests have worked in: a measure of their cost that needs no clock. */
uint64_t planner_bytes_worked_in(const planner *plans);

#endif
