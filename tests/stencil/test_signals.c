/* Runs that are stopped by a signal. */
#include "command/shell.h"
#include "stencil/files.h"
#include "stencil/files/checkpoint.h"

#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define PLATE "heat2d --devices cpu:2 "
#define SAVED "it's saved"

/* Starts a run that would never end, and returns once it has written a checkpoint. */
static pid_t start_endless_run(const char *interval)
{
    unlink(SAVED);
    const char *line = formatted("exec \"$0\" " PLATE "--size 24x16 --steps 1000000000000 --output "
                                 "never.npy --checkpoint \"$1\" --checkpoint-every %s 2>said",
                                 interval);
    const char *const words[] = {"sh",  "-c", line, test_build_path("bin/cleave-stencil"),
                                 SAVED, NULL};
    signal(SIGINT, SIG_DFL); /* a shell's background jobs start with it ignored */
    pid_t child = 0;
    assert_int_equal(posix_spawnp(&child, "sh", NULL, NULL, (char *const *)words, environ), 0);
    while (access(SAVED, F_OK) != 0) {
        assert_int_equal(waitpid(child, NULL, WNOHANG), 0);
        poll(NULL, 0, 1);
    }
    return child;
}

static int ending_of(pid_t child)
{
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status));
    assert_prints("ls -A | grep -c -e never -e unfinished || true", "0\n");
    return WTERMSIG(status);
}

/* Returns the step that it was at. */
static uint64_t assert_checkpoint_is_sound(void)
{
    checkpoint stored;
    assert_succeeds(checkpoint_open(SAVED, &stored));
    const uint64_t step = stored.header.steps_done;
    assert_int_equal(stored.header.record.steps_wanted, 1000000000000);
    checkpoint_close(&stored);
    assert_runs(formatted("cleave-stencil " PLATE "--resume \"" SAVED "\" --output resumed.npy "
                          "--steps %" PRIu64,
                          step + 3));
    assert_runs(formatted(
        "cleave-stencil " PLATE "--size 24x16 --output whole.npy --steps %" PRIu64, step + 3));
    assert_runs("cmp whole.npy resumed.npy");
    return step;
}

static void a_signal_saves_the_run_and_says_how_to_go_on(void **state)
{
    (void)state;
    static const struct {
        int ending;
        const char *interval;
    } cases[] = {{SIGTERM, "7"}, {SIGINT, "0.01s"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const pid_t child = start_endless_run(cases[i].interval);
        kill(child, cases[i].ending);
        assert_int_equal(ending_of(child), cases[i].ending);
        assert_fails("cleave-stencil " PLATE "--checkpoint \"" SAVED "\"", 1, "an unfinished run");
        const uint64_t step = assert_checkpoint_is_sound();
        char *said = test_read_file("said", NULL);
        assert_contains(said, formatted("stopped at step %" PRIu64 " of ", step));
        assert_contains(said,
                        " heat2d --resume 'it'\\''s saved' --devices cpu:2 --output never.npy");
        free(said);
    }
}

static void a_second_signal_ends_it_at_once_and_harms_nothing(void **state)
{
    (void)state;
    const pid_t child = start_endless_run("1");
    /* While it is stopped, both wait for it. */
    kill(child, SIGSTOP);
    assert_int_equal(waitpid(child, NULL, WUNTRACED), child);
    kill(child, SIGINT);
    kill(child, SIGTERM);
    kill(child, SIGCONT);
    const int ending = ending_of(child);
    assert_true(ending == SIGINT || ending == SIGTERM);
    assert_prints("cat said", "");
    assert_checkpoint_is_sound();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_signal_saves_the_run_and_says_how_to_go_on),
        cmocka_unit_test(a_second_signal_ends_it_at_once_and_harms_nothing),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, NULL);
}
