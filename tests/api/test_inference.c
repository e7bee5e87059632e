/* When a launch is analysed and planned anew, and how declarations are held against the analysis.
 */
#include "api/harness.h"

#include "stepping_ptx.h"

#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    N = 1024,
    BLOCK = 32,
    BLOCKS = N / BLOCK,
    STEPS = 24,
    SETTLED = 12,
};

typedef struct fixture {
    cleave_context *context;
    cleave_module *module;
    cleave_array *values; /* holds `model` */
    cleave_array *table;  /* holds each element's index */
    int model[N];
    cleave_stats settled;
} fixture;

static cleave_array *new_line(const fixture *test, const char *label, const int *contents)
{
    return test_array(test->context,
                      (cleave_array_desc){.label = label, .shape = {N}, .element_size = 4},
                      contents);
}

static int set_up(void **state)
{
    fixture *test = calloc(1, sizeof *test);
    *state = test;
    test->context = test_context(4);
    test->module = test_module(test->context, stepping_ptx);
    int indices[N];
    for (int i = 0; i < N; i++)
        indices[i] = i;
    test->values = new_line(test, "values", test->model);
    test->table = new_line(test, "table", indices);
    return 0;
}

static int tear_down(void **state)
{
    cleave_context_destroy(((fixture *)*state)->context);
    free(*state);
    return 0;
}

static cleave_status try_launch(const fixture *test, const char *name, uint32_t blocks,
                                cleave_launch_desc desc)
{
    desc.grid[0] = blocks;
    desc.block[0] = BLOCK;
    return cleave_launch(test_kernel(test->module, name), &desc);
}

static void launch(const fixture *test, const char *name, uint32_t blocks, cleave_launch_desc desc)
{
    cleave_launch_report report;
    desc.report = &report;
    OK(try_launch(test, name, blocks, desc));
    assert_int_equal(report.pieces, 4);
}

#define ARGS(...) ((cleave_launch_desc){CLEAVE_ARGS(__VA_ARGS__)})

static void end_step(fixture *test, int step, int added, int added_by_block)
{
    for (int i = 0; i < N; i++)
        test->model[i] += added + added_by_block * (i / BLOCK);
    if (step == SETTLED)
        test->settled = test_stats(test->context);
}

static void assert_plans_were_kept(const fixture *test)
{
    assert_int_equal(test_stats(test->context).plans_built, test->settled.plans_built);
    assert_array_holds(test->values, test->model);
}

static void a_time_step_passed_by_value_needs_no_new_analysis(void **state)
{
    fixture *test = *state;
    for (int step = 0; step < STEPS; step++) {
        launch(test, "add_time", BLOCKS,
               ARGS(CLEAVE_ARRAY(test->values), CLEAVE_VALUE((int)N),
                    CLEAVE_VALUE(2.0F * (float)step), CLEAVE_VALUE(step)));
        end_step(test, step, 2 * step + step % 2 * step, 0);
    }
    assert_int_equal(test_stats(test->context).analyses, 1);
    assert_plans_were_kept(test);

    launch(
        test, "add_time", BLOCKS,
        ARGS(CLEAVE_ARRAY(test->values), CLEAVE_VALUE(N - 1), CLEAVE_VALUE(0.0F), CLEAVE_VALUE(0)));
    assert_int_equal(test_stats(test->context).analyses, 2);
}

static void a_step_number_that_indexes_a_table_keeps_its_plan(void **state)
{
    fixture *test = *state;
    for (int step = 0; step < STEPS; step++) {
        launch(test, "add_from_table", BLOCKS,
               ARGS(CLEAVE_ARRAY(test->values), CLEAVE_ARRAY(test->table), CLEAVE_VALUE(step)));
        end_step(test, step, step, 0);
    }
    assert_int_equal(test_stats(test->context).analyses, 2);
    assert_plans_were_kept(test);
}

static void so_does_one_that_picks_a_row_or_moves_the_tables_pointer(void **state)
{
    fixture *test = *state;
    for (int step = 0; step < STEPS; step++) {
        launch(test, "add_row_of_table", BLOCKS,
               ARGS(CLEAVE_ARRAY(test->values), CLEAVE_ARRAY(test->table), CLEAVE_VALUE(step)));
        launch(test, "add_from_table", BLOCKS,
               ARGS(CLEAVE_ARRAY(test->values),
                    CLEAVE_ARRAY(test->table, .byte_offset = 4 * (uint64_t)step), CLEAVE_VALUE(0)));
        end_step(test, step, step * BLOCKS + step, 1);
    }
    assert_int_equal(test_stats(test->context).analyses, 4);
    assert_plans_were_kept(test);
}

