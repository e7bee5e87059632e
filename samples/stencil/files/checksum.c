#include "stencil/files/checksum.h"

#include <string.h>

/* The analyser would spend minutes inside the hash function, so it sees only the declarations. */
#ifdef __clang_analyzer__
#define XXH_STATIC_LINKING_ONLY
#else
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

uint64_t checksum_of(const void *bytes, size_t count)
{
    return XXH64(bytes, count, 0);
}

/* SplitMix64's output for a seed and a place. No two seeds give the same at one place. */
static uint64_t scramble(uint64_t seed, uint64_t place)
{
    uint64_t bits = seed + (place + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

static uint64_t bits_of(const slab *part, size_t index)
{
    const char *value = (const char *)part->values + index * part->value_bytes;
    uint64_t wide = 0;
    uint32_t narrow = 0;
    if (holds_doubles(part))
        memcpy(&wide, value, sizeof wide);
    else
        memcpy(&narrow, value, sizeof narrow);
    return wide | narrow;
}

uint64_t checksum_of_slab(const slab *part)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < part->cells; i++)
        sum += scramble(bits_of(part, i), part->first_cell + i);
    return sum;
}
