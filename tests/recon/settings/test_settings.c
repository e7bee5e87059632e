/* Settings from flags and INI files, and the INI file that repeats them. */
#include "recon/settings/reading.h"
#include "recon/settings/table.h"

#include <glob.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BASIC "views", "--output", "out.tif"
#define WITH_FILE BASIC, "--settings", "a.ini"

static void what_is_not_given_has_its_default(void **state)
{
    (void)state;
    const settings *got = accepted(WORDS(BASIC));
    assert_string_equal(got->input, "views");
    assert_true(got->bin == 1 && got->cutoff == 1 && got->first_angle == 0 && isnan(got->tilt));
    assert_true(got->pad == 0 && got->hardening[0] == 1 && got->hardening[1] == 0);
    assert_true(got->method == METHOD_FDK && got->filter == FILTER_RAM_LAK);
    const double unknown[] = {
        got->sod,  got->sdd,        got->pixel,        got->pixel_height,     got->step,
        got->axis, got->centre_row, got->axis_shift,   got->centre_row_shift, got->air,
        got->tv,   got->voxel,      got->preview_slice};
    for (size_t i = 0; i < sizeof unknown / sizeof *unknown; i++)
        assert_true(isnan(unknown[i]));
    assert_true(!got->flats && !got->size[0] && !got->memory && !got->iterations &&
                !got->is_preview);
}

static const char *const every_flag[] = {"--parallel",
                                         "/v",
                                         "--output=/o.tif",
                                         "--flats=/f",
                                         "--darks=/d",
                                         "--raw=8x8:uint16",
                                         "--sod=410,66",
                                         "--sdd=553.74",
                                         "--pixel=0.2",
                                         "--pixel-height=3e-1",
                                         "--first-angle",
                                         "-7",
                                         "--step",
                                         "-0.30000000000000004",
                                         "--axis=279.5",
                                         "--centre-row-shift=-1.5",
                                         "--tilt=0.6",
                                         "--horizontal-axis",
                                         "--offset-detector=No",
                                         "--line-integrals",
                                         "--air=51000",
                                         "--dead-pixels=/p",
                                         "--hardening=1,0,-2e-2",
                                         "--rings=9",
                                         "--bin=2",
                                         "--pad=0.25",
                                         "--method=CGLS",
                                         "--filter=hann",
                                         "--cutoff=0.8",
                                         "--iterations=30",
                                         "--nonnegative",
                                         "--tv=0.01",
                                         "--size=30X20x10",
                                         "--voxel=0.1",
                                         "--roi=1:9,:,4:",
                                         "--preview=3",
                                         "--window=-1,2",
                                         "--devices=cpu:4",
                                         "--memory=1.5G",
                                         "--quiet",
                                         NULL};

static void assert_every_flag(const settings *got)
{
    const char *const texts[][2] = {{got->input, "/v"},       {got->output, "/o.tif"},
                                    {got->flats, "/f"},       {got->darks, "/d"},
                                    {got->dead_pixels, "/p"}, {got->raw_layout, "8x8:uint16"},
                                    {got->devices, "cpu:4"}};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        assert_string_equal(texts[i][0], texts[i][1]);
    assert_true(got->sod == 410.66 && got->sdd == 553.74 && got->pixel == 0.2);
    assert_true(got->pixel_height == 0.3 && got->first_angle == -7 && got->step == -(0.1 + 0.2));
    assert_true(got->axis == 279.5 && !got->finds_axis && got->centre_row_shift == -1.5);
    assert_true(got->tilt == 0.6 && got->offset_detector == CHOICE_NO && got->air == 51000);
    assert_true(got->is_parallel && got->has_horizontal_axis && got->has_line_integrals);
    assert_memory_equal(got->hardening, ((double[6]){1, 0, -0.02}), sizeof got->hardening);
    assert_true(got->ring_width == 9 && got->bin == 2 && got->pad == 0.25 && got->cutoff == 0.8);
    assert_true(got->method == METHOD_CGLS && got->filter == FILTER_HANN && got->iterations == 30);
    assert_true(got->is_nonnegative && got->tv == 0.01 && got->voxel == 0.1 && got->is_quiet);
    assert_memory_equal(got->size, ((uint32_t[]){30, 20, 10}), sizeof got->size);
    assert_memory_equal(got->roi, ((uint32_t[]){1, 9, 0, 0, 4, 0}), sizeof got->roi);
    assert_true(got->is_preview && got->preview_slice == 3 && got->memory == 3U << 29);
    assert_true(got->window[0] == -1 && got->window[1] == 2);
}

