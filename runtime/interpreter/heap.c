#include "interpreter/heap.h"

#include "base/numbers.h"
#include "interpreter/machine.h"

#include <stdlib.h>

enum {
    GRANULE_BYTES = 16
};

struct heap {
    uint8_t *bytes;
    uint32_t granules;
    /* For each granule, the bytes from its start to the end of its allocation; 0 if it is free. */
    uint32_t *remaining;
    uint32_t next; /* where the search for room goes on */
};

heap *heap_create(uint32_t bytes)
{
    heap *h = calloc(1, sizeof *h);
    if (!h)
        return NULL;
    h->granules = (uint32_t)divide_up(bytes, GRANULE_BYTES);
    h->bytes = calloc(h->granules, GRANULE_BYTES);
    h->remaining = calloc(h->granules, sizeof *h->remaining);
    if (h->bytes && h->remaining)
        return h;
    heap_destroy(h);
    return NULL;
}

void heap_destroy(heap *h)
{
    if (!h)
        return;
    free(h->bytes);
    free(h->remaining);
    free(h);
}

static bool find_room(const heap *h, uint32_t from, uint32_t count, uint32_t *first)
{
    for (uint32_t at = from, run = 0; at < h->granules; at++) {
        run = h->remaining[at] ? 0 : run + 1;
        if (run == count) {
            *first = at + 1 - count;
            return true;
        }
    }
    return false;
}

uint64_t heap_allocate(heap *h, uint64_t bytes)
{
    if (!bytes || bytes > (uint64_t)h->granules * GRANULE_BYTES)
        return 0;
    uint32_t count = (uint32_t)divide_up(bytes, GRANULE_BYTES), first;
    if (!find_room(h, h->next, count, &first) && !find_room(h, 0, count, &first))
        return 0;
    for (uint32_t i = 0; i < count; i++)
        h->remaining[first + i] = (uint32_t)bytes - i * GRANULE_BYTES;
    h->next = first + count;
    return address_of(memset(h->bytes + first * GRANULE_BYTES, POISON_BYTE, bytes));
}

bool heap_free(heap *h, uint64_t address)
{
    if (!heap_contains(h, address))
        return false;
    uint64_t offset = address - address_of(h->bytes), first = offset / GRANULE_BYTES;
    if (offset % GRANULE_BYTES || !h->remaining[first] ||
        (first && h->remaining[first - 1] > GRANULE_BYTES))
        return false;
    memset(&h->remaining[first], 0,
           divide_up(h->remaining[first], GRANULE_BYTES) * sizeof h->remaining[0]);
    return true;
}

bool heap_contains(const heap *h, uint64_t address)
{
    return h && address - address_of(h->bytes) < (uint64_t)h->granules * GRANULE_BYTES;
}

bool heap_is_allocated(const heap *h, uint64_t address, uint64_t bytes)
{
    uint64_t offset = address - address_of(h->bytes);
    return offset % GRANULE_BYTES + bytes <= h->remaining[offset / GRANULE_BYTES];
}
