/* .npy files with any header and contents, written without the programs' own code. */
#ifndef TESTS_SAMPLES_NPY_BYTES_H
#define TESTS_SAMPLES_NPY_BYTES_H

#include <stdbool.h>
#include <stddef.h>

/* `type` is such as "<f8", and `shape` such as "2, 3". The header takes 128 bytes. */
void write_npy_bytes(const char *path, const char *type, bool is_fortran, const char *shape,
                     const void *bytes, size_t count);

#endif
