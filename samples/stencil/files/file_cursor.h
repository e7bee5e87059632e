/* Writes a shared file from start to end. All ranks make each call and get the same answer: the
 * first writes what is small, and each its share of an array. */
#ifndef STENCIL_FILES_FILE_CURSOR_H
#define STENCIL_FILES_FILE_CURSOR_H

#include "common/shared_file.h"
#include "stencil/solver/problem.h"

typedef struct file_cursor {
    shared_file file;
    uint64_t offset;
} file_cursor;

bool file_cursor_write(file_cursor *cursor, const void *bytes, size_t count);

/* `sum`, which may be NULL, gets the array's checksum. */
bool file_cursor_write_field(file_cursor *cursor, const problem *posed, cleave_array *array,
                             uint64_t *sum);

#endif
