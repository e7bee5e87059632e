/* The cases of cleave-bench at tiny sizes, where they check their results but times mean nothing.
 */
#include "bench/files.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BRIEFLY TO_JSON "--steps 2 --rounds 2 "

static void assert_devices(const char *row_name, const char *kind, const char *description,
                           int physical_gpus)
{
    const json_t *devices = field_of(bench_row(row_name), "devices");
    assert_string_equal(text_of(devices, "kind"), kind);
    assert_string_equal(text_of(devices, "description"), description);
    assert_int_equal(json_is_true(field_of(devices, "simulated")), *description == '(');
    assert_int_equal(json_integer_value(field_of(devices, "physical_gpus")), physical_gpus);
    assert_contains(shell_output, description);
}

static void the_usual_cases_run_on_cpu_devices(void **state)
{
    (void)state;
    bench_runs(BENCH "--devices cpu:3 --size 34x96 --plot out.svg --markdown out.md" BRIEFLY);
    assert_devices("strong-compute-2", "cpu", "2 CPU devices", 0);
    assert_true(bench_median("strong-heat-3", "speed_up") > 0);
    assert_true(bench_median("weak-compute-3", "efficiency") > 0);
    assert_true(bench_median("link-1-to-0", "direct_gb_per_s") > 0);
    assert_true(bench_median("waited-3", "cleave_us") > 0);
    /* Two cuts, each crossed both ways by a row of 32 floats, or of 34 with its ends. */
    assert_in_range((int)(1024 * bench_median("exchange-34x96-staged", "moved_kibibytes")),
                    4 * 32 * 4, 4 * 34 * 4);

    assert_true(json_is_null(field_of(field_of(bench_row("heat-34x96"), "figures"), "ratio")));
    assert_contains(text_of(bench_row("heat-34x96"), "note"), "baseline is skipped");
    assert_true(json_is_true(field_of(bench_row("jacobi-34x96"), "skipped")));
    assert_contains(shell_output, "skipped: it needs a real GPU");
    assert_contains(svg_texts("out.svg"), "Up to 3 CPU devices\nCPU devices interpret");
    assert_runs("grep -c '^| strong-heat-.* CPU device' out.md");
    assert_string_equal(shell_output, "3\n");
}

static void the_other_cases_run_on_cpu_devices(void **state)
{
    (void)state;
    bench_runs(BENCH "loops balance copies soak reduce --devices cpu:2 --size 18x32 --mebibytes 1 "
                     "--numbers 1000" BRIEFLY);
    static const char *const figures[][2] = {{"scalar-18x32", "cleave_us"},
                                             {"sum-18x32", "cleave_us"},
                                             {"no-replay-18x32", "cleave_us"},
                                             {"step 2", "share_of_summed_speed"},
                                             {"balance", "step_us"},
                                             {"upload-one", "cleave_gb_per_s"},
                                             {"download", "cleave_gb_per_s"},
                                             {"soak-time", "last_tenth"},
                                             {"soak-host-memory", "last_tenth"},
                                             {"soak-device-memory", "first_tenth"},
                                             {"sum-float32", "ratio"},
                                             {"dot-float64", "split_gb_per_s"}};
    for (size_t i = 0; i < sizeof figures / sizeof *figures; i++)
        assert_true(bench_median(figures[i][0], figures[i][1]) > 0);
    assert_contains(shell_output, "\n50 steps at 18x32\n");
}

static void the_reconstruction_is_measured(void **state)
{
    (void)state;
    bench_runs(BENCH "recon --devices cpu:2 --rounds 1" TO_JSON);
    assert_int_equal(bench_row_count(), 6);
    assert_true(bench_median("recon-backproject", "gups") > 0);
    assert_true(bench_median("recon-fdk", "seconds") > 0);
    assert_true(bench_median("recon-scaling", "speed_up") > 0);
}

static void the_stencils_are_measured(void **state)
{
    (void)state;
    bench_runs(BENCH "stencil --devices cpu:2 --rounds 1 --steps 1 --size 9x7 --cube 5" TO_JSON);
    assert_int_equal(bench_row_count(), 17);
    assert_true(bench_median("wave3d-f32-5", "gigacells_per_s") > 0);
    assert_true(bench_median("split2d-f64-9", "over_one") > 0);
}

static void tiles_are_measured_in_every_layout(void **state)
{
    (void)state;
    bench_runs(BENCH "tiles --cube 11 --devices cpu:8 --steps 1 --rounds 1" TO_JSON);
    assert_int_equal(bench_row_count(), 5);
    assert_string_equal(text_of(bench_row("blocks-staged"), "note"), "2x2x2 tiles");
    assert_string_equal(text_of(bench_row("slabs"), "note"), "1x1x8 tiles");
    bench_runs(BENCH "tiles --cube 6 --devices cpu:3 --only 's*,chess'" BRIEFLY);
    assert_int_equal(bench_row_count(), 1);
    assert_string_equal(text_of(bench_row("slabs"), "note"), "1x1x3 tiles");
}

