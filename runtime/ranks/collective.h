/* What all ranks work out together, up a tree and down again. With a NULL team, the calls that
 * block leave everything as it is. */
#ifndef RANKS_COLLECTIVE_H
#define RANKS_COLLECTIVE_H

#include "ranks/letter.h"

/* In any order it must give the same bytes. */
typedef void (*merge_fn)(void *into, const void *other, size_t bytes);

typedef struct combining {
    letter current; /* the caller sets its team, stamp, channel and count */
    void *total;    /* this rank's part at first */
    void *incoming; /* as large */
    merge_fn merge;

    uint32_t turn;
    bool is_posted;
} combining;

/* Never blocks. Returns whether `total` is that of all ranks. */
bool combining_advance(combining *work);

/* The call that it is, as for journal_add. */
typedef struct collective {
    const char *action, *subject;
    uint64_t details;
} collective;

void team_combine(team *ranks, collective call, void *total, size_t bytes, merge_fn merge);

/* Each byte becomes the OR of all ranks'. */
void team_unite(team *ranks, collective call, void *bits, size_t bytes);

/* This rank's entries are those from `first` up to `end`. */
typedef struct shared_table {
    void *entries;
    size_t entry_bytes;
    uint32_t first, end, count;
} shared_table;

/* Fills in the other ranks' entries. */
void team_share(team *ranks, collective call, shared_table table);

/* The same for a table with one entry for each rank. */
void team_gather(team *ranks, collective call, void *entries, size_t entry_bytes);

/* Gives all ranks the failure of the lowest that has one, with its message. */
cleave_status team_agree(team *ranks, collective call, cleave_status status);

#endif
