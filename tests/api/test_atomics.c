/* Atomics with an unused result are combined across partitions, unless they are mixed. */
#include "api/harness.h"

#include "atomics_90_ptx.h"
#include "atomics_ptx.h"

#include <stdlib.h>
#include <string.h>

enum {
    BLOCK = 64,
    BLOCKS = 14,
    THREADS = BLOCK * BLOCKS,
    BINS = 512,
    WIDEST = 8,
    /* A bin for each pair of special values gets one atomic, and one for each value gets none. The
     * other threads crowd into a few bins. */
    SPECIALS = 14,
    PAIRS = SPECIALS * SPECIALS,
    FIRST_CROWDED = PAIRS + SPECIALS,
    CROWDED = 37
};

static const unsigned PARTITIONS[] = {2, 3, 7};

typedef struct flavour {
    const char *kernel;
    unsigned bytes, lanes;  /* of one number, and how many an atomic takes */
    unsigned fraction_bits; /* 0 for integers */
} flavour;

static const flavour EVERYWHERE[] = {
    {"add_u32", 4, 1, 0},  {"add_u64", 8, 1, 0},  {"add_f16", 2, 1, 10}, {"add_f16x2", 2, 2, 10},
    {"add_f32", 4, 1, 23}, {"add_f64", 8, 1, 52}, {"min_u32", 4, 1, 0},  {"min_s32", 4, 1, 0},
    {"min_u64", 8, 1, 0},  {"min_s64", 8, 1, 0},  {"max_u32", 4, 1, 0},  {"max_s32", 4, 1, 0},
    {"max_u64", 8, 1, 0},  {"max_s64", 8, 1, 0},  {"and_u32", 4, 1, 0},  {"and_u64", 8, 1, 0},
    {"or_u32", 4, 1, 0},   {"or_u64", 8, 1, 0},   {"xor_u32", 4, 1, 0},  {"xor_u64", 8, 1, 0}};

static const flavour FROM_SM_90[] = {{"add_bf16", 2, 1, 7},   {"add_f32x2", 4, 2, 23},
                                     {"min_f16x2", 2, 2, 10}, {"max_f16x2", 2, 2, 10},
                                     {"min_bf16x2", 2, 2, 7}, {"max_bf16x2", 2, 2, 7}};

typedef struct scatter {
    int keys[THREADS];
    unsigned char operands[THREADS * WIDEST];
    unsigned char before[BINS * WIDEST], after[BINS * WIDEST];
} scatter;

static uint64_t sign_of(const flavour *kind)
{
    return (uint64_t)1 << (8 * kind->bytes - 1);
}

static uint64_t float_one(const flavour *kind)
{
    return (sign_of(kind) / 2 - 1) >> kind->fraction_bits << kind->fraction_bits;
}

/* Of either sign: zero, a subnormal, the least normal, one, a number that a sum with one must
 * round, infinity and a NaN. For integers these take in both ends of both ranges. */
static uint64_t special(const flavour *kind, unsigned index)
{
    uint64_t least_normal = (uint64_t)1 << kind->fraction_bits;
    const uint64_t magnitudes[SPECIALS / 2] = {0,
                                               1,
                                               least_normal,
                                               float_one(kind),
                                               float_one(kind) + 3,
                                               sign_of(kind) - least_normal,
                                               sign_of(kind) - 1};
    return magnitudes[index / 2] | (index % 2 ? sign_of(kind) : 0);
}

/* Such that the order doesn't matter, and that each thread does. */
static uint64_t crowd_operand(const flavour *kind, test_rng *rng)
{
    uint64_t bit = (uint64_t)1 << test_random(rng) % (8 * kind->bytes);
    if (strncmp(kind->kernel, "add", 3) == 0 && kind->fraction_bits)
        return float_one(kind) | (test_random(rng) % 3 ? 0 : sign_of(kind));
    if (strncmp(kind->kernel, "and", 3) == 0)
        return ~bit;
    return strncmp(kind->kernel, "or", 2) == 0 ? bit : test_random(rng);
}

