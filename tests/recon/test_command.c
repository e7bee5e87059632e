/* cleave-recon as a user runs it. */
#include "command/shell.h"
#include "samples/npy_field.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define RECON "cleave-recon --devices cpu:2 "
#define PHANTOM "cleave-recon phantom --devices cpu:2 --quiet "

static field read_volume(const char *name)
{
    field volume;
    if (!npy_read(test_scratch_path(name), 0, &volume))
        fail_msg("%s", failure_message());
    return volume;
}

/* The mean of volume.npy where truth.npy has a value, two voxels or more from any other. */
static double mean_where(float wanted)
{
    field truth = read_volume("truth.npy"), found = read_volume("volume.npy");
    assert_memory_equal(truth.shape, found.shape, sizeof truth.shape);
    ptrdiff_t row = (ptrdiff_t)truth.shape[0];
    double sum = 0, count = 0;
    for (ptrdiff_t i = 2 * row + 2; i + 2 * row + 2 < (ptrdiff_t)field_count(&truth); i++) {
        bool is_inside = true;
        for (ptrdiff_t near = 0; near < 25; near++)
            is_inside &=
                fabsf(truth.values[i + (near / 5 - 2) * row + near % 5 - 2] - wanted) < 1e-6f;
        sum += is_inside ? found.values[i] : 0;
        count += is_inside;
    }
    assert_true(count > 20);
    field_destroy(&truth);
    field_destroy(&found);
    return sum / count;
}

static void the_phantom_comes_back_from_each_kind_of_file(void **state)
{
    (void)state;
    static const char *const lines[] = {
        PHANTOM "--size 96x1 --views 120 --output p.npy --volume truth.npy && " RECON
                "p.npy.ini --output volume.npy",
        PHANTOM "--size 96x1 --views 101 --step -2 --air 50000 --output p.tif --volume truth.npy "
                "&& " RECON "p.tif.ini --output volume.npy",
        PHANTOM "--size 64x1 --step 3 --axis 15.5 --output views/ --volume truth.npy && " RECON
                "views.slices.ini --output volume.npy",
        PHANTOM
        "--size 96x1 --parallel --views 90 --step 2 --output p.npy --volume truth.npy && " RECON
        "p.npy --parallel --pixel 1.0416666666666667 --step 2 --line-integrals --size 96 "
        "--output volume.npy",
    };
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        assert_runs(lines[i]);
        assert_near(mean_where(0.02f), 0.02, 0.0002);
        assert_near(mean_where(0.03f), 0.03, 0.0003);
    }
}

static void the_written_settings_repeat_a_run_that_found_its_own(void **state)
{
    (void)state;
    assert_runs(PHANTOM
                "--size 48x5 --views 40 --axis 25.3 --air 40000 --output p.tif && " RECON
                "p.tif --sod 300 --sdd 450 --pixel 3.125 --step 9 --rings 2 --output a.npy");
    assert_contains(shell_errors, "the air level is taken as 40000");
    assert_contains(shell_errors, "found the axis at column 25.");
    assert_contains(shell_output, "voxels of 2.08333 mm, from 40 views of 48 x 5");
    assert_prints("test -s a.npy.png && mkdir elsewhere && cd elsewhere && " RECON
                  "../a.npy.ini --quiet --output b.npy 2>&1 && cmp ../a.npy b.npy",
                  "");
}

static void marked_pixels_are_not_used(void **state)
{
    (void)state;
    assert_runs(PHANTOM "--size 96x1 --views 120 --output p.npy --volume truth.npy");
    field views = read_volume("p.npy");
    float marks[96] = {[47] = 1};
    for (uint64_t i = 47; i < field_count(&views); i += 96)
        views.values[i] = 1000;
    assert_true(npy_write(test_scratch_path("p.npy"), &views));
    assert_true(npy_write(test_scratch_path("dead.npy"), &(field){2, {96, 1, 1}, marks}));
    field_destroy(&views);
    assert_runs(RECON "p.npy.ini --dead-pixels dead.npy --output volume.npy");
    assert_near(mean_where(0.02f), 0.02, 0.0002);
    assert_fails(RECON "p.npy.ini --dead-pixels truth.npy --output volume.npy", 1,
                 "must be one image of the views' size");
}

