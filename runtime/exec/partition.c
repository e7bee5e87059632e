#include "exec/partition.h"

void partition_init(partition *part, failure *trouble)
{
    for (uint32_t i = 0; i < PARTITION_LANES; i++) {
        lane *queue = &part->lanes[i];
        queue->ops = part->ops;
        queue->on_host = i >= PLAN_LANES;
        queue->id = part->index * PARTITION_LANES + i;
        queue->trouble = trouble;
        lane_init(queue);
    }
    part->issuer.lanes = part->lanes;
    part->issuer.lane_count = PLAN_LANES;
    part->issuer.owns_core = true;
    part->copier.lanes = part->lanes + PLAN_LANES;
    part->copier.lane_count = PARTITION_LANES - PLAN_LANES;
    part->issuer.place = part->copier.place = &part->place;
    worker_init(&part->issuer);
    worker_init(&part->copier);
    pthread_mutex_init(&part->spare_lock, NULL);
}

cleave_status partition_open(partition *part, void *unused)
{
    (void)unused;
    cleave_status status = part->ops->open(part->slice, &part->port, &part->traits);
    part->is_open = status == CLEAVE_OK;
    for (int i = 0; status == CLEAVE_OK && i < PLAN_LANES; i++) {
        part->lanes[i].port = part->port;
        status = part->ops->stream_create(part->port, i != LANE_COMPUTE, &part->lanes[i].stream);
    }
    if (status != CLEAVE_OK)
        error_record("GPU %d (%s): %s", part->device->cuda_index, part->device->name,
                     error_message());
    return status;
}

cleave_status partition_finish(partition *part, void *unused)
{
    (void)unused;
    for (int i = 0; i < PLAN_LANES; i++)
        lane_close_stream(&part->lanes[i]);
    return CLEAVE_OK;
}

cleave_status partition_close(partition *part, void *unused)
{
    (void)unused;
    if (!part->is_open)
        return CLEAVE_OK;
    pthread_mutex_lock(&part->spare_lock);
    for (size_t i = 0; i < part->spare_timers.count; i++)
        part->ops->event_destroy(part->spare_timers.items[i]);
    pthread_mutex_unlock(&part->spare_lock);
    if (part->inbound.buffer)
        part->ops->free_host(part->inbound.buffer);
    if (part->outbound.buffer)
        part->ops->free_host(part->outbound.buffer);
    reducer_close(part->reductions);
    folder_close(&part->folds);
    part->ops->close(part->port);
    return CLEAVE_OK;
}

void partition_destroy(partition *part)
{
    for (int i = 0; i < PARTITION_LANES; i++)
        lane_destroy(&part->lanes[i]);
    worker_destroy(&part->issuer);
    worker_destroy(&part->copier);
    pthread_mutex_destroy(&part->spare_lock);
    arena_release(&part->spare_memory);
    placement_release(&part->place);
}

typedef struct ring_errand {
    partition *part;
    staging_ring *ring;
} ring_errand;

/* On the issuer, whose memory policy puts the pages on the GPU's NUMA node. */
static cleave_status allocate_ring(void *user)
{
    const ring_errand *errand = user;
    errand->ring->bytes = errand->part->traits.staging_bytes;
    return errand->part->ops->allocate_host(errand->ring->bytes, &errand->ring->buffer);
}

cleave_status partition_prepare_staging(partition *part, staging_ring *ring, bool for_host)
{
    if (!ring->buffer)
        TRY(worker_errand(&part->issuer, allocate_ring, &(ring_errand){part, ring}));
    if (for_host && !part->copier.running)
        TRY(worker_start(&part->copier, "copy", part->index));
    return CLEAVE_OK;
}

cleave_status partition_take_timer(partition *part, backend_event **timer)
{
    pthread_mutex_lock(&part->spare_lock);
    *timer = part->spare_timers.count ? part->spare_timers.items[--part->spare_timers.count] : NULL;
    pthread_mutex_unlock(&part->spare_lock);
    return *timer ? CLEAVE_OK : part->ops->event_create(true, timer);
}

void partition_return_timer(partition *part, backend_event *timer)
{
    pthread_mutex_lock(&part->spare_lock);
    ARENA_PUSH(&part->spare_memory, &part->spare_timers, timer);
    pthread_mutex_unlock(&part->spare_lock);
}
