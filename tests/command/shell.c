#include "command/shell.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

char shell_output[1 << 16], shell_errors[1 << 13];

void shell_simulate(const char *folder)
{
    const char *earlier = getenv("LD_LIBRARY_PATH");
    setenv("LD_LIBRARY_PATH", earlier ? formatted("%s:%s", folder, earlier) : folder, 1);
    unsetenv("SIM_MACHINE");
    unsetenv("CUDA_VISIBLE_DEVICES");
    unsetenv("CUDA_DEVICE_ORDER");
}

static void keep(const char *name, char *text, size_t room)
{
    char *contents = test_read_file(test_scratch_path(name), NULL);
    snprintf(text, room, "%s", contents);
    free(contents);
}

int shell(const char *line)
{
    static const char script[] = "cd \"$1\" && PATH=$2:$PATH && unset CLEAVE_DEVICES CLEAVE_LOG && "
                                 "eval \"$3\" >output 2>errors";
    const char *const words[] = {
        "sh", "-c", script, "sh", test_scratch_path("."), test_build_path("bin"), line, NULL};
    pid_t child = 0;
    int status = 0;
    assert_int_equal(posix_spawnp(&child, "sh", NULL, NULL, (char *const *)words, environ), 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    keep("output", shell_output, sizeof shell_output);
    keep("errors", shell_errors, sizeof shell_errors);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static void assert_status(const char *line, int wanted)
{
    int status = shell(line);
    if (status != wanted)
        fail_msg("%s\ngave %d, not %d:\n%s%s", line, status, wanted, shell_output, shell_errors);
}

void assert_runs(const char *line)
{
    assert_status(line, 0);
}

void assert_prints(const char *line, const char *output)
{
    assert_status(line, 0);
    assert_string_equal(shell_output, output);
}

void assert_fails(const char *line, int status, const char *words)
{
    assert_status(line, status);
    assert_contains(shell_errors, words);
}

long number_after(const char *text, const char *words)
{
    assert_contains(text, words);
    return strtol(strstr(text, words) + strlen(words), NULL, 10);
}

json_t *shell_json(const char *line)
{
    assert_status(line, 0);
    json_t *root = json_loads(shell_output, 0, NULL);
    assert_true(json_is_array(json_object_get(root, "devices")));
    return root;
}

json_t *gpu_field(const json_t *root, size_t index, const char *key)
{
    json_t *value = json_object_get(json_array_get(json_object_get(root, "devices"), index), key);
    if (!value)
        fail_msg("GPU %zu has no %s", index, key);
    return value;
}
