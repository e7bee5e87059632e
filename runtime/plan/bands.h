/* Builds a region from left to right, and keeps it compact. Private to the region algebra. */
#ifndef PLAN_BANDS_H
#define PLAN_BANDS_H

#include "plan/region.h"

typedef struct band_builder {
    arena *memory;
    ARENA_LIST(band) list;
} band_builder;

static inline bool band_is_solid(const band *item)
{
    return item->repeats == 1;
}

/* Whatever is added must lie beyond everything added before. */
void bands_add_run(band_builder *out, uint64_t start, uint64_t end);
/* The pattern must lie within [0, period). */
void bands_add_repeats(band_builder *out, uint64_t start, uint64_t period, uint64_t repeats,
                       region pattern);
/* Adds the part of a region inside `window`, moved by `shift`. */
void bands_add_clipped(band_builder *out, region set, span window, uint64_t shift);
/* Nothing can be added afterwards. */
region bands_finish(band_builder *out);

region bands_clip(arena *memory, region set, span window, uint64_t shift);

#endif
