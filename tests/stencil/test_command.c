/* cleave-stencil, run as a user runs it. */
#include "command/shell.h"
#include "stencil/files.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define STENCIL(solver) "cleave-stencil " solver " --devices cpu:2 "
/* So many that a late refusal would never come. */
#define ENDLESS "--steps 1000000000000 "

static void heat_spreads_from_a_file_in_its_precision(void **state)
{
    (void)state;
    const double plate[3][4] = {{0}, {0, 0.1}, {0}};
    write_npy_bytes("in.npy", "<f8", false, "3, 4", plate, sizeof plate);
    assert_runs(
        STENCIL("heat2d") "--input in.npy --steps 1 --alpha=0.125 --png p.png --output in.npy");
    assert_contains(shell_output, "heat2d: 4x3 float64, 1 step in ");
    assert_contains(shell_output, "CPU");
    assert_contains(shell_output, " Gcell/s, ");
    assert_contains(shell_output, "% of the copy bandwidth");
    double *found = read_npy("in.npy", "3, 4", 8);
    for (int i = 0; i < 12; i++)
        assert_near(found[i], i == 5 ? 0.05 : i == 6 ? 0.0125 : 0, 1e-16);
    free(found);
    assert_prints("head -c 4 p.png", "\x89PNG");
}

static void each_axis_takes_its_own_edge_rule(void **state)
{
    (void)state;
    const unsigned char block[2][2][3] = {{{8}}};
    write_npy_bytes("in.npy", "|u1", false, "2, 2, 3", block, sizeof block);
    assert_runs(
        "cat in.npy | " STENCIL("heat3d") "--input /dev/stdin --steps 1 --alpha 0.125 "
                                          "--edges periodic,clamp,constant=16 --output out.npy");
    static const double wanted[] = {5, 3, 3, 3, 2, 2, 3, 2, 2, 2, 2, 2};
    double *found = read_npy("out.npy", "2, 2, 3", 4);
    assert_memory_equal(found, wanted, sizeof wanted);
    free(found);
}

static void a_wave_is_recorded_where_the_receivers_are(void **state)
{
    (void)state;
    assert_runs("printf 'x,y,z\\n14,10,5\\n20,15,10\\n' | " STENCIL(
        "wave3d") "--size 10x9x8 --steps 6 --spacing 5 --velocity 1500 --dt 0.001 --frequency 90 "
                  "--source 11,9,6 --receivers /dev/stdin --traces t.npy --output u.npy "
                  "--snapshots waves --snapshot-every 4 --snapshot-format vti");
    assert_contains(shell_output,
                    "a time step of 0.001 s; a source of 90 Hz at 10,10,5 m; 2 receivers");
    double *traces = read_npy("t.npy", "6, 2", 4), *last = read_npy("u.npy", "8, 9, 10", 4);
    assert_true(traces[10] != 0 && traces[11] != 0);
    assert_near(traces[10], last[(1 * 9 + 2) * 10 + 3], 0);
    assert_near(traces[11], last[(2 * 9 + 3) * 10 + 4], 0);
    free(traces);
    free(last);
    assert_prints("grep -o 'timestep=[^/]*' waves/wave3d.pvd",
                  "timestep=\"0\" part=\"0\" file=\"wave3d_00000000.vti\"\n"
                  "timestep=\"0.004\" part=\"0\" file=\"wave3d_00000004.vti\"\n"
                  "timestep=\"0.006\" part=\"0\" file=\"wave3d_00000006.vti\"\n");
}

static void a_wave_from_a_field_has_no_source(void **state)
{
    (void)state;
    static const float still[4 * 4 * 5];
    write_npy_bytes("in.npy", "<f4", false, "4, 4, 5", still, sizeof still);
    assert_runs(STENCIL("wave3d") "--input in.npy --steps 2 --traces t.npy");
    double *traces = read_npy("t.npy", "2, 5", 4);
    for (int i = 0; i < 10; i++)
        assert_near(traces[i], 0, 0);
    free(traces);
    assert_fails(STENCIL("wave3d") ENDLESS "--input in.npy --velocity 1500 --dt 1", 1, "stable");
}

