#include "plan/state.h"

#include "base/numbers.h"
#include "plan/tiles.h"

#include <stdlib.h>
#include <string.h>

static uint64_t hash_contents(const state_table *table, const state_contents *contents)
{
    uint64_t hash = contents->record_count;
    for (uint32_t p = 0; p < table->partitions; p++)
        hash = region_hash(hash, contents->held[p]);
    for (size_t i = 0; i < contents->record_count; i++)
        hash = region_hash(hash_word(hash, contents->records[i].lane), contents->records[i].bytes);
    return hash;
}

static bool same_tiles(const tile_layout *a, const tile_layout *b)
{
    return a && b ? memcmp(a, b, sizeof *a) == 0 && tiles_cut_alike(a, b) : a == b;
}

static bool same_contents(const state_table *table, arena *scratch, const state_contents *a,
                          const state_contents *b)
{
    if (a->record_count != b->record_count || !same_tiles(a->tiles, b->tiles))
        return false;
    const bool needs_twins = table->needs_twins && !a->tiles;
    for (uint32_t p = 0; p < table->partitions; p++)
        if (!region_is_twin(a->held[p], b->held[p]) &&
            (needs_twins || !region_equal(scratch, a->held[p], b->held[p])))
            return false;
    for (size_t i = 0; i < a->record_count; i++) {
        const access_record *one = &a->records[i];
        const access_record *two = &b->records[i];
        if (one->memory != two->memory || one->lane != two->lane || one->write != two->write ||
            !region_equal(scratch, one->bytes, two->bytes))
            return false;
    }
    return true;
}

static void state_free(array_state *state)
{
    arena_release(&state->memory);
    free(state);
}

static array_state *state_create(uint32_t partitions, const state_contents *contents)
{
    array_state *state = calloc(1, sizeof *state);
    if (!state)
        return NULL;
    arena *memory = &state->memory;
    region *held = ARENA_NEW(memory, region, partitions);
    access_record *records =
        arena_copy(memory, contents->records, contents->record_count, sizeof *records);
    for (uint32_t p = 0; held && p < partitions; p++)
        held[p] = region_copy(memory, contents->held[p]);
    for (size_t i = 0; records && i < contents->record_count; i++)
        records[i].bytes = region_copy(memory, records[i].bytes);
    const tile_layout *tiles = contents->tiles ? arena_copy(memory, contents->tiles,
                                                            tiles_bytes(contents->tiles->parts), 1)
                                               : NULL;
    state->holders = hull_index_of(memory, contents->held, partitions);
    if (memory->failed) {
        state_free(state);
        return NULL;
    }
    state->contents = (state_contents){held, records, contents->record_count, tiles};
    return state;
}

array_state *state_intern(state_table *table, arena *scratch, const state_contents *contents)
{
    uint64_t hash = hash_contents(table, contents);
    array_state **bucket = &table->buckets[hash % STATE_BUCKETS];
    array_state *state = *bucket;
    while (state &&
           (state->hash != hash || !same_contents(table, scratch, &state->contents, contents)))
        state = state->next;
    if (scratch->failed)
        return NULL;
    if (state)
        return state_retain(state);

    state = state_create(table->partitions, contents);
    if (!state)
        return NULL;
    state->serial = ++table->serials;
    state->hash = hash;
    state->next = *bucket;
    *bucket = state;
    return state_retain(state);
}

array_state *state_retain(array_state *state)
{
    state->references++;
    return state;
}

void state_release(state_table *table, array_state *state)
{
    if (!state || --state->references)
        return;
    array_state **link = &table->buckets[state->hash % STATE_BUCKETS];
    while (*link != state)
        link = &(*link)->next;
    *link = state->next;
    state_free(state);
}
