/* Shares that the caller sets, and what becomes of arrays when they change. */
#include "api/uneven_rig.h"

#include <math.h>
#include <stdlib.h>

#define SET(context, ...) cleave_context_set_shares((context), &(cleave_shares_desc){__VA_ARGS__})

enum {
    NX = 32,
    NY = 100,
    ROW_BYTES = NX * sizeof(uint32_t),
};

static const double EXACTLY = 1e-12;

static int64_t rows_of_tile(const cleave_array *array, size_t index)
{
    cleave_box tile;
    OK(cleave_array_tile(array, index, &tile));
    return tile.size[1];
}

static void shares_are_read_back_as_fractions_within_their_caps(void **state)
{
    (void)state;
    cleave_context *context = test_context(4);
    assert_shares(context, LIST(0.25, 0.25, 0.25, 0.25), EXACTLY);
    OK(SET(context, .shares = LIST(1e308, 0, 1e308, 0.5e308), .count = 4));
    assert_shares(context, LIST(0.4, 0, 0.4, 0.2), EXACTLY);
    OK(SET(context, .shares = LIST(6, 0, 3, 1), .caps = LIST(0.2, 1, 1, 1), .count = 4));
    assert_shares(context, LIST(0.2, 0, 0.6, 0.2), EXACTLY);
    OK(SET(context, .caps = LIST(0.7, 0.2, 0.1, 0), .count = 4));
    assert_shares(context, LIST(0.7, 0.2, 0.1, 0), EXACTLY);
    OK(cleave_context_set_shares(context, NULL));
    assert_shares(context, LIST(0.25, 0.25, 0.25, 0.25), EXACTLY);
    cleave_context_destroy(context);
}

static void bad_shares_are_refused_and_change_nothing(void **state)
{
    (void)state;
    const cleave_status BAD = CLEAVE_ERROR_ARGUMENT;
    cleave_context *context = test_context(2);
    OK(SET(context, .shares = LIST(1, 3), .count = 2));
    FAILS(BAD, "`shares` has 3 values, but the context has 2",
          SET(context, .shares = LIST(1, 1, 1), .count = 3));
    FAILS(BAD, "`caps` has 0 values", SET(context, .caps = LIST(1, 1)));
    FAILS(BAD, "has -1 for partition 1", SET(context, .shares = LIST(1, -1), .count = 2));
    FAILS(BAD, "must be finite", SET(context, .shares = LIST(NAN, 1), .count = 2));
    FAILS(BAD, "must be finite", SET(context, .shares = LIST(INFINITY, 1), .count = 2));
    FAILS(BAD, "only zeros", SET(context, .shares = LIST(0, 0), .count = 2));
    FAILS(BAD, "a fraction from 0 to 1", SET(context, .caps = LIST(30, 100), .count = 2));
    FAILS(BAD, "only 0.9 of the work", SET(context, .caps = LIST(0.4, 0.5), .count = 2));
    FAILS(BAD, "only 0.5 of the work",
          SET(context, .shares = LIST(0, 1), .caps = LIST(1, 0.5), .count = 2));
    FAILS(BAD, "is no cleave_balance", SET(context, .balance = CLEAVE_BALANCE_FIXED + 1));
    FAILS(BAD, "has 1 value,", cleave_context_shares(context, (double[1]){0}, 1));
    FAILS(BAD, "shares is NULL", cleave_context_shares(context, NULL, 2));
    assert_shares(context, LIST(0.25, 0.75), EXACTLY);
    cleave_context_destroy(context);
}

static void the_environment_gives_shares_too(void **state)
{
    (void)state;
    static const char *const refused[][3] = {
        {"CLEAVE_SHARES", "1,2", "CLEAVE_SHARES has 2 values, but the context has 3"},
        {"CLEAVE_SHARES", "1,2,", "a list of numbers"},
        {"CLEAVE_SHARES", "1,-2,3", "a list of numbers that are not negative"},
        {"CLEAVE_SHARES", "1 2 3", "a list of numbers"},
        {"CLEAVE_SHARES", "1,.,3", "a list of numbers"},
        {"CLEAVE_SHARES", "0,0,0", "CLEAVE_SHARES has only zeros"},
        {"CLEAVE_SHARE_CAPS", "50%,1,1", "a list of numbers"},
        {"CLEAVE_SHARE_CAPS", "0.1,0.1,0.1", "CLEAVE_SHARE_CAPS lets"},
        {"CLEAVE_BALANCE", "off", "one of: auto, fixed"},
    };
    cleave_context *context = NULL;
    for (size_t i = 0; i < COUNT(refused); i++) {
        setenv(refused[i][0], refused[i][1], 1);
        cleave_status status =
            cleave_context_create(&(cleave_context_desc){.devices = "cpu:3"}, &context);
        unsetenv(refused[i][0]);
        FAILS(CLEAVE_ERROR_ARGUMENT, refused[i][2], status);
    }
    setenv("CLEAVE_SHARES", " 1.5, .5 ,8", 1);
    setenv("CLEAVE_SHARE_CAPS", "1,1,0.6", 1);
    cleave_context_destroy(test_context(1));
    context = test_context(3);
    assert_shares(context, LIST(0.3, 0.1, 0.6), EXACTLY);
    OK(SET(context, .shares = LIST(2, 1, 1), .count = 3));
    unsetenv("CLEAVE_SHARES");
    unsetenv("CLEAVE_SHARE_CAPS");
    assert_shares(context, LIST(0.5, 0.25, 0.25), EXACTLY);
    cleave_context_destroy(context);
}

