/* The balancer, on modelled devices whose timings are noisy and come late. */
#include "support/testing.h"

#include "balance/balancer.h"
#include "base/numbers.h"

#include <math.h>
#include <string.h>

enum {
    MOST_DEVICES = 16,
    KERNELS = 2,
    /* How far the host runs ahead of the devices when nothing holds it back. */
    HOST_LEAD = 2000,
    MOST_PENDING = 256,
};

/* The part of a launch's work that lies before a place in its grid, both from 0 to 1. */
typedef double (*work_spread)(double place);

typedef struct late_timing {
    timing_order order;
    uint64_t launch;
    piece_timing pieces[MOST_DEVICES];
} late_timing;

typedef struct machine {
    uint32_t count;
    double speeds[KERNELS][MOST_DEVICES];
    work_spread profile;
    double seconds;              /* of a launch on a device of speed 1 */
    double floors[MOST_DEVICES]; /* below which no piece's time goes */
    double noise, spike_chance;
    double seconds_to_move_all;
    double shares[MOST_DEVICES], caps[MOST_DEVICES], guessed[MOST_DEVICES];

    test_rng rng;
    arena memory;
    balancer control;
    late_timing pending[MOST_PENDING];
    uint64_t asked, answered;
    uint64_t launches, changes, latest_change, waits;
} machine;

static double even_work(double place)
{
    return place;
}

static double triangular_work(double place)
{
    return place * place;
}

/* Nine tenths of it lie in about a tenth of the grid. */
static double work_with_a_hot_spot(double place)
{
    double from = tanh(-0.17 * 25);
    return 0.1 * place + 0.9 * (tanh((place - 0.17) * 25) - from) / (tanh(0.83 * 25) - from);
}

static double chance(machine *gpus)
{
    return (double)(test_random(&gpus->rng) >> 11) * 0x1p-53;
}

/* Of equal devices, with equal shares. */
static machine *machine_of(uint32_t count, uint64_t seed)
{
    static machine gpus;
    arena_release(&gpus.memory);
    gpus = (machine){.count = count,
                     .profile = even_work,
                     .seconds = 2e-3 * count,
                     .noise = 0.01,
                     .spike_chance = 0.02,
                     .seconds_to_move_all = 0.01,
                     .rng = {seed}};
    for (uint32_t p = 0; p < count; p++) {
        gpus.speeds[0][p] = gpus.speeds[1][p] = gpus.caps[p] = gpus.guessed[p] = 1;
        gpus.shares[p] = 1.0 / count;
    }
    balancer_create(&gpus.control, &gpus.memory, count);
    return &gpus;
}

static double true_seconds(const machine *gpus, int kernel, piece_timing *pieces)
{
    double start = 0;
    double longest = 0;
    for (uint32_t p = 0; p < gpus->count; p++) {
        double work = gpus->profile(start + gpus->shares[p]) - gpus->profile(start);
        double seconds = fmax(gpus->seconds * work / gpus->speeds[kernel][p], gpus->floors[p]);
        if (pieces)
            pieces[p] = (piece_timing){gpus->shares[p], seconds, 0};
        longest = fmax(longest, seconds);
        start += gpus->shares[p];
    }
    return longest;
}

/* Of the devices' summed speed. */
static double efficiency(const machine *gpus, int kernel)
{
    double speed = 0;
    for (uint32_t p = 0; p < gpus->count; p++)
        speed += gpus->speeds[kernel][p];
    return gpus->seconds / speed / true_seconds(gpus, kernel, NULL);
}

