/* The commands of a reduction: each partition reduces its part into a staging buffer, and then
 * merges that into the total on the host. Whichever is last writes the result. */
#include "exec/submission.h"

#include "base/numbers.h"

#include <stdlib.h>

typedef struct running_total {
    reduction_call call;
    pthread_mutex_t lock;
    reduce_partial merged;
    size_t parts_left;
    atomic_size_t references;
} running_total;

typedef struct part_data {
    partition *part;
    reduction_call call;
    copy_list items;
    uint64_t partial;
    running_total *total;
} part_data;

static cleave_status open_reducer(partition *part, void *unused)
{
    (void)unused;
    return reducer_open(part->ops, part->port, &part->reductions);
}

cleave_status reduction_prepare(submission *job, const plan_step *step)
{
    partition *part = &job->core->partitions[step->partition];
    if (!part->reductions)
        TRY(engine_on_one(job->core, part->index, open_reducer, NULL));
    TRY(partition_prepare_ring(part, RING_STEPS, sizeof(reduce_partial)));
    return partition_prepare_copier(part);
}

static cleave_status run_reduction(void *data, lane *queue)
{
    const part_data *work = data;
    return reducer_enqueue(work->part->reductions, queue->stream, work->call.operation,
                           work->call.type, work->items.items, work->items.count, work->partial);
}

static cleave_status run_merge(void *data, lane *queue)
{
    (void)queue;
    const part_data *work = data;
    running_total *total = work->total;
    pthread_mutex_lock(&total->lock);
    reduce_merge(&total->merged, pointer_at(work->partial));
    if (--total->parts_left == 0)
        reduce_finish(&total->merged, total->call.operation, total->call.type, total->call.result);
    pthread_mutex_unlock(&total->lock);
    return CLEAVE_OK;
}

static void release_total(running_total *total)
{
    if (atomic_fetch_sub(&total->references, 1) != 1)
        return;
    pthread_mutex_destroy(&total->lock);
    free(total);
}

static void release_merge(void *data)
{
    release_total(((part_data *)data)->total);
}

size_t reduction_parts(const plan *steps, size_t before_step)
{
    size_t count = 0;
    for (size_t i = 0; i < before_step; i++)
        count += steps->steps[i].kind == STEP_REDUCE;
    return count;
}

copy_list reduction_items(const submission *job, const plan_step *step, arena *memory)
{
    copy_list items = {0};
    for (size_t m = 0; m < step->moves.count; m++)
        for (size_t i = 0; i < step->moves.items[m].copies.count; i++)
            ARENA_PUSH(memory, &items, move_copy(job, step, &step->moves.items[m], i));
    return items;
}

static cleave_status begin_total(submission *job)
{
    running_total *total = job->total = calloc(1, sizeof *total);
    if (!total)
        return FAIL_NO_HOST_MEMORY();
    total->call = *job->call->reduction;
    total->references = 1;
    pthread_mutex_init(&total->lock, NULL);
    total->parts_left =
        reduction_parts(job->steps, job->steps->step_count) + (job->core->ranks != NULL);
    return CLEAVE_OK;
}

cleave_status reduction_enqueue(submission *job, const plan_step *step)
{
    if (!job->total)
        TRY(begin_total(job));
    partition *part = &job->core->partitions[step->partition];
    command *reduce = command_create();
    command *merge = command_create();
    staging_lease lease = staging_take(&part->rings[RING_STEPS], sizeof(reduce_partial), reduce);
    part_data data = {
        .part = part, .call = job->total->call, .partial = lease.address, .total = job->total};
    part->has_reduced = true;
    if (reduce) {
        data.items = reduction_items(job, step, &reduce->memory);
        reduce->run = run_reduction;
        reduce->data = arena_copy(&reduce->memory, &data, 1, sizeof data);
        submission_add_edges(job, step, step->partition, reduce);
    }
    if (merge)
        merge->data = arena_copy(&merge->memory, &data, 1, sizeof data);
    if (merge && merge->data) {
        job->total->references++;
        merge->run = run_merge;
        merge->release = release_merge;
    }
    mark merged = {0};
    TRY(submission_enqueue_pair(job, (lane_command){part, (int)step->lane, reduce},
                                (lane_command){part, LANE_HOST_MERGE, merge}, &merged));
    staging_give_back(lease, merged);
    return CLEAVE_OK;
}

typedef struct partials {
    reduction_call call;
    const reduce_partial *items;
    size_t count;
} partials;

static cleave_status run_merge_of_all(void *data, lane *queue)
{
    (void)queue;
    const partials *all = data;
    reduce_partial merged = {0};
    for (size_t i = 0; i < all->count; i++)
        reduce_merge(&merged, &all->items[i]);
    reduce_finish(&merged, all->call.operation, all->call.type, all->call.result);
    return CLEAVE_OK;
}

cleave_status reduction_merge_all(submission *job, partition *part, staging_lease lease,
                                  mark written)
{
    command *merge = command_create();
    if (merge) {
        partials all = {*job->call->reduction, pointer_at(lease.address),
                        reduction_parts(job->steps, job->steps->step_count)};
        merge->run = run_merge_of_all;
        merge->data = arena_copy(&merge->memory, &all, 1, sizeof all);
        mark_list_add(&merge->memory, &merge->waits, written);
    }
    TRY(submission_enqueue(job, part, LANE_HOST_MERGE, merge));
    staging_give_back(lease, lane_latest(&part->lanes[LANE_HOST_MERGE]));
    return CLEAVE_OK;
}

typedef struct combined_total {
    running_total *own;
    combining progress;
    reduce_partial incoming;
} combined_total;

static void merge_partials(void *into, const void *other, size_t bytes)
{
    (void)bytes;
    reduce_merge(into, other);
}

static bool has_all_ranks(void *data)
{
    combined_total *work = data;
    const reduction_call *call = &work->own->call;
    if (!combining_advance(&work->progress))
        return false;
    reduce_finish(&work->own->merged, call->operation, call->type, call->result);
    return true;
}

static void release_combined(void *data)
{
    release_total(((combined_total *)data)->own);
}

cleave_status reduction_combine(submission *job)
{
    engine *core = job->core;
    if (!job->total)
        TRY(begin_total(job));
    command *work = command_create();
    combined_total *data = work ? ARENA_NEW(&work->memory, combined_total, 1) : NULL;
    if (data) {
        data->own = job->total;
        data->own->references++;
        data->progress = (combining){.current = {.ranks = core->ranks,
                                                 .stamp = job->stamp,
                                                 .channel = CHANNEL_OF_REDUCTIONS,
                                                 .count = sizeof(reduce_partial)},
                                     .total = &data->own->merged,
                                     .incoming = &data->incoming,
                                     .merge = merge_partials};
        work->data = data;
        work->is_due = has_all_ranks;
        work->release = release_combined;
        for (partition *part = core->own; part != core->own_end; part++)
            mark_list_add(&work->memory, &work->waits, lane_latest(&part->lanes[LANE_HOST_MERGE]));
    }
    job->step = NULL;
    return submission_enqueue(job, core->own, LANE_COMBINE, work);
}

void reduction_close(submission *job)
{
    const reduction_call *call = job->call->reduction;
    if (job->total)
        release_total(job->total);
    else if (job->steps->step_count == 0)
        reduce_finish(&(reduce_partial){0}, call->operation, call->type, call->result);
}
