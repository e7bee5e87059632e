/* cleave-bench under mpirun. With "gpu", its ranks share the real GPU. */
#include "bench/files.h"
#include "ranks/mpirun.h"

#include <string.h>

#define BRIEFLY " --rounds 1 --steps 2" TO_JSON

static void assert_ran_on(const char *row_name, int partitions, int ranks, const char *kind)
{
    const json_t *devices = field_of(bench_row(row_name), "devices");
    assert_true(json_is_false(field_of(bench_row(row_name), "skipped")));
    assert_int_equal(json_integer_value(field_of(devices, "partitions")), partitions);
    assert_int_equal(json_integer_value(field_of(devices, "ranks")), ranks);
    assert_int_equal(json_integer_value(field_of(devices, "nodes")), 1);
    assert_string_equal(text_of(devices, "kind"), kind);
}

static void one_set_of_tables_covers_more_and_more_ranks(void **state)
{
    (void)state;
    bench_runs(on_ranks(
        3, BENCH
        "weak exchange tiles reduce stencil jacobi links --devices cpu:2 --size 32x96 --cube 8 "
        "--numbers 1000 --only "
        "'weak-heat-*,exchange-32x96,pencils,dot-float64,split2d*,jacobi*,links'" BRIEFLY));
    assert_null(strstr(strstr(shell_output, "Hardware: 3 ranks on 1 node") + 1, "Hardware"));
    assert_ran_on("weak-heat-2", 2, 1, "cpu");
    assert_ran_on("weak-heat-4", 4, 2, "cpu");
    static const char *const on_all[] = {"weak-heat-6", "pencils", "dot-float64", "split2d-f64-32"};
    for (size_t i = 0; i < sizeof on_all / sizeof *on_all; i++)
        assert_ran_on(on_all[i], 6, 3, "cpu");
    /* A row goes each way across five cuts, of which two lie between ranks. */
    assert_near(bench_median("exchange-32x96", "moved_kibibytes"), 10 * 30 * 4 / 1024.0, 0.1);
    assert_contains(text_of(bench_row("jacobi-32x96"), "note"), "real GPU");
    assert_contains(text_of(bench_row("links"), "note"), "without a launcher");
}

static void ranks_that_share_a_gpu_are_not_called_gpus(void **state)
{
    (void)state;
    bench_runs(
        on_ranks(3,
                 "env LD_LIBRARY_PATH=%s SIM_MACHINE=cube-mesh CUDA_VISIBLE_DEVICES=5,2 " BENCH
                 "launch --counts 3 --only queued-3" BRIEFLY,
                 test_build_path("sim")));
    assert_ran_on("queued-3", 3, 3, "shared");
    assert_contains(shell_output, "(simulated) 3 partitions on 2 GPUs, in 3 ranks on 1 node");
}

static void the_mpi_baseline_gives_cleaves_bytes(void **state)
{
    (void)state;
    bench_runs(
        on_ranks(3, BENCH "jacobi --devices 0 --size 700x500 --rounds 1 --steps 51" TO_JSON));
    assert_ran_on("jacobi-700x500", 3, 3, "shared");
    assert_true(bench_median("jacobi-700x500", "mpi_us") > 0);
    assert_contains(shell_output, "overhead, not scaling");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest on_gpu[] = {cmocka_unit_test(the_mpi_baseline_gives_cleaves_bytes)};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_set_of_tables_covers_more_and_more_ranks),
        cmocka_unit_test(ranks_that_share_a_gpu_are_not_called_gpus),
    };
    return mpirun_set_up_for(argc, argv) ? cmocka_run_group_tests(on_gpu, NULL, NULL)
                                         : cmocka_run_group_tests(tests, NULL, NULL);
}
