/* The commands of uploads, downloads and gathers, whether direct or through a staging ring. */
#include "exec/submission.h"

#include "base/numbers.h"

/* A quarter of a ring, so that filling, copying and draining overlap. */
static const uint64_t CHUNKS_IN_A_RING = 4;
static const uint64_t PACKING_ALIGNMENT = 16;

typedef struct copy_data {
    copy_list copies;
    bool from_peers;
} copy_data;

static cleave_status run_copies(void *data, lane *queue)
{
    const copy_data *work = data;
    if (!queue->on_host)
        return queue->ops->copy(queue->port, queue->stream, work->copies.items, work->copies.count,
                                work->from_peers);
    for (size_t i = 0; i < work->copies.count; i++)
        strided_copy_on_host(&work->copies.items[i]);
    return CLEAVE_OK;
}

static command *copy_command(void)
{
    command *work = command_create();
    if (work) {
        work->run = run_copies;
        work->data = ARENA_NEW(&work->memory, copy_data, 1);
    }
    return work;
}

static void add_copy(command *work, strided_copy copy)
{
    copy_data *data = work ? work->data : NULL;
    if (data)
        ARENA_PUSH(&work->memory, &data->copies, copy);
}

static void add_host_waits(const submission *job, command *work)
{
    for (size_t i = 0; work && i < job->host_waits.count; i++)
        mark_list_add(&work->memory, &work->waits, job->host_waits.items[i]);
}

static uint64_t base_of(const submission *job, uint32_t array, uint32_t partition_index)
{
    return array == PLAN_NO_ARRAY ? job->call->host.start
                                  : job->call->arrays[array]->stores[partition_index].address;
}

static strided_copy addressed(const submission *job, const plan_step *step, const plan_move *move,
                              size_t index)
{
    strided_copy copy = move->copies[index];
    copy.to.start += base_of(job, move->to_array, step->partition);
    copy.from.start += base_of(job, move->from_array, move->source);
    return copy;
}

static cleave_status is_direct(const submission *job, const plan_step *step, const plan_move *move,
                               bool *direct)
{
    *direct = job->call->host_is_pinned;
    return step->kind == STEP_GATHER
               ? engine_route(job->core, step->partition, move->source, direct)
               : CLEAVE_OK;
}

/* A staged move uses a ring of the partition that is read, or for an upload of its own. */
static staging_ring *ring_of(const submission *job, const plan_step *step, const plan_move *move)
{
    partition *source = &job->core->partitions[move->source];
    return step->kind == STEP_UPLOAD ? &source->inbound : &source->outbound;
}

cleave_status moves_prepare(submission *job, const plan_step *step)
{
    for (size_t i = 0; step->kind != STEP_FILL && i < step->moves.count; i++) {
        const plan_move *move = &step->moves.items[i];
        bool direct = false;
        TRY(is_direct(job, step, move, &direct));
        if (!direct)
            TRY(partition_prepare_staging(&job->core->partitions[move->source],
                                          ring_of(job, step, move), step->kind != STEP_GATHER));
        else if (step->kind == STEP_GATHER)
            TRY(array_grant(job->core, job->call->arrays[move->from_array], step->partition,
                            move->source));
    }
    return CLEAVE_OK;
}

/* How far a staged move has come. */
typedef struct progress {
    size_t copy;
    uint64_t done;
} progress;

/* Fills the two halves of a chunk, whose buffer is at address 0 for now. Returns its bytes. */
static uint64_t pack_chunk(const submission *job, const plan_step *step, const plan_move *move,
                           progress *at, uint64_t room, command *send, command *receive)
{
    uint64_t used = 0;
    while (at->copy < move->copy_count && used < room) {
        strided_copy whole = addressed(job, step, move, at->copy);
        strided_copy part = strided_part(&whole, at->done, room - used);
        strided_copy packing = part;
        strided_copy unpacking = part;
        packing.to = unpacking.from = strided_packed(&part, used);
        add_copy(send, strided_simplify(packing));
        add_copy(receive, strided_simplify(unpacking));
        used = round_up(used + strided_bytes(&part), PACKING_ALIGNMENT);
        at->done += strided_bytes(&part);
        if (at->done == strided_bytes(&whole))
            *at = (progress){at->copy + 1, 0};
    }
    return used;
}

