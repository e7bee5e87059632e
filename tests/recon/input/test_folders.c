/* Which files of a folder or a pattern are the views, and in what order. */
#include "recon/input/files.h"
#include "recon/input/opening.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static void write_named(const char *const *names, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        write_series(names[i], small_images(i, 1));
}

static void views_go_by_their_numbers(void **state)
{
    (void)state;
    static const char *const names[] = {
        "1/#.tif",         "2/proj_####.tif",      "3/VIEW#.TIF",
        "4/Image (#).PNG", "5/scan1.#.tiff",       "6/2024-05-01_#.npy",
        "7/p-#.tif",       "8/s_#_80kV_0.5mm.tif", "9/Pr\u00fcfung #.png",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        write_series(names[i], small_images(1, 11));
        assert_views((char[]){*names[i], 0}, small_images(1, 11));
        assert_string_equal(OPENED((char[]){*names[i], '/', 0})->remarks, "");
    }
}

static void case_and_padding_may_change_within_a_series(void **state)
{
    (void)state;
    write_named((const char *[]){"v_8.tif", "V_009.TIF", "v_10.tiff", "v_0011.Tiff"}, 4);
    assert_views(".", small_images(0, 4));
}

static void the_numbers_may_be_angles_or_come_with_times(void **state)
{
    (void)state;
    write_named((const char *[]){"a/v_-1.0.tif", "a/v_-0.5.tif", "a/v_0.tif", "a/v_0.5.tif"}, 4);
    assert_views("a", small_images(0, 4));
    write_named((const char *[]){"b/235958_1.tif", "b/235959_2.tif", "b/000003_3.tif"}, 3);
    assert_views("b", small_images(0, 3));
    write_named(
        (const char *[]){"c/v_0,0.tif", "c/v_0,5.tif", "c/v_1,0.tif", "c/v_1,5.tif", "c/v_2,0.tif"},
        5);
    assert_views("c", small_images(0, 5));
}