/* The change is one that launches would otherwise ignore, to spare their data a move. */
static void a_small_change_moves_the_cut_of_every_array_once(void **state)
{
    (void)state;
    cleave_context *context = test_context(2);
    uneven_rig rigs[] = {rig_create(context, NX, NY, false), rig_create(context, NX, NY, false)};
    rigs[1].kernel = rigs[0].kernel;
    rig_step(&rigs[0], 6);
    rig_step(&rigs[1], 6);
    OK(SET(context, .shares = LIST(55, 45), .count = 2));
    for (uneven_rig *rig = rigs; rig < rigs + 2; rig++) {
        rig_step(rig, 1);
        assert_in_range(rig->report.bytes_moved, 9 * ROW_BYTES, 12 * ROW_BYTES);
        for (int step = 0; step < 20; step++) {
            rig_step(rig, 1);
            assert_int_equal(rig->report.bytes_moved, 2 * ROW_BYTES);
        }
        rig_destroy(rig);
    }
    cleave_context_destroy(context);
}

static void results_are_the_same_under_any_changes(void **state)
{
    (void)state;
    test_rng rng = {1};
    cleave_context *context = test_context(5);
    uneven_rig rigs[] = {rig_create(context, NX, 37, false), rig_create(context, NX, 37, true)};
    for (int change = 0; change < 30; change++) {
        double shares[5];
        for (size_t p = 0; p < COUNT(shares); p++)
            shares[p] = pow((double)test_random_between(&rng, 0, 4), 3);
        shares[test_random(&rng) % COUNT(shares)] += 1;
        OK(SET(context, .shares = shares, .count = COUNT(shares)));
        for (uneven_rig *rig = rigs; rig < rigs + 2; rig++)
            rig_step(rig, (int)test_random_between(&rng, 0, 7));
    }
    rig_destroy(&rigs[0]);
    rig_destroy(&rigs[1]);
    cleave_context_destroy(context);
}

static void a_partition_with_no_share_gets_no_work(void **state)
{
    (void)state;
    static const double lists[][3] = {{1, 0, 1}, {0, 0, 1}, {1e-6, 1e-6, 1}};
    for (size_t i = 0; i < COUNT(lists); i++) {
        cleave_context *context = test_context(3);
        OK(SET(context, .shares = lists[i], .count = 3));
        uneven_rig rig = rig_create(context, NX, NY, false);
        rig_step(&rig, 2);
        assert_int_equal(rig.report.pieces, i == 0 ? 2 : 1);
        assert_int_equal(test_bytes_moved(context, CLEAVE_ROUTE_AUTO), i == 0 ? 4 * ROW_BYTES : 0);
        assert_int_equal(test_partition(context, 1).peak_bytes, 0);
        assert_true(test_partition(context, 2).peak_bytes > 0);
        rig_destroy(&rig);
        cleave_context_destroy(context);
    }
}

static cleave_array *tiled_array(cleave_context *context, uint64_t rows, cleave_tile_desc tiles,
                                 const void *contents)
{
    return test_array(
        context,
        (cleave_array_desc){.shape = {NX, rows}, .element_size = sizeof(uint32_t), .tiles = &tiles},
        contents);
}

