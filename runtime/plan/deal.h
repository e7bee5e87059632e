/* Dealing bytes out, so that each goes to one partition. Private to the planner. */
#ifndef PLAN_DEAL_H
#define PLAN_DEAL_H

#include "plan/plan.h"

typedef struct deal {
    arena *scratch;
    const partition_shares *shares;
    plan_array array;
    const region *homes;
    region left;
    region *parts; /* for each partition. NULL if the arena has failed, and nothing is then dealt */
} deal;

deal deal_begin(arena *scratch, const partition_shares *shares, plan_array array, region bytes);

/* Each gives some of what is left. */
void deal_to(deal *dealing, uint32_t partition, region claim);
void deal_to_homes(deal *dealing);
/* Among several holders, the one whose home the bytes are comes first. */
void deal_to_holders(deal *dealing);

/* Leaves out the bytes that nobody holds. */
region *deal_among_holders(arena *scratch, const partition_shares *shares, plan_array array,
                           region bytes);

/* Whether dealing to holders keeps every element in one piece. */
bool deal_keeps_elements(const deal *dealing);

#endif