static void stray_files_are_left_out(void **state)
{
    (void)state;
    write_series("scan/v_#.tif", small_images(0, 12));
    static const char *const others[] = {"scan/Thumbs.db", "scan/._v_3.tif",   "scan/.DS_Store",
                                         "scan/notes.txt", "scan/v_3.tif.bak", "scan/README"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        test_write_text(others[i], "no image");
    assert_int_equal(mkdir("scan/v_12.tif", 0777), 0);
    assert_string_equal(OPENED("scan")->remarks, "");

    write_series("scan/preview.png", of_size(small_images(0, 1), 9, 9));
    write_series("scan/v_3 - Copy.tif", small_images(3, 1));
    assert_views("scan", small_images(0, 12));
    assert_string_equal(
        OPENED("scan")->remarks,
        "left out, not being named like the views: 'preview.png' and 'v_3 - Copy.tif'\n");
}

static void an_earlier_output_is_not_taken_for_the_views(void **state)
{
    (void)state;
    write_series("v_#.tif", small_images(0, 4));
    const tiff_style ours = {.software = "cleave-recon"};
    write_tiff("volume.tif", small_images(50, 8), ours);
    write_series("volume.tif.png", small_images(50, 1));
    write_npy("volume.npy", small_images(50, 8), (npy_style){0});
    for (int i = 0; i < 8; i++)
        write_tiff((char[]){'s', (char)('0' + i), '.', 't', 'i', 'f', 0}, small_images(50, 1),
                   ours);
    assert_views(".", small_images(0, 4));
}

static void two_scans_in_a_folder_need_a_pattern(void **state)
{
    (void)state;
    write_series("oak_#.tif", small_images(0, 6));
    write_series("elm_#.tif", small_images(20, 4));
    assert_contains(REFUSED("."), "could be 'oak_0.tif' (6 such) or 'elm_20.tif' (4 such)");
    assert_views("elm_*.tif", small_images(20, 4));

    write_series("both/scan1_#.tif", small_images(0, 5));
    write_series("both/scan2_#.tif", small_images(0, 5));
    assert_contains(REFUSED("both"),
                    "'both/scan1_0.tif' and 'both/scan2_0.tif' have the same number");
    assert_views("both/scan2_*", small_images(0, 5));
}

static void a_folder_s_name_is_no_pattern(void **state)
{
    (void)state;
    write_series("scan [1]/v#.tif", small_images(0, 3));
    assert_views("scan [1]", small_images(0, 3));
}

static void a_missing_view_is_named(void **state)
{
    (void)state;
    write_series("scan/v_###.tif", small_images(1, 12));
    assert_int_equal(unlink("scan/v_010.tif"), 0);
    assert_string_equal(REFUSED("scan"),
                        "'scan/v_010.tif' is missing: 'v_009.tif' is followed by 'v_011.tif'");
    assert_int_equal(unlink("scan/v_003.tif") | unlink("scan/v_004.tif"), 0);
    assert_contains(REFUSED("scan/v_*"), "'scan/v_003.tif' is missing");
    assert_contains(failure_message(), "3 are missing in all");

    write_named((const char *[]){"a/0.0.tif", "a/0.5.tif", "a/1.0.tif", "a/2.0.tif"}, 4);
    assert_string_equal(REFUSED("a"), "a view is missing between 'a/1.0.tif' and '2.0.tif'");
}

static void a_missing_first_view_is_remarked_on(void **state)
{
    (void)state;
    write_series("v_###.tif", small_images(2, 5));
    assert_contains(OPENED(".")->remarks, "the first view is 'v_002.tif'");
    write_series("v_###.tif", small_images(1, 1));
    assert_string_equal(OPENED(".")->remarks, "");
}

static void gaps_are_allowed_where_each_view_has_its_angle(void **state)
{
    (void)state;
    write_named((const char *[]){"v1.tif", "v2.tif", "v3.tif", "v7.tif"}, 4);
    test_write_text("angles.txt", "10\n20\n30\n70\n");
    const scan *got = OPENED(".", .angles = "angles.txt");
    assert_images(got->views, small_images(0, 4));
    assert_contains(got->remarks, "gaps, the first after 'v3.tif'");
    test_write_text("angles.txt", "10\n20\n30\n40\n50\n60\n70\n");
    assert_contains(REFUSED(".", .angles = "angles.txt"), "'./v4.tif' is missing");
}

static void every_other_view_is_a_scan(void **state)
{
    (void)state;
    write_series("v#.tif", small_images(0, 8));
    stack *views = OPENED("v[0246].tif")->views;
    assert_int_equal(views->images, 4);
    assert_true(band_is_right(views, small_images(3, 4), 3, 0, 21));
}

static void an_odd_view_is_named(void **state)
{
    (void)state;
    write_series("v#.tif", small_images(0, 4));
    write_series("v#.tif", of_size(small_images(0, 1), 37, 20));
    assert_string_equal(REFUSED("."),
                        "'./v0.tif' is 37 x 20 uint16, but the other images are 37 x 21 uint16");
    write_series("v#.tif", small_images(0, 1));
    write_series("v#.tif", of_type(small_images(3, 1), 'u', 8));
    assert_contains(REFUSED("."), "'./v3.tif' is 37 x 21 uint8, but");
    write_series("v#.tif", small_images(3, 1));
    write_tiff("v2.tif", small_images(2, 2), (tiff_style){0});
    assert_contains(REFUSED("."), "'./v2.tif' should hold as many images, but hold 1 and 2");
}

static void a_cut_short_view_is_named_in_every_format(void **state)
{
    (void)state;
    static const char *const files[][2] = {
        {"a/v#.tif", "a/v2.tif"}, {"b/v#.png", "b/v2.png"}, {"c/v#.npy", "c/v2.npy"}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *victim = files[i][1], folder[] = {*victim, 0};
        write_series(files[i][0], small_images(0, 4));
        while (file_bytes(victim) > 60) {
            cut_end(victim, 53);
            assert_contains(REFUSED(folder), victim);
            assert_contains(failure_message(), "cut short");
        }
        test_write_text(victim, "");
        assert_contains(REFUSED(folder), "it is empty");
    }
}

static void a_view_that_is_no_file_is_named(void **state)
{
    (void)state;
    write_series("v#.tif", small_images(0, 3));
    assert_int_equal(symlink("gone", "v3.tif"), 0);
    assert_string_equal(REFUSED("."), "cannot read './v3.tif': No such file or directory");
    assert_int_equal(unlink("v3.tif") | mkfifo("v3.tif", 0666), 0);
    assert_string_equal(REFUSED("."), "cannot read './v3.tif': it is not a regular file");
}

static void a_view_that_changes_during_the_run_is_named(void **state)
{
    (void)state;
    write_series("v#.tif", small_images(0, 3));
    stack *views = OPENED(".")->views;
    cut_end("v1.tif", 1000);
    assert_int_equal(unlink("v2.tif"), 0);
    assert_string_equal(unreadable(views, 1), "cannot read './v1.tif': it is cut short");
    assert_contains(unreadable(views, 2), "'./v2.tif': No such file");
    assert_contains(unreadable(views, 3), "outside 3 images of 21 rows");
}

static void a_path_with_no_views_says_why(void **state)
{
    (void)state;
    assert_string_equal(REFUSED("scan"), "cannot read 'scan': No such file or directory");
    assert_string_equal(REFUSED("*.tif"), "no file matches '*.tif'");
    test_write_text("notes.txt", "no image");
    assert_contains(REFUSED("."), "raw files need a layout");
    assert_contains(REFUSED("notes.txt"), "it is not a TIFF, PNG, .npy or HDF5 file");
    write_series("views/v#.tif", small_images(0, 2));
    assert_string_equal(REFUSED("."), "'.' has no images, but has folders, such as './views'");
}

static void a_last_view_that_repeats_the_first_is_kept(void **state)
{
    (void)state;
    write_series("v#.tif", small_images(0, 4));
    assert_int_equal(link("v0.tif", "v4.tif"), 0);
    test_write_text("angles.txt", "0\n90\n180\n270\n360\n");
    const scan *got = OPENED(".", .angles = "angles.txt");
    assert_int_equal(got->views->images, 5);
    assert_true(got->degrees[0] == 0 && got->degrees[4] == 360);
    stack *views = got->views;
    uint16_t first[37], last[37];
    assert_true(views->read(views, (image_band){0, 5, 1, first, sizeof first}) &&
                views->read(views, (image_band){4, 5, 1, last, sizeof last}));
    assert_memory_equal(first, last, sizeof first);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCAN_TEST(views_go_by_their_numbers),
        SCAN_TEST(case_and_padding_may_change_within_a_series),
        SCAN_TEST(the_numbers_may_be_angles_or_come_with_times),
        SCAN_TEST(stray_files_are_left_out),
        SCAN_TEST(an_earlier_output_is_not_taken_for_the_views),
        SCAN_TEST(two_scans_in_a_folder_need_a_pattern),
        SCAN_TEST(a_folder_s_name_is_no_pattern),
        SCAN_TEST(a_missing_view_is_named),
        SCAN_TEST(a_missing_first_view_is_remarked_on),
        SCAN_TEST(gaps_are_allowed_where_each_view_has_its_angle),
        SCAN_TEST(every_other_view_is_a_scan),
        SCAN_TEST(an_odd_view_is_named),
        SCAN_TEST(a_cut_short_view_is_named_in_every_format),
        SCAN_TEST(a_view_that_is_no_file_is_named),
        SCAN_TEST(a_view_that_changes_during_the_run_is_named),
        SCAN_TEST(a_path_with_no_views_says_why),
        SCAN_TEST(a_last_view_that_repeats_the_first_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
