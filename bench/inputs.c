#include "inputs.h"

#include "company.h"

#include <inttypes.h>
#include <string.h>

/* Leaves room for the threads that overhang the last block. */
static const uint64_t MOST_CELLS = INT32_MAX - 256;

bool noise_create(int rank, const uint64_t *shape, field *noise)
{
    *noise = (field){0};
    if (!company_succeeds(field_create(rank, shape, noise))) {
        field_destroy(noise);
        return false;
    }
    uint32_t seed = 1;
    for (uint64_t i = 0, count = field_count(noise); i < count; i++) {
        seed = seed * 1664525U + 1013904223U;
        noise->values[i] = (float)(seed >> 8) * 0x1p-24F;
    }
    return true;
}

bool plate_create(uint64_t width, uint64_t height, field *plate)
{
    if (width > MOST_CELLS / height)
        return FAILURE("a plate may have at most %" PRIu64 " cells", MOST_CELLS);
    return noise_create(2, (uint64_t[]){width, height}, plate);
}

bool fields_equal(const field *a, const field *b)
{
    return memcmp((void *)a->values, (void *)b->values, field_count(a) * sizeof(float)) == 0;
}