static const settings *written_and_read(const settings *used)
{
    mkdir("elsewhere", 0777);
    FILE *stream = fopen("elsewhere/used.ini", "w");
    settings_write(used, stream);
    assert_int_equal(fclose(stream), 0);
    return accepted(WORDS("elsewhere/used.ini"));
}

static void every_flag_is_read_and_repeated(void **state)
{
    (void)state;
    const settings *got = accepted(every_flag);
    assert_every_flag(got);
    assert_every_flag(written_and_read(got));

    got = written_and_read(accepted(
        WORDS("--preview", BASIC, "--axis=auto", "--size=64", "--angles=/a", "--centre-row=7")));
    assert_true(got->is_preview && isnan(got->preview_slice) && got->finds_axis &&
                isnan(got->axis));
    assert_true(got->size[0] == 64 && !got->size[1] && !got->size[2] && got->centre_row == 7);
    assert_string_equal(got->angles, "/a");
}

static void what_a_run_worked_out_is_written_in_place_of_its_cause(void **state)
{
    (void)state;
    settings used = *accepted(WORDS(BASIC, "--axis=auto", "--angles=/a"));
    used.axis = 12.25;
    used.axis_shift = used.step = 1;
    const settings *got = written_and_read(&used);
    assert_true(got->axis == 12.25 && !got->finds_axis && isnan(got->axis_shift) &&
                isnan(got->step));
}

static void any_number_and_any_path_survive_the_file(void **state)
{
    (void)state;
    test_rng rng = {8};
    for (int trial = 0; trial < 200; trial++) {
        settings used = *accepted(WORDS(BASIC));
        used.sod = ldexp((double)(test_random(&rng) | 1ULL << 63), -40 - trial % 50);
        used.memory = (test_random(&rng) >> 44 | 1) << trial % 30;
        for (int i = 0; i < MOST_HARDENING_TERMS; i++)
            used.hardening[i] = -used.sod / (1e200 * (i + 1));
        static const char awkward[] = " \t\r\n\"'\\x41;#=:[]%a\xc3\xa9\xff";
        char path[3000] = "/";
        for (int i = 1; i < (trial % 10 ? 6 : 2999); i++)
            path[i] = awkward[test_random(&rng) % (sizeof awkward - 1)];
        used.output = path;
        const settings *got = written_and_read(&used);
        assert_string_equal(got->output, path);
        assert_true(got->sod == used.sod && got->memory == used.memory);
        assert_memory_equal(got->hardening, used.hardening, sizeof used.hardening);
    }
}

