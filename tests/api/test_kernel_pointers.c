/* The ways in which kernels reach memory: by pointers of every origin, and by variables. */
#include "api/harness.h"

#include "compact_ptx.h"
#include "kernels_ptx.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    N = 2048,
    BLOCK = 128
};

typedef struct fixture {
    cleave_context *context;
    cleave_module *module;
    cleave_array *values; /* holds `model` */
    int model[N];
    cleave_launch_report report;
} fixture;

static int set_up(void **state)
{
    fixture *test = calloc(1, sizeof *test);
    *state = test;
    test->context = test_context(4);
    test->module = test_module(test->context, kernels_ptx);
    for (int i = 0; i < N; i++)
        test->model[i] = 7 * i;
    test->values = test_array(
        test->context, (cleave_array_desc){.label = "values", .shape = {N}, .element_size = 4},
        test->model);
    return 0;
}

static int tear_down(void **state)
{
    cleave_context_destroy(((fixture *)*state)->context);
    free(*state);
    return 0;
}

static cleave_array *new_line(const fixture *test, uint64_t element_size)
{
    return test_array(test->context,
                      (cleave_array_desc){.shape = {N}, .element_size = element_size}, NULL);
}

/* With no reason, it must be split. */
static void launch(fixture *test, const char *name, const char *reason, cleave_launch_desc desc)
{
    desc.grid[0] = N / BLOCK;
    desc.block[0] = BLOCK;
    desc.report = &test->report;
    OK(cleave_launch(test_kernel(test->module, name), &desc));
    assert_contains(test->report.why_not_split, reason ? reason : "");
    assert_int_equal(test->report.pieces, reason ? 1 : 4);
}

#define LAUNCH(test, name, reason, ...) \
    launch(test, name, reason, (cleave_launch_desc){__VA_ARGS__})

