/* Data Exchange files. */
#include "recon/input/files.h"
#include "recon/input/hdf5_files.h"
#include "recon/input/opening.h"

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_NAME "scan.h5"
#define DETECTOR "/measurement/instrument/detector/"

static const dataset_style plain, by_views = {.chunk = {1, 21, 37}, .is_compressed = true};

static void start_file(images views, dataset_style style)
{
    close_last_scan(NULL);
    unlink(FILE_NAME);
    add_images(FILE_NAME, VIEWS, views, style);
}

static void every_layout_gives_the_same_values(void **state)
{
    (void)state;
    const dataset_style styles[] = {
        plain,
        by_views,
        {.is_big_endian = true},
        {.chunk = {3, 4, 16}},
        {.chunk = {7, 1, 37}, .is_compressed = true, .is_big_endian = true},
        {.is_by_sinograms = true},
        {.chunk = {2, 3, 10}, .is_compressed = true, .is_by_sinograms = true},
    };
    const images kinds[] = {small_images(0, 7), of_type(small_images(0, 7), 'f', 32)};
    for (size_t i = 0; i < COUNT_OF(styles); i++)
        for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
            start_file(kinds[kind], styles[i]);
            assert_views(FILE_NAME, kinds[kind]);
        }
}

static void large_chunks_are_read_in_part(void **state)
{
    (void)state;
    const images large = of_size(small_images(0, 3), 400, 300);
    start_file(large, (dataset_style){.chunk = {2, 256, 300}});
    assert_views(FILE_NAME, large);
}

static void flats_darks_and_angles_come_with_the_views(void **state)
{
    (void)state;
    start_file(small_images(0, 3), by_views);
    const scan *got = OPENED(FILE_NAME);
    assert_true(!got->flats && !got->darks && !got->degrees && got->pixel == 0);
    close_last_scan(NULL);

    add_images(FILE_NAME, FLATS, small_images(20, 2), plain);
    add_images(FILE_NAME, DARKS, small_images(40, 1), by_views);
    add_numbers(FILE_NAME, THETA, (double[]){0, 60.5, 121}, 3, NULL);
    got = OPENED(".", .has_horizontal_axis = true);
    assert_images(got->flats, transposed(small_images(20, 2)));
    assert_images(got->darks, transposed(small_images(40, 1)));
    assert_memory_equal(got->degrees, ((double[]){0, 60.5, 121}), 3 * sizeof(double));

    add_images("other.h5", VIEWS, small_images(60, 2), plain);
    test_write_text("angles.txt", "5 15 25");
    got = OPENED(FILE_NAME, .flats = "other.h5", .darks = FILE_NAME, .angles = "angles.txt");
    assert_images(got->views, small_images(0, 3));
    assert_images(got->flats, small_images(60, 2));
    assert_images(got->darks, small_images(40, 1));
    assert_true(got->degrees[2] == 25);
}

static void a_file_s_own_views_are_not_its_flats(void **state)
{
    (void)state;
    start_file(small_images(0, 3), plain);
    assert_contains(REFUSED(FILE_NAME, .flats = FILE_NAME), "it has no /exchange/data_white");
}

static void an_empty_dataset_counts_as_none(void **state)
{
    (void)state;
    start_file(small_images(0, 3), plain);
    add_numbers(FILE_NAME, DARKS, (double[1]){0}, 0, NULL);
    add_numbers(FILE_NAME, THETA, (double[1]){0}, 0, NULL);
    const scan *got = OPENED(FILE_NAME);
    assert_true(!got->darks && !got->degrees);
}

static void two_axes_are_a_sinogram(void **state)
{
    (void)state;
    start_file(small_images(0, 1), by_views);
    double degrees[21];
    for (int i = 0; i < 21; i++)
        degrees[i] = 9 * i;
    add_numbers(FILE_NAME, THETA, degrees, 21, NULL);
    add_images(FILE_NAME, FLATS, of_size(small_images(20, 1), 37, 2), plain);
    const scan *got = OPENED(FILE_NAME);
    assert_sinogram(got->views, small_images(0, 1));
    assert_sinogram(got->flats, of_size(small_images(20, 1), 37, 2));
    assert_memory_equal(got->degrees, degrees, sizeof degrees);
}

static void theta_follows_its_unit(void **state)
{
    (void)state;
    static const struct {
        const char *unit;
        double stored, degrees;
    } cases[] = {{"rad", 4 * M_PI, 720}, {"Radians", M_PI, 180}, {"deg", 3, 3}, {NULL, M_PI, 180}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        start_file(small_images(0, 2), plain);
        add_numbers(FILE_NAME, THETA, (double[]){0, cases[i].stored}, 2, cases[i].unit);
        assert_true(fabs(OPENED(FILE_NAME)->degrees[1] - cases[i].degrees) < 1e-9);
    }
    start_file(small_images(0, 3), plain);
    add_numbers(FILE_NAME, THETA, (double[]){0, 90}, 2, NULL);
    assert_string_equal(REFUSED(FILE_NAME), "cannot read 'scan.h5': in /exchange/theta, there are "
                                            "2 angles for 3 views; --angles takes its place");
    test_write_text("angles.txt", "0 90 180");
    assert_true(OPENED(FILE_NAME, .angles = "angles.txt")->degrees[2] == 180);
}

