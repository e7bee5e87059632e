/* Ranks as the threads of one process, on nodes and machines that are made up. */
#include "command/shell.h"

#include <stdlib.h>

#define RANKS "$BUILD/tests/bin/ranks_as_threads "
#define SIMULATED "LD_LIBRARY_PATH=$BUILD/sim SIM_MACHINE=cube-mesh "

static void nodes_may_differ(void **state)
{
    (void)state;
    assert_prints("CLEAVE_OVERLAP=always " RANKS "3 2 cpu:1/cpu:3/cpu:2 '!(measured*)'",
                  "10 agree on 6 CPU devices, in 3 ranks on 2 nodes\n");
    assert_runs("CLEAVE_SHARES=2,2,1,1 " RANKS "2 1 cpu:2 '@(tiles*|random*)'");
    assert_runs(RANKS "7 1 cpu:1 reductions");
}

static void ranks_that_know_only_their_neighbours_agree(void **state)
{
    (void)state;
    assert_runs("TRIAL_SEED=2 CLEAVE_SHARES=5,1,1,9,1,0,3,3,1,7,2,2 " RANKS
                "12 4 cpu:1 random_tiles");
}

/* The simulator refuses a copy that its GPU cannot make, and runs work in any order allowed. */
static void gpus_give_the_same_bytes_staged_or_from_their_own_memory(void **state)
{
    (void)state;
    assert_runs(SIMULATED "CLEAVE_OVERLAP=always CLEAVE_REPLAY=always " RANKS
                          "2 2 0,1,2 '!(measured*)'");
    assert_contains(shell_output, "10 agree on (simulated) 3 partitions on 3 GPUs");
    assert_runs(SIMULATED "SIM_SEED=0 " RANKS
                          "2 1 3,4/share:2 '@(tiles*|inferred*|own*)' device-memory");
    assert_contains(shell_output, "4 agree on (simulated) 4 partitions on 3 GPUs");
}

static void ranks_agree_on_the_shares_that_they_measure(void **state)
{
    (void)state;
    assert_runs(
        "printf '[gpu 0-1]\\nsms = 1\\nclock = 1\\n' > slow.ini && LD_LIBRARY_PATH=$BUILD/sim "
        "SIM_MACHINE=$PWD/slow.ini " RANKS "2 2 auto 'measured*'");
}

static void a_rank_without_a_gpu_is_refused(void **state)
{
    (void)state;
    assert_fails(SIMULATED RANKS "2 1 0/cpu:1 reductions", 1,
                 "rank 0 has GPUs, but rank 1 has only CPU devices");
}

static void each_rank_writes_its_own_trace(void **state)
{
    (void)state;
    assert_runs("CLEAVE_TRACE=steps.json " RANKS "2 2 cpu:1 reductions");
    assert_runs("tail -c 20 steps.1.json | grep -q ']'");
    assert_runs("grep -q 'ranks: sends' steps.json && grep -q '\"peer\":0' steps.1.json");
}

int main(void)
{
    setenv("BUILD", test_build_path("."), 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes_may_differ),
        cmocka_unit_test(ranks_that_know_only_their_neighbours_agree),
        cmocka_unit_test(gpus_give_the_same_bytes_staged_or_from_their_own_memory),
        cmocka_unit_test(ranks_agree_on_the_shares_that_they_measure),
        cmocka_unit_test(a_rank_without_a_gpu_is_refused),
        cmocka_unit_test(each_rank_writes_its_own_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
