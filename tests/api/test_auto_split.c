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

static void small_launches_stay_whole_and_are_seldom_analysed(void **state)
{
    (void)state;
    enum {
        STEPS = 200,
        BLOCKS = 8
    };
    /* Far more than the launches touch, and spread over the partitions by its upload. */
    static int model[1 << 22];
    cleave_context *context = choosy_context(0);
    cleave_kernel *add = test_kernel(test_module(context, stepping_ptx), "add_in_window");
    cleave_array *values =
        test_array(context, (cleave_array_desc){.shape = {COUNT(model)}, .element_size = 4}, model);
    for (int first = 0; first < STEPS; first++) {
        cleave_launch_report report = launch(add, BLOCKS, values, first);
        assert_int_equal(report.pieces, 1);
        assert_contains(report.why_not_split, "would cost more than it saves");
        for (int i = 0; i < BLOCKS * BLOCK; i++)
            model[first + i]++;
    }
    assert_array_holds(values, model);
    assert_in_range(test_stats(context).analyses, 1, STEPS / 10);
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
        uint32_t pieces = 0;
        for (int step = 0; step < 300; step++) {
            pieces = launch(churn, blocks, values, round == 1 ? 100000 : 1).pieces;
            OK(cleave_context_wait(context));
        }
        assert_int_equal(pieces, round == 1 ? 2 : 1);
    }
    cleave_context_destroy(context);
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_launches_stay_whole_and_are_seldom_analysed),
        cmocka_unit_test(arrays_that_overfill_one_partition_are_split_anyway),
        cmocka_unit_test(a_stencil_is_split_from_some_size_on),
        cmocka_unit_test(a_timing_corrects_the_guess_either_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
