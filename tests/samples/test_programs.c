/* The samples of plain launches, run as a user runs them. */
#include "common/field.h"
#include "samples/run.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char sample[PATH_MAX], balance_sample[PATH_MAX];

/* The steps as the GPU does them, with the last multiply and add fused. */
static void model_steps(field *plate, int steps, float alpha)
{
    const size_t nx = plate->shape[0], ny = plate->shape[1];
    field before;
    assert_true(field_create(2, plate->shape, &before));
    const float *u = before.values;
    for (int step = 0; step < steps; step++) {
        memcpy(before.values, plate->values, nx * ny * sizeof(float));
        for (size_t y = 1; y + 1 < ny; y++)
            for (size_t i = y * nx + 1; i + 1 < (y + 1) * nx; i++)
                plate->values[i] =
                    fmaf(alpha, u[i - 1] + u[i + 1] + u[i - nx] + u[i + nx] - 4 * u[i], u[i]);
    }
    field_destroy(&before);
}

static void the_teaching_sample_agrees_with_the_model(void **state)
{
    (void)state;
    field plate;
    assert_true(field_create(2, (uint64_t[]){160, 128}, &plate));
    float *centre = &plate.values[64 * 160 + 80];
    *centre = 1000;
    model_steps(&plate, 50, 0.2F);
    char expected[64];
    snprintf(expected, sizeof expected, "cooled to %.4f on", *centre);
    field_destroy(&plate);
    assert_done(RUN(sample));
    assert_contains(printed, expected);
}

static void the_balance_sample_gives_one_sum_for_any_shares(void **state)
{
    (void)state;
    char sum[64];
    assert_done(RUN(balance_sample, "40", "0", "8", "2"));
    assert_contains(printed, "shares 0.500 0.500");
    snprintf(sum, sizeof sum, "%s", strstr(printed, "the sum is"));
    setenv("CLEAVE_SHARES", "1,4", 1);
    int status = RUN(balance_sample, "40", "0", "8", "2");
    unsetenv("CLEAVE_SHARES");
    assert_done(status);
    assert_contains(printed, "shares 0.200 0.800");
    assert_contains(printed, sum);
    assert_int_equal(RUN(balance_sample, "40x"), 2);
}

static int set_up(void **state)
{
    (void)state;
    return !realpath(test_build_path("bin/sample-balance"), balance_sample) ||
           !realpath(test_build_path("bin/sample-heat"), sample) || chdir(test_scratch_path(".")) ||
           setenv("CLEAVE_DEVICES", "cpu:2", 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_balance_sample_gives_one_sum_for_any_shares),
        cmocka_unit_test(the_teaching_sample_agrees_with_the_model),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
