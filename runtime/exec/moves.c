/* The commands of uploads, downloads, gathers and folds, whether direct or through a staging ring.
 * A fold is a gather whose last copy combines. */
#include "exec/copies.h"

#include "base/numbers.h"
#include "exec/mail.h"
#include "exec/routes.h"

/* A quarter of a ring, so that filling, copying and draining overlap. */
static const uint64_t CHUNKS_IN_A_RING = 4;
/* A shorter transfer is cut in as many, unless its chunks would be too small to fill the link. */
static const uint64_t SHORT_CHUNK_BYTES = 2 * MIB;
/* How much of a download's destination gets its pages at a time: some for every copy thread. */
static const uint64_t POPULATED_BYTES = 96 * MIB;

static cleave_status is_direct(const submission *job, const plan_step *step, uint32_t source,
                               bool *direct)
{
    if (step_is_between_partitions(step)) {
        route way = ROUTE_UNKNOWN;
        TRY(route_find(job->core, step->partition, source, &way));
        *direct = way == ROUTE_DIRECT;
        return CLEAVE_OK;
    }
    *direct = is_on_a_gpu(job, step) ? !job->core->options.always_stage &&
                                           job->call->host.cuda_index ==
                                               job->core->partitions[source].device->cuda_index
                                     : job->call->host.is_pinned;
    return CLEAVE_OK;
}

/* A staged move uses a ring of the partition that is read, or for an upload of its own. */
static ring_use ring_of(const plan_step *step)
{
    if (step_is_between_partitions(step))
        return RING_STEPS;
    return step->kind == STEP_UPLOAD ? RING_UPLOADS : RING_DOWNLOADS;
}

/* For an upload or a download of pageable memory, all partitions pin at once. */
static cleave_status grow_host_ring(partition *part, void *user)
{
    const plan *steps = user;
    for (size_t i = 0; i < steps->step_count; i++) {
        const plan_step *step = &steps->steps[i];
        uint64_t bytes = bytes_from(step, part->index);
        bool is_staged = step->kind == STEP_UPLOAD || step->kind == STEP_DOWNLOAD;
        if (is_staged && bytes && !partition_ring_suits(part, ring_of(step), bytes))
            TRY(partition_grow_ring(part, ring_of(step), bytes));
    }
    return CLEAVE_OK;
}

static cleave_status prepare_move(submission *job, const plan_step *step, const plan_move *move)
{
    bool direct = false;
    TRY(is_direct(job, step, move->source, &direct));
    if (direct && step_is_between_partitions(step) &&
        array_grant(job->core, job->call->arrays[move->from_array], step->partition,
                    move->source) != CLEAVE_OK) {
        route_give_up(job->core, step->partition, move->source);
        job->routes_changed = true;
    }
    if (direct)
        return CLEAVE_OK;
    partition *source = &job->core->partitions[move->source];
    uint64_t bytes = bytes_from(step, move->source);
    if (step_is_between_partitions(step) || is_on_a_gpu(job, step)) {
        TRY(partition_prepare_ring(source, ring_of(step), bytes));
        return step_is_between_partitions(step) ? partition_prepare_sending(source) : CLEAVE_OK;
    }
    if (!partition_ring_suits(source, ring_of(step), bytes))
        TRY(engine_on_all(job->core, grow_host_ring, job->steps));
    return partition_prepare_copier(source);
}

static cleave_status open_fold_kernel(partition *part, void *unused)
{
    (void)unused;
    return fold_kernel_open(&part->folds, part->ops, part->port);
}

cleave_status moves_prepare(submission *job, const plan_step *step)
{
    uint32_t here = step->partition;
    if (step->kind == STEP_FOLD && !job->core->partitions[here].folds.kernel)
        TRY(engine_on_one(job->core, here, open_fold_kernel, NULL));
    for (size_t i = 0; i < step->moves.count; i++)
        TRY((move_is_mail(job->core, step, &step->moves.items[i]) ? mail_prepare : prepare_move)(
            job, step, &step->moves.items[i]));
    return CLEAVE_OK;
}

/* Of a copy to the program's memory, whose strides are positive. */
static uint64_t end_of_destination(const strided_copy *copy)
{
    uint64_t end = copy->to.start + copy->run;
    for (int level = 0; level < STRIDED_LEVELS; level++)
        end += (copy->count[level] - 1) * (uint64_t)copy->to.stride[level];
    return end;
}

/* Pages that a program has never touched come far quicker in bulk than by faults. Gaps between the
 * rows of a download are not ours to touch, so one that has any is left to fault. */
static span destination_to_populate(const submission *job, const plan_step *step)
{
    span all = job->call->host.addresses;
    if (step->kind != STEP_DOWNLOAD || is_on_a_gpu(job, step))
        return (span){0};
    uint64_t bytes = 0;
    for (const plan_step *one = job->steps->steps; one < job->steps->steps + job->steps->step_count;
         one++)
        bytes += one->kind == STEP_DOWNLOAD ? bytes_from(one, one->partition) : 0;
    span hull = {all.end, all.start};
    for (size_t m = 0; bytes == all.end - all.start && m < step->moves.count; m++) {
        for (size_t i = 0; i < step->moves.items[m].copies.count; i++) {
            strided_copy copy = move_copy(job, step, &step->moves.items[m], i);
            hull = (span){min_u64(hull.start, copy.to.start),
                          max_u64(hull.end, end_of_destination(&copy))};
        }
    }
    return hull;
}

