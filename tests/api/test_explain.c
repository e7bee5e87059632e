/* cleave_explain, mostly on declared footprints, so that every region is known. */
#include "api/harness.h"

#include "heat2d_ptx.h"
#include "kernels_ptx.h"
#include "transpose_ptx.h"
#include "wave3d_ptx.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

/* Their index comes from shared memory, so any declaration may be true of them. */
#define PROBE_BODY                                                                      \
    "{ .shared .u64 cell; .reg .u64 p, q, r, i; .reg .u8 v; ld.shared.u64 i, [cell];\n" \
    "  ld.param.u64 p, [a]; add.u64 p, p, i; ld.global.u8 v, [p];\n"                    \
    "  ld.param.u64 q, [b]; add.u64 q, q, i; ld.global.u8 v, [q];\n"                    \
    "  ld.param.u64 r, [out]; add.u64 r, r, i; st.global.u8 [r], v; ret; }\n"

static cleave_kernel *probe(cleave_context *context, const char *name)
{
    char ptx[1024];
    snprintf(ptx, sizeof ptx,
             ".version 7.0\n.target sm_75\n.address_size 64\n"
             ".visible .entry pointers(.param .u64 a, .param .u64 b, .param .u64 out)\n" PROBE_BODY
             ".visible .entry views(.param .align 8 .b8 a[%zu], .param .align 8 .b8 b[%zu],\n"
             "                      .param .align 8 .b8 out[%zu])\n" PROBE_BODY,
             sizeof(cleave_view), sizeof(cleave_view), sizeof(cleave_view));
    return test_kernel(test_module(context, ptx), name);
}

/* The latest explanation. */
static char *text;

static void explain_with(cleave_kernel *kernel, const cleave_launch_desc *launch,
                         cleave_explain_desc desc)
{
    free(text);
    text = NULL;
    OK(cleave_explain_with(kernel, launch, &desc, &text));
}

static void explain(cleave_kernel *kernel, const cleave_launch_desc *launch)
{
    explain_with(kernel, launch, (cleave_explain_desc){0});
}

static size_t count_lines(void)
{
    size_t count = 0;
    for (const char *at = text; (at = strchr(at, '\n')); at++)
        count++;
    return count;
}

