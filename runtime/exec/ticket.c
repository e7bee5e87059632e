#include "exec/ticket.h"

#include "exec/replay/replay.h"

#include <math.h>
#include <stdlib.h>

/* The ticket's part on one lane. */
typedef struct leg {
    exec_ticket *stub;
    partition *part;
    lane *queue;
    backend_event *start, *end;
} leg;

struct exec_ticket {
    engine *core;
    bool timed;
    atomic_size_t references;
    ARENA_LIST(leg *) legs;
    mark_list ends;
    arena memory;
};

exec_ticket *ticket_create(engine *core, bool timed)
{
    exec_ticket *stub = calloc(1, sizeof *stub);
    if (stub) {
        stub->core = core;
        stub->timed = timed;
        stub->references = 1;
    }
    return stub;
}

void ticket_release(exec_ticket *stub)
{
    if (!stub || atomic_fetch_sub(&stub->references, 1) != 1)
        return;
    for (size_t i = 0; i < stub->legs.count; i++) {
        const leg *on_lane = stub->legs.items[i];
        partition_return_timer(on_lane->part, on_lane->start);
        partition_return_timer(on_lane->part, on_lane->end);
    }
    arena_release(&stub->memory);
    free(stub);
}

static cleave_status stamp(const leg *on_lane, backend_event **timer)
{
    TRY(partition_take_timer(on_lane->part, timer));
    return on_lane->queue->ops->event_record(*timer, on_lane->queue->stream);
}

static cleave_status stamp_start(void *data, lane *queue)
{
    (void)queue;
    leg *on_lane = data;
    return stamp(on_lane, &on_lane->start);
}

static cleave_status stamp_end(void *data, lane *queue)
{
    (void)queue;
    leg *on_lane = data;
    return stamp(on_lane, &on_lane->end);
}

static void release_leg(void *data)
{
    ticket_release(((leg *)data)->stub);
}

static cleave_status enqueue_stamp(leg *on_lane, cleave_status (*run)(void *, lane *),
                                   const command *before)
{
    if (!on_lane->stub->timed || on_lane->queue->on_host)
        return CLEAVE_OK;
    command *work = command_create();
    if (!work)
        return FAIL_NO_HOST_MEMORY();
    /* The work starts when what it waits for is over. */
    for (size_t i = 0; before && i < before->waits.count; i++)
        mark_list_add(&work->memory, &work->waits, before->waits.items[i]);
    on_lane->stub->references++;
    work->run = run;
    work->release = release_leg;
    work->data = on_lane;
    lane_enqueue(on_lane->queue, work);
    return CLEAVE_OK;
}

static leg *add_leg(exec_ticket *stub, partition *part, lane *queue)
{
    leg *added = arena_copy(&stub->memory, &(leg){.stub = stub, .part = part, .queue = queue}, 1,
                            sizeof(leg));
    if (added)
        ARENA_PUSH(&stub->memory, &stub->legs, added);
    return stub->memory.failed ? NULL : added;
}

cleave_status ticket_cover(exec_ticket *stub, partition *part, lane *queue, const command *next)
{
    for (size_t i = stub->legs.count; i-- > 0;)
        if (stub->legs.items[i]->queue == queue)
            return CLEAVE_OK;
    leg *added = add_leg(stub, part, queue);
    return added ? enqueue_stamp(added, stamp_start, next) : FAIL_NO_HOST_MEMORY();
}

cleave_status ticket_close(exec_ticket *stub)
{
    for (size_t i = 0; i < stub->legs.count; i++) {
        TRY(enqueue_stamp(stub->legs.items[i], stamp_end, NULL));
        ARENA_PUSH(&stub->memory, &stub->ends, lane_latest(stub->legs.items[i]->queue));
    }
    return stub->memory.failed ? FAIL_NO_HOST_MEMORY() : CLEAVE_OK;
}

cleave_status ticket_cover_everything(exec_ticket *stub)
{
    lane *replayed = replay_interrupt(stub->core).queue;
    if (replayed && replayed->enqueued > replayed->finished)
        add_leg(stub, stub->core->own, replayed);
    for (partition *part = stub->core->own; part != stub->core->own_end; part++) {
        for (int i = 0; i < PARTITION_LANES; i++)
            if (i == LANE_COMPUTE || part->lanes[i].enqueued > part->lanes[i].finished)
                add_leg(stub, part, &part->lanes[i]);
    }
    return ticket_close(stub);
}

cleave_status ticket_cover_lane(exec_ticket *stub, partition *part, lane *queue)
{
    add_leg(stub, part, queue);
    return ticket_close(stub);
}

bool ticket_is_timed(const exec_ticket *stub)
{
    return stub->timed;
}

const mark_list *ticket_ends(const exec_ticket *stub)
{
    return &stub->ends;
}

cleave_status ticket_wait(const exec_ticket *stub)
{
    marks_wait(stub->ends.items, stub->ends.count);
    return failure_status(&stub->core->trouble);
}

cleave_status ticket_wait_for_issue(const exec_ticket *stub)
{
    marks_wait_for_issue(stub->ends.items, stub->ends.count);
    return failure_status(&stub->core->trouble);
}

cleave_status ticket_wait_for_host_lanes(const exec_ticket *stub)
{
    for (size_t i = 0; i < stub->ends.count; i++)
        if (stub->ends.items[i].queue->on_host)
            marks_wait(&stub->ends.items[i], 1);
    return failure_status(&stub->core->trouble);
}

cleave_status ticket_query(const exec_ticket *stub, bool *done)
{
    size_t count = 0;
    while (count < stub->ends.count && mark_is_done(stub->ends.items[count]))
        count++;
    TRY(failure_status(&stub->core->trouble));
    *done = count == stub->ends.count;
    return CLEAVE_OK;
}

/* The earliest start or the latest end on the device of `origin`, counted from the end of that
 * leg, since times can be compared only within a device. NaN if there is none. */
static cleave_status extreme_time(const exec_ticket *stub, const leg *origin, bool start,
                                  double *time)
{
    *time = NAN;
    for (size_t i = 0; i < stub->legs.count; i++) {
        const leg *on_lane = stub->legs.items[i];
        backend_event *timer = start ? on_lane->start : on_lane->end;
        double seconds = 0;
        if (!timer || on_lane->part->device != origin->part->device)
            continue;
        TRY(stub->core->ops->event_seconds(origin->end, timer, &seconds));
        *time = start ? fmin(*time, seconds) : fmax(*time, seconds);
    }
    return CLEAVE_OK;
}

cleave_status ticket_seconds(const exec_ticket *from, const exec_ticket *to, double *seconds)
{
    if (from)
        TRY(ticket_wait(from));
    TRY(ticket_wait(to));
    double longest = NAN;
    const device_info *previous = NULL;
    for (size_t i = 0; i < to->legs.count; i++) {
        const leg *origin = to->legs.items[i];
        if (!origin->end || origin->part->device == previous)
            continue;
        previous = origin->part->device;
        double start = 0;
        double end = 0;
        TRY(extreme_time(from ? from : to, origin, !from, &start));
        TRY(extreme_time(to, origin, false, &end));
        longest = fmax(longest, end - start);
    }
    if (from && isnan(longest))
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "no device worked on both tickets: take them from cleave_context_mark");
    *seconds = isnan(longest) ? 0 : longest;
    return CLEAVE_OK;
}
