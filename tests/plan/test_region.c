/* Holds the region algebra against a model with one flag for each byte. */
#include "support/testing.h"

#include "base/numbers.h"
#include "plan/frame.h"

#include <string.h>

enum {
    SPACE = 1500,
    SEEDS = 4000
};

typedef struct sample {
    region set;
    uint8_t flags[SPACE];
} sample;

static uint64_t pick(test_rng *rng, int64_t low, int64_t high)
{
    return (uint64_t)test_random_between(rng, low, high);
}

static void count_set(void *user, const strided_set *set)
{
    uint8_t *counts = user;
    for (uint64_t k = 0; k < set->count[2]; k++)
        for (uint64_t j = 0; j < set->count[1]; j++)
            for (uint64_t i = 0; i < set->count[0]; i++)
                for (uint64_t byte = 0; byte < set->run; byte++) {
                    uint64_t at = set->start + i * set->stride[0] + j * set->stride[1] +
                                  k * set->stride[2] + byte;
                    if (at >= SPACE)
                        fail_msg("a set leaves the space");
                    else
                        counts[at] = counts[at] ? 2 : 1;
                }
}

/* Strides often come from a short list, so that sets share periods, as those of one array do. */
static strided_set random_set(test_rng *rng)
{
    static const uint64_t common[] = {2, 4, 6, 12, 24, 72, 144};
    strided_set set = {.start = pick(rng, 0, SPACE / 3), .run = pick(rng, 1, 9)};
    if (pick(rng, 0, 7) == 0)
        set.run = pick(rng, 0, SPACE / 2);
    uint64_t room = SPACE - set.start - set.run;
    for (int level = 0; level < STRIDED_LEVELS; level++) {
        uint64_t stride = pick(rng, 0, 2) ? common[pick(rng, 0, 6)] : pick(rng, 1, 100);
        set.stride[level] = stride;
        uint64_t most = min_u64(room / stride, level ? 9 : SPACE);
        set.count[level] = pick(rng, 0, 2) ? 1 + pick(rng, 0, (int64_t)most) : 1;
        room -= (set.count[level] - 1) * stride;
    }
    return set;
}

static void random_sample(test_rng *rng, arena *memory, int depth, sample *result)
{
    if (depth == 0) {
        strided_set set = random_set(rng);
        *result = (sample){.set = region_of_set(memory, &set)};
        count_set(result->flags, &set);
        for (size_t i = 0; i < SPACE; i++)
            result->flags[i] = result->flags[i] != 0;
        return;
    }
    sample other;
    random_sample(rng, memory, depth - 1, result);
    random_sample(rng, memory, (int)pick(rng, 0, depth - 1), &other);
    uint64_t operation = pick(rng, 0, 2);
    region (*const operations[])(arena *, region, region) = {region_union, region_intersect,
                                                             region_subtract};
    result->set = operations[operation](memory, result->set, other.set);
    for (size_t i = 0; i < SPACE; i++) {
        const bool outcomes[] = {result->flags[i] || other.flags[i],
                                 result->flags[i] && other.flags[i],
                                 result->flags[i] && !other.flags[i]};
        result->flags[i] = outcomes[operation];
    }
}

static void assert_is(region set, const uint8_t *flags)
{
    uint8_t counts[SPACE] = {0};
    region_each_set(set, count_set, counts);
    assert_memory_equal(counts, flags, SPACE);

    uint64_t bytes = 0;
    span hull = {0, 0};
    for (uint64_t at = 0; at < SPACE; at++) {
        span run = {0, 0};
        assert_int_equal(region_find(set, at, &run), flags[at]);
        if (!flags[at])
            continue;
        assert_true(run.start <= at && at < run.end);
        if (at == run.start || at + 1 == run.end)
            assert_null(memchr(flags + run.start, 0, run.end - run.start));
        hull = (span){bytes++ ? hull.start : at, at + 1};
    }
    assert_int_equal(region_bytes(set), bytes);
    assert_int_equal(region_hull(set).start, hull.start);
    assert_int_equal(region_hull(set).end, hull.end);
}

