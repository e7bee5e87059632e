/* Launch shapes for plates that are too large to run in a test. */
#include "stencil/launch_shape.h"
#include "support/testing.h"

static void every_plate_is_covered_within_cudas_limits(void **state)
{
    (void)state;
    test_rng rng = {3};
    for (int round = 0; round < 10000; round++) {
        int64_t x_bits = test_random_between(&rng, 0, 36);
        int64_t y_bits = test_random_between(&rng, 0, 36 - x_bits);
        uint64_t nx = (uint64_t)test_random_between(&rng, 1, (int64_t)1 << x_bits);
        uint64_t ny = (uint64_t)test_random_between(&rng, 1, (int64_t)1 << y_bits);
        launch_shape shape = launch_shape_for(nx, ny);
        assert_in_range(shape.block[0] * shape.block[1], 1, 1024);
        assert_in_range(shape.grid[0], 1, INT32_MAX);
        assert_in_range(shape.grid[1], 1, 65535);
        uint64_t width = shape.block[0], height = shape.block[1] * (uint64_t)shape.rows_per_thread;
        assert_in_range(shape.grid[0] * width, nx, nx + width - 1);
        assert_in_range(shape.grid[1] * height, ny, ny + height - 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_plate_is_covered_within_cudas_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
