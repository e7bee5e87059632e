/* Keeps one copy of each sum, formula and defined symbol. */
#include "infer/algebra.h"

struct intern_slot {
    uint64_t hash;
    void *item;
};

static bool grow(algebra *math, intern_table *table)
{
    size_t capacity = table->capacity ? 4 * table->capacity : 128;
    struct intern_slot *slots = ARENA_NEW(&math->memory, struct intern_slot, capacity);
    if (!slots)
        return false;
    for (size_t i = 0; i < table->capacity; i++) {
        size_t at = table->slots[i].hash & (capacity - 1);
        while (table->slots[i].item && slots[at].item)
            at = (at + 1) & (capacity - 1);
        if (table->slots[i].item)
            slots[at] = table->slots[i];
    }
    table->slots = slots;
    table->capacity = capacity;
    return true;
}

void *intern(algebra *math, intern_table *table, uint64_t hash, const void *item, size_t bytes,
             bool (*same)(const void *a, const void *b), bool *is_new)
{
    if (2 * table->count >= table->capacity && !grow(math, table))
        return NULL;
    size_t at = hash & (table->capacity - 1);
    for (; table->slots[at].item; at = (at + 1) & (table->capacity - 1))
        if (table->slots[at].hash == hash && same(table->slots[at].item, item))
            return table->slots[at].item;
    table->slots[at] = (struct intern_slot){hash, arena_copy(&math->memory, item, 1, bytes)};
    table->count++;
    *is_new = true;
    return table->slots[at].item;
}
