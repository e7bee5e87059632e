/* Fields in NumPy's .npy files. An array of shape (ny, nx) is a field of shape {nx, ny}. */
#ifndef TESTS_SAMPLES_NPY_FIELD_H
#define TESTS_SAMPLES_NPY_FIELD_H

#include "common/field.h"

/* Takes floats, integers and booleans in either byte order, and converts them to float32. The array
 * must be in C order and have `rank` axes; 0 allows any number that a field can have. */
bool npy_read(const char *path, int rank, field *grid);

/* The file appears whole or not at all. */
bool npy_write(const char *path, const field *grid);

#endif
