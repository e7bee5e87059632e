/* With nothing declared, ordinary kernels are split, give one partition's bytes, and move only
 * their halos. The launches are those of tests/infer/styles. */
#include "api/example_run.h"

#include "programs_debug_ptx.h"
#include "programs_ptx.h"
#include "styles_debug_ptx.h"
#include "styles_ptx.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_CONTEXTS = 4,
    MOST_TRIALS = 512,
    SETTLING_STEPS = 3,
    STEADY_STEPS = 2,
};

/* Each step reads what the one before it wrote. */
typedef struct stencil {
    const char *name;
    example_sizes sizes[2]; /* even and odd, and such that the example's axis is the best to cut */
    /* Arguments whose arrays each move on to the next after a step. With none, it is in place and
     * its last argument is a colour. */
    size_t rotation[3], rotation_length;
    /* What crosses one cut in a step, in both directions. */
    int (*halo_bytes)(const example_sizes *sizes);
    bool periodic;
} stencil;

/* One build of one module, and the partitions to try it on. */
typedef struct suite {
    const char *name;
    const char *ptx;
    bool (*example_at)(const example_sizes *sizes, size_t index, example *launch);
    bool odd; /* then the transfers are staged, too */
    /* The one count to try, or 0 for all; for stencils, and for the other launches. */
    unsigned stencil_partitions, other_partitions;
} suite;

typedef struct trial {
    char name[112];
    const suite *within;
    example launch;
    const stencil *stepped; /* or NULL */
} trial;

/* The first is the reference. */
static const unsigned PARTITIONS[MOST_CONTEXTS] = {1, 2, 3, 7};