static void assert_one_match(const char *pattern)
{
    glob_t found;
    assert_int_equal(glob(pattern, GLOB_BRACE, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    globfree(&found);
}

static void paths_start_from_their_file(void **state)
{
    (void)state;
    assert_int_equal(mkdir("run [1]", 0777), 0);
    test_write_text("run [1]/v_1.tif", "");
    test_write_text("run [1]/f[2].tif", "");
    test_write_text("run [1]/a.INI",
                    "input = v_*.tif\noutput = o[3].tif\nflats = f[2].tif\ndarks = /d\n");
    const settings *got = accepted(WORDS("run [1]/a.INI", "--angles", "angles.txt"));
    assert_string_equal(got->output, "run [1]/o[3].tif");
    assert_string_equal(got->flats, "run [1]/f[2].tif");
    assert_string_equal(got->darks, "/d");
    assert_string_equal(got->angles, "angles.txt");
    assert_one_match(got->input);

    got = written_and_read(got);
    assert_true(got->input[0] == '/' && got->angles[0] == '/' && access(got->flats, F_OK) == 0);
    assert_one_match(got->input);
}

static void flags_win_over_a_file_and_its_other_ways(void **state)
{
    (void)state;
    test_write_text(
        "a.ini",
        "sod=5\nsdd=9\naxis-shift=2\nstep=1\nfirst-angle=4\nair=7\nquiet=yes\npreview=3\n");
    const settings *got = accepted(WORDS("--sod=6", WITH_FILE, "--axis=3", "--angles=a",
                                         "--flats=f", "--quiet=no", "--preview=no"));
    assert_true(got->sod == 6 && got->sdd == 9 && got->axis == 3 && !got->is_quiet &&
                !got->is_preview);
    assert_true(isnan(got->axis_shift) && isnan(got->step) && isnan(got->air) &&
                got->first_angle == 0);
    assert_true(isnan(accepted(WORDS(WITH_FILE, "--parallel"))->sod));
    assert_true(accepted(WORDS(WITH_FILE, "--parallel=no"))->sod == 5);

    test_write_text("b.ini", "input=v\naxis=auto\nsod=1\npixel=2\nangles=a\n");
    got = accepted(WORDS("b.ini", "--settings=a.ini", "--output=o"));
    assert_true(got->sod == 5 && got->pixel == 2 && !got->finds_axis && !got->angles);
    assert_string_equal(got->input, "v");
}

static void assert_typed_file(const void *bytes, size_t count)
{
    test_write_file("a.ini", bytes, count);
    const settings *got = accepted(WORDS(WITH_FILE));
    assert_true(got->sod == 410.66 && got->pixel_height == 0.2 && got->is_quiet && isnan(got->sdd));
    assert_true(got->window[0] == 0.5 && got->window[1] == 1.25 && got->hardening[1] == 0.5);
    assert_string_equal(got->flats, "my #1 flats");
}

static void files_are_read_as_people_save_them(void **state)
{
    (void)state;
    static const char text[] = "\xEF\xBB\xBF  SOD = 410,66 ; mm\r\n# a note\r\n\r\n[Any]\r\n"
                               "\tpixel_height: 0.2 # mm\rquiet=True\nsdd =\nwindow = 0,5; 1,25\n"
                               "hardening = 1, 0,5\nflats = \"my #1 flats\" ; quoted";
    assert_typed_file(text, sizeof text - 1);
    for (size_t low = 0; low < 2; low++) {
        unsigned char wide[2 * sizeof text] = {0};
        wide[low] = 0xFF;
        wide[1 - low] = 0xFE;
        for (size_t i = 3; text[i]; i++)
            wide[2 * (i - 2) + low] = (unsigned char)text[i];
        assert_typed_file(wide, 2 * (sizeof text - 3));
    }
}

static void a_fault_in_a_file_is_named_with_its_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"; c\r\n\r\nsodd = 3\r\nsdd = x", "'a.ini', line 3: there is no setting 'sodd'"},
        {"sod=1\nsdd=-2", "line 2: sdd is '-2', but must be a number of mm"},
        {"sod 3\nsodd=1", "line 1: it must be KEY = VALUE"},
        {"sod=1\nsod=1\nsod=2", "line 3: sod was given another value"},
        {"axis=1\naxis-shift=1", "line 2: axis and axis-shift say one thing in two ways"},
        {"hardening=1,05", "a comma could be a decimal one"},
        {"air=60,000", "thousands or decimals"},
        {"flats=\"a\\", "a quote is not closed"},
        {"flats=\"a\" b", "after the closing quote"},
        {"", "'a.ini' has no settings"},
        {"\xFF\xFE\x41", "UTF-16 text is damaged"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        test_write_text("a.ini", cases[i][0]);
        assert_contains(refused(WORDS(WITH_FILE)), cases[i][1]);
    }
    test_write_file("a.ini", "sod=1\0", 6);
    assert_contains(refused(WORDS(WITH_FILE)), "it is not text");
    assert_int_equal(truncate("a.ini", 1 << 21), 0);
    assert_contains(refused(WORDS(WITH_FILE)), "larger than 1 MiB");
    assert_contains(refused(WORDS("absent.ini")), "cannot read 'absent.ini': No such file");
    test_write_text("a.ini", "input=a.ini");
    assert_contains(refused(WORDS("a.ini")), "more than 8 files");
    test_write_text("a.ini", "sod=1");
    assert_contains(refused(WORDS("a.ini")), "names no input");
}

