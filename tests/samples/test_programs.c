/* The samples of plain launches, run as a user runs them. */
#include "command/shell.h"
#include "common/field.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define ON_TWO "CLEAVE_DEVICES=cpu:2 "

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
    assert_runs(ON_TWO "sample-heat");
    assert_contains(shell_output, expected);
}

static void the_balance_sample_gives_one_sum_for_any_shares(void **state)
{
    (void)state;
    char sum[64];
    assert_runs(ON_TWO "sample-balance 40 0 8 2");
    assert_contains(shell_output, "shares 0.500 0.500");
    snprintf(sum, sizeof sum, "%s", strstr(shell_output, "the sum is"));
    assert_runs(ON_TWO "CLEAVE_SHARES=1,4 sample-balance 40 0 8 2");
    assert_contains(shell_output, "shares 0.200 0.800");
    assert_contains(shell_output, sum);
    assert_fails("sample-balance 40x", 2, "Usage:");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_balance_sample_gives_one_sum_for_any_shares),
        cmocka_unit_test(the_teaching_sample_agrees_with_the_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
