/* The partitions of all ranks. A process that is alone has a roster of its own partitions. */
#ifndef EXEC_ROSTER_H
#define EXEC_ROSTER_H

#include "ranks/collective.h"
#include "topology/placement.h"
#include "topology/selection.h"

typedef struct roster_entry {
    device_info device, slice;
    uint64_t capacity_bytes;
    uint64_t cpus; /* a hash of those that its process may use */
    uint32_t rank, node;
    uint32_t index_in_rank;
    bool is_first_on_device; /* of its rank's */
    uint32_t sharers; /* the partitions that compete for its multiprocessors, itself included */
} roster_entry;

typedef struct roster {
    roster_entry *entries;
    uint32_t count;
    uint32_t first_own, end_own;
    uint32_t *rank_starts; /* each rank's first partition, and then the count */
    uint32_t most_in_a_rank;
    uint32_t ranks_on_own_cpus, partitions_on_own_cpus; /* this rank included */
} roster;

/* Narrows the selection to this rank's share of its node's GPUs, and has it describe the job. */
cleave_status roster_make(team *ranks, selection *chosen, const host_map *host,
                          uint64_t memory_limit, roster *made);
void roster_release(roster *list);

/* Takes the cores that earlier ranks with the same CPUs will pin their workers to. */
void roster_leave_cores(const roster *list, host_map *host);

#endif