static void tiles_follow_until_they_are_seen_and_then_only_when_asked(void **state)
{
    (void)state;
    bool changed = false;
    cleave_context *context = test_context(2);
    uneven_rig rig = rig_create(context, NX, NY, true);
    void *values = test_new_bytes(2, (size_t)(NY + 1) * ROW_BYTES);
    cleave_array *staggered =
        tiled_array(context, NY + 1, (cleave_tile_desc){.cut_like = rig.fields[0]}, values);
    cleave_array *weighted = tiled_array(
        context, NY, (cleave_tile_desc){.parts = {1, 2}, .weights = LIST(3, 7)}, values);
    OK(SET(context, .shares = LIST(1, 4), .count = 2));
    rig_step(&rig, 2);
    assert_int_equal(rows_of_tile(rig.fields[0], 0), 20);

    OK(SET(context, .shares = LIST(3, 1), .count = 2));
    rig_step(&rig, 2);
    cleave_array *late = tiled_array(context, NY, (cleave_tile_desc){.parts = {1, 0, 1}}, NULL);
    assert_int_equal(rows_of_tile(rig.fields[0], 0), 20);
    assert_int_equal(rows_of_tile(late, 0), 20);

    OK(cleave_context_retile(context, &changed));
    assert_true(changed);
    assert_int_equal(rows_of_tile(rig.fields[1], 0), 75);
    assert_int_equal(rows_of_tile(late, 0), 75);
    assert_int_equal(rows_of_tile(staggered, 1), 26);
    assert_int_equal(rows_of_tile(weighted, 0), 30);
    OK(cleave_context_retile(context, &changed));
    assert_false(changed);
    rig_step(&rig, 2);
    assert_array_holds(staggered, values);
    free(values);
    rig_destroy(&rig);
    cleave_context_destroy(context);
}

static cleave_status note_rows(const cleave_part *part, void *user)
{
    ((int64_t *)user)[part->partition] = part->box.size[1];
    return CLEAVE_OK;
}

static void a_function_on_each_partition_keeps_its_tile(void **state)
{
    (void)state;
    cleave_context *context = test_context(2);
    cleave_array *array = tiled_array(context, NY, (cleave_tile_desc){.parts = {1, 2}}, NULL);
    int64_t rows[2];
    cleave_each_desc each = {
        .function = note_rows, .user = rows, CLEAVE_ARGS(CLEAVE_WRITES(array))};
    OK(cleave_each(context, &each));
    OK(SET(context, .shares = LIST(1, 4), .count = 2));
    OK(cleave_each(context, &each));
    assert_int_equal(rows[0], 50);
    OK(cleave_context_retile(context, NULL));
    OK(cleave_each(context, &each));
    assert_int_equal(rows[0], 20);
    cleave_context_destroy(context);
}

static void tiles_stay_while_lent_or_cut_like_fixed_ones(void **state)
{
    (void)state;
    void *lent = NULL;
    cleave_context *context = test_context(2);
    uneven_rig rig = rig_create(context, NX, NY, true);
    cleave_array *tied = tiled_array(context, 60, (cleave_tile_desc){.parts = {1, 2}}, NULL);
    tiled_array(context, 60,
                (cleave_tile_desc){.parts = {1, 2}, .sizes = {NULL, (uint64_t[]){30, 30}}}, NULL);
    OK(cleave_array_lend(rig.fields[0], CLEAVE_ACCESS_UPDATE, NULL, &lent));
    OK(SET(context, .shares = LIST(1, 4), .count = 2));
    FAILS(CLEAVE_ERROR_ARGUMENT, "is lent", cleave_context_retile(context, NULL));
    OK(cleave_array_return(rig.fields[0]));
    rig_step(&rig, 2);
    assert_int_equal(rows_of_tile(rig.fields[0], 0), 20);
    assert_int_equal(rows_of_tile(tied, 0), 30);
    rig_destroy(&rig);
    cleave_context_destroy(context);
}

static void constant_edges_outlive_a_new_cut(void **state)
{
    (void)state;
    cleave_context *context = test_context(2);
    uneven_rig rig = rig_create(context, NX, NY, true);
    uint32_t outside = 7;
    cleave_array *in =
        tiled_array(context, NY,
                    (cleave_tile_desc){
                        .cut_like = rig.fields[0], .halo = {0, 1}, .constants = {NULL, &outside}},
                    NULL);
    outside = 0;
    OK(cleave_array_fill(in, &outside));
    OK(SET(context, .shares = LIST(1, 4), .count = 2));
    OK(cleave_launch(rig.kernel, &(cleave_launch_desc){.block = {NX},
                                                       CLEAVE_ARGS(CLEAVE_READS(in),
                                                                   CLEAVE_WRITES(rig.fields[0]),
                                                                   CLEAVE_VALUE(0))}));
    for (int i = 0; i < NX * NY; i++)
        rig.truth[i] = i < NX || i >= NX * (NY - 1) ? 7 : 0;
    rig_destroy(&rig);
    cleave_context_destroy(context);
}

