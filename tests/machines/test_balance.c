/* Shares on unequal machines. Their times are modelled, so nothing here depends on the clock. */
#include "api/uneven_rig.h"
#include "machines/sim_support.h"

#include <math.h>
#include <semaphore.h>
#include <stdlib.h>

enum {
    NX = 16,
    NY = 128
};

/* So slow that a small launch takes milliseconds. */
#define SLOW "[gpu 0-1]\nsms = 1\nclock = 1\n"
/* The simulator's GPUs are bound by memory, so the first is no faster for its lanes. */
#define MISJUDGED SLOW "[gpu 0]\ncapability = 8.6\n"

static cleave_context *context_on(const char *machine, cleave_context_desc desc, uint64_t seed)
{
    cleave_context *context = NULL;
    assert_int_equal(cleave_sim_load("two-equal"), CLEAVE_SIM_LOADED);
    assert_int_equal(cleave_sim_amend(machine), CLEAVE_SIM_LOADED);
    cleave_sim_seed(seed);
    desc.devices = desc.devices ? desc.devices : "0,1";
    OK(cleave_context_create(&desc, &context));
    return context;
}

static cleave_context *context_of(const char *machine)
{
    return context_on(machine, (cleave_context_desc){0}, 1);
}

static void finish(uneven_rig *rig)
{
    rig_destroy(rig);
    cleave_context_destroy(rig->context);
    assert_left_clean();
}

static void shares_start_from_speed_and_not_from_memory(void **state)
{
    (void)state;
    const struct {
        const char *machine, *devices;
        double ratio;
    } cases[] = {
        {"[gpu 1]\nmemory = 16G\n", NULL, 1},
        {"[gpu 0]\nsms = 48\nmemory = 1G\n", NULL, 3},
        {"[gpu 0]\nclock = 700\n", NULL, 0.5},
        {"[gpu 0]\ncapability = 8.9\n", NULL, sqrt(2)},
        {"[gpu 0]\nsms = 112\n", "0,slices:16+96", 1.0 / 6},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        cleave_context *context =
            context_on(cases[i].machine, (cleave_context_desc){.devices = cases[i].devices}, 1);
        double second = 1 / (1 + cases[i].ratio);
        assert_shares(context, LIST(1 - second, second), 1e-9);
        cleave_context_destroy(context);
    }
}

static void a_wrong_guess_is_corrected_once(void **state)
{
    (void)state;
    for (uint64_t variant = 0; variant < 4; variant++) {
        cleave_context_desc desc = {
            .transfers = variant == 1 ? CLEAVE_ROUTE_STAGED : CLEAVE_ROUTE_AUTO,
            .overlap = variant == 2 ? CLEAVE_WHEN_ALWAYS : CLEAVE_WHEN_NEVER};
        uneven_rig rig = rig_create(context_on(MISJUDGED, desc, variant), NX, NY, variant == 3);
        assert_shares(rig.context, LIST(0.586, 0.414), 0.001);
        rig_step(&rig, 20);
        assert_shares(rig.context, LIST(0.5, 0.5), 0.01);
        rig_step(&rig, 20);
        assert_int_equal(test_stats(rig.context).rebalances, 1);
        finish(&rig);
    }
}

/* A row at y costs 4 + 12y loads and stores, of which half lie before y = 0.638. */
static void uneven_work_is_evened_out_within_50_steps(void **state)
{
    (void)state;
    for (int is_tiled = 0; is_tiled < 2; is_tiled++) {
        uneven_rig rig = rig_create(context_of(SLOW), NX, NY, is_tiled);
        rig.most_turns = 12;
        rig_step(&rig, 50);
        assert_shares(rig.context, LIST(0.64, 0.36), 0.015);
        assert_in_range(test_stats(rig.context).rebalances, 1, 3);
        finish(&rig);
    }
}

static void equal_devices_are_timed_ever_less_and_left_alone(void **state)
{
    (void)state;
    uneven_rig rig = rig_create(context_of(SLOW), NX, NY / 4, false);
    rig_step(&rig, 300);
    cleave_stats stats = test_stats(rig.context);
    assert_int_equal(stats.rebalances, 0);
    assert_in_range(stats.timed_launches, 3, 12);
    assert_true(stats.replayed_calls > 200);
    finish(&rig);
}

static void the_callers_word_stands(void **state)
{
    (void)state;
    const struct {
        cleave_shares_desc desc;
        const char *variable;
        double first;
        bool is_timed;
    } cases[] = {
        {{.balance = CLEAVE_BALANCE_FIXED}, "auto", 0.586, false},
        {{0}, "fixed", 0.586, false},
        {{.shares = LIST(1, 3), .count = 2}, "", 0.25, false},
        {{.shares = LIST(1, 3), .count = 2}, "auto", 0.5, true},
        {{.shares = LIST(1, 3), .caps = LIST(0.4, 1), .count = 2, .balance = CLEAVE_BALANCE_AUTO},
         "",
         0.4,
         true},
        {{.shares = LIST(0, 1), .count = 2, .balance = CLEAVE_BALANCE_AUTO}, "", 0, false},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        uneven_rig rig = rig_create(context_of(MISJUDGED), NX, NY, false);
        setenv("CLEAVE_BALANCE", cases[i].variable, 1);
        OK(cleave_context_set_shares(rig.context, &cases[i].desc));
        unsetenv("CLEAVE_BALANCE");
        rig_step(&rig, 13);
        assert_shares(rig.context, LIST(cases[i].first, 1 - cases[i].first), 0.01);
        assert_int_equal(test_stats(rig.context).timed_launches > 0, cases[i].is_timed);
        finish(&rig);
    }
}

