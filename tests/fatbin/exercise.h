#ifndef TESTS_FATBIN_EXERCISE_H
#define TESTS_FATBIN_EXERCISE_H

#include "fatbin/bytes.h"

/* Gives any bytes to the whole reader, as an ELF object and as fat binaries end to end. Returns
 * NULL, or the promise that was broken. Sets `has_kernels` if any were found. */
const char *exercise(byte_view bytes, bool *has_kernels);

#endif