/* Each partition could hold 3/4 of the arrays, and so not its old part and its new one together. */
static void shares_swing_where_memory_is_short(void **state)
{
    (void)state;
    enum {
        WIDE = 1024,
        HIGH = 1536
    };
    const uint64_t bytes = 2 * sizeof(uint32_t) * WIDE * HIGH;
    for (int is_tiled = 0; is_tiled < 2; is_tiled++) {
        cleave_context *context = NULL;
        OK(cleave_context_create(
            &(cleave_context_desc){.devices = "cpu:3", .memory_limit = bytes * 3 / 4}, &context));
        OK(SET(context, .shares = LIST(1, 100, 1), .count = 3));
        uneven_rig rig = rig_create(context, WIDE, HIGH, is_tiled);
        assert_shares(context, LIST(0.18, 0.64, 0.18), 0.01);
        OK(SET(context, .shares = LIST(0, 6, 4), .count = 3));
        OK(SET(context, .shares = LIST(6, 4, 0), .count = 3));
        rig_step(&rig, 1);
        assert_shares(context, LIST(0.6, 0.4, 0), EXACTLY);
        assert_true(test_partition(context, 0).used_bytes >= bytes * 6 / 10);
        rig_destroy(&rig);
        cleave_context_destroy(context);
    }
}

/* Each partition needs all of one array, which the caps don't allow for. */
static void a_launch_that_does_not_fit_falls_back_on_shares_by_memory_if_they_help(void **state)
{
    (void)state;
    const int side = 1024;
    const uint64_t bytes = sizeof(uint32_t) * 1024 * 1024;
    static const struct {
        uint64_t tenths_of_room;
        cleave_status status;
        double first_share, last_share;
    } cases[] = {{16, CLEAVE_OK, 0.68, 0.5}, {14, CLEAVE_ERROR_MEMORY, 0.595, 0.595}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        cleave_context *context = NULL;
        cleave_context_desc desc = {.devices = "cpu:2",
                                    .memory_limit = bytes * cases[i].tenths_of_room / 10};
        OK(cleave_context_create(&desc, &context));
        OK(SET(context, .shares = LIST(100, 1), .count = 2));
        uneven_rig rig = rig_create(context, side, side, false);
        assert_shares(context, LIST(cases[i].first_share, 1 - cases[i].first_share), 0.001);
        cleave_launch_desc launch = {
            .grid = {1, 1024},
            .block = {1},
            CLEAVE_ARGS(CLEAVE_READS(rig.fields[0], .all = true),
                        CLEAVE_WRITES(rig.fields[1], .cells_per_block = {1024, 1}),
                        CLEAVE_VALUE(side), CLEAVE_VALUE(side), CLEAVE_VALUE(0))};
        assert_int_equal(cleave_launch(rig.kernel, &launch), cases[i].status);
        uneven_rig later = rig_create(context, 1, 2, false);
        rig_step(&later, 1);
        assert_shares(context, LIST(cases[i].last_share, 1 - cases[i].last_share), 0.001);
        rig_destroy(&later);
        rig_destroy(&rig);
        cleave_context_destroy(context);
    }
}

static void caps_outlast_temporary_arrays_but_not_arrays_that_are_gone(void **state)
{
    (void)state;
    cleave_context *context = NULL;
    OK(cleave_context_create(&(cleave_context_desc){.devices = "cpu:2", .memory_limit = 10 << 20},
                             &context));
    OK(SET(context, .shares = LIST(9, 1), .count = 2));
    uneven_rig rig = rig_create(context, 1, 2, false);
    for (int turn = 0; turn < 8; turn++) {
        cleave_array_destroy(test_array(context, (cleave_array_desc){.shape = {17 << 20}}, NULL));
        rig_step(&rig, 300);
        assert_shares(context, LIST(0.5, 0.5), 0.001);
    }
    rig_step(&rig, 2100);
    assert_shares(context, LIST(0.9, 0.1), EXACTLY);
    rig_destroy(&rig);
    cleave_context_destroy(context);
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shares_are_read_back_as_fractions_within_their_caps),
        cmocka_unit_test(bad_shares_are_refused_and_change_nothing),
        cmocka_unit_test(the_environment_gives_shares_too),
        cmocka_unit_test(a_small_change_moves_the_cut_of_every_array_once),
        cmocka_unit_test(results_are_the_same_under_any_changes),
        cmocka_unit_test(a_partition_with_no_share_gets_no_work),
        cmocka_unit_test(tiles_follow_until_they_are_seen_and_then_only_when_asked),
        cmocka_unit_test(a_function_on_each_partition_keeps_its_tile),
        cmocka_unit_test(tiles_stay_while_lent_or_cut_like_fixed_ones),
        cmocka_unit_test(constant_edges_outlive_a_new_cut),
        cmocka_unit_test(shares_swing_where_memory_is_short),
        cmocka_unit_test(a_launch_that_does_not_fit_falls_back_on_shares_by_memory_if_they_help),
        cmocka_unit_test(caps_outlast_temporary_arrays_but_not_arrays_that_are_gone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