static cleave_status spread_in_tile(const cleave_part *part, void *kernel)
{
    return cleave_part_launch(
        part, *(cleave_kernel **)kernel,
        &(cleave_launch_desc){.grid = {1, (uint32_t)part->box.size[1]},
                              .block = {NX},
                              CLEAVE_ARGS(CLEAVE_VALUE(part->views[0]),
                                          CLEAVE_VALUE(part->views[1]), CLEAVE_VALUE(0))});
}

static void functions_are_timed_and_get_new_tiles_when_they_ask(void **state)
{
    (void)state;
    uneven_rig rig = rig_create(context_of(MISJUDGED), NX, NY, true);
    cleave_box tile;
    for (int step = 0; step < 20; step++)
        OK(cleave_each(rig.context,
                       &(cleave_each_desc){.function = spread_in_tile,
                                           .user = &rig.kernel,
                                           .user_size = sizeof(cleave_kernel *),
                                           .hides_exchange = step % 2,
                                           CLEAVE_ARGS(CLEAVE_READS(rig.fields[0]),
                                                       CLEAVE_WRITES(rig.fields[1]))}));
    OK(cleave_array_tile(rig.fields[0], 0, &tile));
    assert_int_equal(tile.size[1], 75);
    OK(cleave_context_retile(rig.context, NULL));
    OK(cleave_array_tile(rig.fields[0], 0, &tile));
    assert_in_range(tile.size[1], 63, 65);
    finish(&rig);
}

static void wait_at(void *gate)
{
    sem_wait(gate);
}

/* Were the host to wait for a timing or to cut the tiles anew, the gate would never open. */
static void nothing_waits_for_work_that_waits_for_the_program(void **state)
{
    (void)state;
    sem_t gate;
    sem_init(&gate, 0, 0);
    uneven_rig rig = rig_create(context_of(SLOW), NX, NY, true);
    rig_step(&rig, 2);
    OK(cleave_context_call(rig.context, wait_at, &gate));
    OK(cleave_context_set_shares(
        rig.context,
        &(cleave_shares_desc){.shares = LIST(1, 3), .count = 2, .balance = CLEAVE_BALANCE_AUTO}));
    rig_step(&rig, 8);
    assert_int_equal(test_stats(rig.context).timed_launches, 4);
    sem_post(&gate);
    finish(&rig);
    sem_destroy(&gate);
}

static void partitions_that_share_multiprocessors_are_not_timed(void **state)
{
    (void)state;
    uneven_rig rig =
        rig_create(context_on(SLOW, (cleave_context_desc){.devices = "share:2"}, 1), NX, NY, false);
    rig_step(&rig, 6);
    assert_int_equal(test_stats(rig.context).timed_launches, 0);
    finish(&rig);
}

/* The first array fits by speed, and is uploaded so. The second leaves only a split by memory. */
static void arrays_that_fit_only_by_memory_run_on_a_fast_small_gpu(void **state)
{
    (void)state;
    static const char *const machines[] = {
        "[gpu 0-1]\npage = 4K\n[gpu 0]\nsms = 48\nmemory = 2M\n[gpu 1]\nmemory = 4M\n",
        "[gpu 0-1]\npage = 4K\nmemory = 4M\n[gpu 0]\nsms = 48\nused = 2M\n"};
    for (size_t variant = 0; variant < 2; variant++) {
        cleave_context *context = context_of(machines[variant]);
        uneven_rig rig = rig_create(context, 1024, 560, variant);
        assert_shares(context, LIST(0.38, 0.62), 0.02);
        rig_step(&rig, 1);
        rig_destroy(&rig);

        rig = rig_create(context, NX, NY, variant);
        assert_shares(context, LIST(0.75, 0.25), 1e-9);
        finish(&rig);
    }
}

int main(void)
{
    setenv("CLEAVE_LOG", "quiet", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shares_start_from_speed_and_not_from_memory),
        cmocka_unit_test(a_wrong_guess_is_corrected_once),
        cmocka_unit_test(uneven_work_is_evened_out_within_50_steps),
        cmocka_unit_test(equal_devices_are_timed_ever_less_and_left_alone),
        cmocka_unit_test(the_callers_word_stands),
        cmocka_unit_test(functions_are_timed_and_get_new_tiles_when_they_ask),
        cmocka_unit_test(nothing_waits_for_work_that_waits_for_the_program),
        cmocka_unit_test(partitions_that_share_multiprocessors_are_not_timed),
        cmocka_unit_test(arrays_that_fit_only_by_memory_run_on_a_fast_small_gpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
