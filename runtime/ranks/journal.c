#include "ranks/journal.h"

#include "base/error.h"
#include "base/numbers.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void journal_init(journal *calls)
{
    pthread_mutex_init(&calls->lock, NULL);
}

void journal_destroy(journal *calls)
{
    pthread_mutex_destroy(&calls->lock);
}

static size_t append(char *words, size_t used, const char *text)
{
    size_t length = strnlen(text, CALL_WORDS_BYTES - 1 - used);
    memcpy(words + used, text, length);
    words[used + length] = '\0';
    return used + length;
}

call_stamp journal_add(journal *calls, const char *action, const char *subject, uint64_t details)
{
    pthread_mutex_lock(&calls->lock);
    call_stamp stamp = {calls->latest.number + 1,
                        hash_text(hash_word(calls->latest.digest, details), action)};
    journal_entry *entry = &calls->entries[stamp.number % JOURNAL_CALLS];
    entry->digest = stamp.digest;
    size_t used = append(entry->words, 0, action);
    if (subject)
        append(entry->words, append(entry->words, used, " "), subject);
    calls->latest = stamp;
    pthread_mutex_unlock(&calls->lock);
    return stamp;
}

void journal_note_refusal(journal *calls)
{
    pthread_mutex_lock(&calls->lock);
    calls->refused.number = calls->latest.number + 1;
    snprintf(calls->refused.reason, sizeof calls->refused.reason, "%s", error_message());
    pthread_mutex_unlock(&calls->lock);
}

static bool is_kept(const journal *calls, uint64_t number)
{
    return number >= 1 && number <= calls->latest.number &&
           calls->latest.number - number < JOURNAL_CALLS;
}

journal_excerpt journal_copy(journal *calls, uint32_t rank, uint64_t last)
{
    journal_excerpt copy = {.rank = rank, .last = last};
    pthread_mutex_lock(&calls->lock);
    copy.refused = calls->refused;
    while (copy.count < EXCERPT_CALLS && is_kept(calls, last - copy.count))
        copy.count++;
    for (uint32_t i = 0; i < copy.count; i++)
        copy.entries[i] = calls->entries[(last - copy.count + 1 + i) % JOURNAL_CALLS];
    pthread_mutex_unlock(&calls->lock);
    return copy;
}

/* One rank's account of a call. */
typedef struct side {
    uint32_t rank;
    const char *words;
    const refusal *refused;
} side;

static void describe_parting(uint64_t number, bool may_be_earlier, side one, side other)
{
    const side low = one.rank < other.rank ? one : other,
               high = one.rank < other.rank ? other : one;
    const bool low_refused = low.refused->number == number;
    if (low_refused != (high.refused->number == number)) {
        const side stopped = low_refused ? low : high, went_on = low_refused ? high : low;
        error_record("a call failed on rank %u, where rank %u went on with '%s': %s", stopped.rank,
                     went_on.rank, went_on.words, stopped.refused->reason);
    } else if (may_be_earlier) {
        error_record("ranks %u and %u made different calls, by call %" PRIu64
                     ": that is '%s' on the first, and '%s' on the second",
                     low.rank, high.rank, number, low.words, high.words);
    } else if (strcmp(low.words, high.words) == 0) {
        error_record("ranks %u and %u made different calls: call %" PRIu64
                     " is '%s' on both, but with other arrays, sizes or values",
                     low.rank, high.rank, number, low.words);
    } else {
        error_record("ranks %u and %u made different calls: call %" PRIu64
                     " is '%s' on rank %u, but '%s' on rank %u",
                     low.rank, high.rank, number, low.words, low.rank, high.words, high.rank);
    }
}

bool journal_contradicts(journal *calls, uint32_t rank, const journal_excerpt *other)
{
    bool differs = false, has_agreed = false;
    pthread_mutex_lock(&calls->lock);
    for (uint32_t i = 0; !differs && i < other->count; i++) {
        const uint64_t number = other->last - other->count + 1 + i;
        const journal_entry *own = &calls->entries[number % JOURNAL_CALLS];
        if (!is_kept(calls, number))
            continue;
        differs = own->digest != other->entries[i].digest;
        if (differs)
            describe_parting(number, !has_agreed && number > 1,
                             (side){rank, own->words, &calls->refused},
                             (side){other->rank, other->entries[i].words, &other->refused});
        has_agreed = true;
    }
    pthread_mutex_unlock(&calls->lock);
    return differs;
}