static void bad_flags_are_named(void **state)
{
    (void)state;
    static const char *const bad[] = {
        "--sod=0",       "--sod=nan",      "--sod=1e999",
        "--sod=0x10",    "--sod=1,127.4",  "--sod=4mm",
        "--step=0",      "--axis=left",    "--tilt=90",
        "--bin=0",       "--bin=1.5",      "--bin=4294967297",
        "--cutoff=0",    "--size=0",       "--size=65537",
        "--size=4x4",    "--size=4x4x4x4", "--roi=5:5",
        "--roi=1:0",     "--roi=:,:,:,:",  "--roi=:70000",
        "--window=2,1",  "--window=1",     "--window=1,2,3",
        "--hardening=0", "--hardening=1,", "--hardening=1,2,3,4,5,6,7",
        "--memory=4X",   "--memory=0",     "--memory=99999999T",
        "--method=art",  "--quiet=maybe",  "--preview=-1"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        char start[80];
        int length = (int)strcspn(bad[i], "=");
        snprintf(start, sizeof start, "%.*s is '%s', but must be ", length, bad[i],
                 bad[i] + length + 1);
        assert_contains(refused(WORDS(BASIC, bad[i])), start);
    }
    assert_contains(refused(WORDS(BASIC, "--sod", "--sdd=1")), "--sod needs a value");
    assert_contains(refused(WORDS(BASIC, "--sood=1")), "unknown flag");
    assert_contains(refused(WORDS(BASIC, "more")), "unexpected word 'more'");
    assert_contains(refused(WORDS(BASIC, "--step=1", "--angles=a")), "--angles and --step");
    assert_contains(refused(WORDS("views")), "name the output");
    assert_contains(refused(WORDS("--output=o")), "name the input");
    assert_contains(refused(WORDS("v.npy", "--output=./v.npy")), "would replace the input");
    assert_contains(refused(WORDS(BASIC, "--flats=out.tif")), "would replace the flats");
}

static void memory_has_both_kinds_of_unit(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        uint64_t bytes;
    } cases[] = {{"4G", 4ULL << 30},  {"4GiB", 4ULL << 30}, {"4 gb", 4000000000},
                 {"500M", 500 << 20}, {"0,5k", 512},        {"123456", 123456}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_int_equal(accepted(WORDS(BASIC, "--memory", cases[i].text))->memory, cases[i].bytes);
}

static void the_help_and_the_manual_have_every_flag(void **state)
{
    (void)state;
    FILE *stream = fopen("help", "w");
    settings_print_help(stream);
    fclose(stream);
    char *help = test_read_file("help", NULL);
    char *manual = test_read_file(test_source_path("docs/recon-settings.md"), NULL);
    assert_contains(help, "--settings FILE");
    for (const setting *entry = setting_table; entry->flag; entry++) {
        assert_contains(help, entry->flag == setting_table->flag ? "INPUT" : entry->flag);
        assert_contains(manual, entry->flag);
    }
    free(manual);
    free(help);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_not_given_has_its_default),
        cmocka_unit_test(every_flag_is_read_and_repeated),
        cmocka_unit_test(what_a_run_worked_out_is_written_in_place_of_its_cause),
        cmocka_unit_test(any_number_and_any_path_survive_the_file),
        cmocka_unit_test(paths_start_from_their_file),
        cmocka_unit_test(flags_win_over_a_file_and_its_other_ways),
        cmocka_unit_test(files_are_read_as_people_save_them),
        cmocka_unit_test(a_fault_in_a_file_is_named_with_its_line),
        cmocka_unit_test(bad_flags_are_named),
        cmocka_unit_test(memory_has_both_kinds_of_unit),
        cmocka_unit_test(the_help_and_the_manual_have_every_flag),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, NULL);
}
