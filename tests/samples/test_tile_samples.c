/* The samples of tiles, <<<>>> and cuFFT. */
#include "api/harness.h"
#include "samples/run.h"

#include <stdio.h>
#include <stdlib.h>

static int run_sample(const char *path, unsigned partitions)
{
    char devices[32];
    snprintf(devices, sizeof devices, "%s:%u", test_on_gpu() ? "share" : "cpu", partitions);
    assert_int_equal(setenv("CLEAVE_DEVICES", devices, 1), 0);
    return RUN(test_build_path(path));
}

/* A glider moves a cell along both axes in four steps: here by 50, round a torus of 40 by 24. */
static void the_glider_crosses_tiles_and_edges(void **state)
{
    (void)state;
    for (unsigned partitions = test_on_gpu() ? 6 : 1; partitions <= 6; partitions++) {
        assert_done(run_sample("bin/sample-tiles", partitions));
        assert_ptr_equal(strstr(printed, "(11, 2) (12, 3) (10, 4) (11, 4) (12, 4) are alive"),
                         printed);
    }
}

static void assert_prints_or_asks_for_a_gpu(const char *path, const char *result)
{
    int status = run_sample(path, 3);
    assert_contains(printed, test_on_gpu() ? result : "needs a GPU");
    assert_int_equal(status, test_on_gpu() ? 0 : 1);
}

static void odd_numbers_add_up_to_a_square(void **state)
{
    (void)state;
    assert_prints_or_asks_for_a_gpu("bin/sample-each", "the sum is 9000000000000 on 3 partitions");
}

static void two_transforms_multiply_by_the_length(void **state)
{
    (void)state;
    if (!HAS_FFT_SAMPLE)
        skip();
    assert_prints_or_asks_for_a_gpu("bin/sample-fft", "the mean is 256.00 on 3 partitions");
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_glider_crosses_tiles_and_edges),
        cmocka_unit_test(odd_numbers_add_up_to_a_square),
        cmocka_unit_test(two_transforms_multiply_by_the_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
