/* The sections of an explanation. */
#ifndef API_EXPLAIN_TEXT_H
#define API_EXPLAIN_TEXT_H

#include "api/explain/rehearsal.h"

#include <stdio.h>

typedef struct explanation {
    FILE *out;
    const rehearsal *run;
    bool unabridged;
    int label_width;
} explanation;

/* The items of a list that are left out, so that at most `most` remain at its two ends. */
static inline span items_left_out(const explanation *text, uint64_t count, uint64_t most)
{
    return text->unabridged || count <= most ? (span){count, count}
                                             : (span){most / 4 + 1, count - most / 8};
}

static inline bool is_left_out(span left_out, uint64_t index)
{
    return index >= left_out.start && index < left_out.end;
}

void explain_heading(const explanation *text);
void explain_arrays(const explanation *text);
void explain_pieces(const explanation *text);

/* A line for each array and pair of partitions. */
cleave_status explain_moves(const explanation *text, const plan *steps);

#endif
