/* Launches with bare arrays that would give wrong numbers if they were split. Each must leave block
 * b's count at b + 1. */
#include "api/harness.h"

#include "talking_hopper_ptx.h"
#include "talking_ptx.h"

#include <stdlib.h>

enum {
    BLOCKS = 16
};

typedef struct fixture {
    cleave_context *context;
    cleave_module *module;
    cleave_array *counts;
} fixture;

static cleave_array *new_line(const fixture *test, const char *label, uint64_t element_size,
                              const void *contents)
{
    return test_array(
        test->context,
        (cleave_array_desc){.label = label, .shape = {BLOCKS}, .element_size = element_size},
        contents);
}

static int set_up(void **state)
{
    fixture *test = calloc(1, sizeof *test);
    *state = test;
    test->context = test_context(3);
    test->module = test_module(test->context, talking_ptx);
    test->counts = new_line(test, "counts", sizeof(int), (int[BLOCKS]){0});
    return 0;
}

static int tear_down(void **state)
{
    cleave_context_destroy(((fixture *)*state)->context);
    free(*state);
    return 0;
}

static cleave_launch_report launch(const fixture *test, const char *name, cleave_array *first,
                                   cleave_array *second)
{
    cleave_launch_report report;
    const cleave_arg args[] = {CLEAVE_ARRAY(first), CLEAVE_ARRAY(second)};
    OK(cleave_launch(test_kernel(test->module, name),
                     &(cleave_launch_desc){.grid = {BLOCKS},
                                           .block = {1},
                                           .args = args,
                                           .arg_count = second ? 2 : 1,
                                           .report = &report}));
    return report;
}

static void counts_right_on_one_partition(const fixture *test, const char *name,
                                          cleave_array *second, const char *reason)
{
    cleave_launch_report report = launch(test, name, test->counts, second);
    int expected[BLOCKS];
    for (int i = 0; i < BLOCKS; i++)
        expected[i] = i + 1;
    assert_array_holds(test->counts, expected);
    assert_int_equal(report.pieces, 1);
    assert_contains(report.why_not_split, reason);
    assert_contains(report.why_not_split, ".cu:");
}

static void a_used_atomic_result(void **state)
{
    counts_right_on_one_partition(*state, "by_atomic_result", NULL, "result of an atomic");
}

static void a_volatile_access(void **state)
{
    counts_right_on_one_partition(*state, "by_volatile", NULL, "volatile");
}

static void a_relaxed_access(void **state)
{
    counts_right_on_one_partition(*state, "by_relaxed", NULL, "relaxed");
}

static void an_acquire_and_a_release(void **state)
{
    counts_right_on_one_partition(*state, "by_acquire_and_release", NULL, "acquire");
}

static void a_device_wide_fence(void **state)
{
    counts_right_on_one_partition(*state, "by_fence", NULL, "fence");
}

static void a_grid_sync(void **state)
{
    if (!test_on_gpu())
        skip();
    counts_right_on_one_partition(*state, "by_grid_sync",
                                  new_line(*state, "mirrored", sizeof(int), (int[BLOCKS]){0}),
                                  "whole grid");
}

static void use_hopper(fixture *test)
{
    cleave_module_desc desc = {.ptx = talking_hopper_ptx};
    if (!test_on_gpu() ||
        cleave_module_create(test->context, &desc, &test->module) == CLEAVE_ERROR_UNSUPPORTED)
        skip();
}

static void clusters(void **state)
{
    use_hopper(*state);
    counts_right_on_one_partition(*state, "by_cluster", NULL, "clusters");
}

static void an_unknown_instruction(void **state)
{
    use_hopper(*state);
    counts_right_on_one_partition(*state, "by_bulk_copy", NULL, "unknown instruction");
}

static void the_heap_and_pointers_into_it(void **state)
{
    fixture *test = *state;
    cleave_array *boxes = new_line(test, "boxes", sizeof(int *), NULL);
    cleave_launch_report report = launch(test, "put_on_heap", boxes, NULL);
    counts_right_on_one_partition(test, "take_from_heap", boxes, "pointer loaded from memory");
    assert_int_equal(report.pieces, 1);
}

static void a_function_pointer_from_memory(void **state)
{
    counts_right_on_one_partition(*state, "by_function_pointer", NULL,
                                  "calls a function through a pointer");
}

static void writes_that_may_meet(void **state)
{
    int places[BLOCKS];
    for (int i = 0; i < BLOCKS; i++)
        places[i] = i * 5 % BLOCKS;
    counts_right_on_one_partition(*state, "scatter",
                                  new_line(*state, "places", sizeof(int), places),
                                  "writes to `counts` may meet, since an index depends on data");
}

static void a_spent_step_budget(void **state)
{
    fixture *test = *state;
    cleave_launch_report report = launch(test, "nested_too_deeply", test->counts,
                                         new_line(test, "turns", sizeof(int), (int[BLOCKS]){1}));
    int *counts = test_download(test->counts);
    for (int i = 0; i < BLOCKS; i++)
        assert_int_equal(counts[i], i + 1);
    free(counts);
    assert_int_equal(report.pieces, 1);
    assert_contains(report.why_not_split, "its analysis ran out of steps");
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        TEST(a_used_atomic_result),
        TEST(a_volatile_access),
        TEST(a_relaxed_access),
        TEST(an_acquire_and_a_release),
        TEST(a_device_wide_fence),
        TEST(a_grid_sync),
        TEST(clusters),
        TEST(an_unknown_instruction),
        TEST(the_heap_and_pointers_into_it),
        TEST(a_function_pointer_from_memory),
        TEST(writes_that_may_meet),
        TEST(a_spent_step_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
