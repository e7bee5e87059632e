/* Output files that appear whole or not at all, and leave an earlier file alone until then. */
#ifndef COMMON_ATOMIC_FILE_H
#define COMMON_ATOMIC_FILE_H

#include "common/failure.h"

#include <limits.h>
#include <stdint.h>
#include <stdio.h>

typedef struct atomic_file {
    FILE *stream;
    const char *path;      /* as the caller gave it, who keeps it alive */
    char target[PATH_MAX]; /* with links followed; empty for a device or a pipe */
    char draft[PATH_MAX];  /* empty while the draft has no name */
} atomic_file;

/* Whether a file of about this size could be written, for asking before a long computation. */
bool atomic_file_check(const char *path, uint64_t bytes);

/* Whether two paths name one file, which need not exist yet. */
bool atomic_file_same(const char *a, const char *b);

/* Writes to `stream` need no checks of their own. A device or a pipe is written directly. */
bool atomic_file_open(const char *path, atomic_file *file);

/* Each of these closes the file. A commit that fails discards it. */
bool atomic_file_commit(atomic_file *file);
void atomic_file_discard(atomic_file *file);

#endif
