#include "exec/replay/turn_table.h"

#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

static void add_word(arena *memory, call_key *key, uint64_t word)
{
    ARENA_PUSH(memory, &key->words, word);
    key->hash = hash_word(key->hash, word);
}

static void add_kernel(arena *memory, call_key *key, const kernel_call *kernel)
{
    add_word(memory, key, address_of(kernel->kernels));
    add_word(memory, key, (uint64_t)kernel->shared_bytes << 32 | kernel->relocation_count);
    for (int axis = 0; axis < 3; axis++)
        add_word(memory, key, (uint64_t)kernel->grid[axis] << 32 | kernel->block[axis]);
    for (size_t i = 0; i < kernel->relocation_count; i++)
        add_word(memory, key,
                 (uint64_t)kernel->relocations[i].offset << 32 | kernel->relocations[i].array);
    for (size_t i = 0; i < kernel->adapt_key_words; i++)
        add_word(memory, key, kernel->adapt_key[i]);
}

static void add_element(arena *memory, call_key *key, const unsigned char *element, uint64_t bytes)
{
    add_word(memory, key, bytes);
    for (uint64_t at = 0; at < bytes; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, element + at, min_u64(bytes - at, sizeof word));
        add_word(memory, key, word);
    }
}

call_key call_key_of(arena *memory, const exec_call *call)
{
    call_key key = {0};
    add_word(memory, &key, call->decided.steps->serial);
    for (uint32_t i = 0; i < call->decided.steps->array_count; i++)
        add_word(memory, &key, call->arrays[i]->storage_serial);
    if (call->kernel)
        add_kernel(memory, &key, call->kernel);
    if (call->reduction)
        add_word(memory, &key, (uint64_t)call->reduction->operation << 32 | call->reduction->type);
    if (call->element)
        add_element(memory, &key, call->element, fill_element_bytes(call));
    return key;
}

known_call *turn_table_find(turn_table *table, const call_key *key)
{
    known_call *entry = table->buckets[key->hash % TURN_BUCKETS];
    while (entry &&
           (entry->hash != key->hash || entry->key_words != key->words.count ||
            memcmp(entry->key, key->words.items, entry->key_words * sizeof(uint64_t)) != 0))
        entry = entry->next;
    table->lookups++;
    if (entry)
        entry->last_lookup = table->lookups;
    return entry;
}

known_call *turn_table_add(turn_table *table, const call_key *key)
{
    size_t bytes = key->words.count * sizeof(uint64_t);
    known_call *entry = calloc(1, sizeof *entry + bytes);
    if (!entry)
        return NULL;
    known_call **bucket = &table->buckets[key->hash % TURN_BUCKETS];
    entry->next = *bucket;
    entry->what.serial = entry->last_lookup = table->lookups;
    entry->hash = key->hash;
    entry->key_words = key->words.count;
    memcpy(entry->key, key->words.items, bytes);
    table->count++;
    return *bucket = entry;
}

known_call *turn_table_take_idle(turn_table *table, uint64_t lookups)
{
    known_call *taken = NULL;
    for (size_t i = 0; table->count && i < TURN_BUCKETS; i++) {
        for (known_call **link = &table->buckets[i]; *link;) {
            known_call *entry = *link;
            if (table->lookups - entry->last_lookup < lookups ||
                !mark_is_done(entry->what.latest_end)) {
                link = &entry->next;
                continue;
            }
            *link = entry->next;
            entry->next = taken;
            taken = entry;
            table->count--;
        }
    }
    return taken;
}
