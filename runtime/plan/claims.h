/* What each piece's partition alone holds after a launch. Private to the planner. */
#ifndef PLAN_CLAIMS_H
#define PLAN_CLAIMS_H

#include "plan/combine.h"

/* Indexed by piece and then array. Combined bytes are left out. NULL if the arena has failed. */
region *claims_of(draft *work, const plan_cut *cut, const combination_list *combinations);

#endif
