/* A run of an example program, alone or under `cleave run`. */
#ifndef BENCH_CASES_RUN_PROCESS_H
#define BENCH_CASES_RUN_PROCESS_H

#include "cli/failure.h"

#include <stdio.h>
#include <sys/types.h>

typedef struct process {
    const char *name;
    const char *devices; /* NULL for the program alone, */
    const char *uuid;    /* which then runs on this GPU */
    bool is_staged;
    /* NULL for the defaults, at which it checks itself against the host. Otherwise it runs in its
     * `time` mode, and stops before and after its loop. */
    const char *size, *steps;

    pid_t id;
    FILE *output;
    /* After process_finish. */
    char checksum[17];
    double loop_seconds;
} process;

bool process_start(process *run);
/* Returns when it next stops. */
bool process_await_stop(process *run);
void process_resume(const process *run);
/* Waits for its end, and fails unless it says "ok". */
bool process_finish(process *run);
/* Kills it, if it is still there. */
void process_discard(process *run);

#endif
