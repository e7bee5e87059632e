/* Which work last touched each byte of some memory, to find accesses with no order between them. */
#ifndef TESTS_SIMULATOR_HISTORY_H
#define TESTS_SIMULATOR_HISTORY_H

#include "interpreter/interpreter.h"
#include "simulator/work.h"

enum {
    HISTORY_PAGE_BYTES = 4096
};

/* Zero but for `bytes` is the history of untouched memory. */
typedef struct history {
    uint64_t bytes;
    struct page_history **pages;
} history;

/* Notes an access of the running work, which lies in one page. `address` is for messages. Returns
 * whether it is the first to that page. */
bool history_note(history *memory, uint64_t offset, uint64_t bytes, interpreter_access_kind kind,
                  uint64_t address);
/* Checks the noted accesses against earlier ones, and keeps them. */
void history_settle(const work *item);

/* The label of some work that touched these pages and does not come before `clock`, or NULL. */
const char *history_unordered_work(const history *memory, uint64_t offset, uint64_t bytes,
                                   const vector_clock *clock);
void history_clear(history *memory);

#endif