static void a_step_number_in_a_guard_keeps_its_plan_while_the_guard_holds(void **state)
{
    fixture *test = *state;
    for (int step = 0; step < STEPS; step++) {
        launch(test, "add_while_table_lasts", BLOCKS,
               ARGS(CLEAVE_ARRAY(test->values), CLEAVE_ARRAY(test->table), CLEAVE_VALUE(step),
                    CLEAVE_VALUE((int)STEPS)));
        end_step(test, step, step, 0);
    }
    assert_plans_were_kept(test);
}

static void a_step_number_that_picks_the_table_is_not_ignored(void **state)
{
    fixture *test = *state;
    cleave_array *other = new_line(test, "other", NULL);
    for (int step = 0; step < STEPS; step++) {
        OK(cleave_array_fill(other, &(int){1000 * step}));
        launch(test, "add_from_either", BLOCKS,
               ARGS(CLEAVE_ARRAY(test->values), CLEAVE_ARRAY(test->table), CLEAVE_ARRAY(other),
                    CLEAVE_VALUE(step)));
        end_step(test, step, step % 4 == 3 ? 1000 * step : step, 0);
    }
    assert_array_holds(test->values, test->model);
}

static size_t heap_in_use(const fixture *test)
{
    OK(cleave_context_wait(test->context));
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static void a_footprint_that_moves_on_every_launch_takes_bounded_memory(void **state)
{
    enum {
        ROUND = 1500,
        WINDOW = 4 * BLOCK,
        LENGTH = 2 * ROUND + WINDOW
    };
    fixture *test = *state;
    static int model[LENGTH];
    cleave_array *line =
        test_array(test->context, (cleave_array_desc){.shape = {LENGTH}, .element_size = 4}, model);
    size_t in_use[3] = {heap_in_use(test)};
    for (int first = 0; first < 2 * ROUND; first++) {
        launch(test, "add_in_window", WINDOW / BLOCK,
               ARGS(CLEAVE_ARRAY(line), CLEAVE_VALUE(first)));
        for (int i = 0; i < WINDOW; i++)
            model[first + i]++;
        if ((first + 1) % ROUND == 0)
            in_use[(first + 1) / ROUND] = heap_in_use(test);
    }
    assert_int_equal(test_stats(test->context).analyses, 2 * ROUND);
    assert_array_holds(line, model);
    /* The first round fills the caches. Sanitizers keep a heap of their own, and report none. */
    assert_true(in_use[2] <= in_use[1] + (in_use[1] - in_use[0]) / 10);
}

static void a_size_in_constant_memory_is_followed_while_the_host_knows_it(void **state)
{
    fixture *test = *state;
    cleave_array *width = NULL;
    OK(cleave_module_variable(test->module, "width", &width));
    for (int cells = 100; cells > 20; cells -= 37) {
        OK(cleave_array_upload(width, &cells));
        launch(test, "number_rows", 8, ARGS(CLEAVE_ARRAY(test->values)));
        for (int i = 0; i < 8 * cells; i++)
            test->model[i] = i / cells;
        assert_array_holds(test->values, test->model);
    }
    const int cells = 120;
    OK(cleave_array_copy(
        width,
        test_array(test->context, (cleave_array_desc){.shape = {4}, .element_size = 1}, &cells)));
    cleave_launch_report report;
    OK(try_launch(
        test, "number_rows", 8,
        (cleave_launch_desc){CLEAVE_ARGS(CLEAVE_ARRAY(test->values)), .report = &report}));
    assert_int_equal(report.pieces, 1);
    for (int i = 0; i < 8 * cells; i++)
        test->model[i] = i / cells;
    assert_array_holds(test->values, test->model);
}

static void pointers_in_a_struct_may_be_indexed(void **state)
{
    fixture *test = *state;
    struct {
        int *of[3];
        int count, n;
    } field = {{test_address(test->table), test_address(test->values), NULL}, 2, N};
    launch(test, "add_to_components", BLOCKS, ARGS(CLEAVE_VALUE(field)));
    end_step(test, 0, 2, 0);
    assert_array_holds(test->values, test->model);
}

static void a_pointer_from_memory_counts_only_in_launches_that_follow_it(void **state)
{
    fixture *test = *state;
    cleave_array *far = new_line(test, "far", test->model);
    cleave_array *others =
        test_array(test->context, (cleave_array_desc){.shape = {1}, .element_size = 8},
                   (void *[]){test_address(far)});
    for (int step = 0; step < 4; step++) {
        cleave_launch_report report;
        OK(try_launch(test, "add_here_or_through", BLOCKS,
                      (cleave_launch_desc){CLEAVE_ARGS(CLEAVE_ARRAY(test->values),
                                                       CLEAVE_ARRAY(others), CLEAVE_VALUE(step)),
                                           .report = &report}));
        assert_int_equal(report.pieces, step % 2 ? 1 : 4);
    }
    end_step(test, 0, 2, 0);
    assert_array_holds(test->values, test->model);
    assert_array_holds(far, test->model);
}

static void a_declaration_that_is_surely_too_small_is_refused_every_time(void **state)
{
    fixture *test = *state;
    for (int round = 0; round < 2; round++) {
        FAILS(CLEAVE_ERROR_ARGUMENT,
              "declared for `values` is too small: block (7,0,0) reads element 256 (stepping.cu:",
              try_launch(test, "add_in_window", BLOCKS,
                         ARGS(CLEAVE_UPDATES(test->values), CLEAVE_VALUE(1))));
        OK(try_launch(test, "add_in_window", BLOCKS,
                      ARGS(CLEAVE_UPDATES(test->values), CLEAVE_VALUE(0))));
        end_step(test, 0, 1, 0);
    }
    FAILS(CLEAVE_ERROR_ARGUMENT,
          "declared for `values` is too small: block (0,0,0) writes element 0",
          try_launch(test, "add_in_window", BLOCKS,
                     ARGS(CLEAVE_READS(test->values), CLEAVE_VALUE(0))));
    FAILS(CLEAVE_ERROR_ARGUMENT,
          "declared for `table` is too small: block (0,0,0) reads element 900",
          try_launch(
              test, "add_from_table", BLOCKS,
              ARGS(CLEAVE_UPDATES(test->values), CLEAVE_READS(test->table), CLEAVE_VALUE(900))));
    FAILS(CLEAVE_ERROR_ARGUMENT, "is too small: block (0,0,0) reads element 128",
          try_launch(test, "add_in_strides", 4,
                     ARGS(CLEAVE_UPDATES(test->values, .cells_per_block = {BLOCK}),
                          CLEAVE_VALUE((int)N))));
    assert_array_holds(test->values, test->model);
}

static void a_declaration_that_rests_on_the_data_is_trusted(void **state)
{
    fixture *test = *state;
    int from[N] = {[0] = 1, [1] = 42};
    launch(test, "copy_next_if_odd", BLOCKS,
           ARGS(CLEAVE_WRITES(test->values), CLEAVE_READS(new_line(test, "from", from))));
    test->model[0] = 42;
    assert_array_holds(test->values, test->model);
}

/* A fault may come so soon that the launch itself reports it. */
static cleave_status run_to_the_end(const fixture *test, const char *name, cleave_launch_desc desc)
{
    cleave_status status = try_launch(test, name, BLOCKS, desc);
    return status == CLEAVE_OK ? cleave_context_wait(test->context) : status;
}

static void cpu_devices_catch_a_declaration_that_the_data_breaks(void **state)
{
    fixture *test = *state;
    if (test_on_cuda())
        skip();
    FAILS(CLEAVE_ERROR_KERNEL,
          "kernel copy_next_if_odd, block (7,0,0) read `from` at element 256, outside",
          run_to_the_end(test, "copy_next_if_odd",
                         ARGS(CLEAVE_WRITES(test->values),
                              CLEAVE_READS(new_line(test, "from", (int[N]){[255] = 1})))));
    assert_int_equal(cleave_array_fill(test->values, &(int){0}), CLEAVE_ERROR_KERNEL);
}

static void and_a_write_likewise(void **state)
{
    fixture *test = *state;
    if (test_on_cuda())
        skip();
    FAILS(CLEAVE_ERROR_KERNEL, "block (7,0,0) wrote `values` at element 256, outside",
          run_to_the_end(test, "mark_if_odd",
                         ARGS(CLEAVE_WRITES(test->values),
                              CLEAVE_READS(new_line(test, "from", (int[N]){[255] = 1})))));
}

static void a_write_that_was_not_declared_but_may_happen_is_inferred(void **state)
{
    fixture *test = *state;
    launch(test, "mark_if_odd", BLOCKS,
           ARGS(CLEAVE_READS(test->values),
                CLEAVE_READS(new_line(test, "from", (int[N]){[255] = 1}))));
    test->model[256] = 1;
    assert_array_holds(test->values, test->model);
}

static void a_constant_that_a_kernel_wrote_is_no_longer_followed(void **state)
{
    fixture *test = *state;
    cleave_array *width = NULL;
    OK(cleave_module_variable(test->module, "width", &width));
    OK(try_launch(test, "store_one", 1, ARGS(CLEAVE_ARRAY(width), CLEAVE_VALUE(100))));
    OK(try_launch(test, "number_rows", 8, ARGS(CLEAVE_ARRAY(test->values))));
    for (int i = 0; i < 800; i++)
        test->model[i] = i / 100;
    assert_array_holds(test->values, test->model);
}

static void declaring_the_writes_leaves_the_reads_inferred(void **state)
{
    fixture *test = *state;
    int places[N];
    for (int i = 0; i < N; i++)
        places[i] = N - 1 - i;
    launch(test, "gather_from_far", BLOCKS / 2,
           (cleave_launch_desc){
               CLEAVE_ARGS(CLEAVE_ARRAY(test->table), CLEAVE_ARRAY(test->table),
                           CLEAVE_ARRAY(new_line(test, "places", places))),
               CLEAVE_FOOTPRINTS(CLEAVE_WRITES(test->table, .cells_per_block = {BLOCK}))});
    for (int i = 0; i < N; i++)
        test->model[i] = i < N / 2 ? N - 1 - i : i;
    assert_array_holds(test->table, test->model);
}

static void a_valid_launch_does_not_excuse_a_later_one(void **state)
{
    fixture *test = *state;
    cleave_arg from = CLEAVE_READS(test->table, .reach = {1});
    for (int distance = 0; distance < 2; distance++)
        launch(test, "copy_shifted", BLOCKS - 1,
               ARGS(CLEAVE_ARRAY(test->values), from, CLEAVE_VALUE(distance)));
    FAILS(CLEAVE_ERROR_ARGUMENT, "`table` is too small",
          try_launch(test, "copy_shifted", BLOCKS - 1,
                     ARGS(CLEAVE_ARRAY(test->values), from, CLEAVE_VALUE(30))));
}

static void an_analysis_that_gave_up_does_not_stand_for_other_arguments(void **state)
{
    fixture *test = *state;
    for (int step = 0; step < 4; step++) {
        cleave_launch_report report;
        OK(try_launch(
            test, "add_deep_sum", BLOCKS,
            (cleave_launch_desc){CLEAVE_ARGS(CLEAVE_ARRAY(test->values), CLEAVE_ARRAY(test->table),
                                             CLEAVE_VALUE(step % 2)),
                                 .report = &report}));
        assert_int_equal(report.pieces, step % 2 ? 1 : 4);
        end_step(test, step, 1, 0);
    }
    assert_array_holds(test->values, test->model);
}

static void *launch_with_switches(void *user)
{
    const fixture *test = user;
    return try_launch(test, "mark_if_switched_on", BLOCKS, ARGS(CLEAVE_ARRAY(test->values))) ==
                   CLEAVE_OK
               ? user
               : NULL;
}

static void guards_with_many_cases_fit_a_small_stack(void **state)
{
    fixture *test = *state;
    int switches[128];
    for (int i = 0; i < 128; i++)
        switches[i] = i % 7 != 3;
    cleave_array *variable = NULL;
    OK(cleave_module_variable(test->module, "switched_on", &variable));
    OK(cleave_array_upload(variable, switches));
    pthread_attr_t small;
    pthread_t thread;
    void *result = NULL;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 20);
    assert_int_equal(pthread_create(&thread, &small, launch_with_switches, test), 0);
    pthread_join(thread, &result);
    pthread_attr_destroy(&small);
    assert_non_null(result);
    for (int i = 0; i < N; i++) {
        int x = i % BLOCK, y = i / BLOCK;
        test->model[i] = switches[x] && switches[y] && switches[x + y] && switches[3 * y + 1];
    }
    assert_array_holds(test->values, test->model);
}

