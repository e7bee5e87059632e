/* `cleave use`, on simulated machines. */
#include "command/shell.h"

#include <sched.h>
#include <stdio.h>

static void the_program_sees_the_chosen_gpus_best_first(void **state)
{
    (void)state;
    assert_prints("SIM_MACHINE=zero-byte-uuid cleave use -- printenv CUDA_VISIBLE_DEVICES",
                  "GPU-ab00cdef-1111-2222-3333-444455556666\n");
    assert_prints("SIM_MACHINE=display-first cleave use --devices best:2 cleave devices --list smi",
                  "1,0\n");
    assert_prints("SIM_MACHINE=mig cleave use --devices 1 cleave devices --list indices", "0\n");
}

static void a_selector_is_not_applied_twice(void **state)
{
    (void)state;
    assert_prints(
        "SIM_MACHINE=peer-islands CLEAVE_DEVICES=3,2 cleave use cleave devices --list smi",
        "3,2\n");
    assert_prints("cleave use --devices=1,share:3 -- printenv CLEAVE_DEVICES", "share:3\n");
    assert_prints("SIM_MACHINE=peer-islands CUDA_VISIBLE_DEVICES=2,3 "
                  "cleave use --devices 1 -- cleave devices --list smi",
                  "3\n");
}

static void arguments_input_and_status_are_the_programs_own(void **state)
{
    (void)state;
    assert_prints("cleave use -- printf '%s|' --help --each '' --", "--help|--each||--|");
    assert_prints("echo in | cleave use cat", "in\n");
    assert_int_equal(shell("cleave use -- sh -c 'exit 42'"), 42);
    assert_prints("cleave use -- sh -c 'kill -TERM $$'; echo $?", "143\n");
    assert_fails("cleave use -- ./absent", 127, "cannot start './absent'");
    assert_fails("cleave use --each -- /", 126, "cannot start '/'");
}

static void nothing_starts_without_a_gpu(void **state)
{
    (void)state;
    assert_fails("SIM_MACHINE=old-driver cleave use echo started", 1, "update it");
    assert_string_equal(shell_output, "");
    assert_fails("SIM_MACHINE=exclusive-taken cleave use --devices 0 true", 1, "exclusively");
    assert_fails("cleave use --devices cpu:2 true", 1, "a GPU is needed");
    assert_fails("cleave use --devices x true", 2, "not a device selector");
    assert_fails("cleave use --devices -- true", 2, "needs a value");
    assert_fails("cleave use --each --", 2, "name the program");
}

/* The machine's GPUs 0 and 1 are near CPUs 0-3, and the others near 4-7. */
static void assert_bound(const cpu_set_t *given, int gpu, unsigned first, unsigned last)
{
    cpu_set_t near;
    CPU_ZERO(&near);
    for (unsigned cpu = first; cpu <= last; cpu++)
        CPU_SET(cpu, &near);
    CPU_AND(&near, &near, given);
    char line[256];
    char count[16];
    snprintf(line, sizeof line,
             "SIM_MACHINE=peer-islands cleave use --devices %d -- "
             "env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc",
             gpu);
    snprintf(count, sizeof count, "%d\n", CPU_COUNT(CPU_COUNT(&near) ? &near : given));
    assert_prints(line, count);
}

static void the_program_is_bound_near_its_gpus_inside_the_mask(void **state)
{
    (void)state;
    cpu_set_t given;
    assert_int_equal(sched_getaffinity(0, sizeof given, &given), 0);
    assert_bound(&given, 0, 0, 3);
    assert_bound(&given, 2, 4, 7);

    cpu_set_t one;
    CPU_ZERO(&one);
    for (unsigned cpu = 0; CPU_COUNT(&one) == 0; cpu++)
        if (CPU_ISSET(cpu, &given))
            CPU_SET(cpu, &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_bound(&one, 0, 0, 3);
    assert_bound(&one, 2, 4, 7);
    assert_int_equal(sched_setaffinity(0, sizeof given, &given), 0);
}

static void each_rank_gets_one_gpu(void **state)
{
    (void)state;
    assert_prints("SIM_MACHINE=peer-islands cleave use --each --devices 3,0,1 -- sh -c "
                  "'echo $CLEAVE_RANK/$CLEAVE_RANK_COUNT $(cleave devices --list smi)' | sort",
                  "0/3 3\n1/3 0\n2/3 1\n");
    assert_string_equal(shell_errors, "");
}

/* `cat` ends only once every process that holds the pipe has, grandchildren too. */
static void one_failure_ends_the_others(void **state)
{
    (void)state;
    assert_prints("mkfifo up; { cleave use --each -- sh -c '[ $CLEAVE_RANK = 1 ] && "
                  "{ read x <up; exit 7; }; (echo >up; exec sleep 900); :'; echo $?; } | cat",
                  "7\n");
    assert_contains(shell_errors, "rank 1 failed with status 7");
    assert_prints("{ cleave use --each -- sh -c '[ $CLEAVE_RANK = 0 ] && kill -KILL $$; "
                  "exec sleep 900'; echo $?; } | cat",
                  "137\n");
    assert_contains(shell_errors, "rank 0 died of signal 9");
}

static void signals_reach_every_rank(void **state)
{
    (void)state;
    assert_prints("mkfifo ready; exec 3<>ready; cleave use --each -- sh -c "
                  "'trap \"echo caught; exit 0\" USR1; (echo >&3; exec sleep 900); :' & "
                  "read x <&3; read x <&3; kill -USR1 $!; wait $!",
                  "caught\ncaught\n");
}

int main(void)
{
    shell_simulate(SIMULATED_LIBRARY_DIR);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_program_sees_the_chosen_gpus_best_first),
        cmocka_unit_test(a_selector_is_not_applied_twice),
        cmocka_unit_test(arguments_input_and_status_are_the_programs_own),
        cmocka_unit_test(nothing_starts_without_a_gpu),
        cmocka_unit_test(the_program_is_bound_near_its_gpus_inside_the_mask),
        cmocka_unit_test(each_rank_gets_one_gpu),
        cmocka_unit_test(one_failure_ends_the_others),
        cmocka_unit_test(signals_reach_every_rank),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
