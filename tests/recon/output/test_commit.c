/* Outputs appear together and whole, or leave the folder as it was. */
#include "recon/output/volumes.h"

#include <fcntl.h>
#include <fts.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const outputs[] = {"v.tif", "v.mhd", "slices", "fresh"};

enum {
    OUTPUTS = sizeof outputs / sizeof *outputs
};

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Every name under the folder, hidden ones too, and if asked which file has it and how long. */
static char *survey(bool is_detailed)
{
    char *text = NULL, here[] = ".";
    size_t bytes = 0;
    FILE *stream = open_memstream(&text, &bytes);
    FTS *walk = fts_open((char *[]){here, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, by_name);
    for (const FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_level && entry->fts_info != FTS_DP)
            fprintf(stream, "%s ", entry->fts_path + 2);
        if (is_detailed && entry->fts_info == FTS_F)
            fprintf(stream, "%lu %ld ", entry->fts_statp->st_ino, entry->fts_statp->st_size);
    }
    fts_close(walk);
    fclose(stream);
    return text;
}

static void assert_folder(bool is_detailed, const char *expected)
{
    char *found = survey(is_detailed);
    assert_string_equal(found, expected);
    free(found);
}

static sink_desc with_companions(const char *path)
{
    sink_desc desc = small_volume(path);
    desc.picture = "p.png";
    desc.parameters = "p.ini";
    return desc;
}

static char *write_earlier_outputs(void)
{
    for (int i = 0; i < OUTPUTS - 1; i++) {
        sink_desc desc = with_companions(outputs[i]);
        write_volume(&desc, NULL);
    }
    return survey(true);
}

static void all_files_appear_at_the_commit(void **state)
{
    (void)state;
    char picture[PATH_MAX], parameters[PATH_MAX];
    assert_true(sink_default_paths("v.mhd", picture, parameters));
    sink_desc desc = small_volume("v.mhd");
    desc.picture = picture;
    desc.parameters = parameters;
    sink *to = filled(&desc, NULL);
    assert_true(sink_set_parameters(to, "early") && sink_set_parameters(to, "sod = 1\n"));
    assert_true(access("v.mhd", F_OK) && access(picture, F_OK) && access(parameters, F_OK));
    assert_true(to->commit(to));
    assert_folder(false, "v.mhd v.mhd.ini v.mhd.png v.mhd.raw ");
    char *text = test_read_file(parameters, NULL);
    assert_string_equal(text, "sod = 1\n");
    free(text);

    assert_true(sink_default_paths("a/run.2//", picture, parameters));
    assert_string_equal(picture, "a/run.2.slices.png");
    assert_true(sink_default_paths(".", picture, parameters));
    assert_string_equal(parameters, "./slices.ini");
}

static void a_discarded_or_unfinished_volume_changes_nothing(void **state)
{
    (void)state;
    char *before = write_earlier_outputs();
    for (int i = 0; i < OUTPUTS; i++) {
        sink_desc desc = with_companions(outputs[i]);
        sink *to = filled(&desc, NULL);
        assert_false(to->write(to, (float[VOXELS]){0}, 1));
        to->discard(to);
        assert_true(sink_open(&desc, &to) && to->write(to, (float[VOXELS]){0}, SLICES - 1));
        assert_false(to->commit(to));
        assert_contains(failure_message(), "2 of its 3 slices");
        assert_folder(true, before);
    }
    free(before);
}

static bool write_with_room(const sink_desc *desc, const char *parameters, rlim_t bytes)
{
    static float values[64 * 64 * SLICES];
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, usual.rlim_max}), 0);
    sink *to = NULL;
    bool is_written = sink_open(desc, &to);
    if (is_written && sink_set_parameters(to, parameters) && to->write(to, values, SLICES)) {
        is_written = to->commit(to);
    } else if (is_written) {
        to->discard(to);
        is_written = false;
    }
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    return is_written;
}

/* The room runs out in a header, in the samples, and only in the last file. */
static void a_full_disk_changes_nothing(void **state)
{
    (void)state;
    char *before = write_earlier_outputs();
    static char parameters[100000];
    memset(parameters, ';', sizeof parameters - 1);
    static const rlim_t rooms[] = {100, 5000, 90000};
    for (int i = 0; i < OUTPUTS * 6; i++) {
        sink_desc desc = with_companions(outputs[i / 6]);
        desc.shape[0] = desc.shape[1] = 64;
        desc.window[1] = i % 2;
        assert_false(write_with_room(&desc, parameters, rooms[i % 3]));
        assert_contains(failure_message(), i % 3 == 2 ? "'p.ini'" : desc.path);
        assert_contains(failure_message(), "File too large");
        assert_folder(true, before);
    }
    free(before);
}

static void a_signal_changes_nothing(void **state)
{
    (void)state;
    char *before = write_earlier_outputs();
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    for (int i = 0; i < OUTPUTS * 3; i++) {
        pid_t child = fork();
        if (!child) {
            signal(endings[i % 3], SIG_DFL);
            sink_desc desc = with_companions(outputs[i / 3]);
            desc.window[1] = 1;
            filled(&desc, NULL);
            raise(endings[i % 3]);
            _exit(0);
        }
        int status = 0;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_true(WIFSIGNALED(status) && WTERMSIG(status) == endings[i % 3]);
        assert_folder(true, before);
    }
    free(before);
}