static void operations_match_the_model(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        test_rng rng = {seed};
        arena memory = {0};
        arena elsewhere = {0};
        sample a;
        sample b;
        random_sample(&rng, &memory, (int)(seed % 4), &a);
        random_sample(&rng, &memory, (int)(seed % 2), &b);
        bool meet = false;
        for (size_t i = 0; i < SPACE; i++)
            meet = meet || (a.flags[i] && b.flags[i]);
        assert_int_equal(region_meets(&memory, a.set, b.set), meet);
        assert_int_equal(region_equal(&memory, a.set, b.set), memcmp(a.flags, b.flags, SPACE) == 0);

        region rebuilt = region_union(&memory, region_subtract(&memory, a.set, b.set),
                                      region_intersect(&memory, b.set, a.set));
        assert_true(region_equal(&memory, rebuilt, a.set));

        region there = region_shift(&memory, a.set, 1ULL << 40);
        region copy = region_copy(&elsewhere, region_shift(&memory, there, 0 - (1ULL << 40)));
        assert_false(memory.failed);
        arena_release(&memory);
        assert_is(copy, a.flags);
        arena_release(&elsewhere);
    }
}

static void gaps_and_alignment_match_the_model(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS / 4; seed++) {
        test_rng rng = {seed};
        arena memory = {0};
        sample a;
        random_sample(&rng, &memory, (int)(seed % 3), &a);
        uint64_t widest = 0;
        span hull = region_hull(a.set);
        for (uint64_t at = hull.start, gap = 0; at < hull.end; at++) {
            gap = a.flags[at] ? 0 : gap + 1;
            widest = max_u64(widest, gap);
        }
        assert_false(region_has_gap_over(a.set, widest));
        assert_true(widest == 0 || region_has_gap_over(a.set, widest - 1));

        const uint64_t unit = 2 + 2 * (seed % 2);
        region snapped = region_snapped(&memory, a.set, unit);
        assert_true(region_is_aligned(snapped, unit));
        assert_true(!region_is_aligned(a.set, unit) || region_equal(&memory, a.set, snapped));
        for (uint64_t at = 0; at < SPACE; at++) {
            span run;
            bool whole = region_find(snapped, at - at % unit, &run);
            assert_int_equal(region_find(snapped, at, &run), whole);
            assert_true(!whole || a.flags[at - at % unit]);
        }
        arena_release(&memory);
    }
}

typedef struct cluster_check {
    const uint8_t *flags;
    uint64_t gap, end, bytes;
} cluster_check;

static void check_cluster(void *user, span cluster)
{
    cluster_check *check = user;
    assert_true(cluster.start >= check->end);
    check->end = cluster.end;
    uint64_t gap = 0;
    for (uint64_t at = cluster.start; at < cluster.end; at++) {
        gap = check->flags[at] ? 0 : gap + 1;
        check->bytes += check->flags[at];
        assert_true(gap <= check->gap);
    }
}

static void clusters_cover_a_region_and_skip_wide_gaps(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS / 4; seed++) {
        test_rng rng = {seed};
        arena memory = {0};
        sample a;
        random_sample(&rng, &memory, 1, &a);
        cluster_check check = {.flags = a.flags, .gap = pick(&rng, 0, 40)};
        region_each_cluster(a.set, check.gap, check_cluster, &check);
        assert_int_equal(check.bytes, region_bytes(a.set));
        arena_release(&memory);
    }
}

static frame random_frame(test_rng *rng, frame_extent extent)
{
    uint64_t row = extent.size[0] + pick(rng, 0, 1) * pick(rng, 0, 3);
    return (frame){pick(rng, 0, 50), row, row * (extent.size[1] + pick(rng, 0, 1))};
}

