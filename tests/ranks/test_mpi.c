/* Jobs under mpirun. With "gpu", their ranks share the real GPU. */
#include "ranks/mpirun.h"

#include <stdlib.h>
#include <string.h>

#define TRIALS "$BUILD/tests/bin/ranks_under_mpi %s '!(measured*)'"
#define WRONG "$BUILD/tests/bin/ranks_going_wrong "

static void ranks_give_one_devices_bytes(void **state)
{
    (void)state;
    assert_prints(on_ranks(2, TRIALS, "cpu:1"),
                  "10 agree on 2 CPU devices, in 2 ranks on 1 node\n");
    assert_prints(on_ranks(2, TRIALS, "cpu:2"),
                  "10 agree on 4 CPU devices, in 2 ranks on 1 node\n");
    assert_prints(on_ranks(3, TRIALS, "cpu:1"),
                  "10 agree on 3 CPU devices, in 3 ranks on 1 node\n");
    assert_prints(on_ranks(3, TRIALS, "cpu:2"),
                  "10 agree on 6 CPU devices, in 3 ranks on 1 node\n");
    assert_prints(on_ranks(4, TRIALS, "cpu:1"),
                  "10 agree on 4 CPU devices, in 4 ranks on 1 node\n");
    assert_prints(on_ranks(4, TRIALS, "cpu:2"),
                  "10 agree on 8 CPU devices, in 4 ranks on 1 node\n");
}

static void any_communicator_will_do(void **state)
{
    (void)state;
    assert_runs(on_ranks(4, "$BUILD/tests/bin/ranks_under_mpi cpu:1 reductions halves"));
    assert_contains(shell_output, "in 2 ranks on 1 node\n1 agree on 2 CPU devices, in 2 ranks");
    assert_prints(on_ranks(1, "$BUILD/tests/bin/ranks_under_mpi cpu:2 reductions"),
                  "1 agree on 2 CPU devices\n");
}

static void ranks_share_out_the_gpus_that_they_see(void **state)
{
    (void)state;
    const char *run = "$BUILD/tests/bin/ranks_under_mpi auto reductions";
    const char *machine = "env LD_LIBRARY_PATH=$BUILD/sim SIM_MACHINE=cube-mesh";
    assert_runs(on_ranks(3, "%s %s", machine, run));
    assert_contains(shell_output, "(simulated) 8 partitions on 8 GPUs");
    assert_runs(
        on_ranks(3, "%s sh -c 'CUDA_VISIBLE_DEVICES=${OMPI_COMM_WORLD_RANK:-$PMI_RANK} exec %s'",
                 machine, run));
    assert_contains(shell_output, "3 partitions on 3 GPUs");
    assert_runs(on_ranks(3, "%s CUDA_VISIBLE_DEVICES=5,2 %s", machine, run));
    assert_contains(shell_output, "3 partitions on 2 GPUs");
}

static void assert_ends_the_job(const char *line, const char *words)
{
    const int status = shell(line);
    assert_true(status != 0 && status != 124);
    assert_contains(shell_errors, words);
}

static void different_calls_end_the_job(void **state)
{
    (void)state;
    assert_ends_the_job(on_ranks(3, WRONG "reduces"), "'launch mix_box' on rank ");
    assert_contains(shell_errors, "but 'reduce u' on rank 2");
    assert_ends_the_job(on_ranks(2, WRONG "reaches"),
                        "on both, but with other arrays, sizes or values");
    assert_ends_the_job(on_ranks(4, WRONG "creates"), "but 'create array extra' on rank 3");
    assert_ends_the_job(on_ranks(3, WRONG "leaves"), "but 'the end of the context' on rank 2");
}

static void a_rank_that_fails_ends_the_job(void **state)
{
    (void)state;
    assert_ends_the_job(on_ranks(2, WRONG "traps"),
                        "rank 1 ends the job: kernel trap_in_last_block");
    assert_ends_the_job(
        on_ranks(2, WRONG "is_refused"),
        "failed on rank 1, where rank 0 went on with 'launch mix_box': the box runs");
    assert_ends_the_job(on_ranks(2, WRONG "fails"),
                        "rank 1 ends the job: it exits with the status 3");
    assert_ends_the_job(on_ranks(2, "env CLEAVE_RANK_TIMEOUT=2 " WRONG "sleeps"),
                        "for rank 1 in 'launch mix_box': that rank has died or is stuck");
    const int status = shell(on_ranks(3, WRONG "dies"));
    assert_true(status != 0 && status != 124);
    assert_true(strstr(shell_errors, "signal 9") || strstr(shell_output, "signal 9"));
}

static void an_exit_from_inside_mpi_ends_the_job(void **state)
{
    (void)state;
    assert_ends_the_job(on_ranks(2, WRONG "exits_in_test"), "it exits with the status 4");
    assert_ends_the_job(on_ranks(2, WRONG "exits_in_abort"), "made different calls");
    assert_null(strstr(shell_errors, "it exits"));
}

static void what_one_rank_cannot_set_up_is_refused_on_all(void **state)
{
    (void)state;
    assert_runs(on_ranks(2, WRONG "selector"));
    assert_contains(shell_output, "on rank 1, ");
    assert_runs(on_ranks(2, WRONG "overflows"));
    assert_contains(shell_output, "on rank 1, no room for");
    assert_runs(on_ranks(2, WRONG "single"));
    assert_contains(shell_output, "less than MPI_THREAD_SERIALIZED");
}

static void a_context_may_be_left_to_the_end_of_its_own_process(void **state)
{
    (void)state;
    assert_prints(on_ranks(3, WRONG "forks_and_forgets"), "the end\n");
    assert_prints(on_ranks(3, WRONG "finalizes"), "the end\n");
}

static void libraries_with_exit_handlers_outlast_dlclose(void **state)
{
    (void)state;
    assert_prints(
        "readelf -d $BUILD/lib/libcleave.so $BUILD/lib/libcleave_mpi.so | grep -c NODELETE", "2\n");
}

static void ranks_on_the_gpu_give_one_devices_bytes(void **state)
{
    (void)state;
    assert_runs(on_ranks(2, "env CLEAVE_OVERLAP=always " TRIALS, "0"));
    assert_contains(shell_output, "10 agree on 2 partitions sharing one ");
    assert_runs(on_ranks(4, TRIALS, "0/share:2"));
    assert_contains(shell_output, "10 agree on 6 partitions sharing one ");
}

int main(int argc, char **argv)
{
    const bool is_on_gpu = mpirun_set_up_for(argc, argv);
    setenv("BUILD", test_build_path("."), 1);
    const struct CMUnitTest on_gpu[] = {cmocka_unit_test(ranks_on_the_gpu_give_one_devices_bytes)};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_give_one_devices_bytes),
        cmocka_unit_test(any_communicator_will_do),
        cmocka_unit_test(ranks_share_out_the_gpus_that_they_see),
        cmocka_unit_test(different_calls_end_the_job),
        cmocka_unit_test(a_rank_that_fails_ends_the_job),
        cmocka_unit_test(an_exit_from_inside_mpi_ends_the_job),
        cmocka_unit_test(what_one_rank_cannot_set_up_is_refused_on_all),
        cmocka_unit_test(a_context_may_be_left_to_the_end_of_its_own_process),
        cmocka_unit_test(libraries_with_exit_handlers_outlast_dlclose),
    };
    return is_on_gpu ? cmocka_run_group_tests(on_gpu, NULL, NULL)
                     : cmocka_run_group_tests(tests, NULL, NULL);
}
