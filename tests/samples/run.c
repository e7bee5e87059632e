#include "samples/run.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

char printed[4096];

int run(const char *const *words)
{
    const char *log = test_scratch_path("printed");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 1, log, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&actions, 1, 2);
    pid_t child = 0;
    int status = 0;
    assert_int_equal(posix_spawn(&child, words[0], &actions, NULL, (char *const *)words, environ),
                     0);
    posix_spawn_file_actions_destroy(&actions);
    assert_int_equal(waitpid(child, &status, 0), child);
    char *text = test_read_file(log, NULL);
    snprintf(printed, sizeof printed, "%s", text);
    free(text);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

void assert_done(int status)
{
    if (status != 0)
        fail_msg("exit status %d: %s", status, printed);
}
