#include "exec/replay/batches.h"

#include "base/clock.h"
#include "base/numbers.h"

#include <string.h>

enum {
    MOST_CALLS_IN_A_BATCH = 1024,
    MOST_BYTES_OF_A_BATCH = 1 << 20,
    MOST_CALLS_WAITING = 2 * MOST_CALLS_IN_A_BATCH,
    /* Holding a batch back keeps the driver's queue short, but delays small ones for nothing. */
    FEW_CALLS = 64,
};

typedef struct batch {
    batches *owner;
    arena *memory;
    ARENA_LIST(replayed_call) calls;
    mark last_but_one;
} batch;

void batches_init(batches *self, engine *core)
{
    self->queue.ops = core->ops;
    self->queue.port = core->own->port;
    self->queue.id = core->partition_count * PARTITION_LANES;
    self->queue.trouble = &core->trouble;
    lane_init(&self->queue);
    self->hand.lanes = &self->queue;
    self->hand.lane_count = 1;
    self->hand.place = &core->own->place;
    worker_init(&self->hand);
    self->plays.ops = core->own->traits.graphs;
    self->plays.is_eager = core->options.replay == CLEAVE_WHEN_ALWAYS;
    pthread_mutex_init(&self->lock, NULL);
}

static cleave_status open_stream(void *user)
{
    lane *queue = user;
    TRY(queue->ops->make_current(queue->port));
    return queue->ops->stream_create(queue->port, false, &queue->stream);
}

cleave_status batches_start(batches *self)
{
    if (!self->hand.running)
        TRY(worker_start(&self->hand, "replay", 0));
    if (!self->queue.stream)
        TRY(worker_errand(&self->hand, open_stream, &self->queue));
    return CLEAVE_OK;
}

static cleave_status close_stream(void *user)
{
    lane_close_stream(user);
    return CLEAVE_OK;
}

void batches_stop(batches *self, const engine *core)
{
    if (self->hand.running && !core->wedged)
        worker_errand(&self->hand, close_stream, &self->queue);
    worker_stop(&self->hand);
}

void batches_destroy(batches *self)
{
    lane_destroy(&self->queue);
    worker_destroy(&self->hand);
    pthread_mutex_destroy(&self->lock);
    arena_release(&self->memory);
}

static void close_batch(const batch *work)
{
    pthread_mutex_lock(&work->owner->lock);
    if (work->owner->open == work)
        work->owner->open = NULL;
    pthread_mutex_unlock(&work->owner->lock);
}

static bool is_due(void *data)
{
    const batch *work = data;
    pthread_mutex_lock(&work->owner->lock);
    bool is_short = work->owner->open != work && work->calls.count <= FEW_CALLS;
    pthread_mutex_unlock(&work->owner->lock);
    return is_short || mark_is_done(work->last_but_one);
}

static cleave_status run_batch(void *data, lane *queue)
{
    const batch *work = data;
    close_batch(work);
    return player_play(&work->owner->plays, work->calls.items, work->calls.count, queue->stream);
}

static void release_batch(void *data)
{
    const batch *work = data;
    close_batch(work);
    work->owner->calls_waiting -= work->calls.count;
}

void batches_seal(batches *self)
{
    if (!self->may_be_open)
        return;
    pthread_mutex_lock(&self->lock);
    self->open = NULL;
    pthread_mutex_unlock(&self->lock);
    self->may_be_open = false;
}

static void add_wait(batches *self, mark moment, arena *scratch, mark_list *fresh)
{
    if (moment.queue == &self->queue || mark_list_covers(&self->awaited, moment))
        return;
    mark_list_add(&self->memory, &self->awaited, moment);
    mark_list_add(scratch, fresh, moment);
}

/* What the call must follow, and the lane does not yet. */
static mark_list find_waits(batches *self, const batch_entry *entry, arena *scratch)
{
    const submission *job = entry->job;
    const turn *what = entry->what;
    mark_list fresh = {0};
    for (size_t i = 0; i < entry->waits.count; i++)
        add_wait(self, entry->waits.items[i], scratch, &fresh);
    add_wait(self, job->core->fence, scratch, &fresh);
    for (size_t i = 0; i < what->lanes.count; i++)
        add_wait(self, lane_latest(what->lanes.items[i]), scratch, &fresh);
    for (size_t i = 0; i < what->earlier.count; i++) {
        step_ref record = what->earlier.items[i];
        add_wait(self, job->call->arrays[record.array]->marks[record.index], scratch, &fresh);
    }
    return fresh;
}

static bool join(batch *work, const batch_entry *entry)
{
    turn *what = entry->what;
    size_t before = work->calls.count;
    if (before >= MOST_CALLS_IN_A_BATCH || work->memory->bytes >= MOST_BYTES_OF_A_BATCH)
        return false;
    uint64_t *arguments = ARENA_NEW(work->memory, uint64_t, what->argument_words);
    if (!arguments)
        return false;
    if (entry->argument_bytes)
        memcpy(arguments, entry->arguments, entry->argument_bytes);
    ARENA_PUSH(work->memory, &work->calls, (replayed_call){what, arguments});
    work->owner->calls_waiting += work->calls.count - before;
    return work->calls.count > before;
}

static cleave_status open_batch(batches *self, const batch_entry *entry, const mark_list *waits)
{
    batches_seal(self);
    for (double start = clock_seconds(); self->calls_waiting >= MOST_CALLS_WAITING;)
        clock_pause_since(start);
    command *work = command_create();
    batch *made = work ? ARENA_NEW(&work->memory, batch, 1) : NULL;
    for (size_t i = 0; made && i < waits->count; i++)
        mark_list_add(&work->memory, &work->waits, waits->items[i]);
    if (made)
        *made = (batch){.owner = self, .memory = &work->memory, .last_but_one = self->latest[1]};
    cleave_status status = made ? CLEAVE_OK : FAIL_NO_HOST_MEMORY();
    if (made && entry->job->call->stub)
        status = ticket_cover(entry->job->call->stub, entry->job->core->own, &self->queue, work);
    if (status == CLEAVE_OK && !join(made, entry))
        status = FAIL_NO_HOST_MEMORY();
    if (status != CLEAVE_OK) {
        command_destroy(work);
        return status;
    }
    work->data = made;
    work->is_due = is_due;
    work->run = run_batch;
    work->release = release_batch;
    pthread_mutex_lock(&self->lock);
    self->open = made;
    pthread_mutex_unlock(&self->lock);
    self->may_be_open = true;
    self->latest[1] = self->latest[0];
    self->latest[0] = lane_enqueue(&self->queue, work);
    return CLEAVE_OK;
}

cleave_status batches_add(batches *self, const batch_entry *entry, mark *end)
{
    const turn *what = entry->what;
    /* A timed call begins a batch, behind its first timer. */
    if (entry->job->call->stub && ticket_is_timed(entry->job->call->stub))
        batches_seal(self);
    arena scratch = {0};
    mark_list waits = find_waits(self, entry, &scratch);
    cleave_status status = scratch.failed ? FAIL_NO_HOST_MEMORY() : CLEAVE_OK;
    pthread_mutex_lock(&self->lock);
    bool has_joined = status == CLEAVE_OK && !waits.count && self->open && join(self->open, entry);
    pthread_mutex_unlock(&self->lock);
    if (status == CLEAVE_OK && !has_joined)
        status = open_batch(self, entry, &waits);
    arena_release(&scratch);
    *end = self->latest[0];
    for (size_t i = 0; i < what->lanes.count; i++)
        what->lanes.items[i]->replayed = *end;
    return status;
}
