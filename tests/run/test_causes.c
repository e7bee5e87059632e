/* Programs that `cleave run` cannot stand in for, on simulated machines. */
#include "run/reports.h"

#include <stdio.h>
#include <string.h>

static size_t count_messages(void)
{
    size_t count = 0;
    for (const char *next = shell_errors; (next = strstr(next, "cleave: ")); next++)
        count++;
    return count;
}

static void assert_cause_reported(const char *cause)
{
    const json_t *report = report_take("report.json");
    assert_int_equal(report_count(report, "kernels"), 0);
    assert_int_equal(report_count(report, "partitions"), 0);
    assert_contains(json_string_value(json_object_get(report, "cause")), cause);
}

static void assert_runs_as_it_is(const char *program, const char *cause, const char *remedy)
{
    assert_runs(formatted("cleave run --quiet --report report.json \"$FIXTURES\"/%s", program));
    assert_contains(shell_errors, "runs as it is");
    assert_contains(shell_errors, cause);
    assert_contains(shell_errors, remedy);
    assert_int_equal(count_messages(), 1);
    assert_cause_reported(cause);
}

static void imports_and_libraries_show_the_cause(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"uses_textures", "(cudaCreateTextureObject)", "read it by pointer"},
        {"uses_managed", "uses managed memory (cudaMallocManaged)", "--anyway"},
        {"uses_graphs", "graphs (cudaGraphLaunch)", "Launch the kernels directly"},
        {"uses_driver", "driver API (cuInit)", "runtime API"},
        {"uses_cublas", "(libcublas.so)", "cleave_each"},
        {"uses_cudart11", "(libcudart.so.11.0)", "CUDA 12 or 13"},
        {"uses_static", "links cudart statically", "-cudart shared"},
        {"uses_library", "in libinner.so (cudaMallocArray)", "read it by pointer"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_runs_as_it_is(cases[i][0], cases[i][1], cases[i][2]);
        assert_contains(shell_output, "plain on GPU-");
    }
    assert_runs("cleave run -- cleave --version");
    assert_contains(shell_errors, "uses cleave itself");
}

static void device_code_shows_the_cause(void **state)
{
    (void)state;
    if (SANITIZED)
        skip();
    assert_runs_as_it_is("without_ptx", "without PTX", "-arch=sm_XX");
    assert_contains(shell_errors, "count");
    assert_runs_as_it_is("managed_variable", "managed memory", "cudaMalloc");
    assert_runs_as_it_is("newer_ptx", "without PTX", "-arch=sm_XX");
    assert_string_equal(shell_output, "started\n");
    assert_prints("cleave run --devices cpu:2 \"$FIXTURES\"/newer_ptx 2>&1", "started\n");
}

static void libraries_are_those_that_the_loader_would_take(void **state)
{
    (void)state;
    assert_fails("ln -s \"$FIXTURES\"/uses_library link; PATH=:$PATH cleave run link", 0,
                 "in libinner.so");
    assert_runs("mkdir 'other (0x1)'; cp \"$FIXTURES\"/libharmless.so 'other (0x1)'/libouter.so; "
                "LD_LIBRARY_PATH=\"$LD_LIBRARY_PATH:other (0x1)\" cleave run ./link");
    assert_string_equal(shell_output, "preloaded on any\n");
    assert_fails("cp \"$FIXTURES\"/libinner.so 'other (0x1)'/libouter.so; "
                 "LD_LIBRARY_PATH=\"$LD_LIBRARY_PATH:other (0x1)\" cleave run --devices cpu ./link",
                 0, "in libouter.so (cudaMallocArray)");
}

static void it_gets_the_best_of_the_chosen_gpus(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"auto", "1"}, {"all", "1"},     {"0,1", "1"},
                                           {"0", "0"},    {"share:2", "1"}, {"cpu:2", "1"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char wanted[128];
        assert_runs(formatted("SIM_MACHINE=display-first cleave devices --devices %s --list uuids",
                              cases[i][1]));
        snprintf(wanted, sizeof wanted, "plain on %.100s", shell_output);
        assert_prints(
            formatted("SIM_MACHINE=display-first cleave run --devices %s \"$FIXTURES\"/uses_graphs",
                      cases[i][0]),
            wanted);
    }
}

