/* A resumed run gives the bytes of one that was never stopped. */
#include "command/shell.h"
#include "stencil/files.h"

#include <stdlib.h>

/* Each has a file in checkpoints/, made with these flags and --steps 5. Never remake those: they
 * stand for the files that users hold. A new version of the format gets files beside them. */
static const struct {
    const char *solver, *problem, *layout, *traces;
} runs[] = {
    {"heat2d", "--size 13x11 --alpha 0.23 --edges constant=0.1,fixed", "--parts 3x1 --depth 2", ""},
    {"heat3d", "--size 6x5x7 --points 27 --precision float64 --edges mirror,periodic,fixed",
     "--parts slabs --depth 1", ""},
    {"wave3d", "--size 8x7x9 --free-surface", "--parts pencils", "--traces traces.npy"},
    {"poisson", "--size 11x9 --edges fixed,periodic", "--parts 0x1", ""},
};

static void assert_resumes(size_t index, const char *path)
{
    assert_runs(formatted("(cd resumed && rm -f * && cleave-stencil %s --resume '%s' --steps 12 "
                          "--devices cpu:3 --output field.npy --checkpoint end %s %s)",
                          runs[index].solver, path, runs[index].layout, runs[index].traces));
    assert_contains(shell_output, "7 steps after step 5");
    assert_runs("diff -r -x end whole resumed");
}

static void any_layout_goes_on_from_new_and_stored_checkpoints(void **state)
{
    (void)state;
    assert_runs("mkdir whole resumed");
    for (size_t i = 0; i < sizeof runs / sizeof *runs; i++) {
        assert_runs(
            formatted("(cd whole && rm -f * && cleave-stencil %s --steps 12 --devices cpu:1 "
                      "--output field.npy --checkpoint end %s %s)",
                      runs[i].solver, runs[i].problem, runs[i].traces));
        assert_runs(formatted("cleave-stencil %s --steps 5 --devices cpu:2 --checkpoint part "
                              "--checkpoint-every 2 %s %s",
                              runs[i].solver, runs[i].problem, runs[i].traces));
        assert_resumes(i, "../part");
        assert_runs("cmp whole/end resumed/end");
        assert_resumes(i, test_source_path(
                              formatted("tests/stencil/checkpoints/%s.version1", runs[i].solver)));
    }
}

#define PLATE "cleave-stencil heat2d --devices cpu:1 "
#define SNAPSHOTS "--snapshot-every 3 --snapshot-format png,vti,npy --snapshots "

static void a_series_goes_on_with_its_index_and_its_colours(void **state)
{
    (void)state;
    assert_runs(PLATE "--size 20x6 --steps 10 " SNAPSHOTS "unbroken");
    assert_prints("ls unbroken | wc -l", "16\n");
    assert_runs(PLATE "--size 20x6 --steps 6 --checkpoint six " SNAPSHOTS "'a & b'");
    /* The second time, the index lists steps beyond the checkpoint, as after a crash. */
    for (int round = 0; round < 2; round++) {
        assert_runs(PLATE "--resume six --steps 10 " SNAPSHOTS "'a & b'");
        assert_runs("diff -r unbroken 'a & b'");
    }
}

#define WAVE "cleave-stencil wave3d --devices cpu:1 "

static void flags_may_repeat_the_checkpoint_but_not_contradict_it(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"--size 7", "--size is '7', but 'wave' holds size [6, 6, 6]"},
        {"--precision float64", "holds precision \"float32\""},
        {"--edges periodic", "holds edges"},
        {"--dt 0.0011", "holds time_step 0.001"},
        {"--source none", "holds source_cell [3, 3, 1]"},
        {"--free-surface", "holds free_surface false"},
        {"--velocity 1500", "--velocity does not go with --resume"},
        {"--receivers two.txt", "other places than the 1"},
        {"--steps 1", "is at step 2 already"},
        {"--output wave", "would replace 'wave'"},
    };
    test_write_file("one.txt", "0 10 20", 7);
    test_write_file("two.txt", "0 10 30", 7);
    assert_runs(WAVE "--size 6 --dt 0.001 --steps 2 --receivers one.txt --checkpoint wave");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_fails(formatted(WAVE "--resume wave %s", cases[i][0]), 2, cases[i][1]);
    assert_fails(PLATE "--resume wave", 1, "a checkpoint of wave3d, not of heat2d");
    assert_fails(PLATE "--resume one.txt", 1, "not a checkpoint");
    assert_runs(WAVE "--resume wave --size 6 --dt 1e-3 --source 30,30,10 --edges absorbing "
                     "--receivers one.txt --traces t.npy");
    assert_contains(shell_output, "0 steps after step 2");
    free(read_npy("t.npy", "2, 1", 4));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_layout_goes_on_from_new_and_stored_checkpoints),
        cmocka_unit_test(a_series_goes_on_with_its_index_and_its_colours),
        cmocka_unit_test(flags_may_repeat_the_checkpoint_but_not_contradict_it),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, NULL);
}