static void decide(machine *gpus)
{
    bool waits = balancer_is_waiting(&gpus->control);
    gpus->waits += waits;
    for (; gpus->answered < gpus->asked; gpus->answered++) {
        const late_timing *late = &gpus->pending[gpus->answered % MOST_PENDING];
        if (late->launch + (waits ? LAUNCHES_AHEAD : HOST_LEAD) > gpus->launches)
            break;
        rates_add(&gpus->control.rates, late->order, late->pieces);
    }
    double next[MOST_DEVICES];
    if (!balancer_decide(
            &gpus->control,
            &(balancer_terms){gpus->shares, gpus->caps, gpus->guessed, gpus->seconds_to_move_all},
            next))
        return;
    double sum = 0;
    for (uint32_t p = 0; p < gpus->count; p++) {
        assert_true(next[p] >= 0 && next[p] <= gpus->caps[p] + 1e-12);
        sum += gpus->shares[p] = next[p];
    }
    assert_true(fabs(sum - 1) < 1e-9);
    gpus->changes++;
    gpus->latest_change = gpus->launches;
}

static void launch_as(machine *gpus, int kernel, uint64_t key)
{
    decide(gpus);
    gpus->launches++;
    late_timing *late = &gpus->pending[gpus->asked % MOST_PENDING];
    if (!balancer_note_launch(&gpus->control, key, &late->order))
        return;
    assert_true(++gpus->asked - gpus->answered < MOST_PENDING);
    late->launch = gpus->launches;
    true_seconds(gpus, kernel, late->pieces);
    for (uint32_t p = 0; p < gpus->count; p++)
        late->pieces[p].seconds *= 1 + gpus->noise * chance(gpus) +
                                   (chance(gpus) < gpus->spike_chance ? 2 * chance(gpus) : 0);
}

static void run(machine *gpus, int kernel, uint64_t launches)
{
    for (uint64_t i = 0; i < launches; i++)
        launch_as(gpus, kernel, (uint64_t)kernel);
}

static void assert_efficient(const machine *gpus, double least)
{
    if (efficiency(gpus, 0) < least)
        fail_msg("%u devices are at %.3f of their speed after %zu changes", gpus->count,
                 efficiency(gpus, 0), (size_t)gpus->changes);
}

static void assert_stays(machine *gpus, uint64_t launches)
{
    uint64_t changes = gpus->changes;
    run(gpus, 0, launches);
    assert_int_equal(gpus->changes, changes);
}

static void unequal_devices_are_balanced_within_50_steps_and_stay_so(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < 300; seed++) {
        machine *gpus = machine_of(2 + seed % (MOST_DEVICES - 1), seed);
        for (uint32_t p = 0; p < gpus->count; p++)
            gpus->speeds[0][p] = 1 + 7 * chance(gpus);
        run(gpus, 0, 50);
        assert_efficient(gpus, 0.95);
        run(gpus, 0, 5000);
        assert_in_range(gpus->changes, 0, 3);
    }
}

static void equal_devices_are_never_disturbed(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < 30; seed++) {
        machine *gpus = machine_of(2 + seed % (MOST_DEVICES - 1), seed);
        gpus->noise = seed % 2 ? 0.01 : 0.05;
        gpus->seconds_to_move_all = 0;
        assert_stays(gpus, 100000);
    }
}

static void work_that_varies_across_the_grid_is_evened_out_within_50_steps(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < 140; seed++) {
        machine *gpus = machine_of(2 + seed % 7, seed);
        gpus->profile = seed % 2 ? triangular_work : work_with_a_hot_spot;
        run(gpus, 0, 50);
        assert_efficient(gpus, 0.95);
        run(gpus, 0, 5000);
        assert_in_range(gpus->changes, 1, 10);
    }
}

/* Timings alone cannot tell the two causes apart, so a search may end short of the best. */
static void uneven_work_on_misjudged_devices_is_nearly_always_evened_out(void **state)
{
    (void)state;
    const uint32_t machines = 280;
    uint32_t balanced = 0;
    for (uint32_t seed = 0; seed < machines; seed++) {
        machine *gpus = machine_of(2 + seed % 7, seed);
        gpus->profile = seed % 2 ? triangular_work : work_with_a_hot_spot;
        for (uint32_t p = 0; p < gpus->count; p++)
            gpus->speeds[0][p] = 1 + chance(gpus);
        double at_first = efficiency(gpus, 0);
        run(gpus, 0, 10000);
        assert_efficient(gpus, at_first);
        assert_in_range(gpus->changes, 0, 20);
        balanced += efficiency(gpus, 0) > 0.93;
    }
    assert_in_range(balanced, machines * 97 / 100, machines);
}

