/* Launches that follow pointers among many arrays leave most of them out of their plans. Other
 * calls on those arrays must come after such a launch all the same, or the simulator sees a race.
 */
#include "api/harness.h"

#include "kernels_ptx.h"

#include <stdlib.h>

enum {
    ROWS = 48,
    WIDTH = 256,
    ROUNDS = 3
};

static const uint64_t MEMORY_LIMIT = 16 << 20;

typedef struct fixture {
    cleave_context *context;
    cleave_kernel *follow, *add;
    cleave_array *rows[ROWS], *table;
    int model[ROWS][WIDTH];
} fixture;

static void make_row(fixture *test, int row)
{
    test->rows[row] = test_array(
        test->context, (cleave_array_desc){.shape = {WIDTH}, .element_size = 4}, test->model[row]);
}

static void write_table(const fixture *test)
{
    void *addresses[ROWS];
    for (int row = 0; row < ROWS; row++)
        addresses[row] = test_address(test->rows[row]);
    OK(cleave_array_upload(test->table, addresses));
}

static int set_up(void **state)
{
    fixture *test = *state = calloc(1, sizeof *test);
    test->context = test_context_with(2, (cleave_context_desc){.memory_limit = MEMORY_LIMIT});
    cleave_module *module = test_module(test->context, kernels_ptx);
    test->follow = test_kernel(module, "follow_pointers");
    test->add = test_kernel(module, "add");
    for (int row = 0; row < ROWS; row++)
        make_row(test, row);
    test->table = test_array(
        test->context, (cleave_array_desc){.shape = {ROWS}, .element_size = sizeof(int *)}, NULL);
    write_table(test);
    return 0;
}

static int tear_down(void **state)
{
    fixture *test = *state;
    for (int row = 0; row < ROWS; row++)
        assert_array_holds(test->rows[row], test->model[row]);
    cleave_context_destroy(test->context);
    free(test);
    return 0;
}

/* The first lists the arrays that were used meanwhile, and the second none but the table. */
static void follow_twice(fixture *test)
{
    for (int amount = 1; amount <= 2; amount++) {
        OK(cleave_launch(test->follow, &(cleave_launch_desc){.grid = {2},
                                                             .block = {ROWS / 2},
                                                             CLEAVE_ARGS(CLEAVE_ARRAY(test->table),
                                                                         CLEAVE_VALUE(amount))}));
        for (int row = 0; row < ROWS; row++)
            test->model[row][0] += amount;
    }
}

static void copies_and_split_launches_follow(void **state)
{
    fixture *test = *state;
    for (int round = 0; round < ROUNDS; round++) {
        follow_twice(test);
        assert_array_holds(test->rows[round], test->model[round]);
        follow_twice(test);
        test->model[10][0] = 1000 * round;
        OK(cleave_array_upload(test->rows[10], test->model[10]));
        follow_twice(test);
        cleave_launch_report report;
        OK(cleave_launch(
            test->add, &(cleave_launch_desc){.grid = {2},
                                             .block = {WIDTH / 2},
                                             CLEAVE_ARGS(CLEAVE_ARRAY(test->rows[20]),
                                                         CLEAVE_VALUE((int)WIDTH), CLEAVE_VALUE(5)),
                                             .report = &report}));
        assert_int_equal(report.pieces, 2);
        for (int i = 0; i < WIDTH; i++)
            test->model[20][i] += 5;
    }
}

static void an_array_is_freed_or_reused_only_afterwards(void **state)
{
    fixture *test = *state;
    for (int round = 0; round < 2 * ROUNDS; round++) {
        follow_twice(test);
        (round % 2 ? cleave_array_recycle : cleave_array_destroy)(test->rows[round]);
        make_row(test, round);
        write_table(test);
    }
    follow_twice(test);
}

static void a_shortage_of_memory_loses_no_order(void **state)
{
    fixture *test = *state;
    follow_twice(test);
    cleave_array *large =
        test_array(test->context, (cleave_array_desc){.shape = {2 * MEMORY_LIMIT}}, NULL);
    FAILS(CLEAVE_ERROR_MEMORY, "no room", cleave_array_fill(large, &(char){0}));
    cleave_array_destroy(large);
    follow_twice(test);
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void)
{
    test_use_devices("sim");
    const struct CMUnitTest tests[] = {
        TEST(copies_and_split_launches_follow),
        TEST(an_array_is_freed_or_reused_only_afterwards),
        TEST(a_shortage_of_memory_loses_no_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
