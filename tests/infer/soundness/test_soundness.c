/* Generated kernels at random launch shapes: every access must lie in its inferred footprint.
 *
 *     --seed N       the number of the first kernel
 *     --launches N   go on until this many launches have been checked
 *     --misses N     stop after this many kernels with a miss
 *     --source FILE  compile this file instead, to cut a kernel with a miss down by hand */
#include "checker.h"
#include "placement.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Fewer launches are a replay, whose counts say nothing. */
enum {
    LAUNCHES_TO_JUDGE = 300
};

static struct {
    uint64_t seed, launches, misses;
    const char *source;
} options = {.launches = 700, .misses = 1};

static uint64_t space, current_kernel;
static batch current_batch;

static void print_counts(const check_counts *c)
{
    printf("%" PRIu64 " launches of %" PRIu64 " kernels, %" PRIu64 " with a miss. %" PRIu64
           " launches reused a summary, %" PRIu64 " were given up on, and %" PRIu64
           " more were not for inference.\n",
           c->launches, current_kernel - options.seed, c->misses, c->reused, c->given_up,
           c->refused);
    printf("%" PRIu64 " accesses by %" PRIu64 " blocks, of which %" PRIu64
           " were stopped early. %" PRIu64 " pieces were too complex.\n",
           c->accesses, c->blocks, c->unfinished_blocks, c->too_complex);
    printf("Of %" PRIu64 " footprints, %" PRIu64 " were smaller than their array and %" PRIu64
           " were exact. %" PRIu64 " were shifted from other blocks.\n",
           c->footprints, c->smaller, c->exact, c->translated);
}

/* An analysis that said "everything", or kernels that touched nothing, would never miss. */
static void assert_test_was_demanding(const check_counts *c)
{
    assert_true(c->footprints > 2 * c->launches);
    assert_true(c->smaller > c->footprints * 3 / 4);
    assert_true(c->exact > c->footprints / 3);
    assert_true(c->reused > c->launches / 20);
    assert_true(c->translated > c->launches / 10);
    assert_true(c->refused < c->launches / 4);
    assert_true(c->unfinished_blocks < c->blocks / 4);
    assert_true(c->too_complex < c->blocks / 100);
}

static void every_access_is_in_its_footprint(void **state)
{
    (void)state;
    check_counts counts = {0};
    current_kernel = options.seed;
    while (counts.launches < options.launches && counts.misses < options.misses) {
        if (!current_batch.module || current_kernel % BATCH_KERNELS == 0) {
            batch_unload(&current_batch);
            batch_load(&current_batch, current_kernel / BATCH_KERNELS, options.source);
        }
        check_kernel(&current_batch, &current_batch.kernels[current_kernel % BATCH_KERNELS], space,
                     &counts);
        current_kernel++;
    }
    batch_unload(&current_batch);
    print_counts(&counts);
    assert_int_equal(counts.misses, 0);
    if (counts.launches >= LAUNCHES_TO_JUDGE)
        assert_test_was_demanding(&counts);
}

/* cmocka comes here after a crash too. */
static int name_unfinished_kernel(void **state)
{
    (void)state;
    if (current_batch.path)
        printf("Replay with: --seed %" PRIu64 " --launches 1\n", current_kernel);
    return 0;
}

static bool take_option(const char *name, const char *value)
{
    if (strcmp(name, "--source") == 0) {
        options.source = value;
        return true;
    }
    uint64_t *number = strcmp(name, "--seed") == 0       ? &options.seed
                       : strcmp(name, "--launches") == 0 ? &options.launches
                       : strcmp(name, "--misses") == 0   ? &options.misses
                                                         : NULL;
    if (!number || !*value || value[strspn(value, "0123456789")])
        return false;
    *number = strtoull(value, NULL, 10);
    return *number || number == &options.seed;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i += 2) {
        if (i + 1 == argc || !take_option(argv[i], argv[i + 1])) {
            fprintf(stderr, "usage: %s [--seed N] [--launches N] [--misses N] [--source FILE]\n",
                    argv[0]);
            return 2;
        }
    }
    space = space_reserve();
    if (!space) {
        puts("skipped: this system will not reserve terabytes of address space");
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(every_access_is_in_its_footprint, name_unfinished_kernel),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    space_release(space);
    return failures;
}
