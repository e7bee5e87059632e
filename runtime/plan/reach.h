/* Footprints that are declared as a reach around each block's own cells. */
#ifndef PLAN_REACH_H
#define PLAN_REACH_H

#include "plan/plan.h"

/* Bounds every number of a declaration, which keeps their sums far from overflow. */
#define REACH_MOST_CELLS ((uint64_t)1 << 48)

typedef struct reach_rule {
    uint64_t cells_per_block[3]; /* 0 where a block covers the whole axis */
    int64_t origin[3];
    uint64_t reach[3];
    bool periodic[3];
    bool flat; /* the x axis runs through all cells, in memory order */
} reach_rule;

region reach_region(arena *memory, const array_layout *layout, const reach_rule *rule,
                    const block_range *blocks);

/* The same for own cells that are given, and not those of blocks. */
region reach_around(arena *memory, const array_layout *layout, const reach_rule *rule,
                    cell_box own);

#endif
