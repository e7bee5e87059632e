/* cleave-bench -- PROGRAM. Most programs here are shell lines that read CLEAVE_DEVICES. */
#include "bench/files.h"

#include <stdlib.h>
#include <sys/stat.h>

#define SCRIPT BENCH "--devices cpu:2 --rounds 2 --way library "
#define COUNT "${CLEAVE_DEVICES#cpu:}"

static void a_program_can_give_its_own_time(void **state)
{
    (void)state;
    bench_runs(SCRIPT "--devices cpu:4 --counts 4 --time 'took ([0-9]+) ms' --time-unit ms" TO_JSON
                      "-- sh -c 'echo took $((1200 / " COUNT ")) ms; echo took 300 ms >&2'");
    assert_int_equal(bench_row_count(), 2);
    assert_true(bench_median("program-1", "time_s") == 1.5);
    assert_true(bench_median("program-4", "time_s") == 0.6);
    assert_true(bench_median("program-4", "speed_up") == 2.5);
    assert_true(bench_median("program-4", "efficiency") == 0.625);
    assert_contains(text_of(bench_row("program-4"), "note"), "UNCHECKED: it prints no result");

    bench_runs(SCRIPT "--time 'took ([0-9]+)'" TO_JSON "-- sh -c 'echo 7 took $((10 / " COUNT
                      ")) s'");
    assert_true(bench_median("program-2", "speed_up") == 2);
    assert_true(json_is_null(field_of(bench_row("program-2"), "note")));
}

static void a_wrong_result_is_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"-- sh -c 'echo same; echo " COUNT "'",
         "on 2 CPU devices: line 2 of its output is\n  2\nbut the first run's was\n  1\n"},
        {"-- sh -c 'yes | head -n " COUNT "'", "the first run's was\n  (the end)"},
        {"-- sh -c 'printf \"a\\0%s\" " COUNT "'", "line 1 of its output"},
        {"--ignore ^on -- sh -c 'echo on " COUNT "; echo " COUNT "'", "line 2 of its output"},
        {"--time 'took ([0-9]+)' -- sh -c 'echo sum " COUNT " took 3'", "is\n  sum 2 took 3"},
        {"--time 'took ([0-9]+)' -- sh -c 'echo took 3 for " COUNT "'", "is\n  took 3 for 2"},
        /* Right in the first runs, and wrong in a timed one. */
        {"-- sh -c 'echo >>runs; echo $(($(wc -l <runs) / 5))'", "on 1 CPU device: line 1"},
        {"-- sh -c 'echo it broke >&2; exit $((" COUNT " - 1))'",
         "on 2 CPU devices: its exit status is 1, not 0\nit broke"},
        {"-- sh -c 'kill -KILL $$'", "ended by a signal"},
        {"--compare made -- sh -c 'echo " COUNT " >new; mv new made'",
         "made is not as the first run wrote it"},
        {"--compare made -- true", "did not write the file made"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_fails(formatted(SCRIPT TO_JSON "%s", cases[i][0]), 1, cases[i][1]);
        assert_string_equal(shell_output, "");
    }
    assert_runs("test ! -e out.json");
}

static void it_can_be_told_what_is_right(void **state)
{
    (void)state;
    assert_runs("echo 7 | tee given");
    bench_runs(SCRIPT "--ignore '^on [0-9]$' --status 7 --input given --compare made" TO_JSON
                      "-- sh -c 'echo on " COUNT "; read n; echo $n >new; mv new made; exit $n'");
    assert_true(bench_median("program-2", "time_s") > 0);
}

