/* A context that spans several processes: see cleave/mpi.h. All of this works in one process too,
 * which is then rank 0 of 1. */
#ifndef CLEAVE_RANKS_H
#define CLEAVE_RANKS_H

#include <cleave/array.h>

CLEAVE_API uint32_t cleave_context_rank(const cleave_context *context);
CLEAVE_API uint32_t cleave_context_rank_count(const cleave_context *context);

/* Gives every rank some bytes of each, in the order of the ranks. It waits for all ranks to call
 * it, but not for their work. At most 64 MiB in all. */
CLEAVE_API cleave_status cleave_context_gather(cleave_context *context, const void *own,
                                               size_t bytes_each, void *all);

/* A box for a rank to upload or download with `.own_part`: the cells that it would hold, as nearly
 * as a box can be. The ranks' boxes cover the array without overlap, and some may be empty. */
CLEAVE_API cleave_status cleave_array_rank_part(const cleave_array *array, uint32_t rank,
                                                cleave_box *box);

/* For a dry run: this process plans and issues the work of one rank among others that are like it
 * and do not exist. No messages travel, so halos hold no real values, downloads are refused, and a
 * reduction covers only this rank's cells. */
static inline cleave_ranks cleave_dry_run(uint32_t rank, uint32_t rank_count)
{
    cleave_ranks ranks = {NULL, (uint64_t)rank_count << 32 | rank};
    return ranks;
}

#endif
