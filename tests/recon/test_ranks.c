/* cleave-recon under mpirun. With "gpu", the ranks share the real GPU. */
#include "api/harness.h"
#include "ranks/mpirun.h"

#include <stdlib.h>
#include <string.h>

static const char *devices(unsigned partitions)
{
    return test_on_gpu() ? (partitions > 1 ? "0,share:2" : "0")
                         : (partitions > 1 ? "cpu:2" : "cpu:1");
}

static int make_scans(void **state)
{
    (void)state;
    return shell("export CLEAVE_DEVICES=cpu:2; "
                 "cleave-recon phantom --size 16x52 --views 6 --air 50000 --output tall/ && "
                 "cleave-recon phantom --size 12x7 --views 6 --output low.npy && "
                 "cleave-recon phantom --size 12x1 --views 6 --output flat.npy && "
                 "cleave-recon phantom --size 256x128 --views 2 --output wide.npy && "
                 "cleave-recon phantom --size 32x40 --views 24 --axis 16.8 --tilt 3 --air 50000 "
                 "--output askew.tif");
}

/* All files that are written must be the same, and so must the remarks. */
static void assert_as_on_one_device(unsigned ranks, unsigned partitions, const char *arguments)
{
    assert_runs(formatted(
        "rm -rf run alone; mkdir run && cd run && CLEAVE_DEVICES=%s cleave-recon %s 2>remarks "
        "&& mv ../run ../alone && mkdir ../run",
        devices(1), arguments));
    assert_runs(formatted(
        "cd run && %s 2>remarks && diff -r . ../alone >&2",
        on_ranks(ranks, "env CLEAVE_DEVICES=%s cleave-recon %s", devices(partitions), arguments)));
}

static void assert_says_once(const char *text, const char *words)
{
    assert_contains(text, words);
    assert_null(strstr(strstr(text, words) + 1, words));
}

static void fdk_gives_one_devices_bytes_in_each_format(void **state)
{
    (void)state;
    assert_as_on_one_device(2, 1, "../tall.slices.ini --rings 2 --output v.tif");
    assert_says_once(shell_output, "in 2 ranks on 1 node, with at most ");
    assert_as_on_one_device(3, 2, "../tall.slices.ini --tilt 2 --roi 2:14,:,5:50 --output v.mhd");
    assert_as_on_one_device(4, 1, "../tall.slices.ini --output slices/");
}

static void ranks_may_outnumber_the_slices(void **state)
{
    (void)state;
    assert_as_on_one_device(4, 2, "../low.npy.ini --size 12x12x3 --output v.nrrd");
    assert_as_on_one_device(3, 1, "../flat.npy.ini --method sirt --iterations 1 --output v.npy");
}

static void what_rank_0_finds_is_used_by_all(void **state)
{
    (void)state;
    assert_as_on_one_device(
        2, 2,
        "../askew.tif --sod 300 --sdd 450 --pixel 4.6875 --step 15 --size 8x8x32 --output v.mha");
    assert_runs("grep 'found the axis' run/remarks && grep 'found a tilt' run/remarks");
}

static void the_iterative_methods_give_one_devices_bytes(void **state)
{
    (void)state;
    assert_as_on_one_device(
        3, 1, "../low.npy.ini --method sirt --iterations 2 --tv 0.02 --rings 1 --output v.npy");
    assert_as_on_one_device(4, 2,
                            "../low.npy.ini --method cgls --iterations 2 --roi :,1:9,2:5 --window "
                            "0,0.1 --output slices/");
}

/* Over 1024 slices, a row of the picture is the mean of several, here from two ranks. */
static void the_phantom_and_a_tall_picture_are_those_of_one_device(void **state)
{
    (void)state;
    assert_as_on_one_device(
        3, 1, "phantom --size 12x7 --views 5 --air 900 --volume truth.npy --output views.tif");
    assert_says_once(shell_output, "5 views of 12 x 7");
    assert_as_on_one_device(2, 1, "../low.npy.ini --size 2x2x2080 --voxel 0.02 --output v.npy");
}

static void each_rank_keeps_its_memory_limit(void **state)
{
    (void)state;
    assert_runs("cleave-recon wide.npy.ini --devices cpu:1 --output free.npy");
    const char *run = "cleave-recon wide.npy.ini --devices cpu:1 --output tight.npy --memory";
    assert_fails(on_ranks(2, "%s 1M", run), 1, "but the limit is 1 MiB");
    assert_says_once(shell_errors, "needs ");
    long limit = number_after(shell_errors, "needs ") + 2;
    assert_runs(on_ranks(2, "%s %ldM", run, limit));
    assert_in_range(number_after(shell_output, "at most "), 1, limit);
    assert_runs("cmp free.npy tight.npy");
}

static void assert_fails_and_changes_nothing(const char *line, const char *words)
{
    assert_runs("rm -rf before; cp -r kept before");
    assert_fails(line, 1, words);
    assert_says_once(shell_errors, "cleave-recon: ");
    assert_runs("diff -r before kept >&2");
}

static void a_failure_on_one_rank_ends_all_and_keeps_the_earlier_output(void **state)
{
    (void)state;
    setenv("RECON", "cleave-recon --devices cpu:1", 1);
    assert_runs("mkdir kept && $RECON low.npy.ini --output kept/v.npy && "
                "$RECON low.npy.ini --output kept/slices/");
    /* Each rank has a copy of the scan, as on its node's own disk. */
    assert_runs("for rank in 0 1 2; do mkdir $rank && cp -r tall $rank; done && "
                "truncate -s -8 2/tall/slice_00004.tif");
    assert_fails_and_changes_nothing(
        on_ranks(3, "sh -c 'exec $RECON ${OMPI_COMM_WORLD_RANK:-$PMI_RANK}/tall --parallel --pixel "
                    "1 --step 30 --air 50000 --axis 7.5 "
                    "--output kept/slices/'"),
        "on rank 2, cannot read '2/tall/slice_00004.tif': it is cut short");
    /* Only the second half of the volume is past the limit, which leaves room for MPI's files. */
    assert_fails_and_changes_nothing(
        on_ranks(
            2, "prlimit --fsize=9000000 $RECON wide.npy.ini --size 256x256x64 --output kept/v.npy"),
        "on rank 1, cannot write 'kept/v.npy': File too large");
}

int main(int argc, char **argv)
{
    mpirun_set_up();
    test_choose_devices(argc, argv);
    const struct CMUnitTest anywhere[] = {
        cmocka_unit_test(fdk_gives_one_devices_bytes_in_each_format),
        cmocka_unit_test(ranks_may_outnumber_the_slices),
        cmocka_unit_test(what_rank_0_finds_is_used_by_all),
        cmocka_unit_test(the_iterative_methods_give_one_devices_bytes),
        cmocka_unit_test(the_phantom_and_a_tall_picture_are_those_of_one_device),
    };
    const struct CMUnitTest on_cpus[] = {
        cmocka_unit_test(each_rank_keeps_its_memory_limit),
        cmocka_unit_test(a_failure_on_one_rank_ends_all_and_keeps_the_earlier_output),
    };
    return cmocka_run_group_tests(anywhere, make_scans, NULL) +
           (test_on_gpu() ? 0 : cmocka_run_group_tests(on_cpus, NULL, NULL));
}