static void a_small_waste_is_left_alone_and_a_larger_one_removed_fully(void **state)
{
    (void)state;
    machine *gpus = machine_of(2, 1);
    gpus->speeds[0][1] = 1.04;
    assert_stays(gpus, 50000);
    gpus->speeds[0][1] = 1.12;
    run(gpus, 0, 3 * HOST_LEAD);
    assert_efficient(gpus, 0.99);
    /* The way back has the same threshold. */
    gpus->speeds[0][1] = 1.08;
    assert_stays(gpus, 50000);
}

static void data_moves_only_once_the_time_lost_would_have_paid_for_it(void **state)
{
    (void)state;
    machine *gpus = machine_of(2, 1);
    gpus->speeds[0][1] = 3;
    /* A quarter of the data has to move, which takes 1 s and saves 1 ms a launch. */
    gpus->seconds_to_move_all = 4;
    assert_stays(gpus, 950);
    run(gpus, 0, 150);
    assert_efficient(gpus, 0.98);
}

static void kernels_that_want_other_shares_do_not_make_them_swing(void **state)
{
    (void)state;
    /* With some of these, every round falls in the same phase. */
    static const uint64_t phases[] = {1, 2, 7, 40, 300, 620, 1850, 2500, 10000};
    for (uint32_t seed = 0; seed < 6 * COUNT_OF(phases); seed++) {
        machine *gpus = machine_of(2 + seed % 3, seed);
        uint64_t phase = phases[seed / 6];
        gpus->speeds[0][0] = 1.5 + 3 * chance(gpus);
        gpus->speeds[1][gpus->count - 1] = 1.5 + 3 * chance(gpus);
        double at_first = true_seconds(gpus, 0, NULL) + true_seconds(gpus, 1, NULL);
        while (gpus->launches < 120000) {
            run(gpus, 0, phase);
            run(gpus, 1, phase);
        }
        /* Until it has seen a few long phases, it cannot know that they will keep coming. */
        assert_in_range(gpus->changes, 0, phase <= 2 ? 1 : 6);
        assert_true(gpus->latest_change < 80000);
        assert_true(true_seconds(gpus, 0, NULL) + true_seconds(gpus, 1, NULL) < 1.03 * at_first);
    }
}

static void the_longer_kernel_decides(void **state)
{
    (void)state;
    machine *gpus = machine_of(2, 1);
    gpus->speeds[0][1] = 3;
    gpus->speeds[1][0] = 30;
    gpus->speeds[1][1] = 10;
    for (int step = 0; step < 50; step++) {
        run(gpus, 1, 3);
        run(gpus, 0, 1);
    }
    assert_efficient(gpus, 0.98);
}

static void a_device_that_slows_down_and_recovers_is_followed(void **state)
{
    (void)state;
    machine *gpus = machine_of(4, 1);
    run(gpus, 0, 20000);
    for (int turn = 0; turn < 6; turn++) {
        gpus->speeds[0][2] = turn % 2 ? 1 : 0.3;
        run(gpus, 0, 3 * HOST_LEAD);
        assert_efficient(gpus, 0.98);
    }
}

static void a_device_that_keeps_changing_is_followed_ever_less(void **state)
{
    (void)state;
    machine *gpus = machine_of(2, 1);
    uint64_t changes[2] = {0, 0};
    for (int turn = 0; turn < 2000; turn++) {
        gpus->speeds[0][0] = turn % 2 ? 2 : 0.5;
        uint64_t before = gpus->changes;
        run(gpus, 0, 301);
        changes[turn / 1000] += gpus->changes - before;
    }
    assert_true(changes[0] < 40 && 2 * changes[1] < changes[0]);
}

