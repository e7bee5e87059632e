/* What the tests of cleave-stencil share. */
#ifndef TESTS_STENCIL_FILES_H
#define TESTS_STENCIL_FILES_H

#include "stencil/outcomes.h"

/* `type` is such as "<f8", and `shape` such as "2, 3". */
void write_npy(const char *path, const char *type, bool is_fortran, const char *shape,
               const void *values, size_t bytes);

/* The file must have this shape, written as above, and values of this size. The caller frees them.
 */
double *read_npy(const char *path, const char *shape, size_t value_bytes);

#endif