static void frames_move_each_byte_to_its_place(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        test_rng rng = {seed};
        arena memory = {0};
        frame_extent extent = {{pick(&rng, 1, 12), pick(&rng, 1, 9), pick(&rng, 1, 9)}};
        frame own = random_frame(&rng, extent);
        frame other = random_frame(&rng, extent);
        sample a;
        random_sample(&rng, &memory, (int)(seed % 2), &a);
        region part = region_intersect(&memory, a.set, frame_region(&memory, own, extent));

        uint8_t source[SPACE];
        uint8_t expected[SPACE] = {0};
        uint8_t moved[SPACE] = {0};
        uint8_t flags[SPACE] = {0};
        test_random_bytes(&rng, source, SPACE);
        for (uint64_t z = 0; z < extent.size[2]; z++)
            for (uint64_t y = 0; y < extent.size[1]; y++)
                for (uint64_t x = 0; x < extent.size[0]; x++) {
                    uint64_t from = own.start + x + y * own.row + z * own.plane;
                    uint64_t to = other.start + x + y * other.row + z * other.plane;
                    flags[to] = a.flags[from];
                    expected[to] = a.flags[from] ? source[from] : 0;
                }
        assert_is(frame_translate(&memory, part, own, other), flags);

        copy_list copies = {0};
        frame_copies(&memory, part, own, other, own, &copies);
        for (size_t i = 0; i < copies.count; i++) {
            copies.items[i].to.start += address_of(moved);
            copies.items[i].from.start += address_of(source);
            strided_copy_on_host(&copies.items[i]);
        }
        assert_memory_equal(moved, expected, SPACE);
        arena_release(&memory);
    }
}

/* The arena's limit would stop any algorithm that visited the 2^28 rows. */
static void boxes_of_a_huge_array_stay_small(void **state)
{
    (void)state;
    const int64_t side = 1 << 14;
    const frame array = {0, 1 << 14, 1 << 28};
    for (uint64_t seed = 0; seed < 200; seed++) {
        test_rng rng = {seed};
        arena memory = {.limit = MIB};
        region boxes[3];
        for (int i = 0; i < 3; i++) {
            frame place = array;
            place.start = pick(&rng, 0, side / 2) + pick(&rng, 0, side / 2) * array.row +
                          pick(&rng, 0, side / 2) * array.plane;
            frame_extent extent = {
                {pick(&rng, 1, side / 2), pick(&rng, 1, side / 2), pick(&rng, 1, side / 2)}};
            boxes[i] = frame_region(&memory, place, extent);
        }
        region both = region_union(&memory, boxes[0], boxes[1]);
        region rest = region_subtract(&memory, both, boxes[2]);
        assert_int_equal(region_bytes(rest) +
                             region_bytes(region_intersect(&memory, both, boxes[2])),
                         region_bytes(both));
        copy_list copies = {0};
        frame_copies(&memory, rest, array, (frame){0, 1 << 15, 1 << 30}, array, &copies);
        assert_false(memory.failed);
        assert_in_range(copies.count, 0, 100);
        arena_release(&memory);
    }
}

static void an_exhausted_arena_ends_the_work(void **state)
{
    (void)state;
    arena memory = {.limit = MIB};
    strided_set one = {.run = 1, .stride = {1000003}, .count = {1 << 30, 1, 1}};
    strided_set two = {.run = 1, .stride = {999983}, .count = {1 << 30, 1, 1}};
    region_union(&memory, region_of_set(&memory, &one), region_of_set(&memory, &two));
    assert_true(memory.failed);
    arena_release(&memory);
}

/* Such as a plane of a stencil's reads: some narrow rows either side of the full ones. */
static void a_pattern_of_many_runs_joins_its_own_repeats(void **state)
{
    (void)state;
    const uint64_t period = 1000;
    arena memory = {0};
    region plane = {0};
    for (uint64_t run = 0; run < 9; run++)
        plane =
            region_union(&memory, plane, region_of_span(&memory, 50 * run, 50 * run + 10 + run));
    region all = region_repeat(&memory, plane, period, 100);
    for (uint64_t more = 100; more < 108; more++)
        all = region_union(&memory, all, region_shift(&memory, plane, more * period));
    assert_int_equal(all.count, 1);
    assert_int_equal(region_runs(all), 9 * 108);
    arena_release(&memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pattern_of_many_runs_joins_its_own_repeats),
        cmocka_unit_test(operations_match_the_model),
        cmocka_unit_test(gaps_and_alignment_match_the_model),
        cmocka_unit_test(clusters_cover_a_region_and_skip_wide_gaps),
        cmocka_unit_test(frames_move_each_byte_to_its_place),
        cmocka_unit_test(boxes_of_a_huge_array_stay_small),
        cmocka_unit_test(an_exhausted_arena_ends_the_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
