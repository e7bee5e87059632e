#include "plan/bands.h"

#include "base/numbers.h"

/* How many bands a pattern may have and still be recognised beside its own repeats. */
enum {
    LONGEST_ABSORBED_PATTERN = 16
};

static const span EVERYWHERE = {0, UINT64_MAX};

void bands_add_run(band_builder *out, uint64_t start, uint64_t end)
{
    if (start >= end)
        return;
    band *last = out->list.count ? &out->list.items[out->list.count - 1] : NULL;
    if (last && band_is_solid(last) && last->end == start)
        last->end = end;
    else
        ARENA_PUSH(out->memory, &out->list, (band){.start = start, .end = end, .repeats = 1});
}

/* A pattern that touches both ends of its period is cut after its first run instead, so that runs
 * which join across periods become one. */
static void add_rotated(band_builder *out, uint64_t start, uint64_t period, uint64_t repeats,
                        region pattern)
{
    span first = {0, 0};
    region_find(pattern, 0, &first);
    uint64_t cut = first.end;
    while (region_find(pattern, cut, &first))
        cut = first.end;
    if (cut == period) {
        bands_add_run(out, start, start + period * repeats);
        return;
    }
    band_builder rotated = {.memory = out->memory};
    bands_add_clipped(&rotated, pattern, (span){cut, period}, 0 - cut);
    bands_add_run(&rotated, period - cut, period);

    bands_add_run(out, start, start + cut);
    bands_add_repeats(out, start + cut, period, repeats - 1, bands_finish(&rotated));
    bands_add_clipped(out, pattern, (span){cut, period}, start + period * (repeats - 1));
}

void bands_add_repeats(band_builder *out, uint64_t start, uint64_t period, uint64_t repeats,
                       region pattern)
{
    if (region_is_empty(pattern) || repeats == 0 || out->memory->failed)
        return;
    span hull = region_hull(pattern);
    const band *inner = pattern.bands;
    if (repeats == 1) {
        bands_add_clipped(out, pattern, EVERYWHERE, start);
    } else if (hull.start > 0) {
        bands_add_repeats(out, start + hull.start, period, repeats,
                          bands_clip(out->memory, pattern, EVERYWHERE, 0 - hull.start));
    } else if (hull.end == period) {
        add_rotated(out, start, period, repeats, pattern);
    } else if (pattern.count == 1 && inner->period * inner->repeats == period) {
        bands_add_repeats(out, start, inner->period, inner->repeats * repeats, inner->pattern);
    } else {
        ARENA_PUSH(out->memory, &out->list,
                   (band){.start = start,
                          .end = start + period * (repeats - 1) + hull.end,
                          .repeats = repeats,
                          .period = period,
                          .pattern = pattern});
    }
}

static void add_clipped_repeats(band_builder *out, const band *item, span window, uint64_t shift)
{
    uint64_t low = max_u64(window.start, item->start) - item->start;
    uint64_t high = min_u64(window.end, item->end) - item->start;
    uint64_t period = item->period;
    uint64_t extent = region_hull(item->pattern).end;
    uint64_t origin = item->start + shift;
    uint64_t first_whole = divide_up(low, period);
    uint64_t end_whole = high >= extent ? (high - extent) / period + 1 : 0;

    if (low % period) {
        uint64_t at = low - low % period;
        bands_add_clipped(out, item->pattern, (span){low - at, high - at}, origin + at);
    }
    if (end_whole < first_whole)
        return;
    bands_add_repeats(out, origin + first_whole * period, period, end_whole - first_whole,
                      item->pattern);
    uint64_t at = end_whole * period;
    if (at < high)
        bands_add_clipped(out, item->pattern, (span){0, high - at}, origin + at);
}

void bands_add_clipped(band_builder *out, region set, span window, uint64_t shift)
{
    for (size_t i = 0; i < set.count && set.bands[i].start < window.end; i++) {
        const band *item = &set.bands[i];
        if (item->end <= window.start)
            continue;
        if (band_is_solid(item))
            bands_add_run(out, max_u64(item->start, window.start) + shift,
                          min_u64(item->end, window.end) + shift);
        else
            add_clipped_repeats(out, item, window, shift);
    }
}

static bool matches_shifted(const band *items, region pattern, uint64_t shift)
{
    for (size_t i = 0; i < pattern.count; i++) {
        const band *a = &items[i];
        const band *b = &pattern.bands[i];
        if (a->start != b->start + shift || a->end != b->end + shift || a->repeats != b->repeats ||
            a->period != b->period || !region_is_twin(a->pattern, b->pattern))
            return false;
    }
    return true;
}

bool region_is_twin(region a, region b)
{
    return a.count == b.count && (a.bands == b.bands || matches_shifted(a.bands, b, 0));
}

static uint64_t next_repeat(const band *item)
{
    return item->start + item->period * item->repeats;
}

/* Each of these folds the end of a list into fewer bands, and returns how many it saved. */

static size_t absorb_earlier(band *items, size_t count)
{
    band last = items[count - 1];
    if (band_is_solid(&last) || count < 2)
        return 0;
    band *before = &items[count - 2];
    if (before->period == last.period && next_repeat(before) == last.start &&
        region_is_twin(before->pattern, last.pattern)) {
        before->repeats += last.repeats;
        before->end = last.end;
        return 1;
    }
    size_t length = last.pattern.count;
    if (length >= count ||
        !matches_shifted(&items[count - 1 - length], last.pattern, last.start - last.period))
        return 0;
    last.start -= last.period;
    last.repeats++;
    items[count - 1 - length] = last;
    return length;
}

static size_t absorb_later(band *items, size_t count)
{
    for (size_t length = 1; length < count && length <= LONGEST_ABSORBED_PATTERN; length++) {
        band *item = &items[count - 1 - length];
        if (item->pattern.count == length &&
            matches_shifted(item + 1, item->pattern, next_repeat(item))) {
            item->repeats++;
            item->end += item->period;
            return length;
        }
    }
    return 0;
}

region bands_finish(band_builder *out)
{
    band *items = out->list.items;
    size_t kept = 0;
    for (size_t i = 0; i < out->list.count; i++) {
        items[kept++] = items[i];
        size_t saved = 0;
        do {
            saved = absorb_earlier(items, kept);
            if (!saved)
                saved = absorb_later(items, kept);
            kept -= saved;
        } while (saved);
    }
    arena_shrink(out->memory, items, out->list.capacity, kept, sizeof *items);
    return (region){items, kept};
}

region bands_clip(arena *memory, region set, span window, uint64_t shift)
{
    band_builder out = {.memory = memory};
    bands_add_clipped(&out, set, window, shift);
    return bands_finish(&out);
}
