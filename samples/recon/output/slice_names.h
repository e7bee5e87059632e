/* Which files of a folder are slices of ours, and how one set of them replaces another. Folders are
 * given as descriptors, and `path` is for a failure's sentence. */
#ifndef RECON_OUTPUT_SLICE_NAMES_H
#define RECON_OUTPUT_SLICE_NAMES_H

#include "cli/failure.h"

#include <stdint.h>

typedef struct file_name {
    char text[32];
} file_name;

file_name slice_name(uint32_t slice);

/* Refuses a folder with a file that is named like a slice, but is another program's. */
bool slices_check_replaceable(int folder, const char *path);

/* Moves the earlier slices out of `target` into `drafts`, and `count` new ones the other way. A
 * failure moves them back. */
bool slices_replace(int target, int drafts, uint32_t count, const char *path);

#endif
