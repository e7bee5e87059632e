/* Machines that fail: each gives a message that says what to do, and nothing hangs. */
#include "machines/sim_support.h"

#include "command/selftest_styles.h"

#include <stdlib.h>

static cleave_status create_on(const char *machine, const char *devices, cleave_context **context)
{
    assert_int_equal(cleave_sim_load(machine), CLEAVE_SIM_LOADED);
    return cleave_context_create(&(cleave_context_desc){.devices = devices}, context);
}

static void a_machine_that_cannot_start_says_what_to_do(void **state)
{
    (void)state;
    static const struct {
        const char *machine;
        cleave_status status;
        const char *cause, *advice;
    } cases[] = {
        {"no-driver", CLEAVE_ERROR_NO_DEVICE, "no NVIDIA driver", "install"},
        {"old-driver", CLEAVE_ERROR_NO_DEVICE, "11.8", "pdate"},
        {"new-ptx", CLEAVE_ERROR_COMPILE, "CUDA error 222", "Update the driver"},
        {"exclusive-taken", CLEAVE_ERROR_NO_DEVICE, "nother process", "wait"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        cleave_context *context = NULL;
        FAILS(cases[i].status, cases[i].cause, create_on(cases[i].machine, "0", &context));
        assert_contains(cleave_error_message(), cases[i].advice);
        assert_null(context);
        assert_left_clean();
    }
}

static void assert_fails_in_mid_run(const char *machine, const char *advice)
{
    for (uint64_t seed = 0; seed < 4; seed++) {
        cleave_context *context = NULL;
        OK(create_on(machine, "all", &context));
        cleave_sim_seed(seed);
        OK(run_checked_style(context, STYLE_HALOS, 64));
        FAILS(CLEAVE_ERROR_KERNEL, advice, run_checked_style(context, STYLE_VIEWS, 64));
        FAILS(CLEAVE_ERROR_KERNEL, advice, cleave_context_wait(context));
        cleave_context_destroy(context);
        assert_no_violations();
    }
}

static void a_watchdog_time_out_says_what_to_do(void **state)
{
    (void)state;
    assert_fails_in_mid_run("watchdog-timeout", "choose another GPU or make the launches shorter");
}

static void a_kernels_fault_says_what_to_do(void **state)
{
    (void)state;
    assert_fails_in_mid_run("kernel-fault", "CPU devices (cpu:N) name the access");
}

/* After a hang cleave makes no more calls to the GPUs, so their ports stay open. */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:open_port";
}

static void a_link_that_hangs_says_how_to_force_staging(void **state)
{
    (void)state;
    cleave_context *context = NULL;
    OK(create_on("link-hangs", "all", &context));
    FAILS(CLEAVE_ERROR_DEVICE,
          "did not finish in 5 s. Restart the program with CLEAVE_TRANSFERS=staged",
          run_checked_style(context, STYLE_HALOS, 64));
    FAILS(CLEAVE_ERROR_DEVICE, "CLEAVE_TRANSFERS=staged", cleave_context_wait(context));
    cleave_context_destroy(context);
    assert_no_violations();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_machine_that_cannot_start_says_what_to_do),
        cmocka_unit_test(a_watchdog_time_out_says_what_to_do),
        cmocka_unit_test(a_kernels_fault_says_what_to_do),
        cmocka_unit_test(a_link_that_hangs_says_how_to_force_staging),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