static int compare_ints(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static void a_used_atomic_result_is_not_split_whatever_is_declared(void **state)
{
    fixture *test = *state;
    test->module = test_module(test->context, compact_ptx);
    cleave_array *out = new_line(test, 4);
    cleave_array *kept =
        test_array(test->context, (cleave_array_desc){.shape = {1}, .element_size = 4}, &(int){0});
    LAUNCH(test, "keepIndivisible", "atomic",
           CLEAVE_ARGS(CLEAVE_READS(test->values), CLEAVE_VALUE((int)N), CLEAVE_VALUE(2),
                       CLEAVE_WRITES(out), CLEAVE_UPDATES(kept)));
    assert_array_holds(kept, &(int){N / 2});
    int *found = test_download(out);
    qsort(found, N / 2, sizeof *found, compare_ints);
    for (int i = 0; i < N / 2; i++)
        assert_int_equal(found[i], test->model[2 * i + 1]);
    free(found);
}

static void stored_pointers_are_the_programs_and_can_be_followed(void **state)
{
    fixture *test = *state;
    cleave_array *pointers = new_line(test, sizeof(int *));
    LAUNCH(test, "store_pointers", "pointer",
           CLEAVE_ARGS(CLEAVE_WRITES(pointers), CLEAVE_READS(test->values)));
    int **found = test_download(pointers);
    assert_ptr_equal(found[N - 1], (int *)test_address(test->values) + N - 1);
    free(found);
    for (int round = 0; round < 2; round++) {
        LAUNCH(test, "add", NULL,
               CLEAVE_ARGS(CLEAVE_UPDATES(test->values), CLEAVE_VALUE((int)N), CLEAVE_VALUE(1)));
        LAUNCH(test, "follow_pointers", "pointer loaded from memory",
               CLEAVE_ARGS(CLEAVE_READS(pointers), CLEAVE_VALUE(10)));
    }
    for (int i = 0; i < N; i++)
        test->model[i] += 22;
    assert_array_holds(test->values, test->model);
}

static void an_end_pointer_moves_with_its_array(void **state)
{
    fixture *test = *state;
    int *begin = test_address(test->values);
    for (int count = N; count > N / 2; count -= 777) {
        int *end = begin + count;
        LAUNCH(test, "fill_up_to", NULL, .raw_args = (void *[]){&begin, &end, &count},
               CLEAVE_FOOTPRINTS(CLEAVE_WRITES(test->values)));
        for (int i = 0; i < count; i++)
            test->model[i] = count;
    }
    assert_array_holds(test->values, test->model);
}

static void a_number_that_looks_like_an_address_is_left_alone(void **state)
{
    fixture *test = *state;
    cleave_array *out = new_line(test, sizeof(uint64_t));
    uint64_t expected[N];
    for (uint64_t i = 0; i < N; i++)
        expected[i] = (uintptr_t)test_address(test->values) + i;
    LAUNCH(test, "spread_number", NULL, CLEAVE_ARGS(CLEAVE_WRITES(out), CLEAVE_VALUE(expected[0])));
    assert_array_holds(out, expected);
}

static void a_host_pointer_is_used_at_once_and_a_null_is_harmless(void **state)
{
    fixture *test = *state;
    int *host = NULL;
    LAUNCH(test, "copy_if_given", NULL,
           CLEAVE_ARGS(CLEAVE_WRITES(test->values), CLEAVE_VALUE(host)));
    OK(cleave_host_allocate(test->context, sizeof test->model, (void **)&host));
    LAUNCH(test, "copy_if_given", "outside the arrays",
           CLEAVE_ARGS(CLEAVE_VALUE(host), CLEAVE_READS(test->values)));
    for (int i = 0; i < N; i++)
        assert_int_equal(host[i], -1);
}

static void variables_keep_one_value(void **state)
{
    fixture *test = *state;
    cleave_array *seen = NULL;
    cleave_array *table = NULL;
    OK(cleave_module_variable(test->module, "launches_seen", &seen));
    OK(cleave_module_variable(test->module, "table", &table));
    for (int i = 0; i < 2; i++)
        LAUNCH(test, "count_launch", NULL, .arg_count = 0);
    assert_array_holds(seen, &(unsigned){42});

    LAUNCH(test, "fill_table", NULL, CLEAVE_ARGS(CLEAVE_VALUE(3)),
           CLEAVE_FOOTPRINTS(CLEAVE_WRITES(table, .cells_per_block = {4 * BLOCK})));
    LAUNCH(test, "read_table_backwards", NULL, CLEAVE_ARGS(CLEAVE_WRITES(test->values)));
    for (int i = 0; i < 1000; i++)
        test->model[i] = 3 * (999 - i);
    assert_array_holds(test->values, test->model);
}

static void a_distance_between_arrays_leads_into_the_other(void **state)
{
    fixture *test = *state;
    cleave_array *out = new_line(test, 4);
    OK(cleave_array_fill(out, &(int){0}));
    LAUNCH(test, "add_by_distance", "pointer",
           CLEAVE_ARGS(CLEAVE_ARRAY(test->values), CLEAVE_ARRAY(out)));
    for (int i = 0; i < N; i++)
        test->model[i]++;
    assert_array_holds(out, test->model);
}

static void an_address_in_a_variable_is_the_programs_on_every_partition(void **state)
{
    fixture *test = *state;
    cleave_array *pointers = new_line(test, sizeof(int *));
    cleave_array *table = NULL;
    OK(cleave_module_variable(test->module, "table", &table));
    LAUNCH(test, "point_into_table", NULL, CLEAVE_ARGS(CLEAVE_WRITES(pointers)));
    int **found = test_download(pointers);
    for (int i = 0; i < N; i++)
        assert_ptr_equal(found[i], (int *)test_address(table) + i % 1000);
    free(found);
}

static void atomics_are_not_taken_to_stay_in_a_blocks_own_cells(void **state)
{
    fixture *test = *state;
    cleave_array *bins = test_array(
        test->context, (cleave_array_desc){.label = "bins", .shape = {3}, .element_size = 4},
        (int[3]){0});
    LAUNCH(test, "count_remainders", NULL,
           CLEAVE_ARGS(CLEAVE_READS(test->values), CLEAVE_UPDATES(bins)));
    assert_array_holds(bins, (int[3]){683, 683, 682});
}

static void a_managed_variable_keeps_one_value(void **state)
{
    fixture *test = *state;
    LAUNCH(test, "set_managed", NULL, CLEAVE_ARGS(CLEAVE_VALUE(70)));
    OK(cleave_launch(
        test_kernel(test->module, "use_managed"),
        &(cleave_launch_desc){.grid = {N / BLOCK},
                              .block = {BLOCK},
                              CLEAVE_ARGS(CLEAVE_WRITES(test->values), CLEAVE_VALUE(7))}));
    for (int i = 0; i < N; i++)
        test->model[i] = 77;
    assert_array_holds(test->values, test->model);
}

static void a_wait_lets_printf_out(void **state)
{
    fixture *test = *state;
    const char *path = test_scratch_path("output");
    fflush(stdout);
    int saved = dup(STDOUT_FILENO);
    int file = open(path, O_WRONLY | O_CREAT, 0600);
    dup2(file, STDOUT_FILENO);
    LAUNCH(test, "say_hello", NULL, .arg_count = 0);
    OK(cleave_context_wait(test->context));
    fflush(stdout);
    dup2(saved, STDOUT_FILENO);
    close(saved);
    close(file);
    char *output = test_read_file(path, NULL);
    assert_contains(output, "hello from block 0 of 16");
    assert_contains(output, "hello from block 15 of 16");
    free(output);
}

static void shared_memory_past_48_kib_needs_no_opt_in(void **state)
{
    fixture *test = *state;
    const int count = 15000;
    int *values = test_new_bytes(1, sizeof(int) * (size_t)count * N / BLOCK);
    cleave_array *array =
        test_array(test->context,
                   (cleave_array_desc){.shape = {count * N / BLOCK}, .element_size = 4}, values);
    LAUNCH(test, "reverse_in_shared", NULL, .shared_bytes = sizeof(int) * (size_t)count,
           CLEAVE_ARGS(CLEAVE_UPDATES(array, .cells_per_block = {count}), CLEAVE_VALUE(count)));
    int *found = test_download(array);
    for (int i = 0; i < count * N / BLOCK; i++)
        assert_int_equal(found[i], values[i - i % count + count - 1 - i % count]);
    free(found);
    free(values);
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        TEST(a_used_atomic_result_is_not_split_whatever_is_declared),
        TEST(stored_pointers_are_the_programs_and_can_be_followed),
        TEST(an_end_pointer_moves_with_its_array),
        TEST(a_number_that_looks_like_an_address_is_left_alone),
        TEST(a_host_pointer_is_used_at_once_and_a_null_is_harmless),
        TEST(variables_keep_one_value),
        TEST(a_distance_between_arrays_leads_into_the_other),
        TEST(an_address_in_a_variable_is_the_programs_on_every_partition),
        TEST(atomics_are_not_taken_to_stay_in_a_blocks_own_cells),
        TEST(a_managed_variable_keeps_one_value),
        TEST(a_wait_lets_printf_out),
        TEST(shared_memory_past_48_kib_needs_no_opt_in),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
