/* Reading a region: its size, its runs and its strided sets. */
#include "plan/region.h"

#include "base/numbers.h"

#include "plan/bands.h"

uint64_t region_bytes(region set)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < set.count; i++) {
        const band *item = &set.bands[i];
        bytes += band_is_solid(item) ? item->end - item->start
                                     : item->repeats * region_bytes(item->pattern);
    }
    return bytes;
}

uint64_t region_runs(region set)
{
    uint64_t runs = 0;
    for (size_t i = 0; i < set.count; i++) {
        const band *item = &set.bands[i];
        runs += band_is_solid(item) ? 1 : item->repeats * region_runs(item->pattern);
    }
    return runs;
}

bool region_is_aligned(region set, uint64_t unit)
{
    for (size_t i = 0; i < set.count; i++) {
        const band *item = &set.bands[i];
        if (item->start % unit || item->end % unit || item->period % unit ||
            !region_is_aligned(item->pattern, unit))
            return false;
    }
    return true;
}

bool region_find(region set, uint64_t offset, span *run)
{
    const size_t before = region_bands_ending_by(set, offset);
    if (before == set.count || set.bands[before].start > offset)
        return false;
    const band *item = &set.bands[before];
    if (band_is_solid(item)) {
        *run = (span){item->start, item->end};
        return true;
    }
    uint64_t origin = offset - (offset - item->start) % item->period;
    if (!region_find(item->pattern, offset - origin, run))
        return false;
    *run = (span){origin + run->start, origin + run->end};
    return true;
}

static int depth_of(const band *item)
{
    int deepest = 0;
    for (size_t i = 0; i < item->pattern.count; i++) {
        int depth = 1 + depth_of(&item->pattern.bands[i]);
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest;
}

static void each_set_within(region set, strided_set around,
                            void (*visit)(void *user, const strided_set *set), void *user)
{
    for (size_t i = 0; i < set.count; i++) {
        const band *item = &set.bands[i];
        strided_set inner = around;
        inner.start += item->start;
        if (band_is_solid(item)) {
            inner.run = item->end - item->start;
            visit(user, &inner);
        } else if (depth_of(item) > STRIDED_LEVELS) {
            for (uint64_t repeat = 0; repeat < item->repeats; repeat++, inner.start += item->period)
                each_set_within(item->pattern, inner, visit, user);
        } else {
            for (int level = STRIDED_LEVELS - 1; level > 0; level--) {
                inner.stride[level] = inner.stride[level - 1];
                inner.count[level] = inner.count[level - 1];
            }
            inner.stride[0] = item->period;
            inner.count[0] = item->repeats;
            each_set_within(item->pattern, inner, visit, user);
        }
    }
}

void region_each_set(region set, void (*visit)(void *user, const strided_set *set), void *user)
{
    each_set_within(set, (strided_set){.count = {1, 1, 1}}, visit, user);
}

static bool has_gap_over(const band *item, uint64_t gap)
{
    return item->period - region_hull(item->pattern).end > gap ||
           region_has_gap_over(item->pattern, gap);
}

bool region_has_gap_over(region set, uint64_t gap)
{
    for (size_t i = 0; i < set.count; i++)
        if (has_gap_over(&set.bands[i], gap) ||
            (i > 0 && set.bands[i].start - set.bands[i - 1].end > gap))
            return true;
    return false;
}

static void each_cluster_from(region set, uint64_t origin, uint64_t gap,
                              void (*visit)(void *user, span cluster), void *user)
{
    for (size_t i = 0; i < set.count; i++) {
        const band *item = &set.bands[i];
        if (!has_gap_over(item, gap)) {
            visit(user, (span){origin + item->start, origin + item->end});
            continue;
        }
        for (uint64_t repeat = 0; repeat < item->repeats; repeat++)
            each_cluster_from(item->pattern, origin + item->start + repeat * item->period, gap,
                              visit, user);
    }
}

void region_each_cluster(region set, uint64_t gap, void (*visit)(void *user, span cluster),
                         void *user)
{
    each_cluster_from(set, 0, gap, visit, user);
}

uint64_t region_hash(uint64_t hash, region set)
{
    span hull = region_hull(set);
    return hash_word(hash_word(hash_word(hash, hull.start), hull.end), region_bytes(set));
}
