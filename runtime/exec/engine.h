/* The engine carries out plans on the partitions. Except where said, one thread at a time may call
 * it. */
#ifndef EXEC_ENGINE_H
#define EXEC_ENGINE_H

#include "exec/host_uses.h"
#include "exec/partition.h"
#include "exec/roster.h"
#include "plan/planner.h"

#include <cleave/context.h>

typedef struct engine_options {
    uint64_t memory_limit; /* for each partition, or 0 */
    bool is_tracing;       /* so that every step must be a command of its own */
    bool always_stage;
    cleave_when overlap, replay; /* not the default */
} engine_options;

typedef enum host_function_state {
    NO_HOST_FUNCTION,
    HOST_FUNCTION_RUNS,
    HOST_FUNCTION_KEPT, /* from ending, so that the devices stay idle */
} host_function_state;

typedef struct engine {
    engine_options options;
    team *ranks;      /* or NULL */
    selection chosen; /* by this rank */
    roster members;
    host_map host;
    const backend *ops;
    partition *partitions; /* of all ranks. Those of others are only described */
    uint32_t partition_count;
    partition *own, *own_end;
    planner *plans;
    failure trouble;
    /* A device is stuck in work that will never end. Any call to it might block, so none is made,
     * and what it holds is left to the end of the process. */
    atomic_bool wedged;
    uint8_t *routes; /* for each reader and owner among the devices */
    host_uses uses;
    mark fence; /* the latest, which all work on the devices follows */
    _Atomic host_function_state host_function;
    struct spare *spares;    /* the newest first */
    mark inherited_work;     /* the end of what arrays that are gone do in their heirs' memory */
    struct replayer *replay; /* or NULL */
    uint64_t storages_made;
    cleave_stats stats;
    struct observer *observer; /* or NULL */

    struct exec_array **arrays; /* by address: the tiled ones, which have none, come first */
    size_t array_count, array_capacity;
} engine;

static inline bool engine_owns(const engine *core, uint32_t index)
{
    return index >= core->members.first_own && index < core->members.end_own;
}

/* Of an engine that is zeroed but for its ranks. Takes over the selection, whatever the result.
 * Call engine_stop after a failure too. */
cleave_status engine_start(engine *core, const selection *chosen, engine_options options);
/* Its arrays and tickets must be gone. */
void engine_stop(engine *core);

/* One that cuts as the engine's own does, and plans the steps of all ranks. */
cleave_status engine_create_planner(const engine *core, planner **plans);

/* Waits for everything enqueued so far. Draining also reports the first failure of any of it. */
void engine_wait(engine *core);
cleave_status engine_drain(engine *core);

/* Runs `errand` on the issuers of this rank's partitions from first to end - 1, all at once. From
 * any thread. */
typedef cleave_status (*partition_errand)(partition *part, void *user);
cleave_status engine_on_partitions(engine *core, uint32_t first, uint32_t end,
                                   partition_errand errand, void *user);

static inline cleave_status engine_on_all(engine *core, partition_errand errand, void *user)
{
    return engine_on_partitions(core, 0, core->partition_count, errand, user);
}

static inline cleave_status engine_on_one(engine *core, uint32_t index, partition_errand errand,
                                          void *user)
{
    return engine_on_partitions(core, index, index + 1, errand, user);
}

/* For what any device can do. Partition 0 would not do: it may be another rank's. */
static inline cleave_status engine_on_any(engine *core, partition_errand errand, void *user)
{
    return engine_on_one(core, core->own->index, errand, user);
}

/* Waits for all work on the devices of partitions first to end - 1, the program's own too. */
cleave_status engine_settle(engine *core, uint32_t first, uint32_t end);

/* In a table with an entry for each partition, fills in those of the other ranks. */
void engine_share_table(engine *core, const char *action, void *entries, size_t entry_bytes);

#endif
