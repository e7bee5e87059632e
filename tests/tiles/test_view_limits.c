/* Launches with views whose result would depend on the cuts, if they were not refused or widened.
 */
#include "tiles/fixture.h"

enum {
    SIDE = 16
};

static cleave_array *new_ints(const fixture *shared, uint64_t nx, uint64_t ny,
                              const cleave_tile_desc *tiles)
{
    cleave_array *array = test_array(
        shared->context,
        (cleave_array_desc){.label = "ints", .shape = {nx, ny}, .element_size = 4, .tiles = tiles},
        NULL);
    OK(cleave_array_fill(array, &(int){0}));
    return array;
}

#define LAUNCH(name, ...)                            \
    cleave_launch(test_kernel(shared->module, name), \
                  &(cleave_launch_desc){.block = {8, 4}, CLEAVE_ARGS(__VA_ARGS__)})

static void atomics_must_stay_in_the_tile(void **state)
{
    (void)state;
    const fixture *shared = fixture_of(4, CLEAVE_ROUTE_AUTO);
    cleave_array *counts = new_ints(shared, SIDE, SIDE, &(cleave_tile_desc){.halo = {1, 1}});
    FAILS(CLEAVE_ERROR_ARGUMENT, "atomics on `ints`",
          LAUNCH("count_beside", CLEAVE_ARRAY(counts), CLEAVE_VALUE(1)));
    OK(LAUNCH("count_beside", CLEAVE_UPDATES(counts, .no_halo = true), CLEAVE_VALUE(0)));
    cleave_result sum;
    OK(cleave_array_reduce(
        counts, &(cleave_reduce_desc){.operation = CLEAVE_SUM, .type = CLEAVE_INT32}, &sum));
    assert_int_equal(sum.integer, SIDE * SIDE);
}

static void a_whole_array_of_another_size_needs_a_declaration(void **state)
{
    (void)state;
    const fixture *shared = fixture_of(4, CLEAVE_ROUTE_AUTO);
    cleave_array *values = new_ints(shared, SIDE, SIDE, &(cleave_tile_desc){0});
    FAILS(CLEAVE_ERROR_ARGUMENT, "the boxes cover 16 cells, but `ints` has 4: declare it with .all",
          LAUNCH("look_up", CLEAVE_UPDATES(values), CLEAVE_READS(new_ints(shared, 4, 0, NULL))));
    FAILS(CLEAVE_ERROR_ARGUMENT, "the boxes cover 16 cells, but `ints` has 17",
          LAUNCH("shift", CLEAVE_READS(values),
                 CLEAVE_WRITES(new_ints(shared, SIDE + 1, SIDE, NULL)), CLEAVE_VALUE(0),
                 CLEAVE_VALUE(0)));
}

static void a_star_has_arms_beside_a_staggered_array_too(void **state)
{
    (void)state;
    const fixture *shared = fixture_of(4, CLEAVE_ROUTE_AUTO);
    cleave_array *centres =
        new_ints(shared, SIDE, SIDE,
                 &(cleave_tile_desc){.halo = {1, 1},
                                     .edges = {CLEAVE_EDGE_CLAMP, CLEAVE_EDGE_CLAMP},
                                     .parts = {2, 2},
                                     .star = true});
    cleave_array *faces = new_ints(shared, SIDE + 1, SIDE, &(cleave_tile_desc){.like = centres});
    int cells[SIDE][SIDE];
    int expected[SIDE][SIDE + 1];
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            cells[y][x] = y * (x + 1);
            expected[y][x] = (y == 0 || y == SIDE - 1 ? 1 : 2) * (x + 1);
        }
        expected[y][SIDE] = expected[y][SIDE - 1];
    }
    OK(cleave_array_upload(centres, cells));
    OK(LAUNCH("difference_along_y", CLEAVE_READS(centres), CLEAVE_WRITES(faces)));
    assert_array_holds(faces, expected);
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(atomics_must_stay_in_the_tile),
        cmocka_unit_test(a_whole_array_of_another_size_needs_a_declaration),
        cmocka_unit_test(a_star_has_arms_beside_a_staggered_array_too),
    };
    return cmocka_run_group_tests(tests, NULL, fixtures_destroy);
}
