/* A NumPy .npy file that is read from start to end, so it may be a pipe. */
#ifndef COMMON_NPY_FILE_H
#define COMMON_NPY_FILE_H

#include "common/npy_header.h"

typedef struct npy_file {
    const char *path; /* as the caller gave it, who keeps it alive */
    FILE *stream;
    npy_header header;
    uint64_t shape[FIELD_MAX_RANK]; /* in a field's order */
    uint64_t values_read;
} npy_file;

/* The array must have `rank` axes; 0 allows any number that a field can have. */
bool npy_file_open(const char *path, int rank, npy_file *file);

/* Accepts a file that is zeroed or closed. */
void npy_file_close(npy_file *file);

/* The next values in the file's own order, as doubles or else as floats. */
bool npy_file_read(npy_file *file, size_t count, bool as_doubles, void *values);

/* Makes the value with this index the next. In a pipe it must be that already. */
bool npy_file_seek(npy_file *file, uint64_t index);

typedef struct shape_words {
    char text[128];
} shape_words;

/* As NumPy has it, without the brackets. */
shape_words npy_shape_in_words(const npy_header *header);

#endif
