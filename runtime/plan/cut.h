/* Choosing how a launch's grid is cut into pieces. Private to the planner. */
#ifndef PLAN_CUT_H
#define PLAN_CUT_H

#include "plan/request.h"

/* The cut and its footprints lie in `scratch`. */
cleave_status cut_choose(arena *scratch, const partition_shares *shares,
                         const launch_request *request, plan_cut *cut);

#endif
