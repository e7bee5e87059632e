/* The most recently used plans, found by a key of words. Private to the planner. */
#ifndef PLAN_CACHE_H
#define PLAN_CACHE_H

#include "plan/plan.h"

typedef ARENA_LIST(uint64_t) plan_key;

/* What a footprint source said of some blocks. */
typedef struct footprint_answer {
    block_range blocks;
    const footprint *footprints; /* for each array */
} footprint_answer;

typedef ARENA_LIST(footprint_answer) answer_list;

typedef struct cache_entry {
    answer_list answers; /* that must still hold, if footprints may vary */
    plan *steps;
    /* The arrays' states after the plan, then before it. The latter are held so that they keep the
     * serials that the key names. */
    array_state **states;
    uint64_t *key;
    size_t key_words;
    uint64_t hash;
    size_t bytes;
    struct cache_entry *next_in_bucket, *newer, *older;
} cache_entry;

enum {
    CACHE_BUCKETS = 1024
};

typedef struct plan_cache {
    state_table *states;
    cache_entry *buckets[CACHE_BUCKETS];
    cache_entry *newest, *oldest;
    size_t count, bytes;
} plan_cache;

cache_entry *cache_find(plan_cache *cache, const plan_key *key);
/* Takes over the references to the plan and to `after`, also when it fails and returns NULL. */
cache_entry *cache_add(plan_cache *cache, const plan_key *key, plan *steps,
                       const plan_array *before, array_state *const *after);
void cache_remove(plan_cache *cache, cache_entry *entry);

#endif
