/* cleave_explain, mostly on declared footprints, so that every region is known. */
#include "api/explaining.h"

#include "awkward_shifts_ptx.h"
#include "heat2d_ptx.h"
#include "kernels_ptx.h"
#include "transpose_ptx.h"

#include <stdio.h>
#include <stdlib.h>

static size_t count_lines(void)
{
    size_t count = 0;
    for (const char *at = text; (at = strchr(at, '\n')); at++)
        count++;
    return count;
}

#define DIFFUSION(in, out, nx, ny)                                                       \
    .grid = {(nx) / 16, (ny) / 16}, .block = {16, 16},                                   \
    CLEAVE_ARGS(CLEAVE_READS(in, .reach = {1, 1}), CLEAVE_WRITES(out), CLEAVE_VALUE(nx), \
                CLEAVE_VALUE(ny), CLEAVE_VALUE(0.2f))

static void a_stencil_is_told_in_rows(void **state)
{
    (void)state;
    cleave_context *context = test_context(2);
    cleave_array *in = floats(context, "in", 64, 128);
    cleave_array *out = floats(context, "out", 64, 128);
    explain(test_kernel(test_module(context, heat2d_ptx), "diffuse"),
            &(cleave_launch_desc){DIFFUSION(in, out, 64, 128)});
    assert_contains(text, "Kernel diffuse: 4 x 8 blocks of 16 x 16 threads, on 2 ");
    assert_string_equal(strchr(text, '\n') + 1,
                        "Split along y into 2 pieces.\n\n"
                        "Arrays:\n"
                        "  in   32 KiB, 64 x 128 elements of 4 bytes, supposed uploaded\n"
                        "  out  32 KiB, 64 x 128 elements of 4 bytes, supposed uploaded\n\n"
                        "Partition 0 runs blocks y 0-3 and may touch 32.25 KiB:\n"
                        "  in   reads rows 0-64\n"
                        "  out  writes rows 0-63\n"
                        "Partition 1 runs blocks y 4-7 and may touch 32.25 KiB:\n"
                        "  in   reads rows 63-127\n"
                        "  out  writes rows 64-127\n\n"
                        "From where the data is now, this launch moves 512 bytes:\n"
                        "  in   0 -> 1  row 63 (256 bytes)\n"
                        "  in   1 -> 0  row 64 (256 bytes)\n"
                        "Repeated, each launch moves nothing.\n"
                        "Repeated with `in` and `out` swapped, each launch moves 512 bytes, as "
                        "above.\n");
    cleave_context_destroy(context);
}

static void it_changes_nothing_and_foretells_each_launch(void **state)
{
    (void)state;
    cleave_context *context = test_context(3);
    cleave_kernel *diffuse = test_kernel(test_module(context, heat2d_ptx), "diffuse");
    float *plate = test_new_floats(1, 48 * 160);
    cleave_array_desc desc = {.shape = {48, 160}, .element_size = 4};
    cleave_array *u[2] = {test_array(context, desc, plate), test_array(context, desc, plate)};
    const int sources[] = {0, 0, 1, 0, 1};
    uint64_t moved[COUNT(sources)];
    for (size_t step = 0; step < COUNT(sources); step++) {
        cleave_launch_report foretold;
        cleave_launch_report done;
        cleave_ticket *ticket = NULL;
        cleave_launch_desc launch = {
            .grid = {3, 10},
            .block = {16, 16},
            CLEAVE_ARGS(CLEAVE_ARRAY(u[sources[step]]), CLEAVE_ARRAY(u[1 - sources[step]]),
                        CLEAVE_VALUE(48), CLEAVE_VALUE(160), CLEAVE_VALUE(0.2f)),
            .ticket = &ticket,
            .report = &foretold};
        OK(cleave_context_wait(context));
        cleave_stats before = test_stats(context);
        explain(diffuse, &launch);
        cleave_stats after = test_stats(context);
        assert_memory_equal(&before, &after, sizeof before);
        assert_null(ticket);
        assert_null(strstr(text, "supposed"));
        if (step == 0)
            assert_array_holds(u[1], plate);

        launch.report = &done;
        OK(cleave_launch(diffuse, &launch));
        assert_int_equal(foretold.pieces, done.pieces);
        assert_int_equal(foretold.axis, done.axis);
        assert_int_equal(foretold.bytes_moved, done.bytes_moved);
        moved[step] = done.bytes_moved;
    }
    assert_int_equal(moved[1], 0);
    assert_int_equal(moved[4], 4 * 46 * 4);
    assert_contains(text, "swapped, each launch moves 736 bytes");
    free(plate);
    cleave_context_destroy(context);
}

