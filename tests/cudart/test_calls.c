/* Programs built by nvcc, behind the stand-in. With "gpu", alone on the real cudart too. */
#include "run/reports.h"

#include <cleave/devices.h>

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cuda_runtime_api.h>

static const char *devices = "cpu:3";
static bool on_gpu;

/* Settings may stand before the program, whose name is looked up in the build's tests/cudart. */
static const char *behind(const char *settings, const char *program)
{
    return formatted("env LD_PRELOAD=$BUILD/lib/cleave/libcudart.so.%d CLEAVE_DEVICES=%s "
                     "CLEAVE_RUN_REPORT=$PWD/report.json %s $BUILD/tests/cudart/%s",
                     CUDART_VERSION / 1000, devices, settings, program);
}

static void assert_passes(const char *program)
{
    if (on_gpu)
        assert_prints(formatted("$BUILD/tests/cudart/%s", program), "ok\n");
    assert_prints(behind("", program), "ok\n");
}

static size_t count_in(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static size_t kernel_named(const json_t *report, const char *name)
{
    size_t index = 0;
    while (strcmp(json_string_value(report_field(report, "kernels", index, "name")), name) != 0)
        index++;
    return index;
}

static void calls_give_cudas_codes_and_values(void **state)
{
    (void)state;
    assert_passes("calls");
    assert_contains(shell_errors, on_gpu ? "3 partitions sharing" : "ran on 3 CPU devices");
    assert_contains(shell_errors, "Splitting saved no memory");
    const json_t *report = report_take("report.json");
    size_t fill = kernel_named(report, "fill"), count_up = kernel_named(report, "count_up");
    assert_int_equal(report_number(report, "kernels", fill, "pieces"), 3);
    assert_true(json_is_null(report_field(report, "kernels", fill, "why_not_split")));
    /* A reset came between the two. */
    assert_int_equal(report_number(report, "kernels", count_up, "launches"), 2);
    assert_contains(json_string_value(report_field(report, "kernels", count_up, "why_not_split")),
                    "too few blocks");
    assert_int_equal(report_count(report, "partitions"), 3);
    assert_true(report_number(report, "partitions", 2, "peak_bytes") > 0);
}

static void memory_streams_and_events_have_cudas_meaning(void **state)
{
    (void)state;
    assert_passes("memory");
    assert_passes("memory_per_thread");
    if (!on_gpu)
        assert_prints(
            behind("LD_LIBRARY_PATH=$BUILD/sim SIM_MACHINE=two-equal CLEAVE_DEVICES=0,1", "memory"),
            "ok\n");
}

static void misused_handles_and_memory_give_errors(void **state)
{
    (void)state;
    assert_passes("memory misuse");
    assert_contains(shell_errors, "`allocation 2 (3 KiB)`");
}

static void calls_work_on_simulated_gpus(void **state)
{
    (void)state;
    assert_prints(
        behind("LD_LIBRARY_PATH=$BUILD/sim SIM_MACHINE=two-equal CLEAVE_DEVICES=0,1", "calls"),
        "ok\n");
    const json_t *report = report_take("report.json");
    assert_contains(json_string_value(report_field(report, "partitions", 1, "device")),
                    "simulated GPU 1");
}

static void faults_stick_and_are_told_once(void **state)
{
    (void)state;
    const char *const programs[] = {"calls trap", "calls assert", "calls address",
                                    "calls misaligned"};
    for (size_t i = 0; i < sizeof programs / sizeof *programs; i++) {
        assert_passes(programs[i]);
        assert_int_equal(count_in(shell_errors, "cleave: "), 2);
    }
}

static void following_a_host_pointer_is_a_fault(void **state)
{
    (void)state;
    assert_passes("calls host-pointer");
    assert_contains(shell_errors, "in none of its arrays");
}

static void a_grid_synchronises_only_on_gpus(void **state)
{
    (void)state;
    if (on_gpu)
        assert_passes("calls grid-sync");
    else
        assert_fails(behind("", "calls grid-sync"), 1, "cannot do on these devices");
}

static void a_forked_child_gets_an_error_and_no_table(void **state)
{
    (void)state;
    assert_passes("calls fork");
    assert_int_equal(count_in(shell_errors, "cleave: ran on"), 1);
}

static void a_library_can_be_loaded_again(void **state)
{
    (void)state;
    assert_passes("calls plugin $BUILD/tests/cudart/libcalls_plugin.so");
    assert_int_equal(report_number(report_take("report.json"), "kernels", 0, "launches"), 2);
}

static void any_thread_may_exit(void **state)
{
    (void)state;
    assert_int_equal(shell(behind("CLEAVE_RUN_QUIET=1", "calls exit")), 5);
    assert_string_equal(shell_output, "from the kernel\nlate: 4\n");
    assert_string_equal(shell_errors, "");
    assert_int_equal(report_count(report_take("report.json"), "kernels"), 1);
}

static void a_program_without_cuda_calls_is_left_alone(void **state)
{
    (void)state;
    assert_prints(behind("CLEAVE_DEVICES=nonsense", "calls nothing"), "ok\n");
    assert_string_equal(shell_errors, "");
}

static void what_cannot_be_done_stops_the_program(void **state)
{
    (void)state;
    assert_fails(behind("", "calls managed"), 1,
                 "uses managed memory (it calls cudaMallocManaged)");
    assert_string_equal(shell_output, "before\n");
    assert_fails(behind("CLEAVE_MEMORY_LIMIT=1M", "calls large"), 1,
                 "needs more memory than one partition has");
    assert_fails(behind("CLEAVE_DEVICES=nonsense", "calls"), 1, "cannot have the devices");
}

static void a_report_that_cannot_be_written_is_told_of(void **state)
{
    (void)state;
    assert_prints(behind("CLEAVE_RUN_REPORT=/nowhere/report.json", "calls fork"), "ok\n");
    assert_contains(shell_errors, "cannot write the report /nowhere/report.json");
}

static void thrust_and_cub_give_right_answers(void **state)
{
    (void)state;
    if (on_gpu)
        assert_prints("$BUILD/tests/cudart/algorithms 3000017 tidy", "ok\n");
    assert_prints(behind("", on_gpu ? "algorithms 3000017" : "algorithms"), "ok\n");
    const json_t *report = report_take("report.json");
    size_t split = 0;
    for (size_t i = 0; i < report_count(report, "kernels"); i++)
        split += report_number(report, "kernels", i, "pieces") == 3;
    assert_true(split >= 2);
}

static void every_listed_call_is_exported(void **state)
{
    (void)state;
#define CALL(name) #name,
#define REFUSED(name, why) #name,
    static const char *const names[] = {
#include "../../runtime/cudart/calls.def"
    };
    for (int major = 12; major <= 13; major++) {
        char version[32];
        snprintf(version, sizeof version, "libcudart.so.%d", major);
        void *library = dlopen(test_build_path(formatted("lib/cleave/%s", version)), RTLD_NOW);
        assert_non_null(library);
        for (size_t i = 0; i < sizeof names / sizeof *names; i++)
            if (!dlvsym(library, names[i], version))
                fail_msg("%s lacks %s", version, names[i]);
    }
}

static bool has_gpu(void)
{
    cleave_devices *list = NULL;
    bool found = cleave_devices_create(&(cleave_devices_desc){.devices = "auto", .needs_gpu = true},
                                       &list) == CLEAVE_OK;
    cleave_devices_destroy(list);
    return found;
}

int main(int argc, char **argv)
{
    on_gpu = argc > 1 && strcmp(argv[1], "gpu") == 0;
    if (on_gpu && !has_gpu())
        return TEST_SKIPPED;
    devices = on_gpu ? "share:3" : devices;
    run_set_up(false);
    const struct CMUnitTest anywhere[] = {
        cmocka_unit_test(calls_give_cudas_codes_and_values),
        cmocka_unit_test(memory_streams_and_events_have_cudas_meaning),
        cmocka_unit_test(faults_stick_and_are_told_once),
        cmocka_unit_test(a_grid_synchronises_only_on_gpus),
        cmocka_unit_test(a_forked_child_gets_an_error_and_no_table),
        cmocka_unit_test(a_library_can_be_loaded_again),
        cmocka_unit_test(any_thread_may_exit),
        cmocka_unit_test(thrust_and_cub_give_right_answers),
    };
    const struct CMUnitTest without_gpu[] = {
        cmocka_unit_test(misused_handles_and_memory_give_errors),
        cmocka_unit_test(calls_work_on_simulated_gpus),
        cmocka_unit_test(following_a_host_pointer_is_a_fault),
        cmocka_unit_test(a_program_without_cuda_calls_is_left_alone),
        cmocka_unit_test(what_cannot_be_done_stops_the_program),
        cmocka_unit_test(a_report_that_cannot_be_written_is_told_of),
        cmocka_unit_test(every_listed_call_is_exported),
    };
    int failed = cmocka_run_group_tests(anywhere, NULL, NULL);
    return failed + (on_gpu ? 0 : cmocka_run_group_tests(without_gpu, NULL, NULL));
}
