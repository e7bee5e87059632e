/* The halos of tiled arrays, and the ghosts that are derived from the array's edges. Private to the
 * planner. */
#ifndef PLAN_HALO_H
#define PLAN_HALO_H

#include "plan/draft.h"

/* Adds to the current step the copies that fill these bytes of its partition's halo, and returns
 * what they fill, which may be a little more. For another process, only those that read this one.
 */
region halo_fill(draft *work, uint32_t array, region missing);

/* Covers the ghosts that are derived from these cells. */
region halo_ghosts_of(arena *memory, const array_layout *layout, cell_box cells);

#endif
