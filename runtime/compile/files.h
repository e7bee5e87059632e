/* Whole files and their paths. */
#ifndef COMPILE_FILES_H
#define COMPILE_FILES_H

#include "base/arena.h"

#include <cleave/status.h>

enum {
    MOST_FILE_BYTES = 256 << 20
};

typedef struct file_bytes {
    char *bytes; /* followed by a zero. The caller frees them */
    size_t count;
} file_bytes;

/* Reads a regular file of at most MOST_FILE_BYTES. Never waits on a pipe. */
cleave_status file_read(const char *path, file_bytes *file);

/* On failure errno says why. */
bool file_write_all(int descriptor, const void *bytes, size_t count);

bool is_regular_file(const char *path);

/* Links are left as they are: compilers look for headers beside a link, not beside its target. */
const char *path_absolute(arena *memory, const char *path);
/* With links resolved, or NULL if there is no such file. */
const char *path_real(arena *memory, const char *path);
/* The folder of an absolute path, with no slash at its end: "" for the root. */
const char *path_folder(arena *memory, const char *path);

#endif