static void poisson_takes_its_edges_and_f_from_files(void **state)
{
    (void)state;
    float guess[4][5] = {{0}}, rhs[4][5];
    for (int i = 0; i < 20; i++) {
        const int x = i % 5, y = i / 5;
        guess[y][x] = x % 4 && y % 3 ? 0 : (float)(x * x) / 16;
        rhs[y][x] = -2;
    }
    write_npy_bytes("in.npy", "<f4", false, "4, 5", guess, sizeof guess);
    write_npy_bytes("f.npy", "<f4", false, "4, 5", rhs, sizeof rhs);
    assert_runs(STENCIL("poisson") "--input in.npy --rhs f.npy --output u.npy");
    assert_contains(shell_output, "reached the tolerance of 1e-08 in ");
    double *found = read_npy("u.npy", "4, 5", 8);
    for (int i = 0; i < 20; i++)
        assert_near(found[i], pow(i % 5 / 4.0, 2), 1e-7);
    free(found);
    assert_runs(STENCIL("poisson") "--rhs f.npy --edges periodic");
    assert_contains(shell_output, "the mean of f, -2, was removed");
}

static void a_missed_tolerance_fails_only_if_it_was_the_aim(void **state)
{
    (void)state;
    assert_runs(STENCIL("poisson") "--size 9x8x7 --steps 2 --output first.npy");
    assert_contains(shell_output, "did not reach the tolerance of 1e-08 in 2 iterations");
    assert_fails(STENCIL("poisson") "--size 9x8x7 --steps 2 --tolerance 1e-8 --output second.npy",
                 1, "the tolerance was not reached");
    assert_runs("cmp first.npy second.npy");
    assert_fails(
        STENCIL(
            "poisson") "--size 8 --precision float32 --tolerance 1e-9 --steps 1 --checkpoint aim",
        1, "the tolerance was not reached");
    assert_fails(STENCIL("poisson") "--resume aim --steps 2", 1, "the tolerance was not reached");
    assert_fails(STENCIL("poisson") "--resume aim --steps 99 --png best.png", 1,
                 "out of this precision's reach");
    assert_contains(shell_output, "rounding holds the residual at ");
    assert_runs("test -s best.png");
}

static void bad_requests_are_refused_before_the_work(void **state)
{
    (void)state;
    static const struct {
        const char *solver, *flags;
        int status;
        const char *why;
    } cases[] = {
        {"heat2d", "--alpha 0.26", 2, "stable"},
        {"heat2d", "--alpha -0.1", 2, "alpha"},
        {"heat2d", "--alpha nan", 2, "finite number"},
        {"heat2d", "--alpha 0,2", 2, "--alpha is '0,2'"},
        {"heat3d", "--alpha 0.2", 2, "stable"},
        {"heat3d", "--points 9", 2, "7 or 27"},
        {"heat2d", "--points 27", 2, "unknown flag '--points'"},
        {"heat2d", "--size 0x5", 2, "--size is '0x5'"},
        {"heat2d", "--size -4x5", 2, "--size is"},
        {"heat2d", "--size 4x5x6", 2, "for 3 axes, but the problem has 2"},
        {"heat2d", "--size 4294967296x4294967296", 2, "4294967296"},
        {"heat2d", "--size 1000000000", 1, "MiB free"},
        {"heat2d", "--size 4 --input flat.npy", 2, "not both"},
        {"heat2d", "--steps -1", 2, "whole number"},
        {"heat2d", "--steps 99999999999999999999", 2, "whole number"},
        {"heat2d", "--steps", 2, "--steps needs a value"},
        {"heat2d", "--png --size", 2, "--png needs a value"},
        {"heat2d", "--precision half", 2, "float32 or float64"},
        {"heat2d", "--edges clamp=1", 2, "--edges is 'clamp=1'"},
        {"heat2d", "--edges absorbing", 2, "wave"},
        {"heat3d", "--edges clamp,fixed", 2, "for 2 axes, but the problem has 3"},
        {"heat2d", "--parts 4", 2, "slabs, pencils, blocks"},
        {"heat2d", "--depth 0", 2, "--depth is '0'"},
        {"heat2d", "--snapshots s", 2, "--snapshots needs --snapshot-every"},
        {"heat2d", "--snapshot-format png,gif", 2, "some of png, vti and npy"},
        {"heat2d", "--snapshots s --snapshot-every 1", 1, "MiB free"},
        {"heat2d", "--snapshots flat.npy --snapshot-every 1", 1, "Not a directory"},
        {"heat2d", "--snapshots s --snapshot-every 1 --png s/heat2d_00000007.png", 2, "for itself"},
        {"heat2d", "--checkpoint-every 5", 2, "needs --checkpoint"},
        {"heat2d", "--checkpoint c --checkpoint-every 5m", 2, "10min"},
        {"heat2d", "--checkpoint ./kept.npy", 2, "both name"},
        {"heat2d", "--input flat.npy --png flat.npy", 2, "would replace 'flat.npy'"},
        {"heat2d", "--png absent/p.png", 1, "cannot write 'absent/p.png'"},
        {"heat2d", "--output .", 1, "Is a directory"},
        {"heat2d", "--input absent.npy", 1, "cannot read 'absent.npy'"},
        {"heat2d", "--input short.npy", 1, "cut short"},
        {"heat3d", "--input flat.npy", 1, "its shape is (2, 3), but a 3D array is needed"},
        {"heat2d", "--input flat.npy --devices cpu:1", 1, "row 1, column 2"},
        {"heat2d", "", 1, "abacus"},
        {"poisson", "--size 2x3 --rhs flat.npy", 1, "a grid of 3x2, but --size gives 2x3"},
        {"wave3d", "--velocity -3", 2, "a speed above 0"},
        {"wave3d", "--source 1,2", 2, "x, y and z in metres"},
        {"wave3d", "--source 0,0,1e9", 2, "--source is outside the grid: z is"},
        {"wave3d", "--free-surface --edges periodic", 2, "needs absorbing edges along z"},
        {"wave3d", "--receivers r.txt", 2, "--receivers needs --traces"},
        {"wave3d", "--receivers r.txt --traces t.npy", 1, "cannot read 'r.txt'"},
        {"wave3d", "--traces t.npy", 1, "MiB free"},
    };
    const float values[] = {1, 2, 3, 4, 5, NAN};
    write_npy_bytes("flat.npy", "<f4", false, "2, 3", values, sizeof values);
    write_npy_bytes("short.npy", "<f4", false, "3, 3", values, sizeof values);
    test_write_file("kept.npy", "earlier", 7);
    /* There is no such device, so every other refusal came before the devices started. */
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_fails(formatted("cleave-stencil %s --devices abacus --output kept.npy " ENDLESS "%s",
                               cases[i].solver, cases[i].flags),
                     cases[i].status, cases[i].why);
    assert_prints("test ! -e s && cat kept.npy", "earlier");
}