static void with_no_gpu_it_is_not_started(void **state)
{
    (void)state;
    assert_fails("SIM_MACHINE=no-driver cleave run --report report.json \"$FIXTURES\"/uses_static",
                 1, "there is none");
    assert_contains(shell_errors, "-cudart shared");
    assert_string_equal(shell_output, "");
    assert_cause_reported("statically");
}

static void odd_names_stay_text_in_the_report(void **state)
{
    (void)state;
    assert_runs("cp \"$FIXTURES\"/uses_static 'a \"b\\\n%s é'; "
                "cleave run --report report.json './a \"b\\\n%s é'");
    assert_cause_reported("./a \"b\\\n%s é links");
    assert_runs("cp \"$FIXTURES\"/uses_static '\377'; cleave run --report report.json './\377'");
    assert_cause_reported("./? links");
}

static void anyway_goes_ahead_until_the_call_is_made(void **state)
{
    (void)state;
    assert_prints("cleave run --anyway \"$FIXTURES\"/uses_managed 2>&1", "preloaded on any\n");
    assert_fails("cleave run --anyway \"$FIXTURES\"/uses_managed call", 1, "uses managed memory");
    assert_string_equal(shell_output, "");
    assert_prints("cleave run --anyway \"$FIXTURES\"/uses_driver", "preloaded on any\n");
    assert_fails("cleave run --anyway \"$FIXTURES\"/uses_driver call", 1, "driver API");
}

static void the_real_cublas_may_be_linked_but_not_called(void **state)
{
    (void)state;
    if (shell("test -x \"$FIXTURES\"/real_cublas") != 0)
        skip();
    assert_prints("cleave run --anyway \"$FIXTURES\"/real_cublas", "done\n");
    assert_fails("cleave run --anyway \"$FIXTURES\"/real_cublas call", 1, "cleave_each");
    assert_string_equal(shell_output, "");
}

static void a_library_that_is_loaded_later_stops_the_program(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"load", "cublas", "launches its own kernels (libcublas.so)"},
        {"preload", "cublas", "launches its own kernels (libcublas.so)"},
        {"load", "driver_user", "driver API (called from libdriver_user.so)"},
        {"load", "static_user", "libstatic_user.so opens libcuda"},
        {"load", "outer", "cudaMallocArray"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_fails(formatted("cleave run \"$FIXTURES\"/copier %s \"$FIXTURES\"/lib%s.so",
                               cases[i][0], cases[i][1]),
                     1, cases[i][2]);
        assert_string_equal(shell_output, "");
    }
}

/* A sanitizer's own dlopen loses it. */
static void a_library_keeps_its_own_search_path(void **state)
{
    (void)state;
    if (SANITIZED)
        skip();
    assert_prints("cleave run \"$FIXTURES\"/copier12 load \"$FIXTURES\"/libopener.so", "xxx\n");
}

static void behind_a_wrapper_the_cause_shows_later(void **state)
{
    (void)state;
    if (SANITIZED)
        skip();
    assert_fails("cleave run env \"$FIXTURES\"/uses_graphs call", 1, "builds CUDA graphs");
    assert_fails("cleave run env \"$FIXTURES\"/copier12 load \"$FIXTURES\"/libnewer_user.so", 1,
                 "both cudart 12 and cudart 13");
    /* It has none of our pointers, so its own cudart is right. */
    assert_prints("cleave run env \"$FIXTURES\"/uses_static call", "preloaded on any\n");
}

int main(void)
{
    run_set_up(true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(imports_and_libraries_show_the_cause),
        cmocka_unit_test(device_code_shows_the_cause),
        cmocka_unit_test(libraries_are_those_that_the_loader_would_take),
        cmocka_unit_test(it_gets_the_best_of_the_chosen_gpus),
        cmocka_unit_test(with_no_gpu_it_is_not_started),
        cmocka_unit_test(odd_names_stay_text_in_the_report),
        cmocka_unit_test(anyway_goes_ahead_until_the_call_is_made),
        cmocka_unit_test(the_real_cublas_may_be_linked_but_not_called),
        cmocka_unit_test(a_library_that_is_loaded_later_stops_the_program),
        cmocka_unit_test(a_library_keeps_its_own_search_path),
        cmocka_unit_test(behind_a_wrapper_the_cause_shows_later),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
