/* cleave-stencil under mpirun. With "gpu", its ranks share the real GPU. */
#include "ranks/mpirun.h"
#include "stencil/files.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define OWN_RANK "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}"
#define PLATE "cleave-stencil heat2d --devices cpu:1 "
#define OUTPUTS                                                              \
    "--png end.png --checkpoint state --snapshots shots --snapshot-every 6 " \
    "--snapshot-format png,vti,npy "

enum {
    WIDTH = 14,
    HEIGHT = 11
};

static const struct run {
    const char *solver, *problem, *outputs;
    /* For the first five steps, and for the rest: */
    struct leg {
        unsigned ranks, partitions_each;
        const char *layout;
    } legs[2];
} runs[] = {
    {"heat2d",
     "--input ../plate.npy --edges periodic",
     "--output end.npy",
     {{3, 1, "--parts slabs --depth 2"}, {2, 2, "--parts 2x2"}}},
    {"heat3d",
     "--size 9x8x7 --points 27 --precision float64 --edges periodic",
     "--output end.vti",
     {{4, 2, "--parts blocks"}, {1, 2, ""}}},
    {"wave3d",
     "--size 10x9x12 --free-surface",
     "--output end.npy --traces traces.npy",
     {{2, 1, "--parts 2x1x1"}, {4, 1, "--parts pencils"}}},
    {"poisson",
     "--rhs ../plate.npy --edges fixed,periodic",
     "--output end.npy",
     {{1, 1, ""}, {3, 2, ""}}},
};

static bool is_on_gpu;

static size_t count_of(const char *part, const char *text)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* One rank runs without the launcher. */
static void run_leg(const char *folder, const struct run *tried, struct leg leg, const char *start,
                    int steps)
{
    const char *command = formatted(
        "cleave-stencil %s %s --steps %d --devices %s:%u %s " OUTPUTS "%s", tried->solver, start,
        steps, is_on_gpu ? "0,share" : "cpu", leg.partitions_each, leg.layout, tried->outputs);
    assert_runs(formatted("(mkdir -p %s && cd %s && %s)", folder, folder,
                          leg.ranks > 1 ? on_ranks(leg.ranks, "%s", command) : command));
    assert_int_equal(count_of(" Gcell/s", shell_output), 1);
    if (leg.ranks > 1)
        assert_contains(shell_output, formatted("in %u ranks on 1 node", leg.ranks));
}

static void any_ranks_write_and_resume_one_devices_bytes(void **state)
{
    (void)state;
    for (const struct run *tried = runs; tried < runs + sizeof runs / sizeof *runs; tried++) {
        assert_runs("rm -rf one many");
        for (int i = 0; i < 2; i++) {
            const char *start = i ? "--resume state" : tried->problem;
            run_leg("one", tried, (struct leg){1, 1, ""}, start, i ? 13 : 5);
            run_leg("many", tried, tried->legs[i], start, i ? 13 : 5);
            assert_runs("diff -r one many");
        }
    }
}

static void assert_said_once(const char *line, int status, const char *words)
{
    assert_fails(line, status, words);
    assert_int_equal(count_of("cleave-stencil: ", shell_errors), 1);
}

static void assert_no_draft_is_left(void)
{
    assert_prints("find . -name '.unfinished*'", "");
}

static void a_signal_to_one_rank_saves_the_run(void **state)
{
    (void)state;
    const char *job = on_ranks(
        3, "sh -c 'echo $$ >pid" OWN_RANK "; exec " PLATE
           "--size 24x16 --steps 1000000000000 --checkpoint saved --checkpoint-every 0.01s'");
    assert_said_once(
        formatted("{ %s & until [ -e saved ]; do kill -0 $! || exit 9; sleep 0.01; done; "
                  "kill $(cat pid1); ! wait $!; }",
                  job),
        0, "--resume saved");
    const unsigned long step =
        strtoul(strstr(shell_errors, "at step ") + strlen("at step "), NULL, 10);
    assert_runs(formatted(PLATE "--resume saved --steps %lu --output resumed.npy", step + 3));
    assert_contains(shell_output, formatted("3 steps after step %lu ", step));
    assert_runs(formatted(PLATE "--size 24x16 --steps %lu --output whole.npy", step + 3));
    assert_runs("cmp whole.npy resumed.npy");
    assert_no_draft_is_left();
}

static void the_first_bad_value_is_named_whichever_rank_reads_it(void **state)
{
    (void)state;
    float values[HEIGHT][WIDTH] = {{0}};
    values[5][3] = values[HEIGHT - 1][0] = NAN;
    write_npy_bytes("bad.npy", "<f4", false, formatted("%d, %d", HEIGHT, WIDTH), values,
                    sizeof values);
    assert_said_once(on_ranks(3, PLATE "--input bad.npy"), 1,
                     "on rank 1, 'bad.npy' has a value that is not finite in float32, the first at "
                     "row 5, column 3");
}

static void a_rank_that_cannot_write_harms_no_earlier_file(void **state)
{
    (void)state;
    /* 8 MiB leave room for MPI's own files. */
    write_npy_bytes("large.npy", "<f8", false, "1100, 1024", "", 0);
    assert_runs("(truncate -s +8800K large.npy && echo earlier >kept.npy)");
    assert_said_once(on_ranks(2, "sh -c '[ " OWN_RANK " = 0 ] || ulimit -f 16384; exec " PLATE
                                 "--input large.npy --steps 0 --output kept.npy'"),
                     1, "on rank 1, cannot write 'kept.npy': File too large");
    assert_prints("cat kept.npy", "earlier\n");
    assert_no_draft_is_left();
}

static void files_that_ranks_cannot_share_are_refused(void **state)
{
    (void)state;
    assert_runs("mkdir 0 1 && mkfifo pipe");
    assert_said_once(on_ranks(2, "sh -c 'cd " OWN_RANK "; exec " PLATE "--output end.npy'"), 1,
                     "all ranks need one file system");
    assert_said_once(on_ranks(2, PLATE "--input pipe"), 2, "--input: 'pipe' is a pipe");
    assert_no_draft_is_left();
}

/* In Fortran order, whose slabs cross every rank's tiles. */
static int write_plate(void **state)
{
    float values[WIDTH * HEIGHT];
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        values[i] = sinf((float)(i * i));
    const int failure = enter_scratch_folder(state);
    write_npy_bytes("plate.npy", "<f4", true, formatted("%d, %d", HEIGHT, WIDTH), values,
                    sizeof values);
    return failure;
}

int main(int argc, char **argv)
{
    is_on_gpu = mpirun_set_up_for(argc, argv);
    const struct CMUnitTest on_gpu[] = {
        cmocka_unit_test(any_ranks_write_and_resume_one_devices_bytes)};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_ranks_write_and_resume_one_devices_bytes),
        cmocka_unit_test(a_signal_to_one_rank_saves_the_run),
        cmocka_unit_test(the_first_bad_value_is_named_whichever_rank_reads_it),
        cmocka_unit_test(a_rank_that_cannot_write_harms_no_earlier_file),
        cmocka_unit_test(files_that_ranks_cannot_share_are_refused),
    };
    return is_on_gpu ? cmocka_run_group_tests(on_gpu, write_plate, NULL)
                     : cmocka_run_group_tests(tests, write_plate, NULL);
}
