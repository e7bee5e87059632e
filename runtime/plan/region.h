/* Sets of bytes whose cost follows their structure, not their size: a column of a large array is
 * as cheap as a row.
 *
 * Regions are immutable values that point into arenas, and a result may point into its operands. An
 * operation that exhausts its arena gives a meaningless result, so check `failed` on the arena
 * before trusting one. Offsets stay below 2^62. */
#ifndef PLAN_REGION_H
#define PLAN_REGION_H

#include "base/arena.h"
#include "base/strided.h"

/* Bands in rising order, whose spans don't overlap. Zero is the empty region. */
typedef struct region {
    const struct band *bands;
    size_t count;
} region;

/* A solid run, or a pattern that repeats. */
typedef struct band {
    uint64_t start, end; /* its first byte, and one past its last */
    uint64_t repeats;    /* 1 for a solid run */
    uint64_t period;
    region pattern; /* begins at 0 and ends before the period does */
} band;

typedef struct span {
    uint64_t start, end;
} span;

/* Equal runs on nested strides, innermost first. Unused levels have a count of 1. */
typedef struct strided_set {
    uint64_t start, run;
    uint64_t stride[STRIDED_LEVELS], count[STRIDED_LEVELS];
} strided_set;

region region_of_span(arena *memory, uint64_t start, uint64_t end);
/* The levels may come in any order, and the runs may overlap. */
region region_of_set(arena *memory, const strided_set *set);

/* Copies of a pattern that begins at 0, which may interleave. */
region region_repeat(arena *memory, region pattern, uint64_t stride, uint64_t count);

region region_union(arena *memory, region a, region b);
/* Joins halves, so that many regions don't cost their count squared. */
region region_union_of(arena *memory, const region *sets, size_t count);
region region_intersect(arena *memory, region a, region b);
region region_subtract(arena *memory, region a, region b);
/* Adds `distance` to every offset, modulo 2^64, so that it may stand for a negative one. */
region region_shift(arena *memory, region set, uint64_t distance);
/* An aligned region that is roughly the same: runs move up to the next multiples of `unit`, and
 * patterns that aren't aligned are left out. */
region region_snapped(arena *memory, region set, uint64_t unit);
/* A copy that points into no other arena. */
region region_copy(arena *memory, region set);

bool region_meets(arena *memory, region a, region b);
bool region_equal(arena *memory, region a, region b);
/* Equal and built alike, so that they are also walked in the same order. */
bool region_is_twin(region a, region b);

static inline bool region_is_empty(region set)
{
    return set.count == 0;
}

static inline span region_hull(region set)
{
    return set.count ? (span){set.bands[0].start, set.bands[set.count - 1].end} : (span){0, 0};
}

static inline bool spans_meet(span a, span b)
{
    return a.start < b.end && b.start < a.end;
}

uint64_t region_bytes(region set);
/* Uses only what doesn't depend on how the region happens to be built. */
uint64_t region_hash(uint64_t hash, region set);
/* Roughly: two that adjoin may count apart. */
uint64_t region_runs(region set);

/* Whether all its bands and periods are whole units. Combining such regions gives another, and
 * their strided sets cut no unit. */
bool region_is_aligned(region set, uint64_t unit);
/* Whether more than `gap` bytes in a row are missing from its hull. */
bool region_has_gap_over(region set, uint64_t gap);

/* Whether a byte is in the region, and if so a run of the region that holds it. */
bool region_find(region set, uint64_t offset, span *run);

/* How many of its bands end at or before `offset`. */
size_t region_bands_ending_by(region set, uint64_t offset);

/* Calls `visit` with disjoint strided sets whose union is the region. */
void region_each_set(region set, void (*visit)(void *user, const strided_set *set), void *user);

/* Calls `visit` with spans, in rising order, that cover the region and step over no gap of more
 * than `gap` bytes. */
void region_each_cluster(region set, uint64_t gap, void (*visit)(void *user, span cluster),
                         void *user);

#endif
