#include "ranks/sharing.h"
#include "support/testing.h"

enum {
    MOST_RANKS = 6
};

static void ranks_take_the_gpus_that_suit(void **state)
{
    (void)state;
    static const struct {
        gpu_offer offers[MOST_RANKS];
        uint64_t taken[MOST_RANKS];
    } cases[] = {
        /* Runs, as even as can be. */
        {{{0, 5, {1, 2, 3, 4, 5}}, {0, 5, {1, 2, 3, 4, 5}}}, {0x07, 0x18}},
        {{{0, 4, {1, 2, 3, 4}}, {0, 4, {1, 2, 3, 4}}, {0, 4, {1, 2, 3, 4}}}, {3, 4, 8}},
        /* Each sees its own. */
        {{{0, 1, {7}}, {0, 1, {8}}, {0, 2, {5, 6}}}, {1, 1, 3}},
        /* Too few. */
        {{{0, 2, {1, 2}}, {0, 2, {1, 2}}, {0, 2, {1, 2}}, {0, 2, {1, 2}}}, {1, 2, 1, 2}},
        /* Nodes that differ, and whose GPUs look alike. */
        {{{0, 2, {1, 2}}, {1, 3, {1, 2, 3}}, {0, 2, {1, 2}}}, {1, 7, 2}},
        /* One sees all, and a later one only the first; or they see them in other orders. */
        {{{0, 3, {1, 2, 3}}, {0, 1, {1}}}, {6, 1}},
        {{{0, 2, {1, 2}}, {0, 2, {2, 1}}}, {1, 1}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        uint32_t count = 0;
        uint64_t taken[MOST_RANKS] = {0};
        while (cases[i].offers[count].count)
            count++;
        sharing_deal(cases[i].offers, count, taken);
        assert_memory_equal(taken, cases[i].taken, sizeof taken);
        assert_int_equal(sharing_takers(cases[i].offers, count, taken, 0, 0), i == 3 ? 2 : 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(ranks_take_the_gpus_that_suit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
