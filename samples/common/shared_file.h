/* An output file that all ranks of a context write, each at its own offsets, and that appears whole
 * or not at all. With one rank it is an atomic_file. */
#ifndef COMMON_SHARED_FILE_H
#define COMMON_SHARED_FILE_H

#include "cli/atomic_file.h"

#include <cleave/cleave.h>

/* It must stay where it is while it is open. */
typedef struct shared_file {
    cleave_context *context;
    atomic_file own;
    uint64_t streamed; /* bytes, if it is a device or a pipe */
} shared_file;

/* Fails for a device or a pipe, which several ranks can neither read nor write. */
bool shared_file_check_kind(const char *path);

/* All ranks call it, and get the same answer. */
bool shared_file_open(cleave_context *context, const char *path, shared_file *file);

/* The same, for asking before a long computation. With one rank it leaves that to
 * atomic_file_check. */
bool shared_file_check(cleave_context *context, const char *path);

/* For any rank alone, and from any thread. A device or a pipe must be written in order. */
bool shared_file_write(shared_file *file, uint64_t offset, const void *bytes, size_t count);

/* All ranks call each of these, and get the same answer. Unless every rank has made its part, the
 * file is discarded and the failure is kept. Sealing is optional, and as for an atomic_file. */
bool shared_file_seal(shared_file *file, bool is_made);
bool shared_file_finish(shared_file *file, bool is_made);

/* For a failure that all ranks know of. Accepts a file that is zeroed or closed. */
void shared_file_discard(shared_file *file);

/* For drafts of other kinds. All ranks call it, and get the name of rank 0's. */
bool shared_draft_name(cleave_context *context, const draft *own, char name[DRAFT_NAME_BYTES]);
/* The failure of a rank that does not find that draft. */
bool shared_folder_is_missing(const char *path);

#endif
