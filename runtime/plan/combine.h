/* Bytes that several partitions update by atomics of one kind. Private to the planner.
 *
 * For each byte, one of those partitions is its keeper, which starts from the current value. In the
 * others' storage it is a private copy that starts from the identity, and that the keeper folds
 * into its own after the launch. So combining needs no memory beyond what the pieces touch. */
#ifndef PLAN_COMBINE_H
#define PLAN_COMBINE_H

#include "plan/draft.h"

typedef struct combination {
    uint32_t array;
    atomic_kind kind;
    region bytes;
    const region *kept, *private_copies; /* for each partition */
} combination;

typedef ARENA_LIST(combination) combination_list;

/* The cut must have no conflict. */
combination_list combinations_of(draft *work, const plan_array *arrays, const plan_cut *cut);

/* These add the steps before the pieces but after all fetches, and those after the pieces. */
void combination_begin(draft *work, const combination *shared);
void combination_end(draft *work, const combination *shared);

#endif
