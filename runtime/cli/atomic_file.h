/* Output files that appear whole or not at all, and leave an earlier file alone until then. */
#ifndef CLI_ATOMIC_FILE_H
#define CLI_ATOMIC_FILE_H

#include "cli/drafts.h"
#include "cli/failure.h"

#include <limits.h>
#include <stdint.h>
#include <stdio.h>

/* It must stay where it is while it is open. */
typedef struct atomic_file {
    FILE *stream;
    const char *path;      /* as the caller gave it, who keeps it alive */
    char target[PATH_MAX]; /* with links followed; empty for a device or a pipe */
    draft draft;
} atomic_file;

/* Whether a file of about this size could be written, for asking before a long computation. */
bool atomic_file_check(const char *path, uint64_t bytes);

/* Whether it is a device or a pipe. */
bool path_is_stream(const char *path);

/* Whether two paths name one file, which need not exist yet. */
bool atomic_file_same(const char *a, const char *b);

/* Writes to `stream` need no checks of their own. A device or a pipe is written directly. */
bool atomic_file_open(const char *path, atomic_file *file);

/* The same with a draft that has a name, by which other processes can join it. They seal it and
 * discard it, and only its opener commits it. A failure to join also sets errno. */
bool atomic_file_open_named(const char *path, atomic_file *file);
bool atomic_file_join(const char *path, const char *name, atomic_file *file);

/* Does all of a commit that a full disk can stop, so that several files can be committed together.
 * If it fails, the file is discarded. */
bool atomic_file_seal(atomic_file *file);

/* Each of these closes the file. A commit that fails discards it. A discard accepts a file that is
 * zeroed or closed. */
bool atomic_file_commit(atomic_file *file);
void atomic_file_discard(atomic_file *file);

/* Commits the file if its contents were made, and otherwise discards it and keeps that failure. */
bool atomic_file_finish(atomic_file *file, bool is_made);

/* For large writes, which should stop at the first failure. */
bool atomic_file_write(atomic_file *file, const void *bytes, size_t count);

/* As realpath, but the file itself need not exist. A failure sets errno. */
bool atomic_file_resolve(const char *path, char target[PATH_MAX]);

/* Each of these is a failure whose sentence names the path, the second only if `bytes` don't fit on
 * the descriptor's disk. */
bool cannot_write(const char *path, int error);
bool disk_has_room(int descriptor, const char *path, uint64_t bytes);

#endif