static void inference_is_measured_on_the_host(void **state)
{
    (void)state;
    bench_runs(BENCH "infer --rounds 1" TO_JSON);
    assert_devices("diffuse", "none", "one core of the host", 0);
    assert_true(bench_median("median", "launch_us") > 0);
    assert_true(bench_median("worst", "launch_us") >= bench_median("diffuse", "launch_us"));
}

static void simulated_machines_never_pass_for_real_ones(void **state)
{
    (void)state;
    const json_t *root = bench_runs("SIM_MACHINE=no-peers " BENCH "strong links --size 18x64 "
                                    "--devices 3,1 --plot out.svg" BRIEFLY);
    assert_true(json_is_true(field_of(field_of(root, "hardware"), "simulated")));
    assert_contains(shell_output, "Hardware: 4 x simulated NVIDIA GeForce RTX 2080 Ti");
    assert_devices("strong-heat-1", "gpus", "(simulated) 1 GPU (CUDA 3)", 0);
    assert_devices("strong-heat-2", "gpus", "(simulated) 2 GPUs (CUDA 3,1)", 0);
    assert_contains(text_of(bench_row("link-0-to-1"), "note"), "no peer access");
    assert_contains(svg_texts("out.svg"), "These GPUs are simulated");

    bench_runs("SIM_MACHINE=one-gpu " BENCH "launch --devices slices:8 --counts 8" BRIEFLY);
    assert_devices("queued-1", "slices",
                   "(simulated) 1 slice of one NVIDIA H100 80GB HBM3, with 16 SMs", 0);
    assert_devices("queued-8", "slices",
                   "(simulated) 8 slices of one NVIDIA H100 80GB HBM3, with 16 SMs each", 0);
    bench_runs("SIM_MACHINE=one-gpu " BENCH "launch --only queued-8" BRIEFLY);
    assert_devices("queued-8", "shared",
                   "(simulated) 8 partitions sharing one NVIDIA H100 80GB HBM3", 0);
}

static void targets_are_skipped_without_a_real_gpu(void **state)
{
    (void)state;
    bench_runs("SIM_MACHINE=one-gpu " BENCH "recon-targets" TO_JSON);
    assert_contains(shell_output, "Targets: 0 met, 0 missed, 4 skipped.");
    bench_runs("SIM_MACHINE=one-gpu " BENCH "stencil-targets" TO_JSON);
    assert_contains(shell_output, "Targets: 0 met, 0 missed, 18 skipped.");
    bench_runs("SIM_MACHINE=one-gpu " BENCH "targets" TO_JSON);
    assert_contains(shell_output, "Targets: 0 met, 0 missed, 18 skipped.");
    const json_t *goal = field_of(bench_row("heat-16384"), "target");
    assert_true(json_real_value(field_of(goal, "at_most")) == 1.02);
    assert_true(json_is_null(field_of(goal, "met")));
    goal = field_of(bench_row("strong-compute-8"), "target");
    assert_true(json_real_value(field_of(goal, "at_least")) == 7.7);
}

static void the_model_follows_the_plans_and_says_that_it_is_one(void **state)
{
    (void)state;
    const json_t *root =
        bench_runs(BENCH "model --size 4096 --cube 256 --gigacells 100 --plot out.svg" TO_JSON);
    assert_int_equal(bench_row_count(), 2 * 5 * 4);
    /* A quarter of 167.8 us, 3.8 us for splitting, twice 0.4 us, and 32 KiB at 56 GB/s. */
    assert_true(fabs(bench_median("4096-pcie5-4", "received_kibibytes") - 32) < 0.02);
    assert_true(fabs(bench_median("4096-pcie5-4", "exposed_step_us") - 47.128) < 0.001);
    assert_true(fabs(bench_median("4096-pcie5-4", "hidden_speed_up") - 3.668) < 0.001);
    /* Twice 14 us, and 32 KiB at half of the 56 GB/s that staging carries both ways. */
    assert_true(fabs(bench_median("4096-pcie5-staged-4", "exchange_us") - 29.170) < 0.001);
    /* Two planes of 256 KiB, or a little less without their edges. */
    assert_in_range((int)bench_median("cube-nvlink-16", "received_kibibytes"), 504, 512);
    assert_devices("cube-nvlink-16", "modelled", "16 modelled GPUs", 0);
    assert_true(json_is_true(field_of(json_array_get(field_of(root, "tables"), 1), "modelled")));
    assert_contains(shell_output, "\nMODELLED: 7-point at 256^3");
    assert_contains(svg_texts("out.svg"), "\nMODELLED: 5-point at 4096");
}

