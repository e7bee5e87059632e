/* Compiled PTX on disk, one file for each key.
 *
 * An entry is written aside and renamed into place, and carries a checksum. So there are no locks:
 * jobs that race both compile, and an entry that is damaged is a miss. */
#ifndef COMPILE_CACHE_H
#define COMPILE_CACHE_H

#include "compile/digest.h"
#include "compile/files.h"
#include "compile/text.h"

#include <time.h>

/* The folder asked for, else the user's. NULL if there is none. */
const char *cache_folder(arena *memory, const char *asked);

/* A hit needs every file that the entry depends on to hold what it held then. */
bool cache_load(arena *memory, const char *folder, digest key, file_bytes *ptx);

/* Stores nothing if one of the dependencies has changed since `started`, or the disk refuses. */
void cache_store(arena *memory, const char *folder, digest key, const file_bytes *ptx,
                 const text_list *dependencies, struct timespec started);

/* Removes the entries that were used longest ago, and no other files, until the rest fit. */
void cache_trim(arena *memory, const char *folder, uint64_t most_bytes);

#endif
