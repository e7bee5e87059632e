/* Making and combining regions. */
#include "plan/region.h"

#include "base/numbers.h"
#include "plan/bands.h"

/* Which bytes an operation keeps. */
enum {
    ONLY_A = 1,
    ONLY_B = 2,
    BOTH = 4
};

static void combine(band_builder *out, region a, region b, unsigned keep);

static region alone(const band *item)
{
    return (region){item, 1};
}

/* Unrolls the band with the longer period across the window. */
static void combine_unrolled(band_builder *out, const band *a, const band *b, span window,
                             unsigned keep)
{
    const band *outer = a->period >= b->period ? a : b;
    const band *other = outer == a ? b : a;
    arena *memory = out->memory;
    for (uint64_t at = window.start; at < window.end && !memory->failed;) {
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the longer period is that of a pattern */
        uint64_t origin = at - (at - outer->start) % outer->period;
        uint64_t end = min_u64(origin + outer->period, window.end);
        region one = bands_clip(memory, outer->pattern, (span){at - origin, end - origin}, origin);
        region two = bands_clip(memory, alone(other), (span){at, end}, 0);
        combine(out, outer == a ? one : two, outer == a ? two : one, keep);
        at = end;
    }
}

/* The period that two bands share, or 0 if it is longer than `most`. */
static uint64_t common_period(const band *a, const band *b, uint64_t most)
{
    uint64_t one = max_u64(a->period, 1);
    uint64_t two = max_u64(b->period, 1);
    uint64_t factor = one / greatest_common_divisor(one, two);
    return factor <= most / two ? factor * two : 0;
}

/* Works out one shared period and repeats it. At least one of the bands is periodic. */
static void combine_periodic(band_builder *out, const band *a, const band *b, span window,
                             unsigned keep)
{
    const band *outer = a->period >= b->period ? a : b;
    uint64_t start = outer->start + round_up(window.start - outer->start, outer->period);
    uint64_t period = start < window.end ? common_period(a, b, (window.end - start) / 2) : 0;
    if (!period) {
        combine_unrolled(out, a, b, window, keep);
        return;
    }
    uint64_t repeats = (window.end - start) / period;
    span first = {start, start + period};
    band_builder pattern = {.memory = out->memory};
    combine(&pattern, bands_clip(out->memory, alone(a), first, 0 - start),
            bands_clip(out->memory, alone(b), first, 0 - start), keep);

    combine_unrolled(out, a, b, (span){window.start, start}, keep);
    bands_add_repeats(out, start, period, repeats, bands_finish(&pattern));
    combine_unrolled(out, a, b, (span){start + period * repeats, window.end}, keep);
}

/* Both bands span the whole window. */
static void combine_overlap(band_builder *out, const band *a, const band *b, span window,
                            unsigned keep)
{
    bool solid_a = band_is_solid(a);
    bool solid_b = band_is_solid(b);
    bool keeps_gaps =
        (solid_a && !solid_b && (keep & ONLY_A)) || (solid_b && !solid_a && (keep & ONLY_B));
    if ((!solid_a && !solid_b) || (keeps_gaps && !(keep & BOTH)))
        combine_periodic(out, a, b, window, keep);
    else if (keeps_gaps)
        bands_add_run(out, window.start, window.end);
    else if (keep & BOTH)
        bands_add_clipped(out, alone(solid_a ? b : a), window, 0);
}

/* The first band that ends after `at`, or one that never begins. */
static const band *band_after(region *set, uint64_t at)
{
    static const band never = {.start = UINT64_MAX, .end = UINT64_MAX, .repeats = 1};
    while (set->count && set->bands->end <= at)
        *set = (region){set->bands + 1, set->count - 1};
    return set->count ? set->bands : &never;
}

static void combine(band_builder *out, region a, region b, unsigned keep)
{
    for (uint64_t at = 0; !out->memory->failed;) {
        const band *one = band_after(&a, at);
        const band *two = band_after(&b, at);
        at = max_u64(at, min_u64(one->start, two->start));
        if (at == UINT64_MAX)
            return;
        bool in_a = one->start <= at;
        bool in_b = two->start <= at;
        span window = {at, min_u64(in_a ? one->end : one->start, in_b ? two->end : two->start)};
        if (in_a && in_b)
            combine_overlap(out, one, two, window, keep);
        else if (keep & (in_a ? ONLY_A : ONLY_B))
            bands_add_clipped(out, alone(in_a ? one : two), window, 0);
        at = window.end;
    }
}

static region combined(arena *memory, region a, region b, unsigned keep)
{
    band_builder out = {.memory = memory};
    combine(&out, a, b, keep);
    return bands_finish(&out);
}

