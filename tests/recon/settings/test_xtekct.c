/* Settings from a Nikon .xtekct file. */
#include "recon/settings/reading.h"

#include <glob.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#define SCAN "scan [a]/part.XTEKCT", "--output=o.tif"

/* The added lines start at line 10. */
static void write_scan(const char *added)
{
    mkdir("scan [a]", 0777);
    char text[1024];
    snprintf(text, sizeof text,
             "[XTekCT]\r\nName=part #2\r\nSrcToObject=100,5\r\nSrcToDetector=402\r\n"
             "DetectorPixelSizeX=0,2\r\nDetectorPixelSizeY=0,4\r\nDetectorPixelsY=500\r\n"
             "InitialAngle=3\r\nAngularStep=10\r\n%s\r\n[Xrays]\r\nSrcToObject=1\r\nNote=\"open",
             added);
    test_write_text("scan [a]/part.XTEKCT", text);
}

static const settings *scan_with(const char *added)
{
    write_scan(added);
    return accepted(WORDS(SCAN));
}

static void a_scanner_s_own_file_is_read(void **state)
{
    (void)state;
    const char *path = test_shared_path("ct/formats/nikon_radiogram.xtekct");
    if (!path)
        skip();
    const settings *got = accepted(WORDS("views", "--output=o.tif", "--settings", path));
    assert_string_equal(got->input, "views");
    assert_true(got->sod == 76.7511959075928 && got->sdd == 1127.464 && got->pixel == 0.2);
    assert_true(got->first_angle == -3.36500000953674 && got->step == -0.11457670273711);
    assert_true(got->air == 60000 && got->voxel == 0.013614837863123 && got->size[2] == 2000);
    assert_true(got->axis_shift == 0 && got->tilt == 0 && isnan(got->pixel_height));
    assert_memory_equal(got->stated_scan, ((uint32_t[]){1500, 2000, 3142}),
                        sizeof got->stated_scan);
}

static void the_geometry_takes_our_signs(void **state)
{
    (void)state;
    const settings *got = scan_with("CentreOfRotationTop=1\nCentreOfRotationBottom=3\n"
                                    "DetectorOffsetX=0.5\nDetectorOffsetY=7");
    assert_true(got->sod == 100.5 && got->pixel == 0.2 && got->pixel_height == 0.4);
    assert_true(got->first_angle == -3 && got->step == -10);
    assert_true(got->axis_shift == 1.5 && got->centre_row_shift == 7);
    assert_true(fabs(tan(got->tilt * M_PI / 180) - 2.0 / 200) < 1e-12);

    got = scan_with(
        "CentreOfRotationTop=1\nObjectOffsetX=0.25\nObjectRoll=-0.5\nAutomaticCentreOfRotation=1");
    assert_true(got->axis_shift == 1 && got->tilt == -0.5 && !got->finds_axis);
    got = scan_with("ObjectOffsetX=0\nAutomaticCentreOfRotation=1");
    assert_true(got->finds_axis && isnan(got->axis_shift));
    got = scan_with("CoefX0=0\nCoefX1=0,75\nCoefX2=0,25");
    assert_true(got->hardening[0] == 0.75 && got->hardening[1] == 0.25);
}

static void the_volume_follows_the_binning(void **state)
{
    (void)state;
    write_scan("VoxelsX=100\nVoxelsY=80\nVoxelsZ=9\nVoxelSizeX=0.05\nVoxelSizeZ=0.05");
    const settings *got = accepted(WORDS(SCAN, "--bin=2"));
    assert_true(got->size[0] == 50 && got->size[1] == 40 && got->size[2] == 5 && got->voxel == 0.1);
    got = accepted(WORDS(SCAN, "--size=7"));
    assert_true(got->size[0] == 7 && !got->size[1] && got->voxel == 0.05);
    assert_int_equal(scan_with("VoxelsX=9\nVoxelsY=9\nVoxelsZ=9\nOffsetY=2")->size[0], 0);
}

static void assert_views(const char *pattern, size_t count)
{
    glob_t found;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, count);
    globfree(&found);
}

