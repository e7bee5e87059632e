#include "ptx/facts.h"

#include <string.h>

static uint64_t key_of(fact item)
{
    return (uint64_t)item.kind << 48 | (uint64_t)item.origin << 40 | (uint64_t)item.doubt << 32 |
           item.id;
}

static bool widen(fact *known, fact item)
{
    bool changed = item.clean_bits < known->clean_bits;
    if (changed)
        known->clean_bits = item.clean_bits;
    if (!known->varies && (item.varies || item.value != known->value)) {
        known->varies = true;
        known->value = item.value < known->value ? item.value : known->value;
        changed = true;
    }
    return changed;
}

bool fact_set_add(fact_set *set, arena *memory, fact item)
{
    uint64_t key = key_of(item);
    size_t low = 0;
    for (size_t high = set->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (key_of(set->items[middle]) < key)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < set->count && key_of(set->items[low]) == key)
        return widen(&set->items[low], item);

    size_t count = set->count;
    ARENA_PUSH(memory, set, item);
    if (set->count == count)
        return false;
    memmove(set->items + low + 1, set->items + low, (count - low) * sizeof item);
    set->items[low] = item;
    return true;
}