static void set_lanes(const flavour *kind, unsigned char *elements, size_t index, uint64_t bits)
{
    for (unsigned lane = 0; lane < kind->lanes; lane++)
        memcpy(elements + (index * kind->lanes + lane) * kind->bytes, &bits, kind->bytes);
}

static void invent(const flavour *kind, scatter *job)
{
    test_rng rng = {kind->bytes};
    test_random_bytes(&rng, job->before, sizeof job->before);
    for (unsigned bin = 0; bin < FIRST_CROWDED; bin++)
        set_lanes(kind, job->before, bin, special(kind, bin % SPECIALS));
    for (unsigned bin = FIRST_CROWDED; bin < FIRST_CROWDED + CROWDED; bin++)
        set_lanes(kind, job->before, bin, crowd_operand(kind, &rng));
    for (unsigned thread = 0; thread < THREADS; thread++) {
        unsigned pair = THREADS - 1 - thread;
        uint64_t operand =
            pair < PAIRS ? special(kind, pair / SPECIALS) : crowd_operand(kind, &rng);
        job->keys[thread] = (int)(pair < PAIRS ? pair : FIRST_CROWDED + thread % CROWDED);
        /* A 16-bit sum cannot tell -0 from no atomic, so a NaN would keep its sign. */
        if (pair == 2 * SPECIALS - 1 && kind->bytes == 2)
            operand = 0;
        set_lanes(kind, job->operands, thread, operand);
    }
}

static cleave_array *new_line(cleave_context *context, uint64_t count, uint64_t element_size,
                              const void *contents)
{
    return test_array(
        context,
        (cleave_array_desc){.label = "line", .shape = {count}, .element_size = element_size},
        contents);
}

static cleave_launch_report launch(cleave_module *module, const char *name, uint32_t threads,
                                   cleave_launch_desc desc)
{
    cleave_launch_report report;
    desc.grid[0] = BLOCKS;
    desc.block[0] = threads;
    desc.report = &report;
    OK(cleave_launch(test_kernel(module, name), &desc));
    return report;
}

#define LAUNCH(module, name, threads, ...) \
    launch(module, name, threads, (cleave_launch_desc){CLEAVE_ARGS(__VA_ARGS__)})

static void assert_split(cleave_launch_report report, unsigned partitions)
{
    assert_string_equal(report.why_not_split, "");
    assert_int_equal(report.pieces, partitions);
}

/* One partition, with nothing but the device's own atomics, sets what the others must give. */
static void run_scatter(cleave_context *context, cleave_module *module, unsigned partitions,
                        const flavour *kind, scatter *job)
{
    cleave_array *totals = NULL;
    OK(cleave_module_variable(module, "totals", &totals));
    OK(cleave_array_upload(totals, job->before));
    cleave_array *arrays[] = {new_line(context, sizeof job->before, 1, job->before),
                              new_line(context, THREADS, sizeof(int), job->keys),
                              new_line(context, THREADS, kind->bytes * kind->lanes, job->operands)};
    assert_split(LAUNCH(module, kind->kernel, BLOCK, CLEAVE_ARRAY(arrays[0]),
                        CLEAVE_ARRAY(arrays[1]), CLEAVE_ARRAY(arrays[2])),
                 partitions);
    if (partitions == 1)
        OK(cleave_array_download(arrays[0], job->after));
    assert_memory_not_equal(job->before, job->after, sizeof job->after);
    for (int i = 0; i < 2; i++) {
        unsigned char found[sizeof job->after];
        OK(cleave_array_download(i ? totals : arrays[0], found));
        for (size_t at = 0; at < sizeof found; at++)
            if (found[at] != job->after[at])
                fail_msg("%s on %u partitions: bin %zu of the %s differs", kind->kernel, partitions,
                         at / kind->bytes / kind->lanes, i ? "variable" : "array");
    }
    for (size_t i = 0; i < COUNT(arrays); i++)
        cleave_array_destroy(arrays[i]);
}