static void the_views_are_found_by_name(void **state)
{
    (void)state;
    assert_string_equal(scan_with("")->input, "scan [a]/");
    assert_int_equal(mkdir("scan [a]/in", 0777) | mkdir("scan [a]/in/here", 0777), 0);
    static const char *const files[] = {"scan [a]/part #2_0001.tif", "scan [a]/part #2_0002.TIF",
                                        "scan [a]/part_0001.tif", "scan [a]/part #2_flat.tif",
                                        "scan [a]/in/here/part #2-1.tif"};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        test_write_text(files[i], "");
    assert_views(scan_with("InputFolderName=")->input, 2);
    assert_views(scan_with("InputFolderName=D:\\moved")->input, 2);
    assert_views(scan_with("InputFolderName=in\\here\nInputSeparator=-")->input, 1);
}

static void what_cannot_be_used_stops_the_run_unless_overridden(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"ObjectTilt=30", "line 10: ObjectTilt leans", "--tilt=0"},
        {"CoefX0=0.1", "line 10: CoefX0 adds", "--hardening=1"},
        {"WhiteLevel=0", "line 10: the air from WhiteLevel is '0'", "--flats=f"},
        {"VoxelSizeX=1\nVoxelSizeZ=2", "line 11: VoxelSizeZ differs", "--voxel=1"},
        {"VoxelsX=99999\nVoxelsY=1\nVoxelsZ=1", "the size from VoxelsX", "--size=8"},
        {"Units=in", "line 10: Units is 'in'", NULL},
        {"ObjectRoll=left", "line 10: ObjectRoll is 'left'", NULL},
        {"VoxelsX=2,000", "plain digits", NULL},
        {"Projections=3.000", "plain digits", NULL},
        {"WhiteLevel=60,000", "thousands", NULL},
        {"AngularStep=9", "another value on line 9", NULL},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_scan(cases[i][0]);
        assert_contains(refused(WORDS(SCAN)), cases[i][1]);
        if (cases[i][2])
            assert_true(accepted(WORDS(SCAN, cases[i][2]))->sdd == 402);
    }
    test_write_text("other.xtekct", "[XTekCT]\nSrcToObject=1\n");
    assert_contains(refused(WORDS("other.xtekct")), "has no SrcToDetector");
}

static void uneven_steps_in_the_stage_s_log_are_noticed(void **state)
{
    (void)state;
    test_write_text("scan [a]/part #2.ang",
                    "Proj Angle(deg)\r\n  1: 355.0\r\n  2: 5,1\r\n  3: 15.0\r\n");
    assert_true(scan_with("")->step == -10);
    test_write_text("scan [a]/part #2.ang",
                    "Proj Angle(deg)\r\n  1: 355.0\r\n  2: 5,1\r\n  3: 25.0\r\n");
    assert_contains(refused(WORDS(SCAN)), "stray 10.0 degrees");
    test_write_text("scan [a]/part #2.ang", "Proj Angle(\xb0)\r1: 0\r2: 30\r");
    assert_contains(refused(WORDS(SCAN)), "stray 20.0 degrees");
    FILE *wide = fopen("scan [a]/part #2.ang", "wb");
    fputs("\xff\xfe", wide);
    for (const char *next = "Proj Angle\r\n1: 0\r\n2: 40\r\n"; *next; next++)
        fwrite((char[]){*next, 0}, 1, 2, wide);
    fclose(wide);
    assert_contains(refused(WORDS(SCAN)), "stray 30.0 degrees");
    assert_int_equal(unlink("scan [a]/part #2.ang"), 0);

    test_write_text("scan [a]/_ctdata.txt",
                    "Projections\tFrames\n3\t77\nProjection\tAngle(deg)\tTime(s)\n"
                    "1\t000.0\t0\n2\t-010.0\t1\n");
    assert_true(scan_with("")->step == -10);
    test_write_text("scan [a]/_ctdata.txt", "Projection\tAngle(deg)\n1\t0\n2\t137.5\n");
    assert_contains(refused(WORDS(SCAN)), "_ctdata.txt' stray 127.5 degrees");
    assert_true(isnan(accepted(WORDS(SCAN, "--angles=a.txt"))->step));
    assert_int_equal(unlink("scan [a]/_ctdata.txt"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scanner_s_own_file_is_read),
        cmocka_unit_test(the_geometry_takes_our_signs),
        cmocka_unit_test(the_volume_follows_the_binning),
        cmocka_unit_test(the_views_are_found_by_name),
        cmocka_unit_test(what_cannot_be_used_stops_the_run_unless_overridden),
        cmocka_unit_test(uneven_steps_in_the_stage_s_log_are_noticed),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, NULL);
}
