/* CLEAVE_SPLIT_AUTO. CPU devices decide as GPUs would, so large launches are only explained there.
 */
#include "api/harness.h"

#include "heat2d_ptx.h"
#include "stepping_ptx.h"

#include <stdlib.h>

enum {
    BLOCK = 128
};

static cleave_context *choosy_context(uint64_t memory_limit)
{
    return test_context_with(
        2, (cleave_context_desc){.split = CLEAVE_SPLIT_AUTO, .memory_limit = memory_limit});
}

static cleave_array *zeros(cleave_context *context, uint64_t count)
{
    cleave_array *array =
        test_array(context, (cleave_array_desc){.shape = {count}, .element_size = 4}, NULL);
    OK(cleave_array_fill(array, &(int){0}));
    return array;
}

static cleave_launch_report launch(cleave_kernel *kernel, uint32_t blocks, cleave_array *values,
                                   int number)
{
    cleave_launch_report report;
    OK(cleave_launch(kernel,
                     &(cleave_launch_desc){.grid = {blocks},
                                           .block = {BLOCK},
                                           CLEAVE_ARGS(CLEAVE_ARRAY(values), CLEAVE_VALUE(number)),
                                           .report = &report}));
    return report;
}

/* Returns the context's counts for a loop whose footprint moves on every launch. */
static cleave_stats slide_window(uint64_t count, uint32_t blocks, int steps)
{
    int *model = calloc(count, sizeof *model);
    cleave_context *context = choosy_context(0);
    cleave_kernel *add = test_kernel(test_module(context, stepping_ptx), "add_in_window");
    cleave_array *values =
        test_array(context, (cleave_array_desc){.shape = {count}, .element_size = 4}, model);
    for (int first = 0; first < steps; first++) {
        cleave_launch_report report = launch(add, blocks, values, first);
        assert_int_equal(report.pieces, 1);
        assert_contains(report.why_not_split, "would cost more than it saves");
        for (uint32_t i = 0; i < blocks * BLOCK; i++)
            model[(uint32_t)first + i]++;
    }
    assert_array_holds(values, model);
    cleave_stats stats = test_stats(context);
    cleave_context_destroy(context);
    free(model);
    return stats;
}

/* The second has threads enough to fill two GPUs, but too little for them to do. */
static void small_launches_on_small_arrays_are_never_analysed(void **state)
{
    (void)state;
    for (uint32_t blocks = 8; blocks <= 1024; blocks *= 128) {
        cleave_stats stats = slide_window(1 << 20, blocks, blocks == 8 ? 200 : 4);
        assert_int_equal(stats.analyses, 0);
        assert_int_equal(stats.direct_bytes + stats.staged_bytes, 0);
        /* The upload, two launches and the download. */
        assert_in_range(stats.plans_built, 1, 4);
    }
}

static void a_spread_array_is_gathered_once_analyses_have_cost_as_much(void **state)
{
    (void)state;
    const uint64_t bytes = 36 << 20;
    cleave_stats stats = slide_window(bytes / 4, 8, 200);
    assert_in_range(stats.analyses, 1, 3);
    assert_int_equal(stats.direct_bytes + stats.staged_bytes, bytes / 2);
}

static void a_few_small_launches_leave_a_large_array_where_it_is(void **state)
{
    (void)state;
    cleave_context *context = choosy_context(0);
    cleave_kernel *add = test_kernel(test_module(context, stepping_ptx), "add_in_window");
    cleave_array *values =
        test_array(context, (cleave_array_desc){.shape = {1 << 28}, .element_size = 4}, NULL);
    for (int step = 0; step < 100; step++)
        launch(add, 8, values, 0);
    assert_in_range(test_partition(context, 0).peak_bytes, 1, 16 << 20);
    cleave_context_destroy(context);
}

static void a_launch_that_is_never_split_saves_its_analyses_too(void **state)
{
    (void)state;
    cleave_context *context = choosy_context(0);
    cleave_kernel *take = test_kernel(test_module(context, stepping_ptx), "take_turns_in_window");
    cleave_array *values = zeros(context, 1024);
    for (int first = 0; first < 20; first++)
        assert_contains(launch(take, 2, values, first).why_not_split, "result of an atomic");
    assert_int_equal(test_stats(context).analyses, 0);
    cleave_context_destroy(context);
}

