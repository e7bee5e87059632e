/* FDK gives the true attenuation in every geometry. */
#include "recon/solver/scans.h"

#include <stdlib.h>

static void assert_right(test_scan *shot)
{
    scan_reconstruct(shot);
    scan_errors errors = scan_judge(shot);
    assert_below(errors.bias, 0.005);
    assert_below(errors.noise, 0.01);
    scan_destroy(shot);
}

static void set_size(test_scan *shot, uint32_t side, uint32_t slices)
{
    shot->asked.size[0] = shot->asked.size[1] = side;
    shot->asked.size[2] = slices;
}

static test_scan cone(void)
{
    test_scan shot = scan_of(64, 20, 100);
    set_size(&shot, 60, 6);
    return shot;
}

static test_scan fan(int views, double step)
{
    test_scan shot = scan_of(64, 1, views);
    shot.asked.step = step;
    return shot;
}

static test_scan parallel(int views, double step)
{
    test_scan shot = fan(views, step);
    shot.asked.is_parallel = true;
    shot.asked.pixel = 1;
    return shot;
}

static void whole_turns_of_each_beam(void **state)
{
    (void)state;
    test_scan shots[] = {cone(), fan(120, 3), fan(120, -3), parallel(121, 360.0 / 121)};
    shots[2].asked.first_angle = 1000;
    for (size_t i = 0; i < COUNT(shots); i++)
        assert_right(&shots[i]);
}

static void short_scans_in_either_direction(void **state)
{
    (void)state;
    test_scan shots[] = {cone(),       fan(101, 2),     fan(101, -2),     fan(150, 2),
                         fan(170, -2), parallel(90, 2), parallel(91, -2), parallel(130, 2)};
    shots[0].asked.step = 2.02;
    shots[2].asked.first_angle = 77;
    for (size_t i = 0; i < COUNT(shots); i++)
        assert_right(&shots[i]);
}

static void too_short_a_scan_is_remarked_on(void **state)
{
    (void)state;
    test_scan shot = fan(90, 2);
    scan_reconstruct(&shot);
    assert_contains(shot.remarks, "the views cover 180 degrees, and 198.9 are needed");
    scan_destroy(&shot);
}

static void offset_detectors_see_a_wider_object(void **state)
{
    (void)state;
    test_scan shots[] = {cone(), fan(200, 1.8), parallel(200, 1.8)};
    static const double axes[] = {12.3, 55, 8.5};
    shots[0].views = 180;
    shots[0].asked.step = 2;
    set_size(&shots[0], 96, 2);
    for (size_t i = 0; i < COUNT(shots); i++) {
        shots[i].asked.axis = axes[i];
        shots[i].radius = 42;
        assert_right(&shots[i]);
    }
}

static void a_tilted_shifted_detector_with_tall_pixels(void **state)
{
    (void)state;
    test_scan shot = cone();
    shot.asked.axis = 32.7;
    shot.asked.centre_row = 11.2;
    shot.asked.pixel_height = 2;
    shot.asked.tilt = -8;
    assert_right(&shot);
}

static void views_may_repeat_and_come_at_any_angles(void **state)
{
    (void)state;
    double degrees[240];
    for (int i = 0; i < 240; i++) {
        double even = i * 77 % 240 * 1.5;
        degrees[i] = even + 25 * sin(even * DEGREE) - 720 * (i % 2);
    }
    test_scan shots[] = {fan(240, NAN), fan(121, 3), fan(250, 3)};
    shots[0].degrees = degrees;
    for (size_t i = 0; i < COUNT(shots); i++)
        assert_right(&shots[i]);
}

/* Every second degree of each range, whose end is left out. The list of ranges ends with zeros. */
static test_scan over_ranges(test_scan shot, const int ranges[][2], double degrees[180])
{
    shot.views = 0;
    shot.asked.step = NAN;
    shot.degrees = degrees;
    for (; (*ranges)[1]; ranges++)
        for (int angle = (*ranges)[0]; angle < (*ranges)[1]; angle += 2)
            degrees[shot.views++] = angle;
    return shot;
}

static void gaps_are_filled_from_the_other_side_or_bridged(void **state)
{
    (void)state;
    static const int ranges[][4][2] = {{{0, 60}, {90, 150}, {180, 360}},
                                       {{0, 210}, {270, 271}},
                                       {{0, 100}, {106, 220}},
                                       {{0, 100}, {106, 280}, {286, 360}}};
    double degrees[180];
    for (size_t i = 0; i < 2 * COUNT(ranges); i++) {
        test_scan shot = over_ranges(i % 2 ? fan(1, 1) : parallel(1, 1), ranges[i / 2], degrees);
        assert_right(&shot);
    }
}

static void an_offset_detector_may_lose_some_views(void **state)
{
    (void)state;
    double degrees[180];
    test_scan shot = over_ranges(fan(1, 1), (const int[][2]){{0, 100}, {106, 360}, {0}}, degrees);
    shot.asked.axis = 12.3;
    shot.radius = 42;
    scan_reconstruct(&shot);
    assert_below(scan_judge(&shot).bias, 0.005);
    assert_below(scan_judge(&shot).noise, 0.02);
    assert_contains(shot.remarks, "needs a whole turn, and the views cover 354 degrees");
    scan_destroy(&shot);
}

static void frames_at_nearly_one_angle_count_alike(void **state)
{
    (void)state;
    double degrees[180];
    for (int i = 0; i < 180; i++)
        degrees[i] = i - i % 3 + 0.001 * (i % 3);
    test_scan shot = parallel(180, NAN);
    shot.degrees = degrees;
    scan_draw(&shot);
    /* Only the mean of each three is right. */
    for (size_t i = 0; i < scan_samples(&shot); i++)
        shot.samples[i] *= i / 64 % 3 == 1 ? 2.0f : 0.5f;
    scan_reconstruct(&shot);
    assert_below(scan_judge(&shot).bias, 0.005);
    assert_string_equal(shot.remarks, "");
    scan_destroy(&shot);
}