static void new_slices_replace_ours_and_nothing_else(void **state)
{
    (void)state;
    sink_desc desc = small_volume("s");
    write_volume(&desc, NULL);
    test_write_file("s/notes.txt", "x", 1);
    assert_int_equal(link("s/slice_00002.tif", "s/slice_00002 copy.tif") | symlink("s", "link"), 0);
    desc.path = "link/";
    desc.shape[2] = 1;
    write_volume(&desc, NULL);
    assert_folder(false, "link s s/notes.txt s/slice_00000.tif s/slice_00002 copy.tif ");

    sink *to = filled(&desc, NULL);
    test_write_file("s/slice_00007.tif", "another program's", 17);
    assert_false(to->commit(to));
    char *before = survey(true);
    assert_contains(before, "slice_00000.tif");
    assert_false(sink_open(&desc, &to));
    assert_contains(failure_message(), "'slice_00007.tif', which cleave-recon did not write");
    assert_folder(true, before);
    free(before);
}

static void a_folder_made_during_the_run_is_kept(void **state)
{
    (void)state;
    sink *to = filled(&(sink_desc){.path = "s", .shape = {1, 1, 1}, .voxel = 1}, NULL);
    assert_int_equal(mkdir("s", 0777), 0);
    test_write_file("s/notes.txt", "x", 1);
    assert_true(to->commit(to));
    assert_folder(false, "s s/notes.txt s/slice_00000.tif ");
}

static void what_cannot_be_written_is_refused_at_once(void **state)
{
    (void)state;
    test_write_file("file", "x", 1);
    assert_int_equal(mkdir("folder.tif", 0777), 0);
    static const char *const cases[][2] = {{"v.jpg", "its ending must be"},
                                           {"absent/v.npy", "No such file"},
                                           {"absent/slices", "No such file"},
                                           {"file", "Not a directory"},
                                           {"folder.tif", "Is a directory"},
                                           {"50%.mhd", "Use another name"},
                                           {"v.nrrd", "MiB free"},
                                           {"slices", "With --window"}};
    sink *to = NULL;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        sink_desc desc = small_volume(cases[i][0]);
        if (i >= 6)
            desc.shape[0] = desc.shape[1] = desc.shape[2] = 1 << 20;
        assert_false(sink_open(&desc, &to));
        assert_contains(failure_message(), cases[i][1]);
    }
    sink_desc desc = small_volume("slices");
    desc.picture = "absent/p.png";
    assert_false(sink_open(&desc, &to));
    assert_contains(failure_message(), "absent/p.png");
    assert_folder(false, "file folder.tif ");
}

static uint64_t cached_bytes(const char *path)
{
    int descriptor = open(path, O_RDONLY);
    size_t bytes = (size_t)lseek(descriptor, 0, SEEK_END), page = (size_t)sysconf(_SC_PAGESIZE);
    void *mapped = mmap(NULL, bytes, PROT_READ, MAP_SHARED, descriptor, 0);
    unsigned char *is_cached = malloc(bytes / page + 1);
    assert_int_equal(mincore(mapped, bytes, is_cached), 0);
    uint64_t cached = 0;
    for (size_t i = 0; i < bytes / page; i++)
        cached += is_cached[i] & 1 ? page : 0;
    free(is_cached);
    munmap(mapped, bytes);
    close(descriptor);
    return cached;
}

static void written_pages_do_not_pile_up(void **state)
{
    (void)state;
    struct statfs disk;
    assert_int_equal(statfs(".", &disk), 0);
    if (disk.f_type != EXT4_SUPER_MAGIC && disk.f_type != XFS_SUPER_MAGIC)
        skip(); /* others may keep pages for reasons of their own */
    sink *to = filled(&(sink_desc){.path = "v.npy", .shape = {1000, 1000, 10}, .voxel = 1}, NULL);
    uint64_t held_bytes = to->held_bytes;
    assert_true(to->commit(to));
    assert_in_range(held_bytes, cached_bytes("v.npy"), 20 << 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(all_files_appear_at_the_commit, enter_fresh_folder),
        cmocka_unit_test_setup(a_discarded_or_unfinished_volume_changes_nothing,
                               enter_fresh_folder),
        cmocka_unit_test_setup(a_full_disk_changes_nothing, enter_fresh_folder),
        cmocka_unit_test_setup(a_signal_changes_nothing, enter_fresh_folder),
        cmocka_unit_test_setup(new_slices_replace_ours_and_nothing_else, enter_fresh_folder),
        cmocka_unit_test_setup(a_folder_made_during_the_run_is_kept, enter_fresh_folder),
        cmocka_unit_test_setup(what_cannot_be_written_is_refused_at_once, enter_fresh_folder),
        cmocka_unit_test_setup(written_pages_do_not_pile_up, enter_fresh_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
