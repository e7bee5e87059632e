/* Runs the project's programs as a user does. */
#ifndef TESTS_SAMPLES_RUN_H
#define TESTS_SAMPLES_RUN_H

#include "support/testing.h"

/* By the latest run, on both of its streams. */
extern char printed[4096];

/* A path and its arguments. Gives the exit status, or -1 after a signal. */
#define RUN(...) run((const char *const[]){__VA_ARGS__, NULL})
int run(const char *const *words);

void assert_done(int status);

#endif
