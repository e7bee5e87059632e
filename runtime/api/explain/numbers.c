/* A set of numbers along one axis, in words. */
#include "api/explain/slabs.h"
#include "api/explain/words.h"

#include "base/numbers.h"
#include "compile/text.h"

#include <inttypes.h>

enum {
    MOST_LISTED = 3
};

/* One more than can be listed. */
typedef struct first_runs {
    span items[MOST_LISTED + 1];
    size_t count;
} first_runs;

static first_runs runs_of(arena *memory, region set)
{
    first_runs runs = {0};
    while (runs.count < COUNT_OF(runs.items) && !region_is_empty(set)) {
        span hull = region_hull(set);
        region gaps =
            region_subtract(memory, region_of_span(memory, hull.start, hull.end + 1), set);
        uint64_t end = region_hull(gaps).start;
        runs.items[runs.count++] = (span){hull.start, end};
        set = slabs_clip(memory, set, end, hull.end);
    }
    return runs;
}

static const char *list_of(arena *memory, const first_runs *runs, const char *noun, int64_t origin)
{
    bool is_one = runs->count == 1 && runs->items[0].end - runs->items[0].start == 1;
    const char *text = text_format(memory, "%s%s", noun, is_one ? "" : "s");
    for (size_t i = 0; i < runs->count; i++) {
        int64_t first = origin + (int64_t)runs->items[i].start;
        int64_t last = origin + (int64_t)runs->items[i].end - 1;
        const char *joint = i + 1 < runs->count ? ", " : " and ";
        text = text_format(memory, "%s%s%" PRId64, text, i ? joint : " ", first);
        if (last > first)
            text = text_format(memory, "%s%s%" PRId64, text, first < 0 ? " to " : "-", last);
    }
    return text;
}

static const char *ordinal(arena *memory, uint64_t number)
{
    static const char *const endings[] = {"th", "st", "nd", "rd"};
    if (number <= 3)
        return number == 2 ? "second" : "third";
    bool is_plain = number % 10 >= COUNT_OF(endings) || number / 10 % 10 == 1;
    return text_format(memory, "%" PRIu64 "%s", number, endings[is_plain ? 0 : number % 10]);
}

/* NULL unless the set is a short pattern with this period, from its first number to its last. */
static const char *as_pattern(arena *memory, region set, const numbering *axis, uint64_t period)
{
    span hull = region_hull(set);
    if (period < 2 || period >= hull.end - hull.start)
        return NULL;
    uint64_t turn = hull.start / period;
    region pattern = region_union(memory, slabs_section(memory, set, period, turn),
                                  slabs_section(memory, set, period, turn + 1));
    first_runs runs = runs_of(memory, pattern);
    if (runs.count > MOST_LISTED)
        return NULL;
    region endless = slabs_repeated(memory, pattern, period, divide_up(axis->count, period));
    if (!region_equal(memory, slabs_clip(memory, endless, hull.start, hull.end), set))
        return NULL;

    const char *ends =
        text_format(memory, " from %" PRIu64 " to %" PRIu64, hull.start, hull.end - 1);
    if (region_bytes(pattern) == 1)
        return text_format(memory, "every %s %s%s", ordinal(memory, period), axis->noun, ends);
    bool is_throughout = region_equal(memory, slabs_clip(memory, endless, 0, axis->count), set);
    return text_format(memory, "%s of every %" PRIu64 "%s", list_of(memory, &runs, axis->noun, 0),
                       period, is_throughout ? "" : ends);
}

static uint64_t longest_band_period(region set)
{
    band longest = {0};
    for (size_t i = 0; i < set.count; i++)
        if (set.bands[i].repeats > longest.repeats)
            longest = set.bands[i];
    return longest.period;
}

const char *numbers_in_words(arena *memory, region numbers, const numbering *axis)
{
    first_runs runs = runs_of(memory, numbers);
    if (runs.count <= MOST_LISTED)
        return list_of(memory, &runs, axis->noun, axis->first);
    /* The first run may be cut short, so it does not tell the period. */
    const uint64_t periods[] = {runs.items[2].start - runs.items[1].start,
                                runs.items[3].start - runs.items[1].start,
                                longest_band_period(numbers)};
    const char *text = NULL;
    for (size_t i = 0; !text && axis->first == 0 && i < COUNT_OF(periods); i++)
        text = as_pattern(memory, numbers, axis, periods[i]);
    return text;
}
