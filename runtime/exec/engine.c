#include "exec/engine.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/numbers.h"
#include "driver/cuda_table.h"
#include "exec/replay/replay.h"

#include <stdlib.h>

typedef struct bound_errand {
    partition_errand errand;
    partition *part;
    void *user;
} bound_errand;

static cleave_status run_bound(void *user)
{
    const bound_errand *bound = user;
    return bound->errand(bound->part, bound->user);
}

cleave_status engine_on_partitions(engine *core, uint32_t first, uint32_t end,
                                   partition_errand errand, void *user)
{
    if (core->wedged)
        return failure_status(&core->trouble);
    bound_errand bound[CLEAVE_MAX_PARTITIONS];
    first = (uint32_t)max_u64(first, core->members.first_own);
    end = (uint32_t)min_u64(end, core->members.end_own);
    for (uint32_t p = first; p < end; p++) {
        bound[p] = (bound_errand){errand, &core->partitions[p], user};
        worker_begin_errand(&core->partitions[p].issuer, run_bound, &bound[p]);
    }
    /* From the last, so that the message which remains is that of the first that failed. */
    cleave_status status = CLEAVE_OK;
    for (uint32_t p = end; p-- > first;) {
        cleave_status result = worker_finish_errand(&core->partitions[p].issuer);
        status = result == CLEAVE_OK ? status : result;
    }
    return status;
}

static void lay_out_partition(engine *core, uint32_t index)
{
    partition *part = &core->partitions[index];
    const roster_entry *entry = &core->members.entries[index];
    part->index = index;
    part->capacity_bytes = entry->capacity_bytes;
    part->device = &entry->device;
    part->slice = &entry->slice;
    if (!engine_owns(core, index))
        return;
    part->device_index = entry->index_in_rank / core->chosen.partitions_each;
    part->device = &core->chosen.devices[part->device_index];
    part->slice = core->chosen.slices ? &core->chosen.slices[entry->index_in_rank] : part->device;
    part->shares_device = core->chosen.partitions_each > 1;
    part->ops = core->ops;
    part->place = placement_choose(&core->host, part->device);
    partition_init(part, &core->trouble, core->ranks != NULL);
}

static cleave_status plan_with_equal_shares(engine *core)
{
    uint64_t weights[CLEAVE_MAX_PARTITIONS];
    for (uint32_t p = 0; p < core->partition_count; p++)
        weights[p] = LARGEST_WEIGHT;
    return planner_create(&(partition_shares){core->partition_count, weights,
                                              core->members.first_own,
                                              core->ranks ? core->members.end_own : 0},
                          &core->plans);
}

cleave_status engine_create_planner(const engine *core, planner **plans)
{
    partition_shares of_all = *planner_shares(core->plans);
    of_all.first_own = of_all.end_own = 0;
    return planner_create(&of_all, plans);
}

static cleave_status start_partitions(engine *core)
{
    const roster *list = &core->members;
    const bool on_gpus = device_is_gpu(core->chosen.devices);
    /* Each partition has an issuer and a copier, and the program waits too. */
    if (on_gpus && !cuda()->is_simulated && cpus_allowed() > 2 * list->partitions_on_own_cpus)
        clock_allow_long_spins();
    core->routes = calloc(core->chosen.device_count, core->chosen.device_count);
    core->partitions = calloc(list->count, sizeof(partition));
    if (!core->routes || !core->partitions)
        return FAIL_NO_HOST_MEMORY();
    core->own = core->partitions + list->first_own;
    core->own_end = core->partitions + list->end_own;
    roster_leave_cores(list, &core->host);
    for (; core->partition_count < list->count; core->partition_count++)
        lay_out_partition(core, core->partition_count);
    /* CPU devices have better uses for their cores. */
    if (on_gpus)
        TRY(partitions_form_pools(core->own, list->end_own - list->first_own,
                                  cpus_allowed() / list->ranks_on_own_cpus));
    for (partition *part = core->own; part < core->own_end; part++)
        TRY(worker_start(&part->issuer, "part", part->index));
    TRY(engine_on_all(core, partition_open, NULL));
    TRY(replay_start(core));
    return plan_with_equal_shares(core);
}

cleave_status engine_start(engine *core, const selection *chosen, engine_options options)
{
    core->chosen = *chosen;
    core->options = options;
    bool on_gpus = device_is_gpu(&chosen->devices[0]);
    core->ops = on_gpus ? &CUDA_BACKEND : &CPU_BACKEND;
    /* The workers of CPU devices compute, and the system balances that better than pinning. */
    if (on_gpus)
        host_map_load(&core->host);
    TRY(roster_make(core->ranks, &core->chosen, &core->host, options.memory_limit, &core->members));
    TRY(team_agree(core->ranks, (collective){.action = "start the devices"},
                   start_partitions(core)));
    log_line(LOG_INFO, "running on %s", core->chosen.description);
    return CLEAVE_OK;
}

void engine_stop(engine *core)
{
    uint32_t started = 0;
    for (const partition *part = core->own; part != core->own_end && part->issuer.running; part++)
        started = part->index + 1;
    replay_stop(core);
    /* Until all have finished, one may still use another's buffers, or hold its timers. */
    engine_on_partitions(core, 0, started, partition_finish, NULL);
    engine_on_partitions(core, 0, started, partition_close, NULL);
    for (partition *part = core->own; part != core->own_end; part++) {
        worker_stop(&part->issuer);
        worker_stop(&part->copier);
    }
    replay_destroy(core);
    for (partition *part = core->own; part != core->own_end; part++)
        partition_destroy(part);
    roster_release(&core->members);
    planner_destroy(core->plans);
    host_uses_release(&core->uses);
    host_map_release(&core->host);
    selection_release(&core->chosen);
    free(core->arrays);
    free(core->partitions);
    free(core->routes);
}

void engine_wait(engine *core)
{
    mark replayed = replay_interrupt(core);
    marks_wait(&replayed, 1);
    for (partition *part = core->own; part != core->own_end; part++) {
        for (int i = 0; i < PARTITION_LANES; i++) {
            mark latest = lane_latest(&part->lanes[i]);
            marks_wait(&latest, 1);
        }
    }
}

cleave_status engine_drain(engine *core)
{
    engine_wait(core);
    return failure_status(&core->trouble);
}

static cleave_status settle(partition *part, void *unused)
{
    (void)unused;
    return part->ops->settle(part->port);
}

cleave_status engine_settle(engine *core, uint32_t first, uint32_t end)
{
    failure_note(&core->trouble, engine_on_partitions(core, first, end, settle, NULL));
    return failure_status(&core->trouble);
}

void engine_share_table(engine *core, const char *action, void *entries, size_t entry_bytes)
{
    const roster *list = &core->members;
    team_share(core->ranks, (collective){.action = action},
               (shared_table){entries, entry_bytes, list->first_own, list->end_own, list->count});
}
