#include "cases/program_process.h"

#include "cli/program_files.h"
#include "common/wall_clock.h"
#include "companions.h"
#include "scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_cleave(const char *name, const char *path, void *unused)
{
    (void)path;
    (void)unused;
    return strncmp(name, "libcleave.so", strlen("libcleave.so")) == 0;
}

bool program_prepare(const program_options *wish, program_start *start)
{
    *start = (program_start){.wish = wish};
    int error = program_find(wish->words[0], start->path);
    if (error)
        return FAILURE("cannot run %s: %s", wish->words[0], strerror(error));
    struct stat input;
    if (stat(wish->input, &input) != 0 || access(wish->input, R_OK) != 0)
        return FAILURE("cannot read %s: %s", wish->input, strerror(errno));
    if (S_ISFIFO(input.st_mode) || S_ISDIR(input.st_mode))
        return FAILURE("--input must be a file, since every run reads it anew");
    start->uses_library = wish->way ? strcmp(wish->way, "library") == 0
                                    : program_any_library(start->path, is_cleave, NULL);
    return true;
}

static int spawn(const char *path, char *const *words, int input, const program_run *run,
                 pid_t *child)
{
    posix_spawn_file_actions_t files;
    int error = posix_spawn_file_actions_init(&files);
    if (error)
        return error;
    error = posix_spawn_file_actions_adddup2(&files, fileno(run->output), STDOUT_FILENO);
    if (!error)
        error = posix_spawn_file_actions_adddup2(&files, fileno(run->errors), STDERR_FILENO);
    if (!error)
        error = posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    if (!error)
        error = posix_spawn(child, path, &files, NULL, words, environ);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

/* Outputs that a full disk has cut short at the same place would agree. */
static bool has_room_left(FILE *file)
{
    static const char block[BUFSIZ];
    int descriptor = fileno(file);
    off_t size = lseek(descriptor, 0, SEEK_END);
    bool has_room = pwrite(descriptor, block, sizeof block, size) == sizeof block &&
                    ftruncate(descriptor, size) == 0;
    rewind(file);
    return has_room || FAILURE("%s has no room for its output; TMPDIR can name another folder",
                               scratch_folder());
}

static volatile sig_atomic_t running_child;

static void end_with_the_child(int number)
{
    if (running_child)
        kill(running_child, number);
    raise(number);
}

/* A terminal signals the child too, but `kill` and job schedulers may signal only this process. */
static bool wait_for(pid_t child, int *status)
{
    struct sigaction before,
        ending = {.sa_handler = end_with_the_child, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGTERM, NULL, &before);
    if (before.sa_handler == SIG_DFL)
        sigaction(SIGTERM, &ending, NULL);
    running_child = child;
    bool has_ended = waitpid(child, status, 0) == child;
    running_child = 0;
    return has_ended;
}

static bool time_process(const char *path, char *const *words, const char *input, program_run *run)
{
    int descriptor = open(input, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return FAILURE("cannot read %s: %s", input, strerror(errno));
    pid_t child = 0;
    double start = wall_seconds();
    int error = spawn(path, words, descriptor, run, &child);
    close(descriptor);
    if (error)
        return FAILURE("cannot run %s: %s", path, strerror(error));
    if (!wait_for(child, &run->status))
        return FAILURE("cannot wait for %s: %s", path, strerror(errno));
    run->seconds = wall_seconds() - start;
    return has_room_left(run->output) && has_room_left(run->errors);
}

static bool time_under_cleave(const program_options *wish, program_run *run)
{
    char cleave[PATH_MAX], report[PATH_MAX];
    if (!find_cleave_command(cleave))
        return FAILURE("cannot find the cleave command");
    if (!scratch_create(&run->report) || !scratch_path(run->report, report))
        return false;
    const char *const own[] = {cleave, "run", "--quiet", "--report", report, "--"};
    const size_t own_count = sizeof own / sizeof *own;
    size_t count = 0;
    while (wish->words[count])
        count++;
    char **words = calloc(own_count + count + 1, sizeof *words);
    if (!words)
        return FAILURE("out of memory");
    memcpy(words, own, sizeof own);
    memcpy(words + own_count, wish->words, count * sizeof *words);
    bool timed = time_process(cleave, words, wish->input, run);
    free(words);
    return timed;
}

bool program_execute(const program_start *start, const char *selector, program_run *run)
{
    const program_options *wish = start->wish;
    *run = (program_run){0};
    if (!scratch_create(&run->output) || !scratch_create(&run->errors))
        return false;
    if (setenv("CLEAVE_DEVICES", selector, 1) != 0)
        return FAILURE("cannot set up a run: %s", strerror(errno));
    return start->uses_library ? time_process(start->path, wish->words, wish->input, run)
                               : time_under_cleave(wish, run);
}

void program_release(program_run *run)
{
    FILE *files[] = {run->output, run->errors, run->report};
    for (size_t i = 0; i < sizeof files / sizeof(FILE *); i++)
        if (files[i])
            fclose(files[i]);
    *run = (program_run){0};
}