static const suite SUITES[] = {
    {"odd", programs_ptx, program_example, true, 0, 0},
/* The rest would take a minute under a sanitizer. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    {"even", programs_ptx, program_example, false, 0, 0},
    {"debug", programs_debug_ptx, program_example, true, 3, 3},
    {"even", styles_ptx, style_example, false, 0, 2},
    {"odd", styles_ptx, style_example, true, 0, 7},
    {"debug", styles_debug_ptx, style_example, true, 3, 3},
#endif
};

static int one_row(const example_sizes *sizes)
{
    return 2 * sizes->plane[0] * 4;
}

static int two_rows(const example_sizes *sizes)
{
    return 2 * one_row(sizes);
}

static int three_rows(const example_sizes *sizes)
{
    return 3 * one_row(sizes);
}

static int inner_row(const example_sizes *sizes)
{
    return 2 * (sizes->plane[0] - 2) * 4;
}

static int row_of_bytes(const example_sizes *sizes)
{
    return 2 * sizes->plane[0];
}

static int two_rows_of_pixels(const example_sizes *sizes)
{
    return 2 * 2 * sizes->plane[0] * 2;
}

static int half_an_inner_row(const example_sizes *sizes)
{
    return (sizes->plane[1] - 2) * 4;
}

static int one_plane(const example_sizes *sizes)
{
    return 2 * sizes->volume[0] * sizes->volume[1] * 4;
}

static int inner_plane_of_doubles(const example_sizes *sizes)
{
    return 2 * (sizes->volume[0] - 2) * (sizes->volume[1] - 2) * 8;
}

static int four_rows_of_inner_planes(const example_sizes *sizes)
{
    return 2 * 4 * (sizes->volume[0] - 8) * (sizes->volume[2] - 8) * 4;
}

static int three_samples(const example_sizes *sizes)
{
    (void)sizes;
    return 2 * 3 * 4;
}

/* clang-format off */
#define TALL {{.plane = {32, 336}}, {.plane = {29, 331}}}
#define DEEP {{.volume = {16, 12, 84}}, {.volume = {13, 11, 83}}}
static const stencil STENCILS[] = {
    {"diffuse", TALL, {0, 1}, 2, inner_row, false},
    {"generation", TALL, {0, 1}, 2, row_of_bytes, true},
    {"boxBlur", TALL, {0, 1}, 2, two_rows_of_pixels, false},
    {"relax", {{.plane = {0, 114}}, {.plane = {0, 113}}}, {0}, 0, half_an_inner_row, false},
    {"spread", DEEP, {0, 1}, 2, one_plane, false},
    {"heatStep", DEEP, {0, 1}, 2, inner_plane_of_doubles, false},
    {"propagate", {{.volume = {16, 84, 14}}, {.volume = {15, 83, 13}}}, {0, 1, 2}, 3,
     four_rows_of_inner_planes, false},
    {"smooth", {{.line = 5376}, {.line = 5303}}, {0, 1}, 2, three_samples, false},
    {"hotspot:2", TALL, {1, 2}, 2, two_rows, false},
    {"hotspot_accumulated", TALL, {1, 2}, 2, two_rows, false},
    {"hotspot_break", TALL, {1, 2}, 2, three_rows, false},
    {"periodic_select", TALL, {0, 1}, 2, one_row, true},
    {"accessors", TALL, {0, 3}, 2, one_row, false},
};
/* clang-format on */

/* The tests of a suite share its contexts, since a GPU takes long to load a module. */
static const suite *current;
static cleave_context *contexts[MOST_CONTEXTS];
static cleave_module *modules[MOST_CONTEXTS];

static example_run begin_on(size_t which, const example *launch)
{
    if (!contexts[which]) {
        cleave_route route = current->odd ? CLEAVE_ROUTE_STAGED : CLEAVE_ROUTE_AUTO;
        contexts[which] =
            test_context_with(PARTITIONS[which], (cleave_context_desc){.transfers = route});
        modules[which] = test_module(contexts[which], current->ptx);
    }
    return example_run_begin(contexts[which], modules[which], launch);
}

static int destroy_contexts(void **state)
{
    (void)state;
    for (size_t i = 0; i < MOST_CONTEXTS; i++) {
        cleave_context_destroy(contexts[i]);
        contexts[i] = NULL;
    }
    return 0;
}

static void assert_split_as_expected(const example *launch, const cleave_launch_report *report,
                                     unsigned partitions)
{
    if (launch->axis == NOT_SPLIT) {
        assert_int_equal(report->pieces, 1);
        assert_true(report->why_not_split[0]);
    } else if (report->pieces < 2 && !launch->may_stay_whole) {
        fail_msg("not split on %u partitions: %s", partitions, report->why_not_split);
    } else if (report->pieces > 1) {
        unsigned blocks = (unsigned)launch->grid[report->axis];
        assert_int_equal(report->pieces, blocks < partitions ? blocks : partitions);
    }
}

static void step_on(example_run *run, const stencil *stepped)
{
    if (!stepped->rotation_length)
        run->launch.arguments[example_argument_count(&run->launch) - 1].integer ^= 1;
    for (size_t i = 1; i < stepped->rotation_length; i++) {
        cleave_array *displaced = run->arrays[stepped->rotation[i]];
        run->arrays[stepped->rotation[i]] = run->arrays[stepped->rotation[0]];
        run->arrays[stepped->rotation[0]] = displaced;
    }
}

static void assert_only_halos_move(const trial *tried, const cleave_launch_report *report,
                                   unsigned partitions)
{
    const stencil *stepped = tried->stepped;
    assert_int_equal(report->pieces, partitions);
    uint64_t cuts = partitions - !stepped->periodic;
    uint64_t halo = cuts * (uint64_t)stepped->halo_bytes(&stepped->sizes[current->odd]);
    assert_in_range(report->bytes_moved, halo, halo * 105 / 100);
}

/* Even without steps there are two launches, so that the second meets what the first left. */
static example_run run_on(size_t which, const trial *tried)
{
    unsigned partitions = PARTITIONS[which];
    example_run run = begin_on(which, &tried->launch);
    int steps = tried->stepped ? SETTLING_STEPS + STEADY_STEPS : 2;
    for (int step = 0; step < steps; step++) {
        cleave_launch_report report = example_run_launch(&run);
        if (partitions > 1)
            assert_split_as_expected(&tried->launch, &report, partitions);
        if (partitions > 1 && step >= SETTLING_STEPS)
            assert_only_halos_move(tried, &report, partitions);
        if (tried->stepped)
            step_on(&run, tried->stepped);
        /* The list would overflow if it went on from where it ended. */
        if (strcmp(tried->launch.kernel, "keepIndivisible") == 0)
            break;
    }
    return run;
}

static int rising_ints(const void *a, const void *b)
{
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

/* Two results vary on one GPU too: the order of a compacted list, and a sum of float atomics. */
static void assert_same_result(const example *launch, size_t index, cleave_array *found,
                               cleave_array *reference)
{
    bool is_list = index == 3 && strcmp(launch->kernel, "keepIndivisible") == 0;
    bool is_sum = index == 3 && strcmp(launch->kernel, "residual") == 0;
    size_t bytes = (size_t)launch->arguments[index].bytes;
    void *expected = test_download(reference), *result = test_download(found);
    if (is_list) {
        qsort(expected, bytes / sizeof(int), sizeof(int), rising_ints);
        qsort(result, bytes / sizeof(int), sizeof(int), rising_ints);
    }
    bool same = is_sum ? fabsf(*(float *)result / *(float *)expected - 1) < 1e-4F
                       : memcmp(result, expected, bytes) == 0;
    free(expected);
    free(result);
    if (!same)
        fail_msg("the array of argument %zu differs from one partition's", index);
}

static void splitting_changes_nothing(void **state)
{
    const trial *tried = *state;
    if (current != tried->within)
        destroy_contexts(NULL);
    current = tried->within;
    example_run reference = run_on(0, tried);
    unsigned only = tried->stepped ? current->stencil_partitions : current->other_partitions;
    for (size_t which = 1; which < MOST_CONTEXTS; which++) {
        if (only && PARTITIONS[which] != only)
            continue;
        example_run run = run_on(which, tried);
        for (size_t i = 0; i < EXAMPLE_ARGUMENTS; i++)
            if (run.arrays[i])
                assert_same_result(&tried->launch, i, run.arrays[i], reference.arrays[i]);
        example_run_end(&run);
    }
    example_run_end(&reference);
}

static const stencil *stencil_named(const char *name)
{
    for (size_t i = 0; i < COUNT(STENCILS); i++)
        if (strcmp(STENCILS[i].name, name) == 0)
            return &STENCILS[i];
    return NULL;
}

static trial trials[MOST_TRIALS];
static size_t trial_count;

static bool list_trials(const suite *chosen)
{
    example launch;
    for (size_t i = 0; chosen->example_at(chosen->odd ? &ODD_SIZES : &EVEN_SIZES, i, &launch);
         i++) {
        if (trial_count == MOST_TRIALS)
            return false;
        example_name name = example_name_of(&launch);
        trial *tried = &trials[trial_count++];
        *tried = (trial){.within = chosen, .launch = launch, .stepped = stencil_named(name.text)};
        snprintf(tried->name, sizeof tried->name, "%s.%s", name.text, chosen->name);
        if (tried->stepped)
            chosen->example_at(&tried->stepped->sizes[chosen->odd], i, &tried->launch);
    }
    return true;
}

static bool has_example(bool (*example_at)(const example_sizes *, size_t, example *),
                        const char *name)
{
    example launch;
    for (size_t i = 0; example_at(&ODD_SIZES, i, &launch); i++)
        if (strcmp(example_name_of(&launch).text, name) == 0)
            return true;
    return false;
}

static void every_stencil_is_an_example(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(STENCILS); i++)
        if (!has_example(program_example, STENCILS[i].name) &&
            !has_example(style_example, STENCILS[i].name))
            fail_msg("no example is named %s", STENCILS[i].name);
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    for (size_t i = 0; i < COUNT(SUITES); i++) {
        if (!list_trials(&SUITES[i])) {
            fputs("there are more launches than MOST_TRIALS\n", stderr);
            return EXIT_FAILURE;
        }
    }
    static struct CMUnitTest tests[1 + MOST_TRIALS] = {
        cmocka_unit_test(every_stencil_is_an_example)};
    for (size_t i = 0; i < trial_count; i++)
        tests[1 + i] = (struct CMUnitTest){.name = trials[i].name,
                                           .test_func = splitting_changes_nothing,
                                           .initial_state = &trials[i]};
    return _cmocka_run_group_tests("programs", tests, 1 + trial_count, NULL, destroy_contexts) != 0;
}