static void printing_a_string_reads_only_that(void **state)
{
    fixture *test = *state;
    launch(test, "copy_and_complain", BLOCKS,
           ARGS(CLEAVE_ARRAY(test->values), CLEAVE_ARRAY(test->table)));
    assert_int_equal(test_bytes_moved(test->context, CLEAVE_ROUTE_AUTO), 0);
    launch(test, "copy_and_complain", BLOCKS,
           ARGS(CLEAVE_ARRAY(test->table),
                CLEAVE_ARRAY(new_line(test, "one bad", (int[N]){[N - 1] = -1}))));
    OK(cleave_context_wait(test->context));
}

static void an_index_that_a_long_loop_picks_stays_within_its_turns(void **state)
{
    enum {
        LENGTH = 300,
        THREADS = 4 * BLOCK
    };
    fixture *test = *state;
    static int model[THREADS * LENGTH];
    cleave_array *marks = test_array(
        test->context, (cleave_array_desc){.shape = {LENGTH, THREADS}, .element_size = 4}, model);
    launch(test, "mark_largest", 4,
           ARGS(CLEAVE_ARRAY(marks), CLEAVE_ARRAY(test->table), CLEAVE_VALUE((int)LENGTH)));
    for (int i = 1; i <= THREADS; i++)
        model[i * LENGTH - 1] = 1;
    assert_array_holds(marks, model);
}

