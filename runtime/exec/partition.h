/* One share of the machine: a port on a device, its lanes, its workers and its staging buffers. */
#ifndef EXEC_PARTITION_H
#define EXEC_PARTITION_H

#include "exec/copy_pool.h"
#include "exec/fold_kernel.h"
#include "exec/staging.h"
#include "exec/worker.h"
#include "plan/state.h"
#include "reduce/reduce.h"

/* The planner's lanes come first. */
enum {
    DEVICE_LANES = PLAN_LANES,
    /* For other ranks. The issuer serves these too, which saves handing a halo between threads. */
    LANE_POST_OUT = DEVICE_LANES,
    LANE_SENT,
    LANE_POST_IN,
    LANE_RECEIVED,
    LANE_COMBINE, /* finishes reductions */
    ISSUER_LANES,
    LANE_HOST_IN = ISSUER_LANES, /* these two copy between pageable and pinned host memory */
    LANE_HOST_OUT,
    LANE_HOST_MERGE, /* adds up the parts of reductions */
    PARTITION_LANES
};

/* What a step loop needs has its own ring, and so never waits for room behind a long transfer. */
typedef enum ring_use {
    RING_UPLOADS,
    RING_DOWNLOADS,
    RING_STEPS,       /* transfers between partitions, and reductions */
    RING_MAIL,        /* to and from other ranks */
    RING_DEVICE_MAIL, /* the same, in device memory */
    PARTITION_RINGS
} ring_use;

typedef struct partition {
    uint32_t index;
    uint32_t device_index;
    const device_info *device;
    const device_info *slice; /* what it runs on: the whole device, unless that is cut */
    bool shares_device;
    const backend *ops;
    backend_port *port;
    bool is_open;
    port_traits traits;
    placement place;

    lane lanes[PARTITION_LANES];
    worker issuer;  /* makes all of the partition's calls to its device */
    worker copier;  /* serves the host lanes, from their first use */
    pool_seat seat; /* the copier's. The partition in a pool's first seat owns it. */
    staging_ring rings[PARTITION_RINGS];
    bool can_send;
    reducer *reductions; /* from the first */
    fold_kernel folds;   /* likewise */
    bool has_reduced;    /* on its compute lane, which leaves the reducer fit for graphs */

    uint64_t capacity_bytes, used_bytes, peak_bytes;

    pthread_mutex_t spare_lock;
    ARENA_LIST(backend_event *) spare_timers;
    arena spare_memory;
} partition;

/* The fields above `port`, the placement and the capacity are the caller's to set. */
void partition_init(partition *part, failure *trouble, bool has_other_ranks);
/* Gives partitions that are near the same CPUs one pool, with their share of `cpus` threads. */
cleave_status partitions_form_pools(partition *parts, uint32_t count, uint32_t cpus);
/* Errands for its issuer. Finishing waits for its streams and destroys them; closing comes once
 * every partition has finished. */
cleave_status partition_open(partition *part, void *unused);
cleave_status partition_finish(partition *part, void *unused);
cleave_status partition_close(partition *part, void *unused);
/* Once the workers of every partition have stopped. */
void partition_destroy(partition *part);

/* Whether its ring suits a transfer of this size. If not, growing is an errand for its issuer. */
bool partition_ring_suits(const partition *part, ring_use use, uint64_t bytes);
cleave_status partition_grow_ring(partition *part, ring_use use, uint64_t bytes);
/* These make sure of such a ring, of LANE_SENDING, and of the host lanes. */
cleave_status partition_prepare_ring(partition *part, ring_use use, uint64_t bytes);
cleave_status partition_prepare_sending(partition *part);
cleave_status partition_prepare_copier(partition *part);

/* Timed events: taken on the issuer, returned from any thread. Returning accepts NULL. */
cleave_status partition_take_timer(partition *part, backend_event **timer);
void partition_return_timer(partition *part, backend_event *timer);

#endif