/* Its cut changes axis with each launch, so its loop settles into two plans. */
static void a_loop_of_transposes_settles_as_foretold(void **state)
{
    (void)state;
    cleave_context *context = test_context(2);
    cleave_kernel *kernel = test_kernel(test_module(context, transpose_ptx), "transposeAdd");
    static const int zeros[64][64];
    cleave_array_desc desc = {.shape = {64, 64}, .element_size = 4};
    cleave_array *u[2] = {test_array(context, desc, zeros), test_array(context, desc, zeros)};
    for (int step = 0; step < 6; step++) {
        cleave_launch_report report;
        cleave_launch_desc launch = {.grid = {2, 2},
                                     .block = {32, 8},
                                     CLEAVE_ARGS(CLEAVE_ARRAY(u[step % 2]),
                                                 CLEAVE_ARRAY(u[1 - step % 2]), CLEAVE_VALUE(64),
                                                 CLEAVE_VALUE(64), CLEAVE_VALUE(1)),
                                     .report = &report};
        if (step == 0)
            explain(kernel, &launch);
        OK(cleave_launch(kernel, &launch));
        assert_int_equal(report.bytes_moved, step ? 0 : 8192);
    }
    assert_contains(text, "this launch moves 8 KiB:\n");
    assert_contains(text, "swapped, each launch moves nothing.\n");
    cleave_context_destroy(context);
}

static void a_vast_launch_on_many_partitions_has_a_short_text(void **state)
{
    (void)state;
    cleave_context *context = test_context(32);
    cleave_array *in = floats(context, "in", 1 << 20, 1 << 16);
    cleave_array *out = floats(context, "out", 1 << 20, 1 << 16);
    cleave_kernel *kernel = probe(context, "pointers");
    cleave_launch_desc launch = {
        .grid = {1 << 16, 1 << 12},
        .block = {16, 16},
        CLEAVE_ARGS(CLEAVE_READS(in, .reach = {2, 2}), CLEAVE_READS(in), CLEAVE_WRITES(out))};
    explain(kernel, &launch);
    assert_contains(text, "in   256 GiB, 1048576 x 65536 elements");
    assert_contains(text, "... 28 more pieces\nPartition 31 runs blocks y 3968-4095");
    assert_contains(text, "this launch moves 496 MiB:\n  in   0 -> 1  rows 2046-2047 (8 MiB)\n");
    assert_contains(text, "in   ... 55 more moves (440 MiB)\n");
    assert_true(count_lines() < 40);
    explain_with(kernel, &launch, (cleave_explain_desc){.unabridged = true});
    assert_null(strstr(text, "..."));
    assert_contains(text, "in   17 -> 16  rows 34816-34817 (8 MiB)\n");
    for (size_t p = 0; p < 32; p++)
        assert_int_equal(test_partition(context, p).peak_bytes, 0);
    cleave_context_destroy(context);
}

static void loops_are_guessed_or_given(void **state)
{
    (void)state;
    cleave_context *context = test_context(2);
    cleave_array *now = floats(context, "now", 64, 128);
    cleave_array *old = floats(context, "old", 64, 128);
    cleave_array *next = floats(context, "next", 64, 128);
    cleave_kernel *kernel = probe(context, "pointers");
    cleave_launch_desc launch = {.grid = {4, 8},
                                 .block = {16, 16},
                                 CLEAVE_ARGS(CLEAVE_READS(now, .reach = {2, 2}),
                                             CLEAVE_READS(old, .reach = {1, 1}),
                                             CLEAVE_WRITES(next))};
    explain(kernel, &launch);
    assert_contains(text, "this launch moves 1.5 KiB:\n");
    /* What was `now` still has its wider halo when it is `old`. */
    assert_contains(text, "with `now` and `next` swapped, each launch moves 1 KiB:\n"
                          "  now   0 -> 1  rows 62-63 (512 bytes)\n"
                          "  now   1 -> 0  rows 64-65 (512 bytes)\n"
                          "Repeated with `old`, `now` and `next` rotated, each launch moves 1 KiB, "
                          "as above.\n");

    cleave_array *const backwards[] = {now, old, next};
    explain_with(kernel, &launch, (cleave_explain_desc){.swaps = backwards, .swap_count = 3});
    assert_null(strstr(text, "swapped"));
    assert_contains(text, "`now`, `old` and `next` rotated, each launch moves 1 KiB:\n"
                          "  now   0 -> 1  row 62 (256 bytes)\n"
                          "  now   1 -> 0  row 65 (256 bytes)\n"
                          "  old   0 -> 1  row 63 (256 bytes)\n");

    cleave_array *unused = floats(context, "unused", 64, 128);
    const struct {
        cleave_array *swaps[5];
        const char *words;
    } mistakes[] = {{{now}, "`now` has no other array"},
                    {{now, now}, "`now` is to be swapped twice"},
                    {{now, next, NULL, old, next}, "`next` is to be swapped twice"},
                    {{now, unused}, "`unused` is to be swapped, but the launch does not use it"}};
    for (size_t i = 0; i < COUNT(mistakes); i++)
        FAILS(CLEAVE_ERROR_ARGUMENT, mistakes[i].words,
              cleave_explain_with(
                  kernel, &launch,
                  &(cleave_explain_desc){.swaps = mistakes[i].swaps, .swap_count = 5}, &text));
    cleave_context_destroy(context);
}