static void binning_keeps_the_geometry(void **state)
{
    (void)state;
    test_scan shots[] = {scan_of(131, 9, 100), scan_of(200, 1, 100)};
    shots[0].asked.bin = 2;
    set_size(&shots[0], 60, 1);
    shots[1].asked.bin = 3;
    for (size_t i = 0; i < COUNT(shots); i++)
        assert_right(&shots[i]);
}

static void over_4096_columns_and_over_4096_views(void **state)
{
    (void)state;
    test_scan wide = scan_of(4200, 1, 100), many = scan_of(32, 1, 4200);
    /* So few views resolve only large voxels. */
    wide.radius = 1900;
    wide.asked.filter = FILTER_HANN;
    wide.asked.cutoff = 0.02;
    wide.asked.voxel = 60;
    set_size(&wide, 64, 1);
    assert_right(&wide);
    assert_right(&many);
}

static double roughness(const test_scan *shot)
{
    double sum = 0;
    for (size_t i = 1; i < scan_voxels(shot); i++)
        sum += pow(shot->volume[i] - shot->volume[i - 1], 2);
    return sum;
}

static void each_filter_is_smoother_and_keeps_the_level(void **state)
{
    (void)state;
    test_scan shot = fan(120, 3);
    double earlier = INFINITY;
    for (int i = FILTER_RAM_LAK; i <= FILTER_HANN + 1; i++) {
        shot.asked.filter = i > FILTER_HANN ? FILTER_HANN : (filter_window)i;
        shot.asked.cutoff = i > FILTER_HANN ? 0.7 : 1;
        scan_reconstruct(&shot);
        assert_below(scan_judge(&shot).bias, 0.005);
        assert_below(roughness(&shot), earlier);
        earlier = roughness(&shot);
    }
    scan_destroy(&shot);
}

static void padding_mends_most_of_a_truncated_object(void **state)
{
    (void)state;
    test_scan shot = fan(120, 3);
    shot.radius = 44;
    set_size(&shot, 40, 1);
    scan_reconstruct(&shot);
    double unpadded = scan_judge(&shot).noise;
    shot.asked.pad = 0.3;
    scan_reconstruct(&shot);
    assert_below(scan_judge(&shot).noise, unpadded / 4);
    scan_destroy(&shot);
}

/* Of the latest volume, from the part of a larger one that starts at a corner. */
static double difference(const test_scan *shot, const float *whole, const int size[3],
                         const int corner[3])
{
    double most = 0;
    const float *value = shot->volume;
    for (int z = corner[2]; z < corner[2] + shot->grid.size[2]; z++)
        for (int y = corner[1]; y < corner[1] + shot->grid.size[1]; y++)
            for (int x = corner[0]; x < corner[0] + shot->grid.size[0]; x++, value++)
                most = fmax(most, fabsf(*value - whole[(z * size[1] + y) * size[0] + x]));
    return most / BALL_ATTENUATION;
}

/* A few slices are back-projected by a plain kernel, and more in bricks, in a way that depends on
 * the size of the voxels. */
static void regions_and_previews_are_parts_of_the_whole(void **state)
{
    (void)state;
    static const double voxels[] = {0.3, 0.8, 1, 1.2, 1.45, 3};
    const int size[3] = {37, 34, 21};
    test_scan shot = scan_of(61, 24, 9);
    for (size_t i = 0; i < COUNT(voxels); i++) {
        settings whole = shot.asked;
        shot.asked.voxel = voxels[i];
        memcpy(shot.asked.size, size, sizeof size);
        float *all = scan_take_volume(&shot);
        assert_true(all[(10 * size[1] + 17) * size[0] + 18] > BALL_ATTENUATION / 2);
        for (uint32_t first = 0; first < 20; first += 8) {
            memcpy(shot.asked.roi, (uint32_t[3][2]){{3, 0}, {1, 30}, {first, first + 4}},
                   sizeof shot.asked.roi);
            scan_reconstruct(&shot);
            assert_int_equal(scan_voxels(&shot), 34 * 29 * 4);
            assert_below(difference(&shot, all, size, (int[]){3, 1, (int)first}), 1e-4);
        }
        shot.asked.is_preview = true;
        shot.asked.preview_slice = 7;
        scan_reconstruct(&shot);
        assert_int_equal(shot.grid.size[2], 1);
        assert_below(difference(&shot, all, size, (int[]){3, 1, 7}), 1e-4);
        shot.asked = whole;
        free(all);
    }
    scan_destroy(&shot);
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_turns_of_each_beam),
        cmocka_unit_test(short_scans_in_either_direction),
        cmocka_unit_test(too_short_a_scan_is_remarked_on),
        cmocka_unit_test(offset_detectors_see_a_wider_object),
        cmocka_unit_test(a_tilted_shifted_detector_with_tall_pixels),
        cmocka_unit_test(views_may_repeat_and_come_at_any_angles),
        cmocka_unit_test(gaps_are_filled_from_the_other_side_or_bridged),
        cmocka_unit_test(an_offset_detector_may_lose_some_views),
        cmocka_unit_test(frames_at_nearly_one_angle_count_alike),
        cmocka_unit_test(binning_keeps_the_geometry),
        cmocka_unit_test(over_4096_columns_and_over_4096_views),
        cmocka_unit_test(each_filter_is_smoother_and_keeps_the_level),
        cmocka_unit_test(padding_mends_most_of_a_truncated_object),
        cmocka_unit_test(regions_and_previews_are_parts_of_the_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
