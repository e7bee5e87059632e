/* Remembers a kernel's latest summaries, by just the arguments that each depends on. */
#ifndef INFER_MEMO_H
#define INFER_MEMO_H

#include "infer/infer.h"

typedef struct infer_memo infer_memo;

/* Borrowed until the memo's next lookup. */
typedef struct remembered {
    const infer_summary *summary;
    /* Launches with equal serials and arrays of equal sizes have equal footprints. */
    uint64_t serial;
    bool is_new; /* this lookup ran the analysis */
} remembered;

cleave_status infer_memo_create(const infer_program *program, infer_memo **memo);
/* Accepts NULL. */
void infer_memo_destroy(infer_memo *memo);

cleave_status infer_memo_find(infer_memo *memo, const infer_launch *launch, remembered *found);

/* As infer_array_footprint for the latest summary found, but remembered too: each new state of the
 * arrays has the planner ask about the same pieces again. The result is borrowed likewise. */
footprint infer_memo_footprint(infer_memo *memo, uint32_t array, arena *memory,
                               const block_range *blocks);

#endif
