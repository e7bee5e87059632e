/* Lists of angles, as people write them. */
#include "recon/input/files.h"
#include "recon/input/opening.h"

#include <math.h>
#include <stdlib.h>

#define ANGLES "angles.txt"

static const scan *assert_angles(const char *path, const double expected[3])
{
    write_npy("views.npy", small_images(0, 3), (npy_style){0});
    const scan *got = OPENED("views.npy", .angles = path);
    for (int i = 0; i < 3; i++)
        if (!(fabs(got->degrees[i] - expected[i]) <= 1e-9))
            fail_msg("angle %d is %g, not %g, in:\n%s", i, got->degrees[i], expected[i],
                     test_read_file(path, NULL));
    return got;
}

static void assert_all_give(const char *const *texts, size_t count, const double expected[3])
{
    for (size_t i = 0; i < count; i++) {
        test_write_text(ANGLES, texts[i]);
        assert_angles(ANGLES, expected);
    }
}

static const char *refused_angles(const char *path)
{
    write_npy("views.npy", small_images(0, 3), (npy_style){0});
    assert_contains(REFUSED("views.npy", .angles = path), path);
    return failure_message();
}

static void a_list_may_be_written_in_many_ways(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "-10.5\n0\n120.25\n",
        "-10.5\r\n0\r\n120.25",
        "-10.5\r0\r120.25\r\x1a",
        "\xef\xbb\xbf-10,5\r\n0\r\n120,25\r\n",
        "-1.05e+01\n0.0E0\n+1.2025e2\n",
        "-1,05E+01\n0,00E+00\n1,2025E+02\n",
        "\n  -10.5 \t\n\n 0\n120.25 # the last\n\n# end\n",
        "-10.5,0,120.25",
        "angles in degrees\n-10.5 0 120.25\n",
        "-10,5; 0; 120,25",
        "[-10.5   0.\n 120.25]",
        "[\n  -10.5,\n  0,\n  120.25\n]\n",
        "\"-10,5\"\n\"0\"\n\"120,25\"\n",
        "\u221210.5\u00b0\n0 deg\n120.25\u00a0degrees\n",
        "Scan 12, 80 kV\nangle\n-10.5\n0\n120.25\n",
        "Angle, deg\n-10,5\n0,0\n120,25\n",
    };
    assert_all_give(texts, COUNT_OF(texts), (double[]){-10.5, 0, 120.25});
    test_write_file(ANGLES,
                    "\xff\xfe"
                    "1\0,\0"
                    "5\0\r\0\n\0"
                    "9\0\n\0"
                    "2\0"
                    "0\0",
                    20);
    assert_angles(ANGLES, (double[]){1.5, 9, 20});
}

static void a_table_gives_its_column_of_angles(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "0 -10.5\n1 0\n2 120.25\n",
        "Proj Angle(deg)\r\n  1: -10.5\r\n  2: 0\r\n  3: 120.25\r\n",
        ("file,time,angle,note\na.tif,12:00:01,-10.5,\nb.tif,12:00:02,0,\"wet, cold\"\n\n"
         "c.tif,12:00:03,120.25,ok\n"),
        "# file  Angle (deg)  kV\na.tif  -10.5  80\n# refill\nb.tif  0  80\nc.tif  120.25  80\n",
        "Start angle;-10,5\nView;Angle, deg\n1;-10,5\n2;0\n3;120,25\n",
        "view | angle | kV\n-----|-------|---\n1 | -10.5 | 80\n2 | 0 | 80\n3 | 120.25 | 80\n",
        ",angle\n0,-10.5\n1,0\n2,120.25\n",
        "theta;time\n-10,5;0,1\n0;0,2\n120,25;0,3\n;\n",
        "view,Angle\n7,\"-10,5\"\n8,0\n9,\"120,25\"\n",
        ("Projections\tFrames\n3\t77\nProjection\tAngle(deg)\tTime(s)\n1\t-10.5\t0\n2\t0\t1\n"
         "3\t120.25\t2\n"),
    };
    assert_all_give(texts, COUNT_OF(texts), (double[]){-10.5, 0, 120.25});
    test_write_text(ANGLES, "1 10\n2 20\n3 45\n");
    assert_contains(assert_angles(ANGLES, (double[]){10, 20, 45})->remarks,
                    "the first is taken to count the views");
}

static void a_comma_between_titles_is_also_between_whole_numbers(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "view,angle\n1,10\n2,20\n3,45\n",
        "Nr,Winkel\n1,10\n2,20\n3,45\n",
        "view, angle\n1, 10\n2, 20\n3, 45\n",
        "view,angle\n100,10\n102,20\n107,45\n",
        "angle,exposure\n10,500\n20,500\n45,500\n",
        "\"angle\",\"time\"\n10,1\n20,2\n45,3\n",
        "10,20,45",
    };
    assert_all_give(texts, COUNT_OF(texts), (double[]){10, 20, 45});
}