static void what_is_impossible_is_named_and_nothing_is_written(void **state)
{
    (void)state;
    static const char *const refusals[][2] = {
        {"--sod 300 --pixel 1 --step 9", "--sod MM and --sdd MM, or --parallel"},
        {"--sod 300 --sdd 200 --pixel 1 --step 9", "between the source and the axis"},
        {"--sod 300 --sdd 450 --step 9", "--pixel MM"},
        {"--parallel", "For 40 views round a circle the step is 9"},
        {"--parallel --step 360", "these all have the same"},
        {"--parallel --step 9 --axis 32", "misses the detector, whose columns are 0 to 31"},
        {"--parallel --step 9 --centre-row 90", "far from the detector"},
        {"--parallel --step 9 --bin 16", "2 columns after binning"},
        {"--parallel --step 9 --voxel 0.0001", "Are all lengths in mm?"},
        {"--sod 30 --sdd 45 --pixel 1 --step 9 --size 99", "would meet the source at 30 mm"},
        {"--parallel --step 9 --size 20 --roi 0:21,:,:", "columns 0:21, but the volume has 20"},
        {"--parallel --step 9 --size 20 --preview=20", "slices are 0 to 19"},
        {"--parallel --step 9 --tv 0.1", "--tv needs --method sirt"},
    };
    assert_runs(PHANTOM "--size 32x4 --views 40 --output p.npy");
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++)
        assert_fails(formatted(RECON "p.npy --line-integrals --output no.tif %s", refusals[i][0]),
                     2, refusals[i][1]);
    assert_fails(RECON "p.npy.ini --voxel 0.005 --size 65536 --output no.tif", 1, "no.tif");
    assert_fails("cleave-recon --version >/dev/full", 1, "cannot write to the standard output");
    assert_fails(PHANTOM "--size 70000 --output no.tif", 2, "up to 65536 columns");
    assert_fails(PHANTOM "--size 65536x1 --parallel --views 2 --volume no.npy --output no.tif", 1,
                 "up to 65535 rows");
    assert_runs("truncate -s $((8 * 262141)) many.raw");
    assert_fails(RECON "many.raw --raw 4x1:uint16 --line-integrals --parallel --step 0.001 "
                       "--method cgls --output no.tif",
                 1, "and 262140 views");
    assert_fails(PHANTOM "--views 0 --output no.tif", 2, "1 or more");
    assert_fails(PHANTOM "--air 0.5 --output no.tif", 2, "levels from 1 to 65535");
    assert_fails(PHANTOM "--output no.nrrd", 2, "name a .tif or .npy file");
    assert_prints("ls -A | grep -c '^no\\.\\|unfinished'; true", "0\n");
}

static void an_interrupted_run_leaves_the_earlier_volume(void **state)
{
    (void)state;
    assert_runs("mkdir stopped && cd stopped && " PHANTOM
                "--size 32x1 --views 30 --output p.npy && " RECON
                "p.npy.ini --output v.npy && cp v.npy earlier");
    assert_prints("cd stopped; timeout -s INT 0.5 " RECON
                  "p.npy.ini --method sirt --iterations 100000 --output v.npy; "
                  "echo $?; cmp v.npy earlier && LC_ALL=C ls -A",
                  "124\nearlier\np.npy\np.npy.ini\nv.npy\nv.npy.ini\nv.npy.png\n");
}

static void a_memory_limit_is_kept_and_changes_no_bit(void **state)
{
    (void)state;
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    skip(); /* their own memory is beyond the program's count */
#endif
    assert_runs(PHANTOM "--size 256x272 --views 4 --air 60000 --output p.tif && " RECON
                        "p.tif.ini --output free.npy");
    assert_fails("cleave-recon --devices cpu:4 p.tif.ini --memory 1M --output tight.npy", 1,
                 "but the limit is 1 MiB");
    long least = number_after(shell_errors, "needs ");
    /* With more room, the slabs are thicker, and some are cut across their slices. */
    for (long limit = least; limit <= least + 70; limit += 70) {
        assert_runs(
            formatted("cleave-recon --devices cpu:4 p.tif.ini --memory %ldM --output tight.npy && "
                      "cmp free.npy tight.npy",
                      limit));
        assert_in_range(number_after(shell_output, "at most "), 1, limit);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_phantom_comes_back_from_each_kind_of_file),
        cmocka_unit_test(the_written_settings_repeat_a_run_that_found_its_own),
        cmocka_unit_test(marked_pixels_are_not_used),
        cmocka_unit_test(what_is_impossible_is_named_and_nothing_is_written),
        cmocka_unit_test(an_interrupted_run_leaves_the_earlier_volume),
        cmocka_unit_test(a_memory_limit_is_kept_and_changes_no_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
