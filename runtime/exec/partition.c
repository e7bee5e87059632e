#include "exec/partition.h"

#include "base/numbers.h"

/* Enough to fill a link of PCIe 5. More only take cores from the program. */
static const uint64_t COPY_THREADS_FOR_A_GPU = 12;
/* All ranks must cut messages alike, so these don't depend on the device. */
static const uint64_t SMALLEST_MAIL_BYTES = 512 * KIB;
static const uint64_t LARGEST_MAIL_RING_BYTES = 64 * MIB;

void partition_init(partition *part, failure *trouble, bool has_other_ranks)
{
    for (uint32_t i = 0; i < PARTITION_LANES; i++) {
        lane *queue = &part->lanes[i];
        queue->ops = part->ops;
        queue->on_host = i >= DEVICE_LANES;
        queue->id = part->index * PARTITION_LANES + i;
        queue->trouble = trouble;
        lane_init(queue);
    }
    part->issuer.lanes = part->lanes;
    part->issuer.lane_count = has_other_ranks ? ISSUER_LANES : DEVICE_LANES;
    part->issuer.owns_core = true;
    part->copier.lanes = part->lanes + ISSUER_LANES;
    part->copier.lane_count = PARTITION_LANES - ISSUER_LANES;
    part->issuer.place = part->copier.place = &part->place;
    worker_init(&part->issuer);
    worker_init(&part->copier);
    pthread_mutex_init(&part->spare_lock, NULL);
}

static bool have_same_cpus(const placement *a, const placement *b)
{
    return a->near && b->near ? hwloc_bitmap_isequal(a->near, b->near) : a->near == b->near;
}

/* For one partition, and the later ones that are where it is. */
static cleave_status form_pool(partition *parts, uint32_t count, uint32_t first, uint64_t cpus)
{
    const placement *place = &parts[first].place;
    uint32_t seats = 0;
    uint32_t gpus = 0;
    for (uint32_t p = first; p < count; p++) {
        if (have_same_cpus(place, &parts[p].place)) {
            parts[p].seat.index = seats++;
            gpus += p == first || parts[p].device != parts[p - 1].device;
        }
    }
    uint64_t threads = min_u64(cpus * seats / count, gpus * COPY_THREADS_FOR_A_GPU);
    if (place->near)
        threads = min_u64(threads, (uint64_t)hwloc_bitmap_weight(place->near));
    copy_pool *pool = copy_pool_create(seats, (uint32_t)threads);
    for (uint32_t p = first; p < count; p++)
        if (have_same_cpus(place, &parts[p].place))
            parts[p].seat.pool = pool;
    return pool ? CLEAVE_OK : FAIL_NO_HOST_MEMORY();
}

cleave_status partitions_form_pools(partition *parts, uint32_t count, uint32_t cpus)
{
    for (uint32_t p = 0; p < count; p++)
        if (!parts[p].seat.pool)
            TRY(form_pool(parts, count, p, cpus));
    return CLEAVE_OK;
}

cleave_status partition_open(partition *part, void *unused)
{
    (void)unused;
    cleave_status status = part->ops->open(part->slice, &part->port, &part->traits);
    part->is_open = status == CLEAVE_OK;
    part->rings[RING_DEVICE_MAIL].on_port = part->port;
    /* Most programs never use the last, whose stream is made at its first use. */
    for (int i = 0; status == CLEAVE_OK && i < LANE_SENDING; i++) {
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
    for (int i = 0; i < DEVICE_LANES; i++)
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
    for (int i = 0; i < PARTITION_RINGS; i++)
        staging_close(&part->rings[i], part->ops);
    reducer_close(part->reductions);
    fold_kernel_close(&part->folds);
    part->ops->close(part->port);
    return CLEAVE_OK;
}

void partition_destroy(partition *part)
{
    for (int i = 0; i < PARTITION_LANES; i++)
        lane_destroy(&part->lanes[i]);
    worker_destroy(&part->issuer);
    worker_destroy(&part->copier);
    if (part->seat.index == 0)
        copy_pool_destroy(part->seat.pool);
    pthread_mutex_destroy(&part->spare_lock);
    arena_release(&part->spare_memory);
    placement_release(&part->place);
}

static uint64_t ring_size_for(const partition *part, ring_use use, uint64_t bytes)
{
    if (use == RING_MAIL || use == RING_DEVICE_MAIL)
        return staging_size_for(max_u64(bytes, SMALLEST_MAIL_BYTES), LARGEST_MAIL_RING_BYTES);
    /* Partitions that share a link keep it busy between them. */
    return staging_size_for(bytes, part->traits.staging_bytes / (part->shares_device ? 2 : 1));
}

bool partition_ring_suits(const partition *part, ring_use use, uint64_t bytes)
{
    return part->rings[use].bytes >= ring_size_for(part, use, bytes);
}

cleave_status partition_grow_ring(partition *part, ring_use use, uint64_t bytes)
{
    return staging_grow(&part->rings[use], part->ops, ring_size_for(part, use, bytes));
}

typedef struct ring_errand {
    partition *part;
    ring_use use;
    uint64_t bytes;
} ring_errand;

static cleave_status grow_ring(void *user)
{
    const ring_errand *errand = user;
    return partition_grow_ring(errand->part, errand->use, errand->bytes);
}

cleave_status partition_prepare_ring(partition *part, ring_use use, uint64_t bytes)
{
    if (partition_ring_suits(part, use, bytes))
        return CLEAVE_OK;
    return worker_errand(&part->issuer, grow_ring, &(ring_errand){part, use, bytes});
}

static cleave_status open_sending(void *user)
{
    partition *part = user;
    part->lanes[LANE_SENDING].port = part->port;
    return part->ops->stream_create(part->port, true, &part->lanes[LANE_SENDING].stream);
}

cleave_status partition_prepare_sending(partition *part)
{
    if (!part->can_send)
        TRY(worker_errand(&part->issuer, open_sending, part));
    part->can_send = true;
    return CLEAVE_OK;
}

cleave_status partition_prepare_copier(partition *part)
{
    return part->copier.running ? CLEAVE_OK : worker_start(&part->copier, "copy", part->index);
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
    if (!timer)
        return;
    pthread_mutex_lock(&part->spare_lock);
    ARENA_PUSH(&part->spare_memory, &part->spare_timers, timer);
    pthread_mutex_unlock(&part->spare_lock);
}
