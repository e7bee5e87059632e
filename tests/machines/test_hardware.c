/* Unequal GPUs taken as one device, and launches in clusters. */
#include "simulator/simulator.h"
#include "support/testing.h"

#include <cleave/cleave.h>

static const char PTX[] = ".version 7.0\n.target sm_75\n.address_size 64\n"
                          ".visible .entry idle() { ret; }\n";

static cleave_context *context;
static cleave_kernel *idle;

static void start(const char *machine, const char *amendment, cleave_context_desc desc)
{
    assert_int_equal(cleave_sim_load(machine), CLEAVE_SIM_LOADED);
    assert_int_equal(cleave_sim_amend(amendment), CLEAVE_SIM_LOADED);
    cleave_module *module = NULL;
    assert_int_equal(cleave_context_create(&desc, &context), CLEAVE_OK);
    assert_int_equal(cleave_module_create(context, &(cleave_module_desc){.ptx = PTX}, &module),
                     CLEAVE_OK);
    assert_int_equal(cleave_module_kernel(module, "idle", &idle), CLEAVE_OK);
}

static int stop(void **state)
{
    (void)state;
    cleave_context_destroy(context);
    context = NULL;
    return 0;
}

static cleave_hardware_info hardware(void)
{
    cleave_hardware_info info;
    assert_int_equal(cleave_context_hardware(context, &info), CLEAVE_OK);
    return info;
}

static void limits_are_the_least_and_memory_is_the_sum(void **state)
{
    (void)state;
    start("unequal-limits", "[gpu 0]\nmemory = 1G\nsms = 6\n[gpu 1]\nmemory = 2G\nsms = 8\n",
          (cleave_context_desc){.devices = "0,1"});
    assert_int_equal(hardware().memory_bytes, (uint64_t)3 << 30);
    assert_int_equal(hardware().multiprocessors, 6);
    assert_int_equal(hardware().shared_bytes_per_block, 64 * 1024);
    assert_true(hardware().is_simulated);

    cleave_needs_info needs;
    uint32_t blocks = 0;
    assert_int_equal(cleave_kernel_needs(idle, &needs), CLEAVE_OK);
    assert_int_equal(needs.registers, 64);
    assert_int_equal(needs.block_threads, 32768 / 64);
    assert_int_equal(cleave_kernel_occupancy(idle, 128, 0, &blocks), CLEAVE_OK);
    assert_int_equal(blocks, 32768 / 64 / 128);
    assert_int_equal(cleave_kernel_occupancy(idle, 128, 65 * 1024, &blocks), CLEAVE_OK);
    assert_int_equal(blocks, 0);
}

static void a_shared_gpu_counts_once(void **state)
{
    start("one-gpu", "[gpu 0]\nmemory = 1G\n", (cleave_context_desc){.devices = "share:3"});
    assert_int_equal(hardware().memory_bytes, 1 << 30);
    stop(state);
    start("one-gpu", "[gpu 0]\nmemory = 1G\n",
          (cleave_context_desc){.devices = "share:3", .memory_limit = 1 << 28});
    assert_int_equal(hardware().memory_bytes, 3 << 28);
}

static void a_limit_reaches_every_gpu(void **state)
{
    (void)state;
    start("two-equal", "", (cleave_context_desc){.devices = "0,1"});
    uint64_t bytes = 0;
    assert_int_equal(cleave_context_set_limit(context, CLEAVE_LIMIT_HEAP, 1 << 25), CLEAVE_OK);
    assert_int_equal(cleave_context_limit(context, CLEAVE_LIMIT_HEAP, &bytes), CLEAVE_OK);
    assert_int_equal(bytes, 1 << 25);
    assert_int_equal(cleave_context_set_limit(context, (cleave_limit)3, 1), CLEAVE_ERROR_ARGUMENT);
}

static void a_launch_in_clusters_is_never_split(void **state)
{
    cleave_launch_report report;
    cleave_launch_desc launch = {.grid = {64}, .block = {32}, .report = &report};
    start("one-gpu", "", (cleave_context_desc){.devices = "share:2"});
    assert_int_equal(cleave_launch(idle, &launch), CLEAVE_OK);
    assert_int_equal(report.pieces, 2);
    launch.cluster[0] = 3;
    assert_int_equal(cleave_launch(idle, &launch), CLEAVE_ERROR_ARGUMENT);
    launch.cluster[0] = 4;
    assert_int_equal(cleave_launch(idle, &launch), CLEAVE_OK);
    assert_int_equal(report.pieces, 1);
    assert_string_equal(report.why_not_split, "it uses clusters");
    assert_int_equal(cleave_context_wait(context), CLEAVE_OK);
    stop(state);

    start("one-gpu", "[gpu 0]\ncapability = 8.0\n", (cleave_context_desc){.devices = "0"});
    assert_int_equal(cleave_launch(idle, &launch), CLEAVE_ERROR_UNSUPPORTED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(limits_are_the_least_and_memory_is_the_sum, stop),
        cmocka_unit_test_teardown(a_shared_gpu_counts_once, stop),
        cmocka_unit_test_teardown(a_limit_reaches_every_gpu, stop),
        cmocka_unit_test_teardown(a_launch_in_clusters_is_never_split, stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