static void arrays_that_overfill_one_partition_are_split_anyway(void **state)
{
    (void)state;
    const uint64_t bytes = 64 << 20;
    cleave_context *context = choosy_context(bytes);
    cleave_kernel *add = test_kernel(test_module(context, stepping_ptx), "add_in_window");
    cleave_array *small = zeros(context, 8 * BLOCK);
    cleave_array *large = test_array(context, (cleave_array_desc){.shape = {bytes}}, NULL);
    assert_int_equal(launch(add, 8, small, 0).pieces, 2);
    cleave_array_destroy(large);
    assert_int_equal(launch(add, 8, small, 0).pieces, 1);

    OK(cleave_explain_array(context, &(cleave_array_desc){.shape = {16 * bytes}}, &large));
    assert_int_equal(launch(add, 8, small, 0).pieces, 2);
    cleave_array_destroy(large);
    assert_int_equal(launch(add, 8, small, 0).pieces, 1);
    cleave_context_destroy(context);
}

static void a_stencil_is_split_from_some_size_on(void **state)
{
    (void)state;
    cleave_context *context = choosy_context(0);
    cleave_kernel *diffuse = test_kernel(test_module(context, heat2d_ptx), "diffuse");
    for (int side = 512; side <= 8192; side *= 16) {
        cleave_array_desc desc = {.shape = {(uint64_t)side, (uint64_t)side}, .element_size = 4};
        char *text = NULL;
        OK(cleave_explain(
            diffuse,
            &(cleave_launch_desc){.grid = {test_blocks(side, 16), test_blocks(side, 16)},
                                  .block = {16, 16},
                                  CLEAVE_ARGS(CLEAVE_ARRAY(test_array(context, desc, NULL)),
                                              CLEAVE_ARRAY(test_array(context, desc, NULL)),
                                              CLEAVE_VALUE(side), CLEAVE_VALUE(side),
                                              CLEAVE_VALUE(0.2F))},
            &text));
        assert_contains(text, side == 512 ? "would cost more than it saves" : "into 2 pieces");
        free(text);
    }
    cleave_context_destroy(context);
}

/* The two differ some thousand times in length, so no noise in the timings can swap them. */
static void a_timing_corrects_the_guess_either_way(void **state)
{
    (void)state;
    if (!test_on_gpu())
        skip();
    const uint32_t blocks = 2048;
    cleave_context *context = choosy_context(0);
    cleave_kernel *churn = test_kernel(test_module(context, stepping_ptx), "churn");
    cleave_array *values = zeros(context, (uint64_t)blocks * BLOCK);
    for (int round = 0; round < 3; round++) {
        const uint32_t wanted = round == 1 ? 2 : 1;
        /* Enough for many rounds of timings, of which one that is undisturbed will do. */
        const int most_steps = round == 1 ? 2000 : 200000;
        uint32_t pieces = 0;
        for (int step = 0; step < 300 || (pieces != wanted && step < most_steps); step++) {
            pieces = launch(churn, blocks, values, round == 1 ? 100000 : 1).pieces;
            OK(cleave_context_wait(context));
        }
        if (pieces != wanted)
            fail_msg("round %d ended with %u pieces", round, pieces);
    }
    cleave_context_destroy(context);
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_launches_on_small_arrays_are_never_analysed),
        cmocka_unit_test(a_spread_array_is_gathered_once_analyses_have_cost_as_much),
        cmocka_unit_test(a_few_small_launches_leave_a_large_array_where_it_is),
        cmocka_unit_test(a_launch_that_is_never_split_saves_its_analyses_too),
        cmocka_unit_test(arrays_that_overfill_one_partition_are_split_anyway),
        cmocka_unit_test(a_stencil_is_split_from_some_size_on),
        cmocka_unit_test(a_timing_corrects_the_guess_either_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