static cleave_array *floats(cleave_context *context, const char *label, uint64_t nx, uint64_t ny)
{
    cleave_array *array = NULL;
    OK(cleave_explain_array(
        context, &(cleave_array_desc){.label = label, .shape = {nx, ny}, .element_size = 4},
        &array));
    return array;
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
    for (size_t p = 0; p < 32; p++) {
        cleave_partition_info info;
        OK(cleave_context_partition(context, p, &info));
        assert_int_equal(info.peak_bytes, 0);
    }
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

static void tiles_are_told_with_their_ghosts(void **state)
{
    (void)state;
    cleave_context *context = test_context(4);
    cleave_tile_desc tiles = {
        .parts = {2, 2}, .halo = {1, 1}, .edges = {CLEAVE_EDGE_CLAMP, CLEAVE_EDGE_PERIODIC}};
    cleave_array_desc desc = {.label = "u", .shape = {40, 24}, .tiles = &tiles};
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

typedef struct box_list {
    cleave_box boxes[2048];
    size_t count;
} box_list;

static size_t give_boxes(const cleave_piece *piece, void *user, cleave_box *boxes, size_t capacity)
{
    (void)piece;
    const box_list *list = user;
    if (list->count <= capacity)
        memcpy(boxes, list->boxes, list->count * sizeof *boxes);
    return list->count;
}

static void add_boxes(box_list *list, cleave_box box, const int64_t step[3], int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        list->boxes[list->count++] = box;
        for (int axis = 0; axis < 3; axis++)
            box.origin[axis] += step[axis];
    }
}

/* Empties the list. The phrase lasts until the next explanation. */
static const char *phrase_for(cleave_kernel *kernel, cleave_array *array, cleave_array *out,
                              box_list *list)
{
    cleave_arg read = CLEAVE_READS(array, .boxes = give_boxes, .user = list);
    explain(kernel,
            &(cleave_launch_desc){.grid = {1},
                                  .block = {1},
                                  CLEAVE_ARGS(read, read, CLEAVE_WRITES(out, .all = true))});
    list->count = 0;
    char *phrase = strstr(text, " reads ");
    assert_non_null(phrase);
    *strchr(phrase, '\n') = '\0';
    return phrase + strlen(" reads ");
}

static void regions_are_told_as_people_think_of_them(void **state)
{
    (void)state;
    static const struct {
        uint64_t shape[3];
        struct {
            cleave_box box;
            int64_t step[3], count;
        } parts[2];
        const char *phrase;
    } cases[] = {
        {{64, 32}, {{{{0}, {64, 32}}, {0}, 1}}, "all"},
        {{99}, {{{{0}, {99}}, {0}, 1}}, "all"},
        {{99}, {{{{7}, {1}}, {0}, 1}}, "element 7"},
        {{64, 32}, {{{{5}, {1, 32}}, {0}, 1}}, "column 5"},
        {{8, 1024},
         {{{{0}, {8, 129}}, {0}, 1}, {{{0, 1023}, {8, 1}}, {0}, 1}},
         "rows 0-128 and 1023"},
        {{512, 512, 256},
         {{{{1, 1, 0}, {510, 510, 64}}, {0}, 1}},
         "planes 0-63, rows 1-510, columns 1-510"},
        {{60000}, {{{{0}, {2048}}, {6144}, 10}}, "elements 0-2047 of every 6144"},
        {{1000, 60}, {{{{0}, {1000, 2}}, {0, 6}, 10}}, "rows 0-1 of every 6"},
        {{1000}, {{{{208}, {4}}, {10}, 20}}, "elements 0-1 and 8-9 of every 10 from 208 to 401"},
        {{64, 32}, {{{{1, 4}, {1, 8}}, {2}, 32}}, "rows 4-11, every second column from 1 to 63"},
        {{4, 4, 99}, {{{{0, 0, 3}, {4, 4, 1}}, {0, 0, 22}, 5}}, "every 22nd plane from 3 to 91"},
        {{64, 64}, {{{{0}, {1, 1}}, {1, 1}, 64}}, "every 65th element from 0 to 4095"},
        {{100, 50},
         {{{{1, 9}, {98, 12}}, {0}, 1}, {{{0, 10}, {100, 10}}, {0}, 1}},
         "99.6% of rows 9-20"},
        {{100, 50},
         {{{{0}, {10, 5}}, {0}, 1}, {{{90, 45}, {10, 5}}, {0}, 1}},
         "rows 0-4, columns 0-9; rows 45-49, columns 90-99"},
        {{2000, 2000}, {{{{0}, {2000, 1}}, {1, 1}, 1000}}, "75% of rows 0-999"},
    };
    static box_list list;
    cleave_context *context = test_context(1);
    cleave_kernel *kernel = probe(context, "pointers");
    cleave_array *out = floats(context, "out", 1, 1);
    for (size_t i = 0; i < COUNT(cases); i++) {
        cleave_array_desc desc = {.element_size = 4};
        memcpy(desc.shape, cases[i].shape, sizeof desc.shape);
        for (int j = 0; j < 2; j++)
            add_boxes(&list, cases[i].parts[j].box, cases[i].parts[j].step,
                      cases[i].parts[j].count);
        assert_string_equal(phrase_for(kernel, test_array(context, desc, NULL), out, &list),
                            cases[i].phrase);
    }
    cleave_context_destroy(context);
}

enum {
    NX = 13,
    NY = 10,
    NZ = 9,
    CELLS = NX * NY * NZ
};

static bool take(const char **at, const char *words)
{
    bool found = strncmp(*at, words, strlen(words)) == 0;
    *at += found ? strlen(words) : 0;
    return found;
}

static long take_number(const char **at)
{
    char *end = NULL;
    assert_true(isdigit((unsigned char)**at));
    long number = strtol(*at, &end, 10);
    *at = end;
    return number;
}

/* Reads a phrase for one axis, and clears the cells that it leaves out. */
static void keep_only(const char **at, bool cells[CELLS])
{
    static const struct {
        const char *noun;
        long step, count;
    } axes[] = {{"column", 1, NX}, {"row", NX, NY}, {"plane", NX * NY, NZ}, {"element", 1, CELLS}};
    bool listed[CELLS] = {0};
    long period = CELLS;
    long ends[2] = {0, CELLS};
    bool is_every = take(at, "every ");
    if (is_every) {
        period = take(at, "second") ? 2 : take(at, "third") ? 3 : take_number(at);
        *at = strchr(*at, ' ') + 1;
    }
    size_t axis = 0;
    while (axis + 1 < COUNT(axes) && strncmp(*at, axes[axis].noun, 3) != 0)
        axis++;
    assert_true(take(at, axes[axis].noun));
    take(at, "s");
    while (!is_every &&
           (take(at, " and ") || (isdigit((unsigned char)(*at)[2]) && take(at, ", ")) ||
            (isdigit((unsigned char)(*at)[1]) && take(at, " ")))) {
        long first = take_number(at);
        for (long last = take(at, "-") ? take_number(at) : first; first <= last; first++)
            listed[first] = true;
    }
    period = take(at, " of every ") ? take_number(at) : period;
    for (int end = 0; end < 2 && take(at, end ? " to " : " from "); end++)
        ends[end] = take_number(at);
    listed[ends[0] % period] |= is_every;
    for (long cell = 0; cell < CELLS; cell++) {
        long number = cell / axes[axis].step % axes[axis].count;
        cells[cell] &= listed[number % period] && number >= ends[0] && number <= ends[1];
    }
}

/* Marks the cells that a phrase names, and gives the share of them that it claims. */
static double read_phrase(const char *phrase, bool named[CELLS])
{
    char room[512] = {0};
    snprintf(room, sizeof room - 4, "%s", phrase);
    const char *at = room;
    double percent = 100;
    if (strchr(at, '%')) {
        percent = strtod(at, NULL);
        at = strchr(at, '%') + strlen("% of ");
    }
    do {
        bool cells[CELLS];
        memset(cells, true, sizeof cells);
        for (bool more = !take(&at, "all") && !take(&at, "the array"); more; more = take(&at, ", "))
            keep_only(&at, cells);
        for (int cell = 0; cell < CELLS; cell++)
            named[cell] |= cells[cell];
    } while (take(&at, "; "));
    assert_string_equal(at, "");
    return percent;
}

static void add_random_boxes(test_rng *rng, box_list *list)
{
    const int64_t shape[3] = {NX, NY, NZ};
    cleave_box box;
    int64_t step[3] = {0};
    for (int axis = 0; axis < 3; axis++) {
        int64_t style = test_random_between(rng, 0, 2);
        box.origin[axis] = style ? test_random_between(rng, 0, 3) : 0;
        box.size[axis] = style ? test_random_between(rng, 1, style == 1 ? 2 : 9) : shape[axis];
        step[axis] = style == 1 ? test_random_between(rng, 0, 3) : 0;
    }
    add_boxes(list, box, step, test_random_between(rng, 1, 7));
}

static void no_phrase_misleads(void **state)
{
    (void)state;
    static box_list list;
    cleave_context *context = test_context(1);
    cleave_kernel *kernel = probe(context, "pointers");
    cleave_array *out = floats(context, "out", 1, 1);
    cleave_array *array =
        test_array(context, (cleave_array_desc){.shape = {NX, NY, NZ}, .element_size = 12}, NULL);
    test_rng rng = {7};
    int exact = 0;
    for (int round = 0; round < 600; round++) {
        for (int part = 0; part <= round % 3; part++)
            add_random_boxes(&rng, &list);
        bool read[CELLS] = {0};
        for (int64_t cell = 0; cell < CELLS; cell++) {
            const int64_t place[3] = {cell % NX, cell / NX % NY, cell / NX / NY};
            for (const cleave_box *box = list.boxes; box < list.boxes + list.count; box++) {
                bool inside = true;
                for (int axis = 0; axis < 3; axis++)
                    inside &= place[axis] >= box->origin[axis] &&
                              place[axis] < box->origin[axis] + box->size[axis];
                read[cell] |= inside;
            }
        }
        bool named[CELLS] = {0};
        const char *phrase = phrase_for(kernel, array, out, &list);
        double percent = read_phrase(phrase, named);
        int read_count = 0;
        int named_count = 0;
        for (int cell = 0; cell < CELLS; cell++) {
            if (read[cell] && !named[cell])
                fail_msg("round %d: '%s' leaves out cell %d", round, phrase, cell);
            read_count += read[cell];
            named_count += named[cell];
        }
        if (!named_count || (int)(10 * percent + 0.01) != 1000 * read_count / named_count)
            fail_msg("round %d: '%s' stands for %d of %d", round, phrase, read_count, named_count);
        exact += read_count == named_count;
    }
    assert_in_range(exact, 200, 500);
    cleave_context_destroy(context);
}

static void kernels_and_their_parameters_are_listed(void **state)
{
    (void)state;
    cleave_context *context = test_context(1);
    cleave_module *module = test_module(context, heat2d_ptx);
    cleave_kernel_info info;
    assert_int_equal(cleave_module_kernel_count(module), 1);
    OK(cleave_module_describe_kernel(module, 0, &info));
    assert_string_equal(info.signature, "diffuse(float const*, float*, int, int, float)");
    cleave_kernel *kernel = test_kernel(module, info.symbol);
    OK(cleave_kernel_describe(kernel, &info));
    assert_int_equal(info.parameter_count, 5);
    assert_int_equal(info.parameter_bytes, 28);
    const cleave_parameter_info wanted[] = {{CLEAVE_ARG_ARRAY, 8, 8, 0, "float const*"},
                                            {CLEAVE_ARG_ARRAY, 8, 8, 8, "float*"},
                                            {CLEAVE_ARG_INTEGER, 4, 4, 16, "int"},
                                            {CLEAVE_ARG_INTEGER, 4, 4, 20, "int"},
                                            {CLEAVE_ARG_FLOAT, 4, 4, 24, "float"}};
    cleave_parameter_info parameter;
    for (size_t i = 0; i < COUNT(wanted); i++) {
        OK(cleave_kernel_parameter(kernel, i, &parameter));
        assert_memory_equal(&parameter, &wanted[i], sizeof parameter);
    }
    FAILS(CLEAVE_ERROR_ARGUMENT, "no parameter 5", cleave_kernel_parameter(kernel, 5, &parameter));
    FAILS(CLEAVE_ERROR_ARGUMENT, "no kernel 1", cleave_module_describe_kernel(module, 1, &info));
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

static void the_smaller_halo_wins_unless_it_is_scattered_and_barely_smaller(void **state)
{
    (void)state;
    const int ny = 256, nz = 64;
    cleave_context *context = test_context(4);
    cleave_kernel *propagate = test_kernel(test_module(context, wave3d_ptx), "propagate");
    for (int nx = 320; nx <= 1280; nx *= 4) {
        cleave_arg fields[4];
        for (size_t i = 0; i < COUNT(fields); i++)
            fields[i] = CLEAVE_ARRAY(floats(context, NULL, (uint64_t)nx, (uint64_t)(ny * nz)));
        explain(propagate, &(cleave_launch_desc){.grid = {test_blocks(nx, 16), ny / 4},
                                                 .block = {16, 4},
                                                 CLEAVE_ARGS(fields[0], fields[1], fields[2],
                                                             fields[3], CLEAVE_VALUE(nx),
                                                             CLEAVE_VALUE(ny), CLEAVE_VALUE(nz))});
        assert_contains(text, nx == 320 ? "along y" : "along x");
    }
    cleave_context_destroy(context);
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_smaller_halo_wins_unless_it_is_scattered_and_barely_smaller),
        cmocka_unit_test(a_stencil_is_told_in_rows),
        cmocka_unit_test(it_changes_nothing_and_foretells_each_launch),
        cmocka_unit_test(a_loop_of_transposes_settles_as_foretold),
        cmocka_unit_test(a_vast_launch_on_many_partitions_has_a_short_text),
        cmocka_unit_test(loops_are_guessed_or_given),
        cmocka_unit_test(tiles_are_told_with_their_ghosts),
        cmocka_unit_test(variables_raw_arguments_and_reasons_are_told),
        cmocka_unit_test(regions_are_told_as_people_think_of_them),
        cmocka_unit_test(no_phrase_misleads),
        cmocka_unit_test(kernels_and_their_parameters_are_listed),
        cmocka_unit_test(bad_input_is_refused_as_by_a_launch),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    free(text);
    return failed;
}
