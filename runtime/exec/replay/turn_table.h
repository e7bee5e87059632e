/* Recognises the calls that recur, and keeps their turns. */
#ifndef EXEC_REPLAY_TURN_TABLE_H
#define EXEC_REPLAY_TURN_TABLE_H

#include "exec/replay/sightings.h"
#include "exec/replay/turn.h"

enum {
    TURN_BUCKETS = 1024
};

/* Equal for calls that differ at most in the values of their arguments. */
typedef struct call_key {
    ARENA_LIST(uint64_t) words;
    uint64_t hash;
} call_key;

typedef struct known_call {
    struct known_call *next;
    turn what;
    bool is_playable;
    uint64_t last_lookup;
    uint64_t hash;
    size_t key_words;
    uint64_t key[];
} known_call;

typedef struct turn_table {
    known_call *buckets[TURN_BUCKETS];
    size_t count;
    uint64_t lookups;
    sightings strangers;
} turn_table;

/* The arena tells of failure. */
call_key call_key_of(arena *memory, const exec_call *call);

known_call *turn_table_find(turn_table *table, const call_key *key);
/* An entry with an empty turn, or NULL if memory has run out. */
known_call *turn_table_add(turn_table *table, const call_key *key);
/* Unlists those whose calls are done and that the last so many lookups didn't find, and gives them
 * as a list to free. */
known_call *turn_table_take_idle(turn_table *table, uint64_t lookups);

#endif
