/* A scenario with addresses for its arrays, and the module's variables as further arrays. */
#ifndef SOUNDNESS_PLACEMENT_H
#define SOUNDNESS_PLACEMENT_H

#include "batch.h"
#include "infer/infer.h"
#include "scenario.h"

/* Each array has this much address space around it, so that most wild indices do no harm. */
#define SLOT_BYTES (4 * LARGEST_ARRAY_BYTES)
#define SPACE_BYTES (ARRAY_COUNT * SLOT_BYTES)

typedef struct placement {
    infer_launch launch;
    infer_array *arrays;
} placement;

/* Reserves the address space, or gives 0 if the system won't. */
uint64_t space_reserve(void);
void space_release(uint64_t space);

/* Placements of different `layout` have other distances between their arrays, and addresses that
 * agree only as far as the arrays' alignment promises. They allow any access. */
placement place(arena *memory, const batch *kernels, const scenario *launch, uint64_t space,
                unsigned layout);

/* Gives all memory the values that it has before a launch. */
void placement_fill(const placement *placed, const scenario *launch, uint64_t space);

#endif
