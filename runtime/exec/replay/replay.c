#include "exec/replay/replay.h"

#include "base/log.h"
#include "base/numbers.h"
#include "exec/replay/batches.h"
#include "exec/replay/turn_table.h"

#include <stdlib.h>

enum {
    /* By then, streams have cost about as much more as building its graph does. */
    SIGHTINGS_BEFORE_REPLAY = 12,
    /* A graph of one kernel saves nothing, so such calls are replayed only in a run. */
    SHORTEST_RUN_OF_SINGLE_STEPS = 8,
    MOST_TURNS = 512,
    LOOKUPS_BEFORE_IDLE = 4 * MOST_TURNS,
};

/* Larger exchanges take so long that launching is no concern, and gain from the rings' pipeline. */
static const uint64_t MOST_STAGED_BYTES_OF_A_TURN = 4 * MIB;
static const uint64_t MOST_STAGED_BYTES = 64 * MIB;

typedef struct replayer {
    engine *core;
    batches lane;
    turn_table table;
    uint64_t staged_bytes; /* of all its turns */
    uint64_t run;          /* suitable calls with nothing between them */
} replayer;

cleave_status replay_start(engine *core)
{
    for (partition *part = core->own; part != core->own_end; part++)
        if (!part->traits.graphs)
            return CLEAVE_OK;
    if (core->options.replay == CLEAVE_WHEN_NEVER || core->options.is_tracing)
        return CLEAVE_OK;
    core->replay = calloc(1, sizeof *core->replay);
    if (!core->replay)
        return FAIL_NO_HOST_MEMORY();
    core->replay->core = core;
    batches_init(&core->replay->lane, core);
    return CLEAVE_OK;
}

typedef struct turn_errand {
    replayer *self;
    known_call *entry;
    const uint64_t *arguments;
} turn_errand;

static cleave_status release_turn(void *user)
{
    const turn_errand *errand = user;
    player_forget(&errand->self->lane.plays, &errand->entry->what);
    turn_release(&errand->entry->what, errand->self->core->ops);
    return CLEAVE_OK;
}

/* Never waits for the devices, which may be behind a host function that waits for the caller. */
static void forget_idle(replayer *self, uint64_t lookups)
{
    for (known_call *entry = turn_table_take_idle(&self->table, lookups), *next; entry;
         entry = next) {
        next = entry->next;
        if (entry->is_playable && !self->core->wedged) {
            self->staged_bytes -= entry->what.staged_bytes;
            worker_errand(&self->lane.hand, release_turn, &(turn_errand){self, entry, NULL});
        }
        free(entry);
    }
}

void replay_forget(engine *core)
{
    if (!core->replay)
        return;
    mark end = replay_interrupt(core);
    marks_wait(&end, 1);
    forget_idle(core->replay, 0);
}

void replay_stop(engine *core)
{
    replay_forget(core);
    if (core->replay)
        batches_stop(&core->replay->lane, core);
}

void replay_destroy(engine *core)
{
    if (core->replay)
        batches_destroy(&core->replay->lane);
    free(core->replay);
}

static cleave_status learn_turn(void *user)
{
    const turn_errand *errand = user;
    return player_learn(&errand->self->lane.plays,
                        &(replayed_call){&errand->entry->what, errand->arguments});
}

/* All the parts of a reduction leave their results with the partition of its last step. */
static partition *merger_of(const submission *job)
{
    return &job->core->partitions[job->steps->steps[job->steps->step_count - 1].partition];
}

static uint64_t bytes_of_partials(const submission *job)
{
    return reduction_parts(job->steps, job->steps->step_count) * sizeof(reduce_partial);
}

static cleave_status make_playable(replayer *self, const submission *job, known_call *entry,
                                   arena *scratch)
{
    TRY(turn_make(&entry->what, job, scratch,
                  min_u64(MOST_STAGED_BYTES_OF_A_TURN, MOST_STAGED_BYTES - self->staged_bytes)));
    if (job->call->reduction)
        TRY(partition_prepare_ring(merger_of(job), RING_STEPS, bytes_of_partials(job)));
    const uint64_t *arguments = turn_arguments(&entry->what, job->call, scratch);
    if (!arguments)
        return FAIL_NO_HOST_MEMORY();
    return worker_errand(&self->lane.hand, learn_turn, &(turn_errand){self, entry, arguments});
}

