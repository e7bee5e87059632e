/* The samples of tiles, <<<>>> and cuFFT. */
#include "api/harness.h"
#include "command/shell.h"

static const char *line_for(const char *sample, unsigned partitions)
{
    return formatted("CLEAVE_DEVICES=%s:%u %s", test_on_gpu() ? "share" : "cpu", partitions,
                     sample);
}

/* A glider moves a cell along both axes in four steps: here by 50, round a torus of 40 by 24. */
static void the_glider_crosses_tiles_and_edges(void **state)
{
    (void)state;
    for (unsigned partitions = test_on_gpu() ? 6 : 1; partitions <= 6; partitions++) {
        assert_runs(line_for("sample-tiles", partitions));
        assert_ptr_equal(strstr(shell_output, "(11, 2) (12, 3) (10, 4) (11, 4) (12, 4) are alive"),
                         shell_output);
    }
}

static void assert_prints_or_asks_for_a_gpu(const char *sample, const char *result)
{
    if (!test_on_gpu()) {
        assert_fails(line_for(sample, 3), 1, "needs a GPU");
        return;
    }
    assert_runs(line_for(sample, 3));
    assert_contains(shell_output, result);
}

static void odd_numbers_add_up_to_a_square(void **state)
{
    (void)state;
    assert_prints_or_asks_for_a_gpu("sample-each", "the sum is 9000000000000 on 3 partitions");
}

static void two_transforms_multiply_by_the_length(void **state)
{
    (void)state;
    if (!HAS_FFT_SAMPLE)
        skip();
    assert_prints_or_asks_for_a_gpu("sample-fft", "the mean is 256.00 on 3 partitions");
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