static void a_move_that_gains_nothing_is_undone_and_not_tried_again(void **state)
{
    (void)state;
    machine *gpus = machine_of(2, 1);
    gpus->floors[0] = 4e-3;
    gpus->floors[1] = 6e-3;
    run(gpus, 0, 100);
    assert_int_equal(gpus->changes, 6);
    assert_true(gpus->shares[0] == 0.5);
    assert_stays(gpus, 100000);
}

static void caps_and_zero_shares_hold(void **state)
{
    (void)state;
    machine *gpus = machine_of(4, 1);
    memcpy(gpus->shares, (double[]){0.3, 0, 0.3, 0.4}, sizeof(double[4]));
    memcpy(gpus->caps, (double[]){0.4, 0, 1, 1}, sizeof(double[4]));
    memcpy(gpus->speeds[0], (double[]){8, 8, 2, 1}, sizeof(double[4]));
    run(gpus, 0, 50);
    assert_true(fabs(gpus->shares[0] - 0.4) < 1e-9 && gpus->shares[1] == 0);
    assert_true(fabs(gpus->shares[2] - 0.4) < 0.01);
    assert_stays(gpus, 20000);
}

static void timing_costs_under_a_hundredth_and_soon_stops_holding_the_host(void **state)
{
    (void)state;
    static const uint64_t kinds[] = {1, 5, 30, 100};
    const uint64_t launches = 200000;
    for (size_t i = 0; i < 8; i++) {
        machine *gpus = machine_of(2, i);
        double seconds_a_launch = i < 4 ? 60e-6 : 2e-3;
        gpus->seconds = 2 * seconds_a_launch;
        for (uint64_t n = 0; n < launches; n++)
            launch_as(gpus, 0, n / 6 % kinds[i % 4]);
        assert_true((double)gpus->asked * (200e-6 + seconds_a_launch) <
                    0.01 * (double)launches * seconds_a_launch);
        assert_in_range(gpus->waits, 1, 3);
    }
}

static void short_launches_are_hardly_timed_until_they_grow(void **state)
{
    (void)state;
    machine *gpus = machine_of(2, 1);
    gpus->seconds = 40e-6;
    gpus->speeds[0][1] = 3;
    assert_stays(gpus, 100000);
    assert_in_range(gpus->asked, 1, 8);
    gpus->seconds = 4e-3;
    run(gpus, 0, 100000);
    assert_efficient(gpus, 0.98);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unequal_devices_are_balanced_within_50_steps_and_stay_so),
        cmocka_unit_test(equal_devices_are_never_disturbed),
        cmocka_unit_test(work_that_varies_across_the_grid_is_evened_out_within_50_steps),
        cmocka_unit_test(uneven_work_on_misjudged_devices_is_nearly_always_evened_out),
        cmocka_unit_test(a_small_waste_is_left_alone_and_a_larger_one_removed_fully),
        cmocka_unit_test(data_moves_only_once_the_time_lost_would_have_paid_for_it),
        cmocka_unit_test(kernels_that_want_other_shares_do_not_make_them_swing),
        cmocka_unit_test(the_longer_kernel_decides),
        cmocka_unit_test(a_device_that_slows_down_and_recovers_is_followed),
        cmocka_unit_test(a_device_that_keeps_changing_is_followed_ever_less),
        cmocka_unit_test(a_move_that_gains_nothing_is_undone_and_not_tried_again),
        cmocka_unit_test(caps_and_zero_shares_hold),
        cmocka_unit_test(timing_costs_under_a_hundredth_and_soon_stops_holding_the_host),
        cmocka_unit_test(short_launches_are_hardly_timed_until_they_grow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