/* A call that cannot be replayed is kept too, so that it is not tried again. */
static known_call *admit(replayer *self, const submission *job, const call_key *key, arena *scratch)
{
    if (self->table.count >= MOST_TURNS ||
        self->staged_bytes + MOST_STAGED_BYTES_OF_A_TURN > MOST_STAGED_BYTES)
        forget_idle(self, LOOKUPS_BEFORE_IDLE);
    known_call *entry = self->table.count < MOST_TURNS ? turn_table_add(&self->table, key) : NULL;
    if (!entry)
        return NULL;
    bool has_thread = batches_start(&self->lane) == CLEAVE_OK;
    entry->is_playable = has_thread && make_playable(self, job, entry, scratch) == CLEAVE_OK;
    if (entry->is_playable) {
        self->staged_bytes += entry->what.staged_bytes;
        return entry;
    }
    log_line(LOG_INFO, "%s%s is not replayed: %s",
             job->call->kernel ? "kernel " : "a copy, fill or reduction",
             job->call->kernel ? job->call->kernel->name : "", error_message());
    if (has_thread)
        worker_errand(&self->lane.hand, release_turn, &(turn_errand){self, entry, NULL});
    return entry;
}

static turn *find_turn(replayer *self, const submission *job, arena *scratch)
{
    bool is_eager = self->core->options.replay == CLEAVE_WHEN_ALWAYS;
    if (++self->run < SHORTEST_RUN_OF_SINGLE_STEPS && job->steps->step_count == 1 && !is_eager)
        return NULL;
    if (self->lane.plays.lacks_room) {
        self->lane.plays.lacks_room = false;
        forget_idle(self, LOOKUPS_BEFORE_IDLE);
    }
    call_key key = call_key_of(scratch, job->call);
    if (scratch->failed)
        return NULL;
    known_call *entry = turn_table_find(&self->table, &key);
    if (!entry && sightings_exceed(&self->table.strangers, key.hash, 1,
                                   is_eager ? 0 : SIGHTINGS_BEFORE_REPLAY))
        entry = admit(self, job, &key, scratch);
    return entry && entry->is_playable ? &entry->what : NULL;
}

turn *replay_recognise(const submission *job)
{
    replayer *self = job->core->replay;
    if (!self || !turn_suits(job)) {
        replay_interrupt(job->core);
        return NULL;
    }
    arena scratch = {0};
    turn *found = find_turn(self, job, &scratch);
    arena_release(&scratch);
    if (!found)
        batches_seal(&self->lane);
    return found;
}

static cleave_status add_reduction(submission *job, turn *what, mark *end)
{
    batches *queue = &job->core->replay->lane;
    command writer = {0};
    staging_lease lease =
        staging_take(&merger_of(job)->rings[RING_STEPS], bytes_of_partials(job), &writer);
    reduction_arguments arguments = {.partials = lease.address};
    cleave_status status =
        writer.memory.failed
            ? FAIL_NO_HOST_MEMORY()
            : batches_add(queue,
                          &(batch_entry){job, what, &arguments, sizeof arguments, writer.waits},
                          end);
    arena_release(&writer.memory);
    batches_seal(queue);
    return status == CLEAVE_OK ? reduction_merge_all(job, merger_of(job), lease, *end) : status;
}

cleave_status replay_enqueue(submission *job, turn *what)
{
    const kernel_call *kernel = job->call->kernel;
    mark end = {0};
    if (job->call->reduction)
        TRY(add_reduction(job, what, &end));
    else
        TRY(batches_add(&job->core->replay->lane,
                        &(batch_entry){.job = job,
                                       .what = what,
                                       .arguments = kernel ? kernel->parameters : NULL,
                                       .argument_bytes = kernel ? kernel->parameter_bytes : 0},
                        &end));
    for (size_t i = 0; i < job->steps->step_count; i++)
        job->step_marks[i] = end;
    what->latest_end = end;
    cleave_stats *stats = &job->core->stats;
    stats->replayed_calls++;
    stats->direct_bytes += what->direct_bytes;
    stats->staged_bytes += what->staged_bytes;
    return CLEAVE_OK;
}

mark replay_interrupt(engine *core)
{
    if (!core->replay)
        return (mark){0};
    core->replay->run = 0;
    batches_seal(&core->replay->lane);
    return lane_latest(&core->replay->lane.queue);
}

uint64_t replay_graphs_built(const engine *core)
{
    return core->replay ? core->replay->lane.plays.graphs_built : 0;
}
