/* What the tests of cleave-stencil share. */
#ifndef TESTS_STENCIL_FILES_H
#define TESTS_STENCIL_FILES_H

#include "samples/npy_bytes.h"
#include "stencil/outcomes.h"

/* The file must have a shape such as "2, 3", and values of this size. The caller frees them. */
double *read_npy(const char *path, const char *shape, size_t value_bytes);

#endif