static void radians_are_stated_or_remarked_on(void **state)
{
    (void)state;
    const double radian = 180 / M_PI;
    static const char *const stated[] = {
        "# in radians\n0\n1\n10\n",
        "0 rad\n1 rad\n10 rad\n",
        "view,angle,time\n,rad,s\n1,0,5\n2,1,6\n3,10,7\n",
        "angle list\n0 rad\n1 rad\n10 rad\n",
        "angle_rad\n0\n1\n10\n",
        "angle (rad),temperature (deg C)\n0.0,21\n1.0,21\n10.0,22\n",
    };
    assert_all_give(stated, COUNT_OF(stated), (double[]){0, radian, 10 * radian});
    static const char *const degrees[] = {
        "radiograph's angle\n0\n1\n10\n",
        "angle;phase (rad)\n0;1\n1;1\n10;1\n",
    };
    assert_all_give(degrees, COUNT_OF(degrees), (double[]){0, 1, 10});
    test_write_text(ANGLES, "0\n1\n3\n");
    assert_string_equal(assert_angles(ANGLES, (double[]){0, radian, 3 * radian})->remarks,
                        "the angles go from 0 to 3, so they are taken as radians\n");
    test_write_text(ANGLES, "degrees\n0\n1\n3\n");
    assert_string_equal(assert_angles(ANGLES, (double[]){0, 1, 3})->remarks, "");
}

static void what_is_unclear_is_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "no line that starts with a number"},
        {"0\n90\n", "has 2 angles, from 0 to 90, but there are 3 views"},
        {"0\r\n\r\n9O\r\n180\r\n", "'9O' on line 3 is not an angle"},
        {"0\nnan\n180\n", "'nan' on line 2 is not an angle"},
        {"0\n0x10\n180\n", "'0x10' on line 2 is not an angle"},
        {"0\n1e999\n180\n", "angle 2 is not a number"},
        {"0 deg\n1 rad\n2 rad\n", "line 2 changes between degrees and radians"},
        {"0.0\n90,5\n180.0\n", "line 2 has 2 numbers, but line 1 has 1"},
        {"1,10\n2,20\n3,45\n", "'3,45' on line 3 could be one number or two"},
        {"angle, scan two\n10,5\n20,5\n45,5\n", "could be one number or two"},
        {"Scan three, angles\n0,0\n0,5\n1,0\n", "'0,0' under line 1 could be one number or two"},
        {"Winkel,Zeit\n0,0\n10,1\n20,2\n", "it has 2 columns"},
        {"angle\nn/a\n90\n180\n", "has 2 angles, from 90 to 180"},
        {"view;angle\n1;0\n2;\n3;180\n", "line 3 has no angle"},
        {"view;angle\n1;0\n2;n/a\n3;180\n", "'n/a' on line 3 is not an angle"},
        {"view,angle\n1,0\n2,90,5\n3,180\n", "2 columns on line 1, but 3 on line 3"},
        {"5 10\n7 20\n9 45\n", "it has 2 columns"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_write_text(ANGLES, cases[i][0]);
        assert_contains(refused_angles(ANGLES), cases[i][1]);
    }
    assert_contains(refused_angles("absent.txt"), "No such file");
    write_series("image.tif", small_images(0, 1));
    assert_contains(refused_angles("image.tif"), "it is not text");
}

static void an_array_may_be_a_row_or_a_column_of_any_type(void **state)
{
    (void)state;
    write_npy_bytes("a.npy", ">i2", false, "3,", "\xff\xf6\x00\x00\x01\x68", 6);
    assert_angles("a.npy", (double[]){-10, 0, 360});
    write_npy_bytes("a.npy", "=f4", true, "3, 1", (float[]){0, 0.5F, 90}, 12);
    assert_angles("a.npy", (double[]){0, 0.5, 90});
    write_npy_bytes("a.npy", "=f4", false, "3,", (float[]){0, NAN, 90}, 12);
    assert_contains(refused_angles("a.npy"), "angle 2 is not a number");
    cut_end("a.npy", 1);
    assert_contains(refused_angles("a.npy"), "it is cut short");
    write_npy_bytes("a.npy", "|u1", false, "3, 2", "abcdef", 6);
    assert_contains(refused_angles("a.npy"), "it is a table");
    write_npy_bytes("a.npy", "|u1", false, "4294967299,", "abc", 3);
    assert_contains(refused_angles("a.npy"), "it claims 4294967299 angles");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCAN_TEST(a_list_may_be_written_in_many_ways),
        SCAN_TEST(a_table_gives_its_column_of_angles),
        SCAN_TEST(a_comma_between_titles_is_also_between_whole_numbers),
        SCAN_TEST(radians_are_stated_or_remarked_on),
        SCAN_TEST(what_is_unclear_is_refused),
        SCAN_TEST(an_array_may_be_a_row_or_a_column_of_any_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
