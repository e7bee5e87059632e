#include "inputs.h"

#include <stdio.h>

bool noise_create(int rank, const uint64_t *shape, field *noise)
{
    if (!field_create(rank, shape, noise))
        return false;
    uint32_t seed = 1;
    for (uint64_t i = 0; i < field_count(noise); i++) {
        seed = seed * 1664525U + 1013904223U;
        noise->values[i] = (float)(seed >> 8) * 0x1p-24F;
    }
    return true;
}

bool fields_equal(const field *a, const field *b)
{
    return memcmp((void *)a->values, (void *)b->values, field_count(a) * sizeof(float)) == 0;
}

bool contexts_create(const char *devices, cleave_route transfers, cleave_context **one,
                     cleave_context **split)
{
    cleave_context_desc desc = {.devices = devices ? devices : "share:8", .transfers = transfers};
    cleave_partition_info first;
    if (!SUCCEEDS(cleave_context_create(&desc, split)) ||
        !SUCCEEDS(cleave_context_partition(*split, 0, &first)))
        return false;
    char selector[16] = "cpu:1";
    if (first.cuda_device >= 0)
        snprintf(selector, sizeof selector, "%d", first.cuda_device);
    return SUCCEEDS(cleave_context_create(&(cleave_context_desc){.devices = selector}, one));
}
