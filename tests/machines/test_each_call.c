/* Fails each CUDA call of a program in turn, one run for each. The program must end with an error
 * or with the right bytes, and leave nothing behind. */
#include "machines/sim_support.h"

#include "command/selftest_styles.h"

#include <stdlib.h>

typedef struct program {
    const char *machine;
    const char *devices;
    cleave_route transfers;
    cleave_status (*run)(cleave_context *context);
} program;

static cleave_status launches(cleave_context *context)
{
    return run_checked_style(context, STYLE_HALOS, 48);
}

static cleave_status tiles(cleave_context *context)
{
    return run_checked_style(context, STYLE_EACH, 8);
}

/* A run is several times slower under the address sanitizer. Other builds fail every call. */
#ifdef __SANITIZE_ADDRESS__
#define CALL_STRIDE 5
#else
#define CALL_STRIDE 1
#endif

#define STEP(call) (status = status == CLEAVE_OK ? (call) : status)

static cleave_status the_other_calls(cleave_context *context)
{
    enum {
        COUNT_OF_VALUES = 3000
    };
    cleave_status status = CLEAVE_OK;
    cleave_array *array = NULL;
    cleave_ticket *ticket = NULL;
    int *pinned = NULL;
    void *lent = NULL;
    double seconds = 0;
    cleave_result sum = {0};
    STEP(cleave_array_create(
        context, &(cleave_array_desc){.shape = {COUNT_OF_VALUES}, .element_size = 4}, &array));
    STEP(cleave_host_allocate(context, COUNT_OF_VALUES * sizeof *pinned, (void **)&pinned));
    STEP(cleave_array_fill(array, &(int){7}));
    STEP(cleave_array_reduce(
        array, &(cleave_reduce_desc){.operation = CLEAVE_REDUCE_SUM, .type = CLEAVE_INT32}, &sum));
    assert_true(status != CLEAVE_OK || sum.integer == 7 * COUNT_OF_VALUES);
    STEP(cleave_array_lend(array, CLEAVE_ACCESS_UPDATE, NULL, &lent));
    STEP(cleave_array_return(array));
    STEP(cleave_array_download_with(array, pinned, &(cleave_transfer_desc){.ticket = &ticket}));
    STEP(cleave_ticket_seconds(ticket, &seconds));
    for (int i = 0; status == CLEAVE_OK && i < COUNT_OF_VALUES; i++)
        assert_int_equal(pinned[i], 7);
    return status;
}

static cleave_status run_once(const program *test, uint64_t failing)
{
    cleave_sim_reset();
    cleave_sim_seed(failing);
    cleave_sim_fail_call(failing);
    cleave_context *context = NULL;
    cleave_status status = cleave_context_create(
        &(cleave_context_desc){.devices = test->devices, .transfers = test->transfers}, &context);
    STEP(test->run(context));
    assert_true(status == CLEAVE_OK || cleave_error_message()[0]);
    cleave_context_destroy(context);
    if (cleave_sim_live_objects().total)
        print_error("after call %llu, %s, failed\n", (unsigned long long)failing,
                    cleave_sim_failed_call());
    assert_left_clean();
    return status;
}

static void every_call_may_fail(void **state)
{
    const program *test = *state;
    assert_int_equal(cleave_sim_load(test->machine), CLEAVE_SIM_LOADED);
    /* Small pages make small arrays take the path of large ones. */
    assert_int_equal(cleave_sim_amend("[gpu 0]\npage = 4K\n"), CLEAVE_SIM_LOADED);
    OK(run_once(test, 0));
    uint64_t calls = 0;
    uint64_t errors = 0;
    do
        errors += run_once(test, 1 + (CALL_STRIDE * calls++)) != CLEAVE_OK;
    while (cleave_sim_failed_call());
    print_message("%llu of %llu failed calls ended in an error\n", (unsigned long long)errors,
                  (unsigned long long)calls - 1);
    assert_true(errors > calls / 2);
}

#define PROGRAM(label, ...)                                                            \
    {                                                                                  \
        .name = (label), .test_func = every_call_may_fail, .initial_state = &(program) \
        {                                                                              \
            __VA_ARGS__                                                                \
        }                                                                              \
    }

int main(void)
{
    setenv("CLEAVE_LOG", "quiet", 1);
    const struct CMUnitTest tests[] = {
        PROGRAM("launches over a link", "two-equal", "all", CLEAVE_ROUTE_AUTO, launches),
        PROGRAM("staged tiles on slices", "two-equal", "slices:2", CLEAVE_ROUTE_STAGED, tiles),
        PROGRAM("the other calls", "two-equal", "share:2", CLEAVE_ROUTE_AUTO, the_other_calls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