static void populate_ahead(progress *at, copy_data *unpacking)
{
    span *left = &at->unpopulated;
    if (left->start >= left->end || unpacking->copies.count == 0)
        return;
    uint64_t reached = end_of_destination(&unpacking->copies.items[unpacking->copies.count - 1]);
    if (reached <= left->start)
        return;
    unpacking->to_populate =
        (span){left->start, min_u64(max_u64(reached, left->start + POPULATED_BYTES), left->end)};
    left->start = unpacking->to_populate.end;
}

static cleave_status stage_chunk(submission *job, const plan_step *step, progress *at)
{
    partition *sender = &job->core->partitions[at->source];
    partition *receiver = &job->core->partitions[step->partition];
    staging_ring *ring = &sender->rings[ring_of(step)];
    command *send = copy_command();
    command *receive = copy_command();
    if (!send || !send->data || !receive || !receive->data) {
        command_destroy(send);
        command_destroy(receive);
        return FAIL_NO_HOST_MEMORY();
    }
    staging_lease lease = staging_take(ring, pack_chunk(job, step, at, send, receive), send);
    place_chunk(lease.address, send->data, receive->data);
    populate_ahead(at, receive->data);
    send->staged_from = receive->staged_from = 1 + at->source;
    fold_if_asked(job, step, receive);
    int send_lane = finish_half(job, step, step->kind == STEP_UPLOAD,
                                step_is_between_partitions(step) ? LANE_SENDING : LANE_OUTBOUND,
                                at->source, send);
    int receive_lane = finish_half(job, step, step->kind == STEP_DOWNLOAD, (int)step->lane,
                                   step->partition, receive);
    mark received = {0};
    TRY(submission_enqueue_pair(job, (lane_command){sender, send_lane, send},
                                (lane_command){receiver, receive_lane, receive}, &received));
    staging_give_back(lease, received);
    return CLEAVE_OK;
}

/* Takes all moves from the source of this one, unless an earlier one has. */
static cleave_status stage_from(submission *job, const plan_step *step, size_t move)
{
    progress at = {.source = step->moves.items[move].source};
    if (find_next_copy(step, &at) && at.move < move)
        return CLEAVE_OK;
    uint64_t quarter = round_up(divide_up(bytes_from(step, at.source), CHUNKS_IN_A_RING), KIB);
    at.chunk_bytes =
        min_u64(job->core->partitions[at.source].rings[ring_of(step)].bytes / CHUNKS_IN_A_RING,
                max_u64(quarter, SHORT_CHUNK_BYTES));
    at.unpopulated = destination_to_populate(job, step);
    while (find_next_copy(step, &at))
        TRY(stage_chunk(job, step, &at));
    return CLEAVE_OK;
}

static void add_direct(submission *job, const plan_step *step, const plan_move *move, command *work)
{
    const partition *parts = job->core->partitions;
    for (size_t i = 0; i < move->copies.count; i++)
        add_copy(work, move_copy(job, step, move, i));
    submission_add_edges(job, step, move->source, work);
    if (work && work->data && parts[move->source].device != parts[step->partition].device)
        ((copy_data *)work->data)->from_peers = true;
}

static void count_move(cleave_stats *stats, const plan_step *step, const plan_move *move,
                       bool direct)
{
    if (step->kind == STEP_UPLOAD)
        stats->uploaded_bytes += move->bytes;
    else if (step->kind == STEP_DOWNLOAD)
        stats->downloaded_bytes += move->bytes;
    else if (move->source != step->partition)
        *(direct ? &stats->direct_bytes : &stats->staged_bytes) += move->bytes;
}

cleave_status moves_enqueue(submission *job, const plan_step *step)
{
    /* All direct moves share one command, and so usually one kernel. */
    command *work = NULL;
    bool any_direct = false;
    cleave_status status = CLEAVE_OK;
    for (size_t i = 0; status == CLEAVE_OK && i < step->moves.count; i++) {
        const plan_move *move = &step->moves.items[i];
        if (move_is_mail(job->core, step, move)) {
            status = mail_enqueue(job, step, move);
            continue;
        }
        bool direct = false;
        status = is_direct(job, step, move->source, &direct);
        count_move(&job->core->stats, step, move, direct);
        if (direct && !any_direct)
            work = copy_command();
        any_direct = any_direct || direct;
        if (direct)
            add_direct(job, step, move, work);
        else if (status == CLEAVE_OK)
            status = stage_from(job, step, i);
    }
    if (status != CLEAVE_OK || !any_direct) {
        command_destroy(work);
        return status;
    }
    submission_add_edges(job, step, step->partition, work);
    add_host_waits(job, work);
    fold_if_asked(job, step, work);
    return submission_enqueue(job, &job->core->partitions[step->partition], (int)step->lane, work);
}