static void a_full_disk_harms_no_earlier_file(void **state)
{
    (void)state;
    static const char *const flags[] = {
        "--output full/f", "--checkpoint full/f",
        "--snapshots full --snapshot-every 1 --snapshot-format vti"};
    assert_runs("mkdir full && echo earlier | tee full/f full/heat2d_00000000.vti");
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
        assert_fails(
            formatted("(ulimit -f 2; " STENCIL("heat2d") "--size 40 --steps 0 %s)", flags[i]), 1,
            "File too large");
    assert_prints("(ls -A full; cat full/*)", "f\nheat2d_00000000.vti\nearlier\nearlier\n");
}

static void the_program_explains_itself(void **state)
{
    (void)state;
    static const char *const solvers[][2] = {{"heat2d", "--alpha"},
                                             {"heat3d", "--points"},
                                             {"wave3d", "--sponge"},
                                             {"poisson", "--rhs"}};
    for (size_t i = 0; i < sizeof solvers / sizeof *solvers; i++) {
        assert_runs("cleave-stencil --help");
        assert_contains(shell_output, solvers[i][0]);
        assert_runs(formatted("cleave-stencil %s --help", solvers[i][0]));
        assert_contains(shell_output, solvers[i][1]);
    }
    assert_runs("cleave-stencil --version");
    assert_contains(shell_output, "cleave-stencil ");
    assert_fails("cleave-stencil --version >/dev/full", 1, "cannot write to the standard output");
    assert_fails("cleave-stencil", 2, "name a solver");
    assert_fails("cleave-stencil heat9d", 2, "no solver 'heat9d'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(heat_spreads_from_a_file_in_its_precision),
        cmocka_unit_test(each_axis_takes_its_own_edge_rule),
        cmocka_unit_test(a_wave_is_recorded_where_the_receivers_are),
        cmocka_unit_test(a_wave_from_a_field_has_no_source),
        cmocka_unit_test(poisson_takes_its_edges_and_f_from_files),
        cmocka_unit_test(a_missed_tolerance_fails_only_if_it_was_the_aim),
        cmocka_unit_test(bad_requests_are_refused_before_the_work),
        cmocka_unit_test(a_full_disk_harms_no_earlier_file),
        cmocka_unit_test(the_program_explains_itself),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, NULL);
}
