#include "plan/cache.h"

#include "base/numbers.h"

#include <string.h>

static const size_t MOST_ENTRIES = 1024;
static const size_t MOST_BYTES = 64 * MIB;

static uint64_t hash_key(const plan_key *key)
{
    uint64_t hash = key->count;
    for (size_t i = 0; i < key->count; i++)
        hash = hash_word(hash, key->items[i]);
    return hash;
}

static void unlink_by_age(plan_cache *cache, const cache_entry *entry)
{
    *(entry->newer ? &entry->newer->older : &cache->newest) = entry->older;
    *(entry->older ? &entry->older->newer : &cache->oldest) = entry->newer;
}

static void link_as_newest(plan_cache *cache, cache_entry *entry)
{
    entry->newer = NULL;
    entry->older = cache->newest;
    *(cache->newest ? &cache->newest->newer : &cache->oldest) = entry;
    cache->newest = entry;
}

cache_entry *cache_find(plan_cache *cache, const plan_key *key)
{
    uint64_t hash = hash_key(key);
    cache_entry *entry = cache->buckets[hash % CACHE_BUCKETS];
    while (entry && (entry->hash != hash || entry->key_words != key->count ||
                     memcmp(entry->key, key->items, key->count * sizeof(uint64_t)) != 0))
        entry = entry->next_in_bucket;
    if (entry) {
        unlink_by_age(cache, entry);
        link_as_newest(cache, entry);
    }
    return entry;
}

void cache_remove(plan_cache *cache, cache_entry *entry)
{
    cache_entry **link = &cache->buckets[entry->hash % CACHE_BUCKETS];
    while (*link != entry)
        link = &(*link)->next_in_bucket;
    *link = entry->next_in_bucket;
    unlink_by_age(cache, entry);
    cache->count--;
    cache->bytes -= entry->bytes;
    for (uint32_t i = 0; i < 2 * entry->steps->array_count; i++)
        state_release(cache->states, entry->states[i]);
    plan_release(entry->steps);
}

cache_entry *cache_add(plan_cache *cache, const plan_key *key, plan *steps,
                       const plan_array *before, array_state *const *after)
{
    /* The entry lives in its plan's arena, and goes with it. */
    uint32_t arrays = steps->array_count;
    cache_entry *entry = ARENA_NEW(&steps->memory, cache_entry, 1);
    array_state **states = ARENA_NEW(&steps->memory, array_state *, 2 * (size_t)arrays);
    uint64_t *words = arena_copy(&steps->memory, key->items, key->count, sizeof *words);
    if (!entry || !states || !words) {
        for (uint32_t i = 0; i < arrays; i++)
            state_release(cache->states, after[i]);
        plan_release(steps);
        return NULL;
    }
    *entry = (cache_entry){.steps = steps,
                           .states = states,
                           .key = words,
                           .key_words = key->count,
                           .hash = hash_key(key),
                           .bytes = steps->memory.bytes};
    for (uint32_t i = 0; i < arrays; i++) {
        states[i] = after[i];
        states[arrays + i] = state_retain(before[i].state);
        entry->bytes += after[i]->memory.bytes;
    }
    while (cache->oldest &&
           (cache->count >= MOST_ENTRIES || cache->bytes + entry->bytes > MOST_BYTES))
        cache_remove(cache, cache->oldest);

    cache_entry **bucket = &cache->buckets[entry->hash % CACHE_BUCKETS];
    entry->next_in_bucket = *bucket;
    *bucket = entry;
    link_as_newest(cache, entry);
    cache->count++;
    cache->bytes += entry->bytes;
    return entry;
}
