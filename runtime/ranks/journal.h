/* The calls that a rank has made, kept so that two ranks can find where theirs part. */
#ifndef RANKS_JOURNAL_H
#define RANKS_JOURNAL_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    CALL_WORDS_BYTES = 56,
    /* More than a rank can be ahead of one that it exchanges with. */
    JOURNAL_CALLS = 1 << 14,
    EXCERPT_CALLS = 32,
    REFUSAL_BYTES = 512,
};

/* Ranks that have made the same calls so far have the same stamp. */
typedef struct call_stamp {
    uint64_t number; /* from 1 */
    uint64_t digest; /* of this call and all before */
} call_stamp;

typedef struct journal_entry {
    uint64_t digest;
    char words[CALL_WORDS_BYTES];
} journal_entry;

/* The latest call that was refused, and so has no entry. */
typedef struct refusal {
    uint64_t number; /* that the next call got */
    char reason[REFUSAL_BYTES];
} refusal;

typedef struct journal {
    pthread_mutex_t lock;
    call_stamp latest;
    refusal refused;
    journal_entry entries[JOURNAL_CALLS]; /* a ring */
} journal;

/* The last of these entries is that of call `last`. */
typedef struct journal_excerpt {
    uint32_t rank, count;
    uint64_t last;
    refusal refused;
    journal_entry entries[EXCERPT_CALLS];
} journal_excerpt;

/* Of a zeroed one. */
void journal_init(journal *calls);
void journal_destroy(journal *calls);

/* The subject is only for messages, and may be NULL. `details` is a hash of all that must agree. */
call_stamp journal_add(journal *calls, const char *action, const char *subject, uint64_t details);

/* Keeps this thread's message, to explain why the calls part if other ranks had no such failure. */
void journal_note_refusal(journal *calls);

journal_excerpt journal_copy(journal *calls, uint32_t rank, uint64_t last);

/* Whether they differ where both have calls. If so, this thread's message says how. */
bool journal_contradicts(journal *calls, uint32_t rank, const journal_excerpt *other);

#endif
