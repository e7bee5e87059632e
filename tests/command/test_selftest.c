/* `cleave selftest`, on simulated machines. */
#include "command/shell.h"

static void a_sound_machine_passes_and_its_links_are_listed(void **state)
{
    (void)state;
    assert_int_equal(shell("SIM_MACHINE=peer-islands cleave selftest --devices 0,1,2 >report && "
                           "tr -s ' ' <report"),
                     0);
    assert_contains(shell_output, "NVIDIA A30");
    assert_contains(shell_output, " a function on each partition ok\n");
    assert_contains(shell_output, " direct\n 0 2 - - ");
    assert_contains(shell_output, " staged: the GPUs have no peer access\n");
    assert_contains(shell_output, "All 14 checks passed.");
}

static void a_link_that_loses_data_is_named_and_worked_round(void **state)
{
    (void)state;
    assert_int_equal(shell("SIM_MACHINE=link-drops cleave selftest"), 0);
    assert_contains(shell_output, "staged: the direct link failed its probe");
    assert_contains(shell_errors, "its bytes did not arrive");
}

static void a_faulty_gpu_fails_it(void **state)
{
    (void)state;
    assert_fails("SIM_MACHINE=kernel-fault cleave selftest", 1, "attach this report");
    assert_contains(shell_output, "FAILED with staging forced: ");
    assert_fails("cleave selftest --devices abacus", 2, "abacus");
}

static void stand_ins_are_not_passed_off_as_links(void **state)
{
    (void)state;
    assert_int_equal(shell("cleave selftest --devices cpu:3"), 0);
    assert_contains(shell_output, "this measures no link between GPUs");
    assert_contains(shell_output, "All 10 checks passed.");
}

int main(void)
{
    shell_simulate(SIMULATED_LIBRARY_DIR);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sound_machine_passes_and_its_links_are_listed),
        cmocka_unit_test(a_link_that_loses_data_is_named_and_worked_round),
        cmocka_unit_test(a_faulty_gpu_fails_it),
        cmocka_unit_test(stand_ins_are_not_passed_off_as_links),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
