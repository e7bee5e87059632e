/* A region seen as a stack of equal slabs: elements, rows or planes.
 *
 * Where a region is too intricate for that, these give up by failing the arena. */
#ifndef API_EXPLAIN_SLABS_H
#define API_EXPLAIN_SLABS_H

#include "plan/region.h"

/* The numbers of the slabs in which the region has anything. */
region slabs_touched(arena *memory, region set, uint64_t slab);

/* What the region has in one slab, counted from the slab's start. */
region slabs_section(arena *memory, region set, uint64_t slab, uint64_t number);

/* The same section in each of the first `count` slabs. */
region slabs_repeated(arena *memory, region section, uint64_t slab, uint64_t count);

/* The part of a region that lies in a span. */
region slabs_clip(arena *memory, region set, uint64_t start, uint64_t end);

#endif
