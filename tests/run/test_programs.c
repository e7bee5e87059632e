/* Whole programs under `cleave run`: on CPU devices and simulated machines, or, given the word
 * "gpu", on a real GPU beside themselves alone. */
#include "run/reports.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct example {
    const char *name;
    const char *small;   /* a size and steps */
    const char *unsplit; /* the kernel that must stay whole, if any */
} example;

static example examples[] = {
    {"blur", "67 2", NULL},       {"compact", "3001 2", "keepIndivisible"},
    {"flat3d", "15 3", NULL},     {"heat2d", "70 3", NULL},
    {"heat3d", "24 3", NULL},     {"histogram", "40001 2", NULL},
    {"life", "70 3", NULL},       {"matmul", "70 2", NULL},
    {"poisson", "45 10", NULL},   {"saxpy", "9003 2", NULL},
    {"smooth1d", "3001 3", NULL}, {"spmv", "1201 3", NULL},
    {"transpose", "131 2", NULL}, {"wave3d", "36 3", "inject"},
};

enum {
    EXAMPLE_COUNT = sizeof examples / sizeof *examples,
    LINE_BYTES = 128
};

static bool on_gpu;

static void keep_output(char line[LINE_BYTES])
{
    snprintf(line, LINE_BYTES, "%.127s", shell_output);
}

static void assert_split(const json_t *report, size_t partitions, const char *unsplit)
{
    assert_int_equal(report_count(report, "partitions"), partitions);
    assert_int_not_equal(report_count(report, "kernels"), 0);
    for (size_t i = 0; i < report_count(report, "kernels"); i++) {
        const char *name = json_string_value(report_field(report, "kernels", i, "name"));
        const char *why = json_string_value(report_field(report, "kernels", i, "why_not_split"));
        json_int_t pieces = report_number(report, "kernels", i, "pieces");
        assert_true(report_number(report, "kernels", i, "launches") > 0);
        if (partitions == 1) {
            assert_int_equal(pieces, 1);
            assert_int_equal(report_number(report, "kernels", i, "bytes_moved"), 0);
        } else if (unsplit && strstr(name, unsplit)) {
            assert_int_equal(pieces, 1);
            assert_non_null(why);
        } else if (why || pieces < 2 || pieces > (json_int_t)partitions) {
            fail_msg("%s had %lld pieces on %zu partitions: %s", name, pieces, partitions, why);
        }
    }
}

static void run_split(const example *program, const char *words, const char *devices,
                      size_t partitions)
{
    assert_runs(formatted("SIM_MACHINE=cube-mesh cleave run --split always --devices %s "
                          "--report report.json -- \"$BUILD\"/programs/%s %s",
                          devices, program->name, words));
    assert_split(report_take("report.json"), partitions, program->unsplit);
}

static void one_checksum_on_any_devices(void **state)
{
    const example *program = *state;
    char first[LINE_BYTES];
    run_split(program, program->small, "cpu:1", 1);
    assert_contains(shell_output, formatted("%s ok ", program->name));
    keep_output(first);
    run_split(program, program->small, "cpu:3", 3);
    assert_string_equal(shell_output, first);
    run_split(program, program->small, "cpu:4", 4);
    assert_string_equal(shell_output, first);
    run_split(program, program->small, "auto", 8);
    assert_string_equal(shell_output, first);
}

static void the_line_that_it_prints_alone(void **state)
{
    const example *program = *state;
    char alone[LINE_BYTES];
    assert_runs(formatted("\"$BUILD\"/programs/%s", program->name));
    assert_contains(shell_output, " ok ");
    keep_output(alone);
    const char *path = test_shared_path("programs/expected.txt");
    if (path) {
        char *expected = test_read_file(path, NULL);
        assert_contains(expected, alone);
        free(expected);
    }
    run_split(program, "", "share:3", 3);
    assert_string_equal(shell_output, alone);
    run_split(program, "", "slices:4", 4);
    assert_string_equal(shell_output, alone);
}

static void arrays_larger_than_one_gpu_run_on_two(void **state)
{
    (void)state;
    /* Two arrays of 1255 x 1262 floats are 1.51 times 8 MiB. */
    static const char machine[] = "[gpu 0-1]\nmemory = 8M\n[link 0 : 1]\nspeed = 24\n";
    test_write_text(test_scratch_path("small.ini"), machine);
    assert_runs("SIM_MACHINE=./small.ini cleave run --report report.json "
                "\"$BUILD\"/programs/heat2d 1255 2");
    assert_contains(shell_output, "heat2d ok");
    assert_null(strstr(shell_errors, "saved no memory"));
    const json_t *report = report_take("report.json");
    assert_split(report, 2, NULL);
    for (size_t i = 0; i < 2; i++)
        assert_in_range(report_number(report, "partitions", i, "peak_bytes"), 6 << 20, 8 << 20);
    assert_in_range(report_number(report, "kernels", 0, "bytes_moved"), 1, 1 << 20);
    assert_int_equal(shell("SIM_MACHINE=./small.ini cleave run --devices 0 "
                           "\"$BUILD\"/programs/heat2d 1255 2"),
                     1);
    assert_contains(shell_output, "out of memory");
}

