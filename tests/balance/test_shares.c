/* Shares within their caps. */
#include "support/testing.h"

#include "balance/shares.h"

#include <math.h>
#include <string.h>

enum {
    MOST_DEVICES = 16
};

static void shares_keep_their_ratios_below_their_caps(void **state)
{
    (void)state;
    test_rng rng = {1};
    for (int trial = 0; trial < 2000; trial++) {
        uint32_t count = (uint32_t)test_random_between(&rng, 1, MOST_DEVICES);
        double wanted[MOST_DEVICES];
        double caps[MOST_DEVICES] = {0};
        double shares[MOST_DEVICES];
        double room = 0;
        for (uint32_t p = 0; p < count; p++) {
            wanted[p] = (double)test_random_between(&rng, p == 0, 5) * 1e300;
            caps[p] = (double)test_random_between(&rng, 0, 10) / 10;
            room += wanted[p] > 0 ? caps[p] : 0;
        }
        caps[0] += fmax(1 - room, 0);
        shares_fit(count, wanted, caps, shares);
        double sum = 0;
        for (uint32_t p = 0; p < count; p++) {
            assert_true(shares[p] <= caps[p] && (wanted[p] > 0 || shares[p] == 0));
            for (uint32_t q = 0; shares[p] < caps[p] && q < count; q++)
                assert_true(shares[q] * (wanted[p] / 1e300) <=
                            shares[p] * (wanted[q] / 1e300) + 1e-9);
            sum += shares[p];
        }
        assert_true(fabs(sum - 1) < 1e-9);
    }
}

static void room_caps_shares_and_in_the_end_decides_them(void **state)
{
    (void)state;
    const double rooms[] = {10, 30, 40};
    static const struct {
        double bytes, given[3], expected[3];
    } cases[] = {
        {5, {1, 1, 1}, {1, 1, 1}},
        {50, {1, 1, 0.5}, {0.2, 0.6, 0.5}},
        {100, {1, 1, 1}, {0.125, 0.375, 0.5}},
        {100, {1, 1, 0}, {0.25, 0.75, 0}},
    };
    for (size_t i = 0; i < 4; i++) {
        double caps[3];
        memcpy(caps, cases[i].given, sizeof caps);
        shares_cap_by_room(3, rooms, cases[i].bytes, caps);
        for (size_t p = 0; p < 3; p++)
            assert_true(fabs(caps[p] - cases[i].expected[p]) < 1e-12);
    }
    /* The middle partition keeps its share, but gets another fifth of the data. */
    assert_true(fabs(shares_moved(3, (double[]){0.2, 0.2, 0.6}, (double[]){0.5, 0.2, 0.3}) - 0.5) <
                1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shares_keep_their_ratios_below_their_caps),
        cmocka_unit_test(room_caps_shares_and_in_the_end_decides_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
