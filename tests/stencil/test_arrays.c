/* Arrays on their way between files and devices, in slabs of every kind. */
#include "api/harness.h"
#include "stencil/files.h"
#include "stencil/files/array_input.h"
#include "stencil/files/array_output.h"
#include "stencil/files/slabs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    NX = 5,
    NY = 4,
    NZ = 3,
    CELLS = NX * NY * NZ
};

/* Single cells, parts of rows, rows, planes and everything. */
static const int64_t limits[] = {1, 2, 16, 45, 1000};

static problem block = {
    .equation = EQUATION_WAVE, .rank = 3, .shape = {NX, NY, NZ}, .spacing = 2.5};
static cleave_context *context;

static cleave_array *new_array(bool is_double, const void *contents)
{
    block.is_double = is_double;
    return test_array(context,
                      (cleave_array_desc){.shape = {NX, NY, NZ},
                                          .element_size = problem_value_bytes(&block),
                                          .tiles = &(cleave_tile_desc){.halo = {1, 1, 1}}},
                      contents);
}

static void make_values(double values[CELLS])
{
    for (int i = 0; i < CELLS; i++)
        values[i] = i + 0.1;
}

static void write_block(const double values[CELLS], bool is_fortran)
{
    double stored[CELLS];
    for (int i = 0; i < CELLS; i++)
        stored[is_fortran ? (i % NX * NY + i / NX % NY) * NZ + i / NX / NY : i] = values[i];
    write_npy_bytes("in.npy", "<f8", is_fortran, "3, 4, 5", stored, sizeof stored);
}

static bool load(cleave_array *array)
{
    npy_file file;
    assert_succeeds(npy_file_open("in.npy", 3, &file));
    bool done = array_input_load(context, &file, &block, array);
    npy_file_close(&file);
    return done;
}

static void any_slabs_carry_either_order_and_precision(void **state)
{
    (void)state;
    double values[CELLS];
    make_values(values);
    for (size_t round = 0; round < 4 * COUNT(limits); round++) {
        const bool is_double = round % 2;
        slab_cell_limit = limits[round / 4];
        write_block(values, round / 2 % 2);
        cleave_array *array = new_array(is_double, NULL);
        assert_succeeds(load(array));
        assert_succeeds(array_output_write(context, "out.npy", &block, array));
        double *found = read_npy("out.npy", "3, 4, 5", problem_value_bytes(&block));
        for (int i = 0; i < CELLS; i++)
            assert_near(found[i], is_double ? values[i] : (float)values[i], 0);
        free(found);
        cleave_array_destroy(array);
    }
}

static void a_value_that_is_not_finite_is_named(void **state)
{
    (void)state;
    double values[CELLS];
    make_values(values);
    cleave_array *narrow = new_array(false, NULL);
    for (size_t round = 0; round < 2 * COUNT(limits); round++) {
        slab_cell_limit = limits[round / 2];
        values[(2 * NY + 1) * NX + 3] = round % 3 ? NAN : 1e300;
        write_block(values, round % 2);
        assert_refused(load(narrow),
                       "not finite in float32, the first at plane 2, row 1, column 3");
    }
}

static void image_data_is_laid_out_as_vtk_reads_it(void **state)
{
    (void)state;
    double values[CELLS];
    make_values(values);
    slab_cell_limit = 16;
    assert_succeeds(array_output_write(context, "out.VTI", &block, new_array(true, values)));
    char *text = test_read_file("out.VTI", NULL);
    assert_contains(text, "byte_order=\"LittleEndian\" header_type=\"UInt64\"");
    assert_contains(text, "WholeExtent=\"0 4 0 3 0 2\" Origin=\"0 0 0\" Spacing=\"2.5 2.5 2.5\"");
    assert_contains(text, "type=\"Float64\" Name=\"pressure\" format=\"appended\" offset=\"0\"");
    const char *appended = strstr(text, "\n_") + 2;
    const uint64_t bytes = sizeof values;
    assert_memory_equal(appended, &bytes, sizeof bytes);
    assert_memory_equal(appended + sizeof bytes, values, sizeof values);
    assert_string_equal(appended + sizeof bytes + bytes, "\n  </AppendedData>\n</VTKFile>\n");
    free(text);
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    context = test_context(2);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_slabs_carry_either_order_and_precision),
        cmocka_unit_test(a_value_that_is_not_finite_is_named),
        cmocka_unit_test(image_data_is_laid_out_as_vtk_reads_it),
    };
    int failures = cmocka_run_group_tests(tests, enter_scratch_folder, NULL);
    cleave_context_destroy(context);
    return failures;
}