static void files_tell_of_settings_and_failures(void **state)
{
    (void)state;
    assert_fails("CLEAVE_REPLAY=never CLEAVE_SHARES=1,3 " BENCH "launch model --devices cpu:2 "
                 "--markdown out.md --plot out.svg" BRIEFLY,
                 1, "CLEAVE_SHARES has 2 values");
    const char *settings = "CLEAVE_REPLAY=never CLEAVE_SHARES=1,3";
    assert_contains(shell_output, settings);
    assert_contains(svg_texts("out.svg"), settings);
    assert_string_equal(text_of(field_of(bench_runs("true"), "hardware"), "settings"), settings);
    assert_true(bench_median("queued-2", "cleave_us") > 0);
    assert_runs("cat out.md");
    assert_contains(shell_output, "### Failures\n\n- CLEAVE\\_SHARES has 2 values");
}

static void it_explains_itself_and_bad_requests(void **state)
{
    (void)state;
    static const char *const misuses[][2] = {
        {"tiles cubes", "no case 'cubes'"},
        {"tiles --cube 0", "--cube is '0'"},
        {"reduce --steps 0", "from 1 to"},
        {"reduce --rounds 100", "from 1 to 99"},
        {"strong --counts 2,2", "rising numbers"},
        {"strong --counts 2,", "rising numbers"},
        {"heat --time '(x)'", "unknown flag '--time'"},
        {"heat -- true", "either cases, or"},
    };
    for (size_t i = 0; i < sizeof misuses / sizeof *misuses; i++)
        assert_fails(formatted(BENCH "%s", misuses[i][0]), 2, misuses[i][1]);
    static const char *const cases[][2] = {
        {"tiles --cube 9999999", "GiB of memory"},
        {"reduce --devices abacus", "abacus"},
        {"heat --size 65536", "at most"},
        {"model --cube 40000", "sides of at most"},
        {"run --program chess", "no program 'chess'"},
        {"strong --counts 3 --devices cpu:2", "goes up to 3, but the devices to 2"},
        {"heat --only chess", "matches no row"},
        {"targets --size 64", "fixed sizes"},
        {"targets --plot out.svg", "no table has figures to plot"},
        {"--json same --plot ./same", "name one file"},
        {"--json missing/out.json", "missing"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_fails(formatted(BENCH "%s", cases[i][0]), 1, cases[i][1]);
    assert_fails(BENCH "--version >/dev/full", 1, "cannot write to the standard output");
    assert_runs(BENCH "--help");
    assert_contains(shell_output, "27-point");
    assert_contains(shell_output, "--ignore REGEX");
}

/* Each row is added only if cleave and its baseline agree. */
static void the_baselines_give_the_bytes_that_cleave_does(void **state)
{
    (void)state;
    bench_runs(BENCH "heat jacobi loops copies --devices share:5 --size 333x251 --mebibytes 9 "
                     "--steps 151 --rounds 1" TO_JSON);
    assert_true(bench_median("heat-333x251-staged", "ratio") > 0);
    assert_true(bench_median("jacobi-333x251", "edges_first_us") > 0);
    assert_true(bench_median("scalar-333x251", "plain_us") > 0);
    assert_true(bench_median("sum-333x251", "plain_us") > 0);
    assert_true(bench_median("download", "cuda_memcpy_gb_per_s") > 0);
    assert_contains(shell_output, "Partitions that share one GPU");
}

int main(int argc, char **argv)
{
    bool on_gpu = argc > 1 && strcmp(argv[1], "gpu") == 0;
    run_set_up(!on_gpu);
    if (on_gpu && shell("cleave devices --list indices") != 0) {
        printf("skipped: %s", shell_errors);
        return TEST_SKIPPED;
    }
    const struct CMUnitTest real[] = {
        cmocka_unit_test(the_baselines_give_the_bytes_that_cleave_does),
    };
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_usual_cases_run_on_cpu_devices),
        cmocka_unit_test(the_other_cases_run_on_cpu_devices),
        cmocka_unit_test(the_reconstruction_is_measured),
        cmocka_unit_test(the_stencils_are_measured),
        cmocka_unit_test(tiles_are_measured_in_every_layout),
        cmocka_unit_test(inference_is_measured_on_the_host),
        cmocka_unit_test(simulated_machines_never_pass_for_real_ones),
        cmocka_unit_test(targets_are_skipped_without_a_real_gpu),
        cmocka_unit_test(the_model_follows_the_plans_and_says_that_it_is_one),
        cmocka_unit_test(files_tell_of_settings_and_failures),
        cmocka_unit_test(it_explains_itself_and_bad_requests),
    };
    return on_gpu ? cmocka_run_group_tests(real, NULL, NULL)
                  : cmocka_run_group_tests(tests, NULL, NULL);
}
