#include "ranks/journal.h"

#include "base/error.h"
#include "base/numbers.h"

#include <inttypes.h>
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

static bool is_kept(const journal *calls, uint64_t number)
{
    return number >= 1 && number <= calls->latest.number &&
           calls->latest.number - number < JOURNAL_CALLS;
}

journal_excerpt journal_copy(journal *calls, uint32_t rank, uint64_t last)
{
    journal_excerpt copy = {.rank = rank, .last = last};
    pthread_mutex_lock(&calls->lock);
    while (copy.count < EXCERPT_CALLS && is_kept(calls, last - copy.count))
        copy.count++;
    for (uint32_t i = 0; i < copy.count; i++)
        copy.entries[i] = calls->entries[(last - copy.count + 1 + i) % JOURNAL_CALLS];
    pthread_mutex_unlock(&calls->lock);
    return copy;
}

static void describe_parting(uint64_t number, bool may_be_earlier, const uint32_t ranks[2],
                             const char *const words[2])
{
    const int low = ranks[1] < ranks[0], high = !low;
    if (may_be_earlier)
        error_record("ranks %u and %u made different calls, by call %" PRIu64
                     ": that is '%s' on the first, and '%s' on the second",
                     ranks[low], ranks[high], number, words[low], words[high]);
    else if (strcmp(words[0], words[1]) == 0)
        error_record("ranks %u and %u made different calls: call %" PRIu64
                     " is '%s' on both, but with other arrays, sizes or values",
                     ranks[low], ranks[high], number, words[low]);
    else
        error_record("ranks %u and %u made different calls: call %" PRIu64
                     " is '%s' on rank %u, but '%s' on rank %u",
                     ranks[low], ranks[high], number, words[low], ranks[low], words[high],
                     ranks[high]);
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
            describe_parting(number, !has_agreed && number > 1, (uint32_t[]){rank, other->rank},
                             (const char *const[]){own->words, other->entries[i].words});
        has_agreed = true;
    }
    pthread_mutex_unlock(&calls->lock);
    return differs;
}
