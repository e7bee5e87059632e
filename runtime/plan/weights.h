/* The partitions as the planner sees them: an integer weight for each. */
#ifndef PLAN_WEIGHTS_H
#define PLAN_WEIGHTS_H

#include <stdbool.h>
#include <stdint.h>

/* The partitions, and the share of the work and of the data that each should get. */
typedef struct partition_shares {
    uint32_t count;
    const uint64_t *weights;
    /* Those of this process, for which alone it plans steps. Zeros for all. */
    uint32_t first_own, end_own;
} partition_shares;

static inline bool shares_own(const partition_shares *shares, uint32_t index)
{
    return !shares->end_own || (index >= shares->first_own && index < shares->end_own);
}

static const uint64_t LARGEST_WEIGHT = (uint64_t)1 << 40;

/* Moving fewer bytes is worth a busiest partition with this much more to do. */
static const double TOLERATED_IMBALANCE = 1.25;

/* Cuts `total` items by weight: partition p gets those from cuts[p] up to cuts[p + 1]. */
void shares_cut(const partition_shares *shares, uint64_t total, uint64_t *cuts);

#endif