static bool hulls_meet(region a, region b)
{
    return spans_meet(region_hull(a), region_hull(b));
}

region region_union(arena *memory, region a, region b)
{
    if (region_is_empty(a) || region_is_empty(b))
        return region_is_empty(a) ? b : a;
    return combined(memory, a, b, ONLY_A | ONLY_B | BOTH);
}

region region_union_of(arena *memory, const region *sets, size_t count)
{
    if (count < 2)
        return count ? sets[0] : (region){0};
    region first = region_union_of(memory, sets, count / 2);
    return region_union(memory, first,
                        region_union_of(memory, sets + count / 2, count - count / 2));
}

size_t region_bands_ending_by(region set, uint64_t offset)
{
    size_t low = 0;
    for (size_t high = set.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (set.bands[middle].end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Leaves out bands beyond the hull of `other`, so that a long region costs little beside a short
 * one. Their hulls meet. */
static region bands_beside(region set, region other)
{
    const span hull = region_hull(other);
    const size_t first = region_bands_ending_by(set, hull.start);
    return (region){set.bands + first,
                    min_u64(region_bands_ending_by(set, hull.end) + 1, set.count) - first};
}

/* A shortcut for the usual case, in which a holding is one run. */
static bool is_run_around(region outer, region inner)
{
    const span hull = region_hull(inner);
    return outer.count == 1 && band_is_solid(outer.bands) && outer.bands->start <= hull.start &&
           hull.end <= outer.bands->end;
}

region region_intersect(arena *memory, region a, region b)
{
    if (!hulls_meet(a, b))
        return (region){0};
    if (is_run_around(a, b) || is_run_around(b, a))
        return is_run_around(b, a) ? a : b;
    return combined(memory, bands_beside(a, b), bands_beside(b, a), BOTH);
}

region region_subtract(arena *memory, region a, region b)
{
    if (!hulls_meet(a, b))
        return a;
    return is_run_around(b, a) ? (region){0} : combined(memory, a, bands_beside(b, a), ONLY_A);
}

bool region_meets(arena *memory, region a, region b)
{
    return !region_is_empty(region_intersect(memory, a, b));
}

bool region_equal(arena *memory, region a, region b)
{
    return region_is_twin(a, b) || region_is_empty(combined(memory, a, b, ONLY_A | ONLY_B));
}

region region_shift(arena *memory, region set, uint64_t distance)
{
    return distance ? bands_clip(memory, set, region_hull(set), distance) : set;
}

region region_snapped(arena *memory, region set, uint64_t unit)
{
    band_builder out = {.memory = memory};
    for (size_t i = 0; i < set.count; i++) {
        const band *item = &set.bands[i];
        if (band_is_solid(item))
            bands_add_run(&out, round_up(item->start, unit), round_up(item->end, unit));
        else if (region_is_aligned(alone(item), unit))
            bands_add_repeats(&out, item->start, item->period, item->repeats, item->pattern);
    }
    return bands_finish(&out);
}

region region_copy(arena *memory, region set)
{
    band *bands = set.count ? arena_copy(memory, set.bands, set.count, sizeof(band)) : NULL;
    if (!bands)
        return (region){0};
    for (size_t i = 0; i < set.count; i++)
        bands[i].pattern = region_copy(memory, bands[i].pattern);
    return (region){bands, set.count};
}

region region_of_span(arena *memory, uint64_t start, uint64_t end)
{
    band run = {.start = start, .end = end, .repeats = 1};
    return start < end ? region_copy(memory, alone(&run)) : (region){0};
}

region region_repeat(arena *memory, region pattern, uint64_t stride, uint64_t count)
{
    if (count == 0)
        return (region){0};
    if (count == 1 || stride == 0)
        return pattern;
    if (region_hull(pattern).end <= stride) {
        band_builder out = {.memory = memory};
        bands_add_repeats(&out, 0, stride, count, pattern);
        return bands_finish(&out);
    }
    /* The repeats interleave. Two halves, which may share the middle one, make the whole. */
    region half = region_repeat(memory, pattern, stride, count - count / 2);
    return region_union(memory, half, region_shift(memory, half, stride * (count / 2)));
}

region region_of_set(arena *memory, const strided_set *set)
{
    region result = region_of_span(memory, 0, set->run);
    bool done[STRIDED_LEVELS] = {false};
    for (int round = 0; round < STRIDED_LEVELS; round++) {
        int next = 0;
        while (done[next])
            next++;
        for (int level = next + 1; level < STRIDED_LEVELS; level++)
            if (!done[level] && set->stride[level] < set->stride[next])
                next = level;
        done[next] = true;
        result = region_repeat(memory, result, set->stride[next], set->count[next]);
    }
    return region_shift(memory, result, set->start);
}