static void bad_requests_are_explained(void **state)
{
    (void)state;
    static const char *const misuses[][2] = {
        {"--", "either cases, or -- and a program"},
        {"--time-unit h -- true", "s, ms or us"},
        {"--size 64 -- true", "unknown flag '--size'"},
    };
    for (size_t i = 0; i < sizeof misuses / sizeof *misuses; i++)
        assert_fails(formatted(SCRIPT "%s", misuses[i][0]), 2, misuses[i][1]);
    static const char *const cases[][2] = {
        {"-- ./missing", "cannot run ./missing"},
        {"--input missing -- true", "cannot read missing"},
        {"--ignore '(' -- true", "no regular expression"},
        {"--time took -- true", "needs brackets"},
        {"--time '(took)' -- true", "no line of its output or errors matches"},
        {"--time 'took (.*)' -- echo took ages", "finds 'ages', which is no time"},
        {"--time 'took (.*)' -- echo took 0", "the time that it gives is 0"},
        {"--json ./app -- ./app", "--json would replace './app'"},
        {"--plot data -- cat ./data", "--plot would replace 'data'"},
        {"--markdown data --input data -- cat", "--markdown would replace 'data'"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_fails(formatted(SCRIPT "%s", cases[i][0]), 1, cases[i][1]);
}

static void output_that_is_cut_short_does_not_pass(void **state)
{
    (void)state;
    assert_fails("(trap '' XFSZ; ulimit -f 64; " SCRIPT "-- sh -c 'seq 99999; echo " COUNT
                 "; true')",
                 1, "has no room for its output");
}

static void an_interrupted_run_leaves_no_file(void **state)
{
    (void)state;
    assert_prints("mkdir own; TMPDIR=own " BENCH "-- sh -c 'kill $PPID'; echo $?; ls -A own",
                  "143\n");
}

static void the_program_ends_with_the_benchmark(void **state)
{
    (void)state;
    assert_prints(SCRIPT "-- sh -c 'trap \"echo ended >ended; exit\" TERM; sleep 0.2; kill $PPID; "
                         "for i in $(seq 100); do sleep 0.1; done' >/dev/null; "
                         "for i in $(seq 100); do test -s ended || sleep 0.1; done; cat ended",
                  "ended\n");
}

static void names_and_arguments_stay_text(void **state)
{
    (void)state;
    static const char name[] = "./<b>&\"'$(x)|]]>\n\x1b\xff\xc3\xa9";
    static const char script[] = "#!/bin/sh\ntest \"$1$2\" = '%s; *--help'\n";
    test_write_file(test_scratch_path(name), script, sizeof script - 1);
    assert_int_equal(chmod(test_scratch_path(name), 0700), 0);
    setenv("NAME", name, 1);
    const json_t *root =
        bench_runs(SCRIPT "--plot out.svg --markdown out.md" TO_JSON "-- \"$NAME\" '%s; *' --help");
    assert_string_equal(text_of(json_array_get(field_of(root, "tables"), 0), "title"),
                        "./<b>&\"'$(x)|]]>\n\x1b\\xff\xc3\xa9 %s; * --help (by CLEAVE_DEVICES)");
    const char *shown = "./<b>&\"'$(x)|]]>\\x0a\\x1b\\xff\xc3\xa9 %s; * --help";
    assert_contains(shell_output, shown);
    assert_contains(svg_texts("out.svg"), shown);
    assert_runs("grep '^###' out.md");
    assert_contains(shell_output, "./\\<b\\>\\&\"'\\$(x)\\|");
}

static void a_program_on_the_library_is_given_its_devices(void **state)
{
    (void)state;
    assert_fails(BENCH "--devices cpu:2 -- sample-heat", 1, "on 2 CPU devices\nbut");
}

static void an_unmodified_program_goes_through_cleave_run(void **state)
{
    (void)state;
    if (SANITIZED)
        skip();
    bench_runs("CLEAVE_SPLIT=always " BENCH "--rounds 1 --time 'loop ([0-9.]+) s'" TO_JSON
               "-- \"$BUILD/programs/heat2d\" 40 2 time");
    assert_contains(shell_output, "(under cleave run)");
    assert_contains(shell_output, "(simulated) 2 GPUs");
    assert_true(bench_median("program-1", "pieces") == 1);
    assert_true(bench_median("program-2", "pieces") == 2);
    assert_true(bench_median("program-2", "time_s") < bench_median("program-2", "start_to_exit_s"));

    bench_runs(BENCH "--rounds 1" TO_JSON "-- \"$BUILD/programs/heat2d\" 40 2");
    assert_contains(text_of(bench_row("program-2"), "note"), "diffuse was not split");
    bench_runs(BENCH "--rounds 1" TO_JSON "-- true");
    assert_contains(text_of(bench_row("program-2"), "note"), "launched no kernel");
    assert_fails(BENCH "-- \"$FIXTURES/uses_static\"", 1, "cleave run cannot split it");
}

static void the_small_loops_agree_with_the_host(void **state)
{
    (void)state;
    if (SANITIZED)
        skip();
    assert_prints("for split in auto always; do cleave run --quiet --devices cpu:3 --split $split "
                  "-- \"$BUILD/programs/small_loops\" tiny; done | grep -c ' ms '",
                  "10\n");
}

int main(void)
{
    run_set_up(true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_can_give_its_own_time),
        cmocka_unit_test(a_wrong_result_is_refused),
        cmocka_unit_test(it_can_be_told_what_is_right),
        cmocka_unit_test(bad_requests_are_explained),
        cmocka_unit_test(output_that_is_cut_short_does_not_pass),
        cmocka_unit_test(an_interrupted_run_leaves_no_file),
        cmocka_unit_test(the_program_ends_with_the_benchmark),
        cmocka_unit_test(names_and_arguments_stay_text),
        cmocka_unit_test(a_program_on_the_library_is_given_its_devices),
        cmocka_unit_test(an_unmodified_program_goes_through_cleave_run),
        cmocka_unit_test(the_small_loops_agree_with_the_host),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
