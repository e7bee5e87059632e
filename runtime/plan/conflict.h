/* Whether the pieces of a cut can run on separate memories. Private to the planner. */
#ifndef PLAN_CONFLICT_H
#define PLAN_CONFLICT_H

#include "plan/request.h"

typedef ARENA_LIST(atomic_update) update_list;

/* For each kind, the bytes of an array that the pieces of several partitions update. */
update_list conflict_shared_updates(arena *scratch, const plan_cut *cut, uint32_t array);

/* Gives the cut an obstacle if its pieces cannot. */
void conflict_find(arena *scratch, const launch_request *request, plan_cut *cut);

#endif
