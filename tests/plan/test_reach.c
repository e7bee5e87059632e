/* Holds declared reaches against a model that visits each of a piece's cells. */
#include "support/testing.h"

#include "base/numbers.h"
#include "plan/reach.h"

enum {
    LARGEST_SIDE = 9
};

typedef struct trial {
    array_layout layout;
    reach_rule rule;
    block_range blocks;
    bool cells[LARGEST_SIDE][LARGEST_SIDE][LARGEST_SIDE];
} trial;

static bool on_axis(const trial *test, int axis, int64_t *at)
{
    int64_t size = (int64_t)test->layout.shape[axis];
    if (test->rule.periodic[axis])
        *at = (*at % size + size) % size;
    return *at >= 0 && *at < size;
}

static void mark_around(trial *test, const int64_t cell[3])
{
    const int64_t reach[3] = {(int64_t)test->rule.reach[0], (int64_t)test->rule.reach[1],
                              (int64_t)test->rule.reach[2]};
    for (int64_t dz = -reach[2]; dz <= reach[2]; dz++)
        for (int64_t dy = -reach[1]; dy <= reach[1]; dy++)
            for (int64_t dx = -reach[0]; dx <= reach[0]; dx++) {
                int64_t at[3] = {cell[0] + dx, cell[1] + dy, cell[2] + dz};
                if (on_axis(test, 0, &at[0]) && on_axis(test, 1, &at[1]) &&
                    on_axis(test, 2, &at[2]))
                    test->cells[at[2]][at[1]][at[0]] = true;
            }
}

static void mark_footprint(trial *test)
{
    cell_box own = layout_domain(&test->layout);
    int64_t total = own.high[0] * own.high[1] * own.high[2];
    for (int axis = 0; axis < 3; axis++) {
        int64_t step = (int64_t)test->rule.cells_per_block[axis];
        if (!step)
            continue;
        own.low[axis] = test->rule.origin[axis] + test->blocks.first[axis] * step;
        own.high[axis] = own.low[axis] + test->blocks.count[axis] * step;
    }
    int64_t at[3];
    if (test->rule.flat) {
        for (int64_t i = max_i64(own.low[0], 0); i < min_i64(own.high[0], total); i++) {
            layout_cell_at(&test->layout, (uint64_t)i * test->layout.element_size, at);
            mark_around(test, at);
            int64_t reach = (int64_t)test->rule.reach[0];
            for (int64_t j = max_i64(i - reach, 0); j < min_i64(i + reach + 1, total); j++) {
                layout_cell_at(&test->layout, (uint64_t)j * test->layout.element_size, at);
                test->cells[at[2]][at[1]][at[0]] = true;
            }
        }
        return;
    }
    for (at[2] = own.low[2]; at[2] < own.high[2]; at[2]++)
        for (at[1] = own.low[1]; at[1] < own.high[1]; at[1]++)
            for (at[0] = own.low[0]; at[0] < own.high[0]; at[0]++)
                mark_around(test, at);
}

static void random_trial(test_rng *rng, trial *test)
{
    *test = (trial){.layout.element_size = (uint64_t)test_random_between(rng, 1, 5),
                    .rule.flat = test_random(rng) % 3 == 0};
    for (int axis = 0; axis < 3; axis++) {
        test->layout.shape[axis] = (uint64_t)test_random_between(rng, 1, LARGEST_SIDE);
        test->rule.cells_per_block[axis] = (uint64_t)test_random_between(rng, 0, 3);
        test->rule.origin[axis] = test_random_between(rng, -2, 2);
        test->rule.reach[axis] = (uint64_t)test_random_between(rng, 0, 2);
        test->rule.periodic[axis] = test_random(rng) % 2;
        test->blocks.first[axis] = (uint32_t)test_random_between(rng, 0, 3);
        test->blocks.count[axis] = (uint32_t)test_random_between(rng, 1, 3);
    }
    if (test->rule.flat)
        test->rule.cells_per_block[0] = (uint64_t)test_random_between(rng, 1, 60);
}

static void reaches_match_the_model(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 3000; seed++) {
        test_rng rng = {seed};
        trial test;
        random_trial(&rng, &test);
        mark_footprint(&test);
        arena memory = {0};
        region set = reach_region(&memory, &test.layout, &test.rule, &test.blocks);
        assert_true(region_hull(set).end <= layout_bytes(&test.layout));
        for (uint64_t offset = 0; offset < layout_bytes(&test.layout); offset++) {
            int64_t at[3];
            span run;
            layout_cell_at(&test.layout, offset, at);
            assert_int_equal(region_find(set, offset, &run), test.cells[at[2]][at[1]][at[0]]);
        }
        arena_release(&memory);
    }
}

static void blocks_far_outside_touch_nothing(void **state)
{
    (void)state;
    arena memory = {0};
    array_layout layout = {.shape = {100, 1, 1}, .element_size = 4};
    reach_rule rule = {.cells_per_block = {REACH_MOST_CELLS}, .reach = {REACH_MOST_CELLS}};
    block_range blocks = {.first = {1 << 16}, .count = {1 << 30, 1, 1}};
    assert_true(region_is_empty(reach_region(&memory, &layout, &rule, &blocks)));
    arena_release(&memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reaches_match_the_model),
        cmocka_unit_test(blocks_far_outside_touch_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
