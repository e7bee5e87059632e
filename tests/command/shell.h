/* Runs shell lines in which `cleave` is the program under test. */
#ifndef TESTS_COMMAND_SHELL_H
#define TESTS_COMMAND_SHELL_H

#include "support/testing.h"

#include <jansson.h>

/* Of the latest line. */
extern char shell_output[1 << 16], shell_errors[1 << 13];

/* From now on programs take the simulated library in this folder, and its default machine. */
void shell_simulate(const char *folder);

/* Gives the exit status. The line runs in a scratch folder, without the caller's selectors. */
int shell(const char *line);

/* The line must succeed. */
void assert_runs(const char *line);
void assert_prints(const char *line, const char *output);
void assert_fails(const char *line, int status, const char *words);

/* The number that follows these words, which must be there. */
long number_after(const char *text, const char *words);

/* The caller releases it. */
json_t *shell_json(const char *line);
/* A field of an item of its "devices". */
json_t *gpu_field(const json_t *root, size_t index, const char *key);

#endif
