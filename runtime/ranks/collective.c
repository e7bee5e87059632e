#include "ranks/collective.h"

#include "base/clock.h"
#include "base/numbers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint32_t levels_of(uint32_t count)
{
    uint32_t levels = 0;
    while (count > 1U << levels)
        levels++;
    return levels;
}

/* At level n, a rank whose lowest set bit is n talks to the rank without that bit. Returns whether
 * this rank has a letter in this turn. */
static bool address_letter(combining *work, uint32_t levels)
{
    letter *next = &work->current;
    const bool goes_up = work->turn < levels;
    const uint32_t bit = 1U << (goes_up ? work->turn : 2 * levels - 1 - work->turn);
    const uint32_t rank = next->ranks->rank;
    next->peer = rank ^ bit;
    next->is_outgoing = goes_up == ((rank & bit) != 0);
    next->bytes = goes_up && !next->is_outgoing ? work->incoming : work->total;
    return rank % bit == 0 && next->peer < next->ranks->count;
}

bool combining_advance(combining *work)
{
    const team *ranks = work->current.ranks;
    const uint32_t levels = ranks->transport ? levels_of(ranks->count) : 0;
    for (; work->turn < 2 * levels; work->turn++) {
        if (!work->is_posted) {
            if (!address_letter(work, levels))
                continue;
            letter_post(&work->current);
        }
        work->is_posted = !letter_is_done(&work->current);
        if (work->is_posted)
            return false;
        if (work->current.bytes == work->incoming)
            work->merge(work->total, work->incoming, work->current.count);
    }
    return true;
}

void team_combine(team *ranks, collective call, void *total, size_t bytes, merge_fn merge)
{
    if (!ranks || ranks->has_parted)
        return;
    combining work = {.current = {.ranks = ranks,
                                  .stamp = journal_add(&ranks->calls, call.action, call.subject,
                                                       hash_word(call.details, bytes)),
                                  .channel = CHANNEL_OF_CALLS,
                                  .count = bytes},
                      .total = total,
                      .incoming = malloc(max_u64(bytes, 1)),
                      .merge = merge};
    if (!work.incoming)
        team_check(ranks, FAIL_NO_HOST_MEMORY());
    for (double start = clock_seconds(); !combining_advance(&work);)
        clock_pause_since(start);
    free(work.incoming);
}

static void merge_bits(void *into, const void *other, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        ((unsigned char *)into)[i] |= ((const unsigned char *)other)[i];
}

void team_unite(team *ranks, collective call, void *bits, size_t bytes)
{
    team_combine(ranks, call, bits, bytes, merge_bits);
}

void team_share(team *ranks, collective call, shared_table table)
{
    if (!ranks)
        return;
    unsigned char *entries = table.entries;
    const size_t size = table.entry_bytes;
    for (uint32_t i = 0; i < table.count; i++) {
        if (i >= table.first && i < table.end)
            continue;
        if (ranks->transport)
            memset(entries + i * size, 0, size);
        else
            memcpy(entries + i * size,
                   entries + (table.first + i % (table.end - table.first)) * size, size);
    }
    team_unite(ranks, call, entries, table.count * size);
}

void team_gather(team *ranks, collective call, void *entries, size_t entry_bytes)
{
    if (ranks)
        team_share(
            ranks, call,
            (shared_table){entries, entry_bytes, ranks->rank, ranks->rank + 1, ranks->count});
}

typedef struct verdict {
    uint32_t failures;
    uint32_t rank; /* the lowest that failed */
    cleave_status status;
} verdict;

static void merge_verdicts(void *into, const void *other, size_t bytes)
{
    (void)bytes;
    verdict *kept = into;
    const verdict *more = other;
    const uint32_t failures = kept->failures + more->failures;
    if (more->rank < kept->rank)
        *kept = *more;
    kept->failures = failures;
}

cleave_status team_agree(team *ranks, collective call, cleave_status status)
{
    if (!ranks || !ranks->transport)
        return status;
    const bool has_failed = status != CLEAVE_OK;
    char message[ERROR_MESSAGE_BYTES] = "";
    if (has_failed)
        snprintf(message, sizeof message, "%s", error_message());
    verdict all = {has_failed, has_failed ? ranks->rank : UINT32_MAX, status};
    team_combine(ranks, call, &all, sizeof all, merge_verdicts);
    if (!all.failures)
        return CLEAVE_OK;
    if (all.rank != ranks->rank)
        memset(message, 0, sizeof message);
    team_unite(ranks, call, message, sizeof message);
    return all.failures == ranks->count ? FAIL(all.status, "%s", message)
                                        : FAIL(all.status, "on rank %u, %s", all.rank, message);
}
