/* Kernels that know nothing of cleave, launched with <<<>>> on a cudaStream_t. */
#ifndef TESTS_TILES_PLAIN_KERNELS_H
#define TESTS_TILES_PLAIN_KERNELS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Keeps one thread busy for some milliseconds. */
void plain_spin(void *stream);
/* to[i] = from[i] + amount, on bytes. */
void plain_add(void *stream, void *to, const void *from, size_t count, unsigned amount);

#ifdef __cplusplus
}
#endif

#endif
