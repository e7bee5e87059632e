#include "stencil/files/checksum.h"

#include <string.h>

/* The analyser would spend minutes inside the hash function, so it sees only the declarations. */
#ifdef __clang_analyzer__
#define XXH_STATIC_LINKING_ONLY
#else
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

_Static_assert(sizeof(XXH64_state_t) <= sizeof(checksum), "xxHash's state must fit");

checksum checksum_start(void)
{
    XXH64_state_t state;
    XXH64_reset(&state, 0);
    checksum sum = {{0}};
    memcpy(sum.state, &state, sizeof state);
    return sum;
}

void checksum_add(checksum *sum, const void *bytes, size_t count)
{
    XXH64_state_t state;
    memcpy(&state, sum->state, sizeof state);
    XXH64_update(&state, bytes, count);
    memcpy(sum->state, &state, sizeof state);
}

uint64_t checksum_value(const checksum *sum)
{
    XXH64_state_t state;
    memcpy(&state, sum->state, sizeof state);
    return XXH64_digest(&state);
}

uint64_t checksum_of(const void *bytes, size_t count)
{
    return XXH64(bytes, count, 0);
}
