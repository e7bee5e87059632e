/* How `cleave run` starts a program, on simulated machines. */
#include "run/reports.h"

#include <string.h>

/* A stand-in built with a sanitizer cannot be loaded into the system's programs. */
static void skip_if_sanitized(void)
{
    if (SANITIZED)
        skip();
}

static void bad_requests_start_nothing(void **state)
{
    (void)state;
    static const struct {
        const char *flags;
        int status;
        const char *message;
    } cases[] = {
        {"--devices abacus", 2, "not a device selector"},
        {"--devices 7", 1, "GPU"},
        {"--split never", 2, "auto or always"},
        {"--report", 2, "needs a value"},
        {"--fast", 2, "--fast"},
        {"--report absent/report.json", 1, "cannot write 'absent/report.json'"},
        {"--report .", 1, "cannot write '.'"},
        {"--report ''", 2, "needs a value"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_fails(formatted("cleave run %s -- echo started", cases[i].flags), cases[i].status,
                     cases[i].message);
        assert_string_equal(shell_output, "");
    }
    assert_fails("CLEAVE_SPLIT=never cleave run echo", 2, "CLEAVE_SPLIT");
    assert_fails("cleave run --quiet --", 2, "name the program");
    assert_runs("cleave run --help");
    assert_contains(shell_output, "--anyway");
}

static void programs_are_found_as_a_shell_finds_them(void **state)
{
    (void)state;
    assert_runs(
        "mkdir -p first/folder second; : >first/app; ln -s \"$FIXTURES\"/copier second/app");
    assert_prints("PATH=first:second:$PATH cleave run app", "xxx\n");
    assert_fails("PATH=first:$PATH cleave run app", 126, "cannot start 'app': Permission denied");
    assert_fails("PATH=first:$PATH cleave run folder", 127, "cannot start 'folder'");
    assert_fails("cleave run first/folder", 126, "Is a directory");
    assert_fails("cleave run first/app", 126, "Permission denied");
    assert_fails("cleave run ./absent", 127, "No such file");
    assert_fails("cleave run ''", 127, "No such file");
}

static void status_and_signals_are_the_programs_own(void **state)
{
    (void)state;
    assert_int_equal(shell("cleave run --report report.json \"$FIXTURES\"/copier exit 42"), 42);
    assert_int_equal(report_count(report_take("report.json"), "partitions"), 2);
    assert_prints("echo earlier >report.json; "
                  "cleave run --report report.json \"$FIXTURES\"/copier raise 15; echo $?",
                  "143\n");
    assert_int_equal(report_count(report_take("report.json"), "partitions"), 0);
}

static void words_streams_and_signals_pass_through(void **state)
{
    (void)state;
    skip_if_sanitized();
    assert_prints("cleave run -- printf '%s|' --help --quiet '' --", "--help|--quiet||--|");
    assert_prints("echo in | cleave run cat", "in\n");
    assert_runs("cleave run sh -c 'echo complaint >&2'");
    assert_string_equal(shell_errors, "complaint\n");
    assert_prints("mkfifo ready; cleave run sh -c 'echo >ready; exec sleep 60' & "
                  "read line <ready; kill -HUP $!; wait $!; echo $?",
                  "129\n");
}

static void scripts_and_wrappers_get_the_stand_in(void **state)
{
    (void)state;
    skip_if_sanitized();
    assert_prints("echo '\"$FIXTURES\"/copier; echo after' >script; chmod +x script; "
                  "cleave run --devices cpu:3 --report report.json ./script",
                  "xxx\nafter\n");
    assert_int_equal(report_count(report_take("report.json"), "partitions"), 3);
    assert_prints("cleave run env \"$FIXTURES\"/copier12", "xxx\n");
    assert_prints("cleave run cleave run \"$FIXTURES\"/copier", "xxx\n");
}

static void the_environment_is_kept(void **state)
{
    (void)state;
    skip_if_sanitized();
    assert_runs("LD_PRELOAD=libm.so.6 cleave run printenv LD_PRELOAD");
    assert_ptr_equal(strstr(shell_output, "libm.so.6:/"), shell_output);
    assert_prints("cleave run printenv CLEAVE_SPLIT", "auto\n");
    assert_prints("CLEAVE_SPLIT=always cleave run printenv CLEAVE_SPLIT", "always\n");
    assert_prints("CLEAVE_SPLIT=always cleave run --split=auto printenv CLEAVE_SPLIT", "auto\n");
    assert_prints("CLEAVE_DEVICES=cpu:2 cleave run printenv CLEAVE_DEVICES", "cpu:2\n");
}

static void it_needs_no_driver_and_no_cudart(void **state)
{
    (void)state;
    assert_prints("SIM_MACHINE=no-driver cleave run \"$FIXTURES\"/copier12", "xxx\n");
    assert_contains(shell_errors, "no GPU is usable");
    assert_prints("LD_LIBRARY_PATH= cleave run --devices cpu:2 \"$FIXTURES\"/copier12", "xxx\n");
}

static void the_table_goes_to_stderr_unless_quiet(void **state)
{
    (void)state;
    assert_prints("cleave run \"$FIXTURES\"/copier", "xxx\n");
    assert_contains(shell_errors, "NVIDIA A30");
    assert_prints("cleave run --quiet \"$FIXTURES\"/copier 2>&1", "xxx\n");
}

static void the_report_stays_where_it_was_asked_for(void **state)
{
    (void)state;
    assert_runs("cleave run --report 'a \"b\":\n%s\377' \"$FIXTURES\"/copier cd /");
    assert_int_equal(report_count(report_take("a \"b\":\n%s\377"), "partitions"), 2);
    assert_runs("cleave run --report /dev/stdout \"$FIXTURES\"/copier exit 0 | cat");
    assert_int_equal(report_count(report_take("output"), "partitions"), 2);
}

static void the_stand_in_is_found_wherever_cleave_is(void **state)
{
    (void)state;
    assert_runs("d='a b:$LIB'; mkdir -p \"$d/bin\" \"$d/lib\" apart/bin; "
                "cp \"$BUILD\"/bin/cleave \"$d/bin\"; cp \"$BUILD\"/bin/cleave apart/bin; "
                "cp -r \"$BUILD\"/lib/cleave \"$BUILD\"/lib/libcleave_fatbin.so* \"$d/lib\"");
    assert_prints("'a b:$LIB/bin/cleave' run --quiet \"$FIXTURES\"/copier12 2>&1", "xxx\n");
    assert_prints("LD_LIBRARY_PATH=$BUILD/lib apart/bin/cleave run --devices cpu:1 "
                  "\"$FIXTURES\"/copier12",
                  "xxx\n");
    assert_fails("mkdir apart/lib; cp \"$BUILD\"/lib/libcleave_fatbin.so* apart/lib; "
                 "apart/bin/cleave run \"$FIXTURES\"/copier12",
                 1, "cannot find the stand-in");
    if (!SANITIZED)
        assert_prints("'a b:$LIB/bin/cleave' run --quiet sh -c '\"$FIXTURES\"/copier12; :' 2>&1",
                      "xxx\n");
}

int main(void)
{
    run_set_up(true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_requests_start_nothing),
        cmocka_unit_test(programs_are_found_as_a_shell_finds_them),
        cmocka_unit_test(status_and_signals_are_the_programs_own),
        cmocka_unit_test(words_streams_and_signals_pass_through),
        cmocka_unit_test(scripts_and_wrappers_get_the_stand_in),
        cmocka_unit_test(the_environment_is_kept),
        cmocka_unit_test(it_needs_no_driver_and_no_cudart),
        cmocka_unit_test(the_table_goes_to_stderr_unless_quiet),
        cmocka_unit_test(the_report_stays_where_it_was_asked_for),
        cmocka_unit_test(the_stand_in_is_found_wherever_cleave_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
