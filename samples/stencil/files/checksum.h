/* XXH64, with a seed of 0, of bytes that come in parts. */
#ifndef STENCIL_FILES_CHECKSUM_H
#define STENCIL_FILES_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/* Room for xxHash's state, which only checksum.c sees. */
typedef struct checksum {
    uint64_t state[16];
} checksum;

checksum checksum_start(void);
void checksum_add(checksum *sum, const void *bytes, size_t count);
uint64_t checksum_value(const checksum *sum);

uint64_t checksum_of(const void *bytes, size_t count);

#endif