static void run_flavours(const char *ptx, const flavour *kinds, size_t count, unsigned partitions,
                         cleave_route route, scatter *jobs)
{
    cleave_context *context =
        test_context_with(partitions, (cleave_context_desc){.transfers = route});
    cleave_module *module = test_module(context, ptx);
    for (size_t i = 0; i < count; i++)
        run_scatter(context, module, partitions, &kinds[i], &jobs[i]);
    assert_true(partitions == 1 || test_bytes_moved(context, route) > 0);
    cleave_context_destroy(context);
}

static void check_flavours(const char *ptx, const flavour *kinds, size_t count)
{
    scatter *jobs = calloc(count, sizeof *jobs);
    assert_non_null(jobs);
    for (size_t i = 0; i < count; i++)
        invent(&kinds[i], &jobs[i]);
    run_flavours(ptx, kinds, count, 1, CLEAVE_ROUTE_AUTO, jobs);
    for (size_t p = 0; p < COUNT(PARTITIONS); p++) {
        run_flavours(ptx, kinds, count, PARTITIONS[p], CLEAVE_ROUTE_AUTO, jobs);
        run_flavours(ptx, kinds, count, PARTITIONS[p], CLEAVE_ROUTE_STAGED, jobs);
    }
    free(jobs);
}

static void every_operation_and_type_gives_one_partitions_bits(void **state)
{
    (void)state;
    check_flavours(atomics_ptx, EVERYWHERE, COUNT(EVERYWHERE));
}

static void so_do_those_of_later_gpus(void **state)
{
    (void)state;
    cleave_context *context = test_context(1);
    cleave_module *module = NULL;
    cleave_status status =
        cleave_module_create(context, &(cleave_module_desc){.ptx = atomics_90_ptx}, &module);
    cleave_context_destroy(context);
    if (status != CLEAVE_OK && test_on_cuda())
        skip();
    check_flavours(atomics_90_ptx, FROM_SM_90, COUNT(FROM_SM_90));
}

typedef struct summary {
    int least, most;
    uint64_t sum;
} summary;

static void include(summary *into, int value)
{
    into->least = value < into->least ? value : into->least;
    into->most = value > into->most ? value : into->most;
    into->sum += (uint64_t)value;
}

static void members_of_a_struct_have_their_own_kinds(void **state)
{
    (void)state;
    int *values = test_new_bytes(1, THREADS * sizeof *values);
    for (size_t p = 0; p < COUNT(PARTITIONS); p++) {
        cleave_context *context = test_context(PARTITIONS[p]);
        cleave_module *module = test_module(context, atomics_ptx);
        summary columns[BLOCK] = {0};
        summary all = {INT32_MAX, INT32_MIN, 5};
        cleave_array *of_column = new_line(context, BLOCK, sizeof(summary), columns);
        cleave_array *input = new_line(context, THREADS, sizeof *values, values);
        for (int round = 0; round < 2; round++) {
            assert_split(
                LAUNCH(module, "summarise", BLOCK, CLEAVE_ARRAY(of_column), CLEAVE_ARRAY(input)),
                PARTITIONS[p]);
            for (int i = 0; i < THREADS; i++) {
                include(&columns[i % BLOCK], values[i]);
                include(&all, values[i]);
            }
        }
        cleave_array *overall = NULL;
        OK(cleave_module_variable(module, "overall", &overall));
        assert_array_holds(of_column, columns);
        assert_array_holds(overall, &all);
        cleave_context_destroy(context);
    }
    free(values);
}

static void a_loop_of_scatters_moves_only_the_shared_edges(void **state)
{
    (void)state;
    unsigned *values = test_new_bytes(2, THREADS * sizeof *values);
    for (size_t p = 0; p < COUNT(PARTITIONS); p++) {
        cleave_context *context = test_context(PARTITIONS[p]);
        cleave_module *module = test_module(context, atomics_ptx);
        unsigned sums[THREADS + 2] = {0};
        cleave_array *line = new_line(context, COUNT(sums), sizeof *sums, sums);
        cleave_array *input = new_line(context, THREADS, sizeof *values, values);
        uint64_t plans = 0;
        for (int step = 0; step < 8; step++) {
            cleave_launch_report report =
                LAUNCH(module, "spread", BLOCK, CLEAVE_ARRAY(line), CLEAVE_ARRAY(input));
            assert_split(report, PARTITIONS[p]);
            if (step > 0)
                assert_int_equal(report.bytes_moved, (PARTITIONS[p] - 1) * 2 * sizeof *sums);
            if (step == 4)
                plans = test_stats(context).plans_built;
            for (int i = 0; i < 3 * THREADS; i++)
                sums[i / 3 + i % 3] += values[i / 3];
        }
        assert_int_equal(test_stats(context).plans_built, plans);
        assert_array_holds(line, sums);
        cleave_context_destroy(context);
    }
    free(values);
}

