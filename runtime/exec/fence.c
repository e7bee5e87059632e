#include "exec/fence.h"

#include "base/clock.h"
#include "exec/observer.h"
#include "exec/replay/replay.h"

/* Takes over the command, which may be NULL. */
static cleave_status raise_fence(engine *core, int lane_index, command *work)
{
    mark replayed = replay_interrupt(core);
    if (work)
        mark_list_add(&work->memory, &work->waits, replayed);
    for (partition *part = core->own; work && part != core->own_end; part++)
        for (int i = 0; i < PARTITION_LANES; i++)
            mark_list_add(&work->memory, &work->waits, lane_latest(&part->lanes[i]));
    if (!work || work->memory.failed) {
        command_destroy(work);
        return FAIL_NO_HOST_MEMORY();
    }
    core->fence = lane_enqueue(&core->own->lanes[lane_index], work);
    return CLEAVE_OK;
}

cleave_status engine_fence(engine *core, exec_ticket *stub)
{
    TRY(failure_status(&core->trouble));
    TRY(raise_fence(core, LANE_COMPUTE, command_create()));
    if (stub) {
        TRY(ticket_cover_lane(stub, core->own, core->fence.queue));
        core->fence = lane_latest(core->fence.queue);
    }
    return CLEAVE_OK;
}

static bool change_host_function(engine *core, host_function_state from, host_function_state to)
{
    return atomic_compare_exchange_strong(&core->host_function, &from, to);
}

typedef struct host_function {
    engine *core;
    void (*run)(void *data);
    void *data;
} host_function;

static cleave_status run_host_function(void *data, lane *queue)
{
    (void)queue;
    const host_function *call = data;
    call->core->host_function = HOST_FUNCTION_RUNS;
    call->run(call->data);
    for (double start = clock_seconds();
         !change_host_function(call->core, HOST_FUNCTION_RUNS, NO_HOST_FUNCTION);)
        clock_pause_since(start);
    return CLEAVE_OK;
}

cleave_status engine_call_on_host(engine *core, void (*run)(void *data), const void *data,
                                  size_t bytes)
{
    TRY(failure_status(&core->trouble));
    /* The copier has nothing else to do meanwhile, and the issuer stays free for errands. */
    TRY(partition_prepare_copier(core->own));
    command *work = command_create();
    if (work) {
        host_function call = {core, run, arena_copy(&work->memory, data, bytes, 1)};
        work->run = run_host_function;
        work->data = arena_copy(&work->memory, &call, 1, sizeof call);
    }
    if (work && core->observer)
        observe_command(core, NULL, core->own, LANE_HOST_OUT, work);
    TRY(raise_fence(core, LANE_HOST_OUT, work));
    mark_list end = {.items = &core->fence, .count = 1};
    failure_note(&core->trouble, host_uses_add(&core->uses, (span){0, UINT64_MAX}, true, &end));
    return failure_status(&core->trouble);
}

bool engine_may_await_host(engine *core)
{
    return !mark_is_done(lane_latest(&core->own->lanes[LANE_HOST_OUT]));
}

void engine_begin_lull(engine *core)
{
    for (double start = clock_seconds(); engine_may_await_host(core); clock_pause_since(start))
        if (change_host_function(core, HOST_FUNCTION_RUNS, HOST_FUNCTION_KEPT))
            return;
    engine_wait(core);
}

void engine_end_lull(engine *core)
{
    change_host_function(core, HOST_FUNCTION_KEPT, HOST_FUNCTION_RUNS);
}
