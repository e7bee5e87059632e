/* On the GPU, beside the same kernel launched with <<<>>>. */
#include "api/harness.h"

#include "baselines/plain_heat2d.h"
#include "samples/npy_field.h"

#include <math.h>
#include <stdlib.h>

enum {
    STEPS = 50
};

static float *diffuse_on(const char *devices, cleave_route route, const float *plate, int nx,
                         int ny)
{
    cleave_context *context = NULL;
    OK(cleave_context_create(&(cleave_context_desc){.devices = devices, .transfers = route},
                             &context));
    float *result = test_diffuse(context, plate, nx, ny, STEPS);
    cleave_stats stats = test_stats(context);
    size_t partitions = cleave_context_partition_count(context);
    assert_int_equal(stats.pieces, STEPS * partitions);
    assert_int_equal(stats.staged_bytes > 0, partitions > 1 && route == CLEAVE_ROUTE_STAGED);
    assert_int_equal(stats.direct_bytes > 0, partitions > 1 && route == CLEAVE_ROUTE_AUTO);
    cleave_context_destroy(context);
    return result;
}

static void assert_all_give(const char *const selectors[4], const float *plate, int nx, int ny,
                            const float *expected)
{
    for (size_t i = 0; i < 8; i++) {
        float *found = diffuse_on(selectors[i / 2], i % 2 ? CLEAVE_ROUTE_STAGED : CLEAVE_ROUTE_AUTO,
                                  plate, nx, ny);
        assert_memory_equal(found, expected, (size_t)nx * (size_t)ny * sizeof(float));
        free(found);
    }
}

static void assert_matches_the_plain_launch(const float *plate, int nx, int ny)
{
    size_t cells = (size_t)nx * (size_t)ny;
    float *plain = test_new_floats(0, cells);
    plain_heat2d *baseline = NULL;
    assert_null(plain_heat2d_create(plate, nx, ny, &baseline));
    assert_null(plain_heat2d_run(baseline, LOOP_PLAIN, STEPS));
    assert_null(plain_heat2d_download(baseline, plain));
    plain_heat2d_destroy(baseline);
    assert_memory_not_equal(plain, plate, cells * sizeof(float));
    assert_all_give((const char *[]){"share:1", "share:2", "share:3", "share:8"}, plate, nx, ny,
                    plain);

    float *on_cpu = diffuse_on("cpu:1", CLEAVE_ROUTE_AUTO, plate, nx, ny);
    assert_all_give((const char *[]){"cpu:1", "cpu:2", "cpu:3", "cpu:8"}, plate, nx, ny, on_cpu);
    float largest = 0;
    float worst = 0;
    for (size_t i = 0; i < cells; i++) {
        assert_true(isfinite(on_cpu[i]));
        largest = fmaxf(largest, fabsf(plain[i]));
        worst = fmaxf(worst, fabsf(on_cpu[i] - plain[i]));
    }
    print_message("CPU devices differ from the GPU by at most %.2g of the largest value\n",
                  worst / largest);
    assert_true(worst <= 1e-6F * largest);
    free(on_cpu);
    free(plain);
}

static void a_measured_ct_slice(void **state)
{
    (void)state;
    const char *path = test_shared_path("ct/htc2022/ta_ref_fbp.npy");
    if (!path)
        skip();
    field slice;
    assert_true(npy_read(path, 2, &slice));
    assert_matches_the_plain_launch(slice.values, (int)slice.shape[0], (int)slice.shape[1]);
    field_destroy(&slice);
}

static void a_random_plate_of_odd_size(void **state)
{
    (void)state;
    float *plate = test_new_floats(1, 333 * 251);
    assert_matches_the_plain_launch(plate, 333, 251);
    free(plate);
}

int main(void)
{
    test_use_devices("gpu");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_measured_ct_slice),
        cmocka_unit_test(a_random_plate_of_odd_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