static void a_warps_matrix_is_rows_a_stride_apart(void **state)
{
    fixture *test = *state;
    static float model[64][64];
    cleave_array *matrix =
        test_array(test->context, (cleave_array_desc){.shape = {64, 64}, .element_size = 4}, model);
    cleave_launch_desc desc = {.grid = {4}, .block = {BLOCK}, CLEAVE_ARGS(CLEAVE_ARRAY(matrix))};
    char *text = NULL;
    OK(cleave_explain(test_kernel(test->module, "fill_tiles"), &desc, &text));
    assert_contains(text, "writes rows 48-63, columns 0-15");
    free(text);
    if (!test_on_gpu()) {
        FAILS(CLEAVE_ERROR_UNSUPPORTED, "wmma", try_launch(test, "fill_tiles", 4, desc));
        return;
    }
    launch(test, "fill_tiles", 4, desc);
    for (int block = 0; block < 4; block++)
        for (int i = 0; i < 16 * 16; i++)
            model[16 * block + i / 16][i % 16] = (float)block;
    assert_array_holds(matrix, model);
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        TEST(a_time_step_passed_by_value_needs_no_new_analysis),
        TEST(a_step_number_that_indexes_a_table_keeps_its_plan),
        TEST(so_does_one_that_picks_a_row_or_moves_the_tables_pointer),
        TEST(a_step_number_in_a_guard_keeps_its_plan_while_the_guard_holds),
        TEST(a_step_number_that_picks_the_table_is_not_ignored),
        TEST(a_footprint_that_moves_on_every_launch_takes_bounded_memory),
        TEST(a_size_in_constant_memory_is_followed_while_the_host_knows_it),
        TEST(pointers_in_a_struct_may_be_indexed),
        TEST(a_pointer_from_memory_counts_only_in_launches_that_follow_it),
        TEST(a_declaration_that_is_surely_too_small_is_refused_every_time),
        TEST(a_declaration_that_rests_on_the_data_is_trusted),
        TEST(cpu_devices_catch_a_declaration_that_the_data_breaks),
        TEST(and_a_write_likewise),
        TEST(a_write_that_was_not_declared_but_may_happen_is_inferred),
        TEST(a_constant_that_a_kernel_wrote_is_no_longer_followed),
        TEST(declaring_the_writes_leaves_the_reads_inferred),
        TEST(a_valid_launch_does_not_excuse_a_later_one),
        TEST(an_analysis_that_gave_up_does_not_stand_for_other_arguments),
        TEST(guards_with_many_cases_fit_a_small_stack),
        TEST(printing_a_string_reads_only_that),
        TEST(an_index_that_a_long_loop_picks_stays_within_its_turns),
        TEST(a_warps_matrix_is_rows_a_stride_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