static void the_pixel_size_follows_its_unit(void **state)
{
    (void)state;
    static const struct {
        const char *unit;
        double stored, millimetres;
    } cases[] = {
        {"\u00b5m", 6.5, 0.0065}, {"mm", 0.2, 0.2}, {NULL, 6.5e-6, 0.0065}, {NULL, 6.5, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        start_file(small_images(0, 2), plain);
        add_numbers(FILE_NAME, DETECTOR "pixel_size_x", &cases[i].stored, 1, cases[i].unit);
        assert_true(fabs(OPENED(FILE_NAME)->pixel - cases[i].millimetres) < 1e-12);
    }
    assert_contains(OPENED(FILE_NAME)->remarks, "is 6.5, but its unit is not known");
    close_last_scan(NULL);
    add_numbers(FILE_NAME, DETECTOR "actual_pixel_size_x", (double[]){650}, 1, "nm");
    assert_true(fabs(OPENED(FILE_NAME)->pixel - 0.00065) < 1e-12);
}

static void views_may_be_linked_from_another_file(void **state)
{
    (void)state;
    assert_int_equal(mkdir("scan", 0777), 0);
    add_images("scan/frames.h5", "/entry/data", small_images(0, 3), plain);
    add_numbers("scan/main.h5", THETA, (double[]){0, 10, 20}, 3, NULL);
    hid_t file = open_for_writing("scan/main.h5");
    assert_true(
        H5Lcreate_external("frames.h5", "/entry/data", file, VIEWS, H5P_DEFAULT, H5P_DEFAULT) >= 0);
    H5Fclose(file);
    assert_views("scan/main.h5", small_images(0, 3));
    assert_int_equal(unlink("scan/frames.h5"), 0);
    assert_contains(REFUSED("scan/main.h5"), "kept in 'frames.h5', which is missing");
}

static void a_virtual_dataset_needs_its_sources(void **state)
{
    (void)state;
    add_images("frames.h5", "/data", small_images(0, 3), by_views);
    add_numbers(FILE_NAME, THETA, (double[]){0, 10, 20}, 3, NULL);
    hid_t file = open_for_writing(FILE_NAME), creation = H5Pcreate(H5P_DATASET_CREATE);
    hid_t space = H5Screate_simple(3, (hsize_t[]){3, 21, 37}, NULL);
    H5Pset_virtual(creation, space, "frames.h5", "/data", space);
    H5Dclose(H5Dcreate2(file, VIEWS, H5T_STD_U16LE, space, H5P_DEFAULT, creation, H5P_DEFAULT));
    H5Sclose(space);
    H5Pclose(creation);
    H5Fclose(file);
    assert_views(FILE_NAME, small_images(0, 3));
    assert_int_equal(unlink("frames.h5"), 0);
    assert_contains(REFUSED(FILE_NAME), "kept in 'frames.h5', which is missing");
}

static void a_scan_that_was_broken_off_is_refused(void **state)
{
    (void)state;
    start_file(small_images(0, 5), (dataset_style){.chunk = {1, 21, 37}, .unwritten = 2});
    assert_contains(REFUSED(FILE_NAME), "it is cut short: 2 of its 5 chunks were never written");
    start_file(small_images(0, 5), (dataset_style){.unwritten = 5});
    assert_contains(REFUSED(FILE_NAME), "its values were never written");
    start_file(small_images(0, 5), plain);
    cut_end(FILE_NAME, 100);
    assert_contains(REFUSED(FILE_NAME), "cannot read 'scan.h5': it is cut short");
}

static void damaged_pixels_fail_the_read(void **state)
{
    (void)state;
    start_file(small_images(0, 5), by_views);
    overwrite(FILE_NAME, file_bytes(FILE_NAME) - 100, "damage", 6);
    assert_contains(unreadable(OPENED(FILE_NAME)->views, 4),
                    "cannot read 'scan.h5': it is damaged");
}

static void a_file_that_is_no_scan_is_refused(void **state)
{
    (void)state;
    add_images("other.h5", "/entry/data", small_images(0, 2), plain);
    assert_contains(REFUSED("other.h5"), "it has no /exchange/data");
    add_numbers("other.h5", VIEWS, (double[]){1, 2}, 2, NULL);
    assert_contains(REFUSED("other.h5"), "must be views x rows x columns");
    start_file(small_images(0, 2), plain);
    add_images(FILE_NAME, FLATS, of_size(small_images(0, 2), 37, 20), plain);
    assert_string_equal(REFUSED(FILE_NAME),
                        "the flats in 'scan.h5' are 37 x 20, but the views are 37 x 21");
}

static void an_absurd_header_is_refused(void **state)
{
    (void)state;
    const dataset_style empty = {.chunk = {1, 8, 8}, .unwritten = UINT32_MAX};
    start_file(of_size(small_images(0, 2), 2000000000, 8), empty);
    assert_contains(REFUSED(FILE_NAME), "images of 2000000000 x 8 pixels");
    start_file(small_images(0, 2000000000), empty);
    assert_contains(REFUSED(FILE_NAME), "2000000000 images");
    start_file(of_size(small_images(0, 1 << 20), 65536, 65536), empty);
    assert_contains(REFUSED(FILE_NAME), "chunks were never written");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCAN_TEST(every_layout_gives_the_same_values),
        SCAN_TEST(large_chunks_are_read_in_part),
        SCAN_TEST(flats_darks_and_angles_come_with_the_views),
        SCAN_TEST(a_file_s_own_views_are_not_its_flats),
        SCAN_TEST(an_empty_dataset_counts_as_none),
        SCAN_TEST(two_axes_are_a_sinogram),
        SCAN_TEST(theta_follows_its_unit),
        SCAN_TEST(the_pixel_size_follows_its_unit),
        SCAN_TEST(views_may_be_linked_from_another_file),
        SCAN_TEST(a_virtual_dataset_needs_its_sources),
        SCAN_TEST(a_scan_that_was_broken_off_is_refused),
        SCAN_TEST(damaged_pixels_fail_the_read),
        SCAN_TEST(a_file_that_is_no_scan_is_refused),
        SCAN_TEST(an_absurd_header_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