/* Gives the chunk its cells of the ring. Returns the first. */
static size_t place_chunk(staging_ring *ring, uint64_t cell_bytes, size_t cells, command *send,
                          command *receive)
{
    size_t first = ring->next_cell + cells > STAGING_CELLS ? 0 : ring->next_cell;
    ring->next_cell = first + cells;
    if (!send || !send->data || !receive || !receive->data)
        return first;
    for (size_t cell = first; cell < first + cells; cell++)
        mark_list_add(&send->memory, &send->waits, ring->readers[cell]);
    uint64_t address = address_of(ring->buffer) + first * cell_bytes;
    copy_list *packing = &((copy_data *)send->data)->copies;
    copy_list *unpacking = &((copy_data *)receive->data)->copies;
    for (size_t i = 0; i < packing->count; i++)
        packing->items[i].to.start += address;
    for (size_t i = 0; i < unpacking->count; i++)
        unpacking->items[i].from.start += address;
    return first;
}

static cleave_status stage_chunk(submission *job, const plan_step *step, const plan_move *move,
                                 progress *at)
{
    partition *sender = &job->core->partitions[move->source];
    partition *receiver = &job->core->partitions[step->partition];
    int send_lane = step->kind == STEP_UPLOAD ? LANE_HOST_IN : LANE_OUTBOUND;
    int receive_lane = step->kind == STEP_DOWNLOAD ? LANE_HOST_OUT : (int)step->lane;
    staging_ring *ring = ring_of(job, step, move);
    uint64_t cell_bytes = sender->traits.staging_bytes / STAGING_CELLS;

    command *send = copy_command();
    command *receive = copy_command();
    uint64_t bytes = pack_chunk(job, step, move, at,
                                sender->traits.staging_bytes / CHUNKS_IN_A_RING, send, receive);
    size_t cells = divide_up(bytes, cell_bytes);
    size_t first = place_chunk(ring, cell_bytes, cells, send, receive);
    if (step->kind == STEP_UPLOAD)
        add_host_waits(job, send);
    else
        submission_add_edges(job, step, move->source, send);
    if (step->kind == STEP_DOWNLOAD)
        add_host_waits(job, receive);
    else
        submission_add_edges(job, step, step->partition, receive);

    cleave_status status = receive && !receive->memory.failed ? CLEAVE_OK : FAIL_NO_HOST_MEMORY();
    if (status == CLEAVE_OK)
        status = submission_enqueue(job, sender, send_lane, send);
    else
        command_destroy(send);
    if (status != CLEAVE_OK || !receive) {
        command_destroy(receive);
        return status;
    }
    mark_list_add(&receive->memory, &receive->waits, lane_latest(&sender->lanes[send_lane]));
    TRY(submission_enqueue(job, receiver, receive_lane, receive));
    for (size_t cell = first; cell < first + cells; cell++)
        ring->readers[cell] = lane_latest(&receiver->lanes[receive_lane]);
    return CLEAVE_OK;
}

static void add_direct(submission *job, const plan_step *step, const plan_move *move, command *work)
{
    const partition *parts = job->core->partitions;
    for (size_t i = 0; i < move->copy_count; i++)
        add_copy(work, addressed(job, step, move, i));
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
        bool direct = false;
        status = is_direct(job, step, move, &direct);
        count_move(&job->core->stats, step, move, direct);
        if (direct && !any_direct)
            work = copy_command();
        any_direct = any_direct || direct;
        if (direct)
            add_direct(job, step, move, work);
        for (progress at = {0}; !direct && status == CLEAVE_OK && at.copy < move->copy_count;)
            status = stage_chunk(job, step, move, &at);
    }
    if (status != CLEAVE_OK || !any_direct) {
        command_destroy(work);
        return status;
    }
    submission_add_edges(job, step, step->partition, work);
    add_host_waits(job, work);
    return submission_enqueue(job, &job->core->partitions[step->partition], (int)step->lane, work);
}
