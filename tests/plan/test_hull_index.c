/* Holds the index against a look at every region. */
#include "support/testing.h"

#include "plan/hull_index.h"

enum {
    MOST_REGIONS = 21
};

static region random_span(test_rng *rng, arena *memory)
{
    const uint64_t start = (uint64_t)test_random_between(rng, 0, 60);
    return region_of_span(memory, start, start + (uint64_t)test_random_between(rng, 0, 6));
}

static void searches_find_the_nearest_that_meets(void **state)
{
    (void)state;
    test_rng rng = {1};
    for (uint32_t round = 0; round < 2000; round++) {
        arena memory = {0};
        region regions[MOST_REGIONS];
        const uint32_t count = 1 + round % MOST_REGIONS, changed = round / 7 % count;
        for (uint32_t i = 0; i < count; i++)
            regions[i] = random_span(&rng, &memory);
        hull_index index = hull_index_of(&memory, regions, count);
        regions[changed] = random_span(&rng, &memory);
        hull_index_set(&index, changed, regions[changed]);

        const region wanted = random_span(&rng, &memory);
        uint32_t previous = HULL_NONE, next = HULL_NONE;
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t mirrored = count - 1 - i;
            previous = region_meets(&memory, regions[i], wanted) ? i : previous;
            next = region_meets(&memory, regions[mirrored], wanted) ? mirrored : next;
            assert_int_equal(hull_index_previous(&index, wanted, i + 1), previous);
            assert_int_equal(hull_index_next(&index, wanted, mirrored), next);
        }
        arena_release(&memory);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(searches_find_the_nearest_that_meets)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
