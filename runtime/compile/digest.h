/* 128-bit hashes, for cache keys and checksums. */
#ifndef COMPILE_DIGEST_H
#define COMPILE_DIGEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct digest {
    uint64_t low, high;
} digest;

digest digest_of(const void *bytes, size_t count);

/* Folds in one field. The order of fields and their boundaries count. */
void digest_add(digest *sum, const void *bytes, size_t count);
/* NULL counts as the empty text. */
void digest_add_text(digest *sum, const char *text);

static inline bool digest_equal(digest a, digest b)
{
    return a.low == b.low && a.high == b.high;
}

#endif