static void loads_are_those_of_the_settled_loop(void **state)
{
    (void)state;
    cleave_context *context = test_context(3);
    cleave_kernel *diffuse = test_kernel(test_module(context, heat2d_ptx), "diffuse");
    cleave_array *arrays[] = {floats(context, "in", 64, 192), floats(context, "out", 64, 192)};
    cleave_explain_load loads[3];
    cleave_launch_desc launch = {DIFFUSION(arrays[0], arrays[1], 64, 192)};
    cleave_explain_desc desc = {.swaps = arrays, .swap_count = 2, .loads = loads, .load_count = 2};
    FAILS(CLEAVE_ERROR_ARGUMENT, "`load_count` is 2, but must be the number of partitions, 3",
          cleave_explain_with(diffuse, &launch, &desc, &text));
    desc.load_count = COUNT(loads);
    explain_with(diffuse, &launch, desc);
    const uint64_t row = 64 * sizeof(float);
    const cleave_explain_load wanted[] = {
        {16, row, row, 1, {0}}, {16, 2 * row, 2 * row, 2, {0}}, {16, row, row, 1, {0}}};
    assert_memory_equal(loads, wanted, sizeof wanted);
    cleave_context_destroy(context);
}

static void tiles_are_told_with_their_ghosts(void **state)
{
    (void)state;
    cleave_context *context = test_context(4);
    cleave_tile_desc tiles = {
        .parts = {2, 2}, .halo = {1, 1}, .edges = {CLEAVE_EDGE_CLAMP, CLEAVE_EDGE_PERIODIC}};
    cleave_array_desc desc = {.label = "u", .shape = {40, 24}, .element_size = 1, .tiles = &tiles};
    cleave_array *u = test_array(context, desc, NULL);
    desc.label = "v";
    cleave_array *v = test_array(context, desc, NULL);
    explain(probe(context, "views"),
            &(cleave_launch_desc){.block = {16, 8},
                                  CLEAVE_ARGS(CLEAVE_READS(u), CLEAVE_READS(u), CLEAVE_WRITES(v))});
    assert_contains(text, "Split by tiles into 4 pieces.\n");
    assert_contains(text, "u  960 bytes, 40 x 24 elements of 1 byte, in 2 x 2 tiles\n");
    assert_contains(text, "Partition 1 runs cells x 20-39, y 0-11 and");
    assert_contains(text, "  u  reads rows -1 to 12, columns 19-40\n"
                          "  v  writes rows 0-11, columns 20-39\n");
    assert_contains(text, "  u  0 -> 1  rows 0-11, column 19 (12 bytes)\n");
    assert_contains(text, "  u  3 -> 1  rows -1 and 12, columns 20-40 (42 bytes)\n");
    assert_contains(text,
                    "Repeated with `u` and `v` swapped, each launch moves 224 bytes, as above");
    cleave_context_destroy(context);
}

static void variables_raw_arguments_and_reasons_are_told(void **state)
{
    (void)state;
    cleave_context *context = test_context(2);
    cleave_module *module = test_module(context, kernels_ptx);
    cleave_array *out = floats(context, "out", 1000, 1);
    void *address = test_address(out);
    cleave_launch_desc launch = {.grid = {10},
                                 .block = {100},
                                 .raw_args = (void *[]){&address},
                                 CLEAVE_FOOTPRINTS(CLEAVE_WRITES(out))};
    explain(test_kernel(module, "read_table_backwards"), &launch);
    assert_contains(text, "table  3.906 KiB, a variable of the module\n");
    assert_contains(text, "out    writes elements 500-999\n");

    explain(test_kernel(module, "follow_pointers"),
            &(cleave_launch_desc){
                .grid = {10}, .block = {10}, CLEAVE_ARGS(CLEAVE_ARRAY(out), CLEAVE_VALUE(1))});
    assert_contains(text, "Not split: it follows a pointer loaded from memory");
    assert_contains(text, "Partition 0 runs all blocks");
    assert_contains(text, "reads and writes all\n");
    cleave_context_destroy(context);
}

