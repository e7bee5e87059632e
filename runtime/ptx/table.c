#include "ptx/table.h"

#include "base/numbers.h"

#include <string.h>

static ptx_table_entry **slot_for(const ptx_table *table, const void *key, size_t length,
                                  uint64_t hash)
{
    for (size_t i = hash;; i++) {
        ptx_table_entry **slot = &table->slots[i & (table->capacity - 1)];
        const ptx_table_entry *entry = *slot;
        if (!entry || (entry->hash == hash && entry->length == length &&
                       memcmp(entry->key, key, length) == 0))
            return slot;
    }
}

static bool grow(ptx_table *table, arena *memory)
{
    ptx_table larger = {.count = table->count, .capacity = max_u64(64, 2 * table->capacity)};
    larger.slots = ARENA_NEW(memory, ptx_table_entry *, larger.capacity);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < table->capacity; i++) {
        ptx_table_entry *entry = table->slots[i];
        if (entry)
            *slot_for(&larger, entry->key, entry->length, entry->hash) = entry;
    }
    *table = larger;
    return true;
}

void *ptx_table_find(const ptx_table *table, const void *key, size_t length)
{
    if (!table->count)
        return NULL;
    const ptx_table_entry *entry = *slot_for(table, key, length, hash_bytes(0, key, length));
    return entry ? entry->value : NULL;
}

ptx_table_entry *ptx_table_enter(ptx_table *table, arena *memory, const void *key, size_t length)
{
    if (memory->failed || (2 * table->count >= table->capacity && !grow(table, memory)))
        return NULL;
    uint64_t hash = hash_bytes(0, key, length);
    ptx_table_entry **slot = slot_for(table, key, length, hash);
    if (!*slot) {
        ptx_table_entry entry = {arena_text(memory, key, length), length, hash, NULL};
        *slot = arena_copy(memory, &entry, 1, sizeof entry);
        table->count += *slot != NULL;
    }
    return *slot;
}
