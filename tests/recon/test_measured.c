/* Measured scans. CPU devices reconstruct only a part of each. */
#include "api/harness.h"
#include "command/shell.h"
#include "samples/npy_field.h"

#include <math.h>
#include <stdlib.h>

#define HTC "--sod 410.66 --sdd 553.74 --pixel 0.2 --step 0.5 --line-integrals "
#define CYLINDER "--sod 308.7 --sdd 457.7 --pixel 0.74052 --step -1 --filter hann "

static field reconstruct(const char *shared, const char *flags)
{
    const char *input = test_shared_path(shared);
    if (!input)
        skip();
    assert_runs(formatted("cleave-recon '%s' --devices %s --output volume.npy %s", input,
                          test_on_gpu() ? "share:3" : "cpu:2", flags));
    field volume;
    assert_true(npy_read(test_scratch_path("volume.npy"), 0, &volume));
    return volume;
}

static double found(const char *words)
{
    assert_contains(shell_errors, words);
    return strtod(strstr(shell_errors, words) + strlen(words), NULL);
}

static void htc_2022_matches_its_authors(void **state)
{
    (void)state;
    int first_row = test_on_gpu() ? 0 : 224;
    const char *flags =
        formatted(HTC "--size 512 --voxel 0.1483223 --roi :,%d:%d,:", first_row, 512 - first_row);
    field ours = reconstruct("ct/htc2022/ta_sino.npy", flags), theirs;
    assert_true(npy_read(test_shared_path("ct/htc2022/ta_ref_fbp.npy"), 2, &theirs));
    const float *reference = theirs.values + (ptrdiff_t)first_row * 512;
    double n = (double)field_count(&ours), a = 0, b = 0, aa = 0, ab = 0, bb = 0;
    for (size_t i = 0; i < field_count(&ours); i++) {
        double x = ours.values[i], y = reference[i] / 0.1483223;
        a += x;
        b += y;
        aa += x * x;
        ab += x * y;
        bb += y * y;
    }
    assert_true((ab - a * b / n) / sqrt((aa - a * a / n) * (bb - b * b / n)) > 0.9995);
    field_destroy(&ours);
    field_destroy(&theirs);
}

static void acrylic_has_its_attenuation(void **state)
{
    (void)state;
    field slice = reconstruct("ct/htc2022/ta_sino.npy", HTC "--size 128 --voxel 0.5932892");
    double sum = 0, count = 0;
    for (size_t i = 0; i < field_count(&slice); i++) {
        sum += slice.values[i] > 0.025 ? slice.values[i] : 0;
        count += slice.values[i] > 0.025;
    }
    assert_near(sum / count, 0.03297, 0.01 * 0.03297);
    field_destroy(&slice);
}

static void the_tooths_axis_is_found(void **state)
{
    (void)state;
    field slice = reconstruct("ct/tooth/tooth.h5", "--parallel --size 32 --preview");
    assert_near(found("axis at column "), 295.5, 0.5);
    field_destroy(&slice);
}

static double sharpness(const char *flags)
{
    field slice = reconstruct("ct/cylinder/projections", flags);
    double sum = 0;
    for (size_t i = 1; i < field_count(&slice); i++)
        sum += pow(slice.values[i] - slice.values[i - 1], 2);
    field_destroy(&slice);
    return sum;
}

static void the_cylinder_is_sharp_at_both_ends(void **state)
{
    (void)state;
    double top = sharpness(CYLINDER "--size 110x110x175 --preview=35");
    assert_near(found("air level is taken as "), 51000, 1000);
    assert_near(found("axis at column "), 88, 0.5);
    assert_near(found("tilt of "), -0.8, 0.3);
    assert_true(top > 1.3 * sharpness(CYLINDER "--size 110x110x175 --preview=35 --axis 87.5"));
    assert_true(sharpness(CYLINDER "--size 110x110x175 --preview=140") >
                1.3 * sharpness(CYLINDER "--size 110x110x175 --preview=140 --axis 88.5"));
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(htc_2022_matches_its_authors),
        cmocka_unit_test(acrylic_has_its_attenuation),
        cmocka_unit_test(the_tooths_axis_is_found),
        cmocka_unit_test(the_cylinder_is_sharp_at_both_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
