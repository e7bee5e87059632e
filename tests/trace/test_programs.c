/* Traces of whole programs, on simulated GPUs; and NVTX ranges. */
#include "run/reports.h"
#include "trace/events.h"

#include <cleave/cleave.h>

#include <stdlib.h>

#define STENCIL "cleave-stencil heat2d --size 200x64 --steps 3 --depth 1 "
#define LEAVER "\"$BUILD\"/tests/trace/trace_leaver "

static size_t pieces(void)
{
    return events_count((event_filter){.name = "heat_5_1", .track = "compute"});
}

static void the_stencil_is_traced_on_several_gpus(void **state)
{
    (void)state;
    for (int round = 0; round < 2; round++) {
        assert_runs("SIM_MACHINE=no-peers " STENCIL "--devices 0,1 --trace t.json");
        events_read("t.json");
        assert_int_equal(events_process_count(), 3);
        assert_int_equal(pieces(), 2 * 3);
        assert_true(events_count((event_filter){.name = "fetch", .route = "staged"}) > 0);
        /* Only the ghosts beyond the edges, which a partition derives from its own cells. */
        const json_t *direct = events_matching((event_filter){.name = "fetch", .route = "direct"});
        for (size_t i = 0; i < json_array_size(direct); i++) {
            const json_t *fetch = json_array_get(direct, i), *from = event_argument(fetch, "from");
            assert_int_equal(json_array_size(from), 1);
            assert_true(json_equal(json_array_get(from, 0), event_argument(fetch, "to")));
        }
    }
    assert_prints("grep -c unfinished t.json || true", "0\n");
}

static void all_processes_of_a_command_share_one_file(void **state)
{
    (void)state;
    static const char *const lines[] = {
        "cleave use --each --trace t.json -- sh -c 'cd / && " STENCIL "&& " STENCIL "'",
        "CLEAVE_TRACE=t.json cleave use --each -- sh -c '" STENCIL "&& cleave use " STENCIL "'"};
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        assert_runs(lines[i]);
        events_read("t.json");
        assert_int_equal(events_process_count(), 4 * 2);
        assert_int_equal(pieces(), 4 * 3);
    }
}

/* As under mpirun, where each rank has a command of its own. */
static void a_command_joins_a_trace_that_is_being_written(void **state)
{
    (void)state;
    cleave_context *context = NULL;
    cleave_context_desc desc = {.devices = "cpu:1", .trace = test_scratch_path("open.json")};
    assert_int_equal(cleave_context_create(&desc, &context), CLEAVE_OK);
    assert_runs("cleave use --devices 0 --trace open.json -- " STENCIL);
    cleave_context_destroy(context);
    events_read("open.json");
    assert_int_equal(events_process_count(), 2 * 2);
}

static void an_unchanged_program_is_traced(void **state)
{
    (void)state;
    if (SANITIZED)
        skip();
    assert_runs("cleave run --split always --trace t.json \"$BUILD\"/programs/heat2d 64 3");
    events_read("t.json");
    assert_int_equal(events_count((event_filter){.name = "diffuse"}), 2 * 3);
    assert_runs("cleave run --trace t.json true");
    assert_int_equal(json_array_size(events_read("t.json")), 0);
}

static void a_context_that_is_never_destroyed_leaves_a_valid_file(void **state)
{
    (void)state;
    static const char *const ways[] = {"exit", "fork"};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        /* The sanitizers would tell of the context, and of its threads. */
        assert_runs(
            formatted("ASAN_OPTIONS=detect_leaks=0 CLEAVE_TRACE=t.json " LEAVER "%s", ways[i]));
        events_read("t.json");
        assert_int_equal(events_count((event_filter){.name = "fill"}), 10);
        assert_prints("grep -c unfinished t.json || true", "0\n");
    }
    assert_runs("CLEAVE_TRACE=t.json " LEAVER "_exit");
    events_read("t.json");
    assert_int_equal(events_process_count(), 3);
}

static void a_full_disk_ends_the_trace_and_not_the_program(void **state)
{
    (void)state;
    assert_runs("(trap '' XFSZ; ulimit -f 16; cleave-stencil heat2d --size 64x64 --steps 100 "
                "--devices cpu:2 --trace t.json)");
    assert_contains(shell_errors, "File too large; the rest of it is left out");
    events_read("t.json");
    assert_int_equal(events_process_count(), 3);
}

static void a_bad_file_stops_a_command_before_it_starts(void **state)
{
    (void)state;
    assert_fails("cleave run --trace none/t.json -- touch ran", 1,
                 "cannot write the trace 'none/t.json'");
    assert_fails("cleave use --trace /dev/null -- touch ran", 1, "must be a regular file");
    assert_fails("cleave run --trace r --report ./r -- touch ran", 2, "are both 'r'");
    assert_runs("test ! -e ran");
    assert_fails(STENCIL "--trace none/t.json", 1, "cannot write the trace 'none/t.json'");
    assert_fails(STENCIL "--trace a.npy --output a.npy", 2, "needs a file of its own");
}

/* As when the flag's value is forgotten. */
static void a_file_that_is_no_trace_is_kept(void **state)
{
    (void)state;
    static const char *const lines[] = {"cleave run --trace kept true",
                                        "cleave use --trace kept true",
                                        "CLEAVE_TRACE=kept " STENCIL};
    assert_runs("printf '[\\n1\\n]\\n' | tee kept");
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        assert_fails(lines[i], 1, "'kept': that would replace a file which is not a trace");
        assert_prints("cat kept", "[\n1\n]\n");
    }
}

static void a_tool_sees_calls_pieces_and_transfers(void **state)
{
    (void)state;
    assert_runs("NVTX_INJECTION64_PATH=\"$BUILD\"/tests/trace/libtrace_tool.so " STENCIL ">ranges");
    assert_prints("grep -c '^cleave/unnamed/launch heat_5_1$' ranges", "3\n");
    assert_prints("grep -c '^cleave/cleave-part0/heat_5_1$' ranges", "3\n");
    assert_prints("grep -c '^cleave/cleave-part1/heat_5_1$' ranges", "3\n");
    assert_runs("grep '^cleave/cleave-part1/fetch$' ranges");
    assert_runs("grep '^cleave/cleave-copy0/upload$' ranges");
}

int main(void)
{
    run_set_up(true);
    unsetenv("CLEAVE_TRACE");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_stencil_is_traced_on_several_gpus),
        cmocka_unit_test(all_processes_of_a_command_share_one_file),
        cmocka_unit_test(a_command_joins_a_trace_that_is_being_written),
        cmocka_unit_test(an_unchanged_program_is_traced),
        cmocka_unit_test(a_context_that_is_never_destroyed_leaves_a_valid_file),
        cmocka_unit_test(a_full_disk_ends_the_trace_and_not_the_program),
        cmocka_unit_test(a_bad_file_stops_a_command_before_it_starts),
        cmocka_unit_test(a_file_that_is_no_trace_is_kept),
        cmocka_unit_test(a_tool_sees_calls_pieces_and_transfers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
