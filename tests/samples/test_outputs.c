/* Output files: whole or absent. */
#include "cli/atomic_file.h"
#include "samples/npy_field.h"
#include "support/testing.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static void assert_text(const char *path, const char *expected)
{
    char *text = test_read_file(path, NULL);
    assert_string_equal(text, expected);
    free(text);
}

static void assert_no_drafts(void)
{
    glob_t found = {0};
    assert_int_equal(glob(".[!.]*", 0, NULL, &found), GLOB_NOMATCH);
    globfree(&found);
}

static void a_file_changes_only_at_the_commit(void **state)
{
    (void)state;
    test_write_file("file", "old", 3);
    assert_int_equal(chmod("file", 0640) | symlink("file", "link"), 0);
    atomic_file file;
    assert_true(atomic_file_open("link", &file));
    fputs("dropped", file.stream);
    atomic_file_discard(&file);

    assert_true(atomic_file_open("link", &file));
    fputs("new", file.stream);
    fflush(file.stream);
    assert_text("file", "old");
    assert_true(atomic_file_commit(&file));
    assert_text("file", "new");
    struct stat info;
    assert_int_equal(stat("file", &info), 0);
    assert_int_equal(info.st_mode & 0777, 0640);
    assert_no_drafts();
}

static void a_write_that_fails_keeps_the_earlier_file(void **state)
{
    (void)state;
    field grid;
    assert_true(field_create(2, (uint64_t[]){200, 200}, &grid));
    test_write_file("earlier", "old", 3);

    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max}), 0);
    bool written = npy_write("earlier", &grid);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_false(written);
    assert_contains(failure_message(), "cannot write 'earlier': File too large");
    assert_text("earlier", "old");
    assert_no_drafts();
    field_destroy(&grid);
}

static void a_pipe_is_written_and_not_replaced(void **state)
{
    (void)state;
    assert_int_equal(mkfifo("pipe", 0600), 0);
    assert_true(atomic_file_check("pipe", 1));
    int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    atomic_file file;
    assert_true(atomic_file_open("pipe", &file));
    fputs("text", file.stream);
    assert_true(atomic_file_commit(&file));
    char text[8] = "";
    assert_int_equal(read(reader, text, sizeof text), 4);
    assert_string_equal(text, "text");
    close(reader);
}

static void paths_are_judged_in_advance(void **state)
{
    (void)state;
    assert_true(atomic_file_check("fresh", 1));
    assert_int_not_equal(access("fresh", F_OK), 0);
    assert_false(atomic_file_check("absent/file", 1));
    assert_contains(failure_message(), "cannot write 'absent/file': No such file");
    assert_false(atomic_file_check(".", 1));
    assert_contains(failure_message(), "Is a directory");
    assert_false(atomic_file_check("fresh", UINT64_MAX));
    assert_contains(failure_message(), "MiB free");
    assert_true(atomic_file_same("fresh", "./fresh"));
    assert_false(atomic_file_same("fresh", "other"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_changes_only_at_the_commit),
        cmocka_unit_test(a_write_that_fails_keeps_the_earlier_file),
        cmocka_unit_test(a_pipe_is_written_and_not_replaced),
        cmocka_unit_test(paths_are_judged_in_advance),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, NULL);
}
