#include "simulator/history.h"

#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

enum {
    PAGE_WORDS = HISTORY_PAGE_BYTES / 64,
    ACCESS_KINDS = INTERPRETER_ATOMIC + 1,
};

/* The bytes of one page that one piece of work touched in one way. */
typedef struct trace {
    struct trace *next;
    struct page_history *page;
    uint64_t page_address;
    interpreter_access_kind kind;
    int gpu;
    size_t queue;
    uint64_t tick;
    char label[WORK_LABEL_BYTES];
    uint64_t bytes[PAGE_WORDS]; /* a bit for each */
} trace;

typedef struct page_history {
    trace *settled;
    trace *open[ACCESS_KINDS]; /* of the running work */
} page_history;

static trace *open_traces;

bool history_note(history *memory, uint64_t offset, uint64_t bytes, interpreter_access_kind kind,
                  uint64_t address)
{
    if (!memory->pages)
        memory->pages =
            new_zeroed(divide_up(memory->bytes, HISTORY_PAGE_BYTES), sizeof(page_history *));
    page_history **page = &memory->pages[offset / HISTORY_PAGE_BYTES];
    bool is_first = !*page;
    if (is_first)
        *page = NEW(page_history);
    uint64_t at = offset % HISTORY_PAGE_BYTES;
    trace *open = (*page)->open[kind];
    if (!open) {
        open = NEW(trace);
        open->next = open_traces;
        open->page = *page;
        open->page_address = address - at;
        open->kind = kind;
        open_traces = (*page)->open[kind] = open;
    }
    for (uint64_t end = at + bytes; at < end;) {
        uint64_t count = min_u64(end - at, 64 - at % 64);
        open->bytes[at / 64] |= UINT64_MAX >> (64 - count) << at % 64;
        at += count;
    }
    return is_first;
}

static bool find_race(const trace *earlier, const trace *now)
{
    static const char *const VERBS[] = {"reads", "writes", "atomically updates"};
    if (earlier->kind == now->kind && now->kind != INTERPRETER_WRITE)
        return false;
    for (uint64_t word = 0; word < PAGE_WORDS; word++) {
        uint64_t common = earlier->bytes[word] & now->bytes[word];
        if (!common)
            continue;
        violation(CLEAVE_SIM_RACE,
                  "%s on GPU %d %s %p, which %s on GPU %d %s, with no order between them",
                  now->label, now->gpu, VERBS[now->kind],
                  pointer_at(now->page_address + word * 64 + (uint64_t)__builtin_ctzll(common)),
                  earlier->label, earlier->gpu, VERBS[earlier->kind]);
        return true;
    }
    return false;
}

/* Returns whether any bytes are left. */
static bool forget_bytes(trace *earlier, const trace *now)
{
    uint64_t left = 0;
    for (int word = 0; word < PAGE_WORDS; word++)
        left |= earlier->bytes[word] &= ~now->bytes[word];
    return left;
}

/* An access stands in for an earlier one that it follows, if all that conflicts with the earlier
 * conflicts with it too. */
static void settle(trace *now, const work *item, bool *has_raced)
{
    for (trace **link = &now->page->settled; *link;) {
        trace *earlier = *link;
        bool is_same_work = earlier->queue == now->queue && earlier->tick == now->tick;
        bool follows = is_same_work || order_tick(&item->after, earlier->queue) >= earlier->tick;
        if (!follows && !*has_raced)
            *has_raced = find_race(earlier, now);
        if (follows && (now->kind == INTERPRETER_WRITE || now->kind == earlier->kind) &&
            !forget_bytes(earlier, now)) {
            *link = earlier->next;
            free(earlier);
        } else {
            link = &earlier->next;
        }
    }
    now->next = now->page->settled;
    now->page->settled = now;
    now->page->open[now->kind] = NULL;
}

void history_settle(const work *item)
{
    bool has_raced = false;
    while (open_traces) {
        trace *now = open_traces;
        open_traces = now->next;
        now->gpu = item->gpu;
        now->queue = item->queue;
        now->tick = item->tick;
        memcpy(now->label, item->label, sizeof now->label);
        settle(now, item, &has_raced);
    }
}

const char *history_unordered_work(const history *memory, uint64_t offset, uint64_t bytes,
                                   const vector_clock *clock)
{
    uint64_t end = memory->pages ? divide_up(offset + bytes, HISTORY_PAGE_BYTES) : 0;
    for (uint64_t i = offset / HISTORY_PAGE_BYTES; i < end; i++)
        for (const trace *each = memory->pages[i] ? memory->pages[i]->settled : NULL; each;
             each = each->next)
            if (order_tick(clock, each->queue) < each->tick)
                return each->label;
    return NULL;
}

void history_clear(history *memory)
{
    for (uint64_t i = 0; memory->pages && i < divide_up(memory->bytes, HISTORY_PAGE_BYTES); i++) {
        page_history *page = memory->pages[i];
        while (page && page->settled) {
            trace *old = page->settled;
            page->settled = old->next;
            free(old);
        }
        free(page);
    }
    free(memory->pages);
    memory->pages = NULL;
}
