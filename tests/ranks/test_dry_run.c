/* One rank among many that do not exist. */
#include "ranks/trial.h"

static void a_rank_exchanges_with_its_neighbours_alone(void **state)
{
    (void)state;
    trial run =
        trial_open(&(cleave_context_desc){.devices = "cpu:1", .ranks = cleave_dry_run(21, 64)});
    assert_string_equal(cleave_context_description(run.context),
                        "(dry run) 64 CPU devices, in 64 ranks on 64 nodes");
    cleave_array_desc desc = {.shape = {16, 16, 16},
                              .tiles = &(cleave_tile_desc){.halo = {1, 1, 1}, .parts = {4, 4, 4}}};
    cleave_array *pair[2] = {trial_array(&run, desc), NULL};
    pair[1] = trial_array(&run, desc);
    trial_mix_tiles(&run, pair, 1);
    cleave_stats stats;
    DO(cleave_context_stats(run.context, &stats));
    assert_int_equal(stats.received_bytes, (6 * 6 * 6 - 4 * 4 * 4) * sizeof(uint32_t));
    assert_int_equal(stats.sent_bytes, stats.received_bytes);

    cleave_result own_cells;
    DO(cleave_array_fill(pair[0], &(uint32_t){1}));
    DO(cleave_array_reduce(
        pair[0], &(cleave_reduce_desc){.operation = CLEAVE_REDUCE_SUM, .type = CLEAVE_UINT32},
        &own_cells));
    assert_int_equal(own_cells.integer, 4 * 4 * 4);

    uint32_t values[16 * 16 * 16];
    assert_int_equal(cleave_array_download(pair[0], values), CLEAVE_ERROR_UNSUPPORTED);
    assert_contains(cleave_error_message(), "a dry run has no results");
    trial_close(&run);
}

static int axis_on_new_arrays(trial *run, int ny)
{
    const int nx = 64;
    const cleave_array_desc desc = {.shape = {(uint64_t)nx, (uint64_t)ny}, .element_size = 4};
    cleave_array *in = NULL, *out = NULL;
    cleave_launch_report report;
    DO(cleave_array_create(run->context, &desc, &in));
    DO(cleave_array_create(run->context, &desc, &out));
    DO(cleave_launch(trial_kernel(run, "mix_cross"),
                     &(cleave_launch_desc){.grid = {16, (uint32_t)ny / 4},
                                           .block = {4, 4},
                                           .report = &report,
                                           CLEAVE_ARGS(CLEAVE_ARRAY(in), CLEAVE_ARRAY(out),
                                                       CLEAVE_VALUE(nx), CLEAVE_VALUE(ny))}));
    return report.axis;
}

static void a_new_grid_is_cut_along_its_own_best_axis(void **state)
{
    (void)state;
    trial run =
        trial_open(&(cleave_context_desc){.devices = "cpu:1", .ranks = cleave_dry_run(1, 4)});
    assert_int_equal(axis_on_new_arrays(&run, 64), 1);
    assert_int_equal(axis_on_new_arrays(&run, 4), 0);
    assert_int_equal(axis_on_new_arrays(&run, 64), 1);
    trial_close(&run);
}

static void impossible_ranks_are_refused(void **state)
{
    (void)state;
    cleave_context *context = NULL;
    cleave_context_desc desc = {.devices = "cpu:2", .ranks = cleave_dry_run(4, 4)};
    assert_int_equal(cleave_context_create(&desc, &context), CLEAVE_ERROR_ARGUMENT);
    desc.ranks = cleave_dry_run(0, 513);
    assert_int_equal(cleave_context_create(&desc, &context), CLEAVE_ERROR_LIMIT);
    assert_contains(cleave_error_message(), "1026 partitions");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_rank_exchanges_with_its_neighbours_alone),
                                       cmocka_unit_test(a_new_grid_is_cut_along_its_own_best_axis),
                                       cmocka_unit_test(impossible_ranks_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