/* Each fold is longer than a chunk of staging memory, except on simulated GPUs, which are slow. The
 * array is of bytes, so its homes end inside elements. */
static void a_large_histogram_is_combined_in_chunks(void **state)
{
    (void)state;
    const unsigned count = test_on_gpu() ? 5000003 : 60001;
    unsigned *keys = test_new_bytes(3, THREADS * sizeof *keys);
    for (int i = 0; i < THREADS; i++)
        keys[i] %= count;
    for (int staged = 0; staged < 2; staged++) {
        cleave_route route = staged ? CLEAVE_ROUTE_STAGED : CLEAVE_ROUTE_AUTO;
        cleave_context *context = test_context_with(3, (cleave_context_desc){.transfers = route});
        cleave_module *module = test_module(context, atomics_ptx);
        unsigned *expected = test_new_bytes(4, count * sizeof *expected);
        cleave_array *bins = new_line(context, count * sizeof *expected, 1, expected);
        cleave_array *input = new_line(context, THREADS, sizeof *keys, keys);
        uint64_t moved = 0;
        for (int round = 0; round < 2; round++) {
            moved = test_bytes_moved(context, route);
            assert_split(
                LAUNCH(module, "count_keys", BLOCK, CLEAVE_ARRAY(bins), CLEAVE_ARRAY(input)), 3);
            for (int i = 0; i < THREADS; i++)
                expected[keys[i]]++;
        }
        assert_int_equal(test_bytes_moved(context, route) - moved, 2 * count * sizeof *expected);
        assert_array_holds(bins, expected);
        free(expected);
        cleave_context_destroy(context);
    }
    free(keys);
}

static void mixed_atomics_are_not_split(void **state)
{
    (void)state;
    static const struct {
        const char *kernel;
        unsigned before[2], after[2], seen;
    } mixtures[] = {{"two_operations", {0xffff0001, 9}, {0xc0000001, 9}, 0},
                    {"two_types", {1U << 31, 9}, {1U << 31, 9 + BLOCKS + BLOCKS / 2}, 0},
                    {"plain_read", {1, 9}, {(2U << BLOCKS) - 1, 9}, 1},
                    {"plain_write", {8, 9}, {7, 9}, 0}};
    cleave_context *context = test_context(3);
    cleave_module *module = test_module(context, atomics_ptx);
    for (size_t i = 0; i < COUNT(mixtures); i++) {
        unsigned seen[BLOCKS] = {0};
        cleave_array *words = new_line(context, 2, sizeof(unsigned), mixtures[i].before);
        cleave_array *reports = new_line(context, BLOCKS, sizeof *seen, seen);
        cleave_launch_report report =
            LAUNCH(module, mixtures[i].kernel, 1, CLEAVE_ARRAY(words), CLEAVE_ARRAY(reports));
        assert_int_equal(report.pieces, 1);
        assert_contains(report.why_not_split, "atomic");
        assert_contains(report.why_not_split, "`line`");
        for (int block = 0; block < BLOCKS; block++)
            seen[block] = mixtures[i].seen;
        assert_array_holds(words, mixtures[i].after);
        assert_array_holds(reports, seen);
    }
    cleave_context_destroy(context);
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_operation_and_type_gives_one_partitions_bits),
        cmocka_unit_test(so_do_those_of_later_gpus),
        cmocka_unit_test(members_of_a_struct_have_their_own_kinds),
        cmocka_unit_test(a_loop_of_scatters_moves_only_the_shared_edges),
        cmocka_unit_test(a_large_histogram_is_combined_in_chunks),
        cmocka_unit_test(mixed_atomics_are_not_split),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
