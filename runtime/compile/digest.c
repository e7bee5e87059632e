#include "compile/digest.h"

#include <string.h>

/* The analyser would spend minutes inside the hash function, so it sees only the declarations. */
#ifndef __clang_analyzer__
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

digest digest_of(const void *bytes, size_t count)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, count);
    return (digest){hash.low64, hash.high64};
}

void digest_add(digest *sum, const void *bytes, size_t count)
{
    digest pair[2] = {*sum, digest_of(bytes, count)};
    *sum = digest_of(pair, sizeof pair);
}

void digest_add_text(digest *sum, const char *text)
{
    digest_add(sum, text ? text : "", text ? strlen(text) : 0);
}