static void bad_input_is_refused_as_by_a_launch(void **state)
{
    (void)state;
    cleave_context *context = test_context(2);
    cleave_kernel *diffuse = test_kernel(test_module(context, heat2d_ptx), "diffuse");
    cleave_array *in = floats(context, "in", 32, 32);
    cleave_array *out = floats(context, "out", 32, 48);
    cleave_launch_desc launch = {DIFFUSION(in, out, 32, 32)};
    char *none = NULL;
    FAILS(CLEAVE_ERROR_ARGUMENT, "kernel is NULL", cleave_explain(NULL, &launch, &none));
    FAILS(CLEAVE_ERROR_ARGUMENT, "launch is NULL", cleave_explain(diffuse, NULL, &none));
    FAILS(CLEAVE_ERROR_ARGUMENT, "text is NULL", cleave_explain(diffuse, &launch, NULL));
    FAILS(CLEAVE_ERROR_ARGUMENT, "swaps is NULL",
          cleave_explain_with(diffuse, &launch, &(cleave_explain_desc){.swap_count = 2}, &none));
    cleave_explain_desc unlike = {.swaps = (cleave_array *[]){in, out}, .swap_count = 2};
    FAILS(CLEAVE_ERROR_ARGUMENT, "differ in shape",
          cleave_explain_with(diffuse, &launch, &unlike, &none));
    launch.arg_count--;
    FAILS(CLEAVE_ERROR_ARGUMENT, "kernel diffuse: it takes 5 arguments, but was given 4",
          cleave_explain(diffuse, &launch, &none));
    assert_null(none);
    launch.arg_count++;
    OK(cleave_launch(diffuse, &launch));

    FAILS(CLEAVE_ERROR_LIMIT, "an array may have at most",
          cleave_explain_array(context, &(cleave_array_desc){.shape = {1ULL << 47}}, &in));
    cleave_tile_desc tiles = {.halo = {1}};
    FAILS(CLEAVE_ERROR_ARGUMENT, "use cleave_array_create",
          cleave_explain_array(context, &(cleave_array_desc){.shape = {8}, .tiles = &tiles}, &in));
    cleave_context_destroy(context);
}

static void checking_scattered_reads_leaves_room_to_plan(void **state)
{
    (void)state;
    enum {
        PARTITIONS = 256,
        CELLS_A_BLOCK = 1 << 20
    };
    cleave_context *context = test_context(PARTITIONS);
    cleave_arg args[4] = {[3] =
                              CLEAVE_ARRAY(floats(context, "out", (uint64_t)256 * PARTITIONS, 0))};
    for (int i = 0; i < 3; i++)
        args[i] = CLEAVE_READS(floats(context, NULL, (uint64_t)PARTITIONS * CELLS_A_BLOCK, 0),
                               .cells_per_block = {CELLS_A_BLOCK});
    explain(
        test_kernel(test_module(context, awkward_shifts_ptx), "combs"),
        &(cleave_launch_desc){.grid = {PARTITIONS}, .block = {256}, .args = args, .arg_count = 4});
    assert_contains(text, "Split along x into 256 pieces");
    cleave_context_destroy(context);
}

static void an_atomic_behind_a_test_of_data_stays_in_its_place(void **state)
{
    (void)state;
    cleave_context *context = test_context(7);
    cleave_array *pool = floats(context, "pool", 16384, 0);
    cleave_array *keys = floats(context, "keys", 1024, 0), *out = floats(context, "out", 4096, 0);
    cleave_kernel *kernel = test_kernel(test_module(context, awkward_shifts_ptx), "early_tally");
    for (uint32_t threads = 32; threads <= 33; threads++) {
        explain(kernel, &(cleave_launch_desc){.grid = {77},
                                              .block = {threads},
                                              CLEAVE_ARGS(CLEAVE_ARRAY(pool), CLEAVE_ARRAY(keys),
                                                          CLEAVE_ARRAY(out))});
        assert_contains(text, "Split along x into 7 pieces");
        assert_contains(text, "updates elements 4096-4351");
        for (const char *at = text; (at = strstr(at, "updates ")); at++)
            assert_memory_equal(at, "updates elements 4096-4351", 26);
    }
    cleave_context_destroy(context);
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stencil_is_told_in_rows),
        cmocka_unit_test(it_changes_nothing_and_foretells_each_launch),
        cmocka_unit_test(a_loop_of_transposes_settles_as_foretold),
        cmocka_unit_test(a_vast_launch_on_many_partitions_has_a_short_text),
        cmocka_unit_test(loops_are_guessed_or_given),
        cmocka_unit_test(loads_are_those_of_the_settled_loop),
        cmocka_unit_test(tiles_are_told_with_their_ghosts),
        cmocka_unit_test(variables_raw_arguments_and_reasons_are_told),
        cmocka_unit_test(bad_input_is_refused_as_by_a_launch),
        cmocka_unit_test(checking_scattered_reads_leaves_room_to_plan),
        cmocka_unit_test(an_atomic_behind_a_test_of_data_stays_in_its_place),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    free(text);
    return failed;
}
