/* Writes the steps of each kind of request into a draft. Private to the planner. */
#ifndef PLAN_STEPS_H
#define PLAN_STEPS_H

#include "plan/draft.h"
#include "plan/request.h"

cleave_status steps_for_launch(draft *work, const launch_request *request);
void steps_for_transfer(draft *work, const transfer_request *request);

#endif
