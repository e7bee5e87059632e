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

static int64_t sum_of(cleave_array *ints)
{
    cleave_result sum;
    OK(cleave_array_reduce(
        ints, &(cleave_reduce_desc){.operation = CLEAVE_REDUCE_SUM, .type = CLEAVE_INT32}, &sum));
    return sum.integer;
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
    assert_int_equal(sum_of(counts), SIDE * SIDE);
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
    cleave_array *faces =
        new_ints(shared, SIDE + 1, SIDE, &(cleave_tile_desc){.cut_like = centres});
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

static void arrays_of_one_shape_are_cut_alike_whatever_their_halos(void **state)
{
    (void)state;
    const fixture *shared = fixture_of(4, CLEAVE_ROUTE_AUTO);
    cleave_array *wide = new_ints(shared, 40, 44, &(cleave_tile_desc){.halo = {5, 0}});
    cleave_array *tall = new_ints(shared, 40, 44, &(cleave_tile_desc){.halo = {0, 5}});
    OK(cleave_array_fill(wide, &(int){1}));
    OK(LAUNCH("shift", CLEAVE_READS(wide), CLEAVE_WRITES(tall), CLEAVE_VALUE(1), CLEAVE_VALUE(0)));
    assert_int_equal(sum_of(tall), 39 * 44);
}

static void a_view_must_have_the_arrays_elements(void **state)
{
    (void)state;
    const fixture *shared = fixture_of(4, CLEAVE_ROUTE_AUTO);
    cleave_array_desc desc = {.shape = {SIDE, SIDE}, .tiles = &(cleave_tile_desc){.halo = {1}}};
    cleave_array *doubles = NULL;
    FAILS(CLEAVE_ERROR_ARGUMENT, "needs an element_size",
          cleave_array_create(shared->context, &desc, &doubles));
    desc.element_size = sizeof(double);
    doubles = test_array(shared->context, desc, NULL);
    FAILS(CLEAVE_ERROR_ARGUMENT, "argument 1, `array",
          LAUNCH("shift", CLEAVE_READS(doubles), CLEAVE_WRITES(doubles), CLEAVE_VALUE(0),
                 CLEAVE_VALUE(0)));
    FAILS(CLEAVE_ERROR_ARGUMENT,
          "has elements of 8 bytes, but the kernel takes a view of numbers of 4",
          LAUNCH("add_constant", CLEAVE_ARRAY(doubles)));
}

static void a_tile_that_is_declared_as_written_has_its_halo_if_it_is_read(void **state)
{
    (void)state;
    const fixture *shared = fixture_of(4, CLEAVE_ROUTE_AUTO);
    cleave_array *cells = new_ints(
        shared, SIDE, SIDE,
        &(cleave_tile_desc){.halo = {1, 0}, .edges = {CLEAVE_EDGE_PERIODIC}, .parts = {4, 1}});
    OK(cleave_array_fill(cells, &(int){3}));
    OK(LAUNCH("take_western", CLEAVE_WRITES(cells)));
    assert_int_equal(sum_of(cells), 3 * SIDE * SIDE);
}

typedef struct part_launch {
    cleave_kernel *kernel;
    cleave_status statuses[4];
} part_launch;

static cleave_status launch_on_part(const cleave_part *part, void *user)
{
    part_launch *job = user;
    job->statuses[part->partition] = cleave_part_launch(
        part, job->kernel,
        &(cleave_launch_desc){.block = {4, 2}, CLEAVE_ARGS(CLEAVE_VALUE(part->views[0]))});
    return CLEAVE_OK;
}

static cleave_status launch_in_each(const fixture *shared, const char *name, const cleave_arg *args,
                                    size_t count)
{
    part_launch job = {.kernel = test_kernel(shared->module, name)};
    OK(cleave_each(shared->context, &(cleave_each_desc){.function = launch_on_part,
                                                        .user = &job,
                                                        .args = args,
                                                        .arg_count = count}));
    assert_int_equal(job.statuses[0], job.statuses[3]);
    return job.statuses[0];
}

static void a_launch_on_a_part_covers_its_box_and_needs_its_variables(void **state)
{
    (void)state;
    const fixture *shared = fixture_of(4, CLEAVE_ROUTE_AUTO);
    cleave_array *cells = new_ints(shared, SIDE, SIDE, &(cleave_tile_desc){0}), *addend = NULL;
    OK(cleave_module_variable(shared->module, "addend", &addend));
    const cleave_arg args[] = {CLEAVE_UPDATES(cells), CLEAVE_READS(addend, .all = true)};
    OK(launch_in_each(shared, "add_constant", args, 1));
    OK(cleave_array_upload(addend, &(int){100}));
    assert_int_equal(launch_in_each(shared, "add_constant", args, 1), CLEAVE_ERROR_ARGUMENT);
    OK(launch_in_each(shared, "add_constant", args, 2));
    assert_int_equal(sum_of(cells), 107 * SIDE * SIDE);
    assert_int_equal(launch_in_each(shared, "note_constant", args, 2), CLEAVE_ERROR_ARGUMENT);

    cleave_array *pointed_at = NULL;
    OK(cleave_module_variable(shared->module, "pointed_at", &pointed_at));
    OK(launch_in_each(shared, "add_through_pointer", args, 2));
    assert_int_equal(sum_of(cells), 112 * SIDE * SIDE);
    OK(cleave_array_upload(pointed_at, &(int){6}));
    assert_int_equal(launch_in_each(shared, "add_through_pointer", args, 2), CLEAVE_ERROR_ARGUMENT);
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(atomics_must_stay_in_the_tile),
        cmocka_unit_test(arrays_of_one_shape_are_cut_alike_whatever_their_halos),
        cmocka_unit_test(a_view_must_have_the_arrays_elements),
        cmocka_unit_test(a_tile_that_is_declared_as_written_has_its_halo_if_it_is_read),
        cmocka_unit_test(a_launch_on_a_part_covers_its_box_and_needs_its_variables),
        cmocka_unit_test(a_whole_array_of_another_size_needs_a_declaration),
        cmocka_unit_test(a_star_has_arms_beside_a_staggered_array_too),
    };
    return cmocka_run_group_tests(tests, NULL, fixtures_destroy);
}