static void the_table_says_when_splitting_saved_no_memory(void **state)
{
    (void)state;
    assert_runs("cleave run --split always \"$BUILD\"/programs/compact 200000 1");
    assert_contains(shell_errors, "saved no memory");
}

static void a_tiny_launch_is_left_whole(void **state)
{
    (void)state;
    assert_runs("cleave run --report report.json \"$BUILD\"/programs/heat2d 70 3");
    assert_contains(shell_output, "heat2d ok");
    const json_t *report = report_take("report.json");
    assert_int_equal(report_number(report, "kernels", 0, "launches"), 3);
    assert_int_equal(report_number(report, "kernels", 0, "pieces"), 1);
    const char *why = json_string_value(report_field(report, "kernels", 0, "why_not_split"));
    assert_contains(why, "cost");
    assert_contains(shell_errors, why);
}

static void a_separable_build_is_split(void **state)
{
    (void)state;
    /* The sum of the squares below 1024. */
    assert_prints(formatted("cleave run --devices %s --split always --report report.json "
                            "\"$FIXTURES\"/separable",
                            on_gpu ? "share:3" : "cpu:3"),
                  "357389824\n");
    const json_t *report = report_take("report.json");
    assert_int_equal(report_count(report, "kernels"), 2);
    assert_split(report, 3, NULL);
    assert_contains(json_string_value(report_field(report, "kernels", 1, "name")),
                    "odd::add<int, (char)34>");
}

static double heat_left_on_the_host(void)
{
    enum {
        SIDE = 50
    };
    float plate[2][SIDE + 2][SIDE + 2] = {0};
    for (int i = 0; i < SIDE * SIDE; i++)
        plate[0][1 + i / SIDE][1 + i % SIDE] = (float)(i % 97);
    double heat = 0;
    for (int step = 0; step < 20; step++) {
        float(*in)[SIDE + 2] = plate[step % 2], (*out)[SIDE + 2] = plate[1 - step % 2];
        heat = 0;
        for (int y = 1; y <= SIDE; y++) {
            for (int x = 1; x <= SIDE; x++) {
                out[y][x] =
                    (in[y][x] + in[y][x - 1] + in[y][x + 1] + in[y - 1][x] + in[y + 1][x]) / 5;
                heat += out[y][x];
            }
        }
    }
    return heat;
}

static void the_three_ways_in_agree(void **state)
{
    (void)state;
    static const char *const ways[] = {
        "cleave run --split always --report report.json sample-plate", "sample-plate-launch",
        "sample-plate-each"};
    char wanted[LINE_BYTES];
    snprintf(wanted, sizeof wanted, "the heat left is %.6f\n", heat_left_on_the_host());
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        assert_prints(formatted("CLEAVE_DEVICES=%s %s 50", on_gpu ? "share:4" : "cpu:4", ways[i]),
                      wanted);
    assert_split(report_take("report.json"), 4, NULL);
}

static void the_benchmark_times_a_program(void **state)
{
    (void)state;
    assert_runs("cleave-bench run --program matmul --steps 2");
    assert_contains(shell_output, "under cleave run\n");
    assert_contains(shell_output, "\nrun-matmul-2400 ");
}

int main(int argc, char **argv)
{
    on_gpu = argc > 1 && strcmp(argv[1], "gpu") == 0;
    run_set_up(!on_gpu);
    if (on_gpu && shell("cleave devices --list indices") != 0) {
        printf("skipped: %s", shell_errors);
        return TEST_SKIPPED;
    }
    struct CMUnitTest each[EXAMPLE_COUNT];
    for (size_t i = 0; i < EXAMPLE_COUNT; i++)
        each[i] = (struct CMUnitTest){.name = examples[i].name,
                                      .test_func = on_gpu ? the_line_that_it_prints_alone
                                                          : one_checksum_on_any_devices,
                                      .initial_state = &examples[i]};
    const struct CMUnitTest simulated[] = {
        cmocka_unit_test(arrays_larger_than_one_gpu_run_on_two),
        cmocka_unit_test(the_table_says_when_splitting_saved_no_memory),
        cmocka_unit_test(a_tiny_launch_is_left_whole),
        cmocka_unit_test(a_separable_build_is_split),
        cmocka_unit_test(the_three_ways_in_agree),
    };
    const struct CMUnitTest real[] = {
        cmocka_unit_test(a_separable_build_is_split),
        cmocka_unit_test(the_three_ways_in_agree),
        cmocka_unit_test(the_benchmark_times_a_program),
    };
    int failed = cmocka_run_group_tests(each, NULL, NULL);
    return failed + (on_gpu ? cmocka_run_group_tests(real, NULL, NULL)
                            : cmocka_run_group_tests(simulated, NULL, NULL));
}
