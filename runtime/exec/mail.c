#include "exec/mail.h"

#include "base/numbers.h"
#include "exec/copies.h"

#include <stdlib.h>

/* Several chunks let packing, the network and unpacking overlap. */
static const uint64_t CHUNKS_OF_A_MESSAGE = 4;
static const uint64_t SMALLEST_CHUNK_BYTES = 256 * KIB;
static const uint64_t LARGEST_CHUNK_BYTES = 4 * MIB;

/* One rank's side of the moves between two places. */
typedef struct delivery {
    partition *own;
    uint32_t peer; /* a partition */
    bool is_outgoing, uses_host_memory;
    ring_use ring;
    uint64_t bytes;
    uint64_t shape; /* a hash of its copies, so that ranks which pack differently never match */
} delivery;

bool move_is_mail(const engine *core, const plan_step *step, const plan_move *move)
{
    return step_has_peer(step) || !engine_owns(core, move->source);
}

static delivery delivery_of(const submission *job, const plan_step *step, const plan_move *move)
{
    engine *core = job->core;
    delivery one = {.own = &core->partitions[step->partition],
                    .peer = step_has_peer(step) ? step->peer : move->source,
                    .is_outgoing = step->kind == STEP_SEND,
                    .bytes = bytes_from(step, move->source)};
    one.uses_host_memory = (one.is_outgoing ? move->from_array : move->to_array) == PLAN_NO_ARRAY;
    const bool stays_on_device = core->ranks->session.takes_device_memory &&
                                 !one.uses_host_memory && device_is_gpu(one.own->device) &&
                                 !core->options.always_stage;
    one.ring = stays_on_device ? RING_DEVICE_MAIL : RING_MAIL;
    for (const plan_move *same = move; same < step->moves.items + step->moves.count; same++)
        for (size_t i = 0; same->source == move->source && i < same->copies.count; i++)
            one.shape = hash_word(hash_word(one.shape, same->copies.items[i].from.start),
                                  same->copies.items[i].to.start);
    return one;
}

/* The ring should hold all that a partition sends and receives in a call. */
static uint64_t mail_of_partition(const submission *job, uint32_t index)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < job->steps->step_count; i++) {
        const plan_step *step = &job->steps->steps[i];
        for (size_t m = 0; step->partition == index && m < step->moves.count; m++)
            if (move_is_mail(job->core, step, &step->moves.items[m]))
                bytes += step->moves.items[m].bytes;
    }
    return bytes;
}

cleave_status mail_prepare(submission *job, const plan_step *step, const plan_move *move)
{
    const delivery one = delivery_of(job, step, move);
    if (job->mail_ring != &one.own->rings[one.ring])
        TRY(partition_prepare_ring(one.own, one.ring, mail_of_partition(job, step->partition)));
    job->mail_ring = &one.own->rings[one.ring];
    if (one.uses_host_memory)
        return partition_prepare_copier(one.own);
    return step->lane == LANE_SENDING ? partition_prepare_sending(one.own) : CLEAVE_OK;
}

static cleave_status post(void *data, lane *queue)
{
    (void)queue;
    letter_post(data);
    return CLEAVE_OK;
}

static bool has_arrived(void *data)
{
    return letter_is_done(data);
}

static letter letter_of(const submission *job, const delivery *one, uint64_t address,
                        uint64_t bytes)
{
    const roster *list = &job->core->members;
    const roster_entry *own = &list->entries[one->own->index], *peer = &list->entries[one->peer];
    const roster_entry *from = one->is_outgoing ? own : peer, *to = one->is_outgoing ? peer : own;
    return (letter){.ranks = job->core->ranks,
                    .stamp = {job->stamp.number, hash_word(job->stamp.digest, one->shape)},
                    .peer = peer->rank,
                    .channel = FIRST_CHANNEL_OF_PARTITIONS +
                               from->index_in_rank * list->most_in_a_rank + to->index_in_rank,
                    .bytes = pointer_at(address),
                    .count = bytes,
                    .is_outgoing = one->is_outgoing};
}

/* The commands of a chunk. A failure here ends the job, so none is ever taken back. */
typedef struct chunk {
    command *packing, *unpacking, *posting, *awaiting;
} chunk;

static cleave_status enqueue_after(submission *job, const delivery *one, int lane_index,
                                   command *work, mark *latest)
{
    mark_list_add(&work->memory, &work->waits, *latest);
    TRY(submission_enqueue(job, one->own, lane_index, work));
    *latest = lane_latest(&one->own->lanes[lane_index]);
    return CLEAVE_OK;
}

static cleave_status enqueue_chunk(submission *job, const plan_step *step, const delivery *one,
                                   const chunk *parts, mark *end)
{
    command *copying = one->is_outgoing ? parts->packing : parts->unpacking;
    command_destroy(one->is_outgoing ? parts->unpacking : parts->packing);
    fold_if_asked(job, step, copying);
    const int copy_lane =
        finish_half(job, step, one->uses_host_memory, (int)step->lane, step->partition, copying);
    if (one->is_outgoing) {
        TRY(enqueue_after(job, one, copy_lane, copying, end));
        TRY(enqueue_after(job, one, LANE_POST_OUT, parts->posting, end));
        return enqueue_after(job, one, LANE_SENT, parts->awaiting, end);
    }
    TRY(enqueue_after(job, one, LANE_POST_IN, parts->posting, end));
    TRY(enqueue_after(job, one, LANE_RECEIVED, parts->awaiting, end));
    return enqueue_after(job, one, copy_lane, copying, end);
}

static cleave_status mail_chunk(submission *job, const plan_step *step, const delivery *one,
                                progress *at)
{
    const chunk parts = {copy_command(), copy_command(), command_create(), command_create()};
    letter *message = parts.awaiting ? ARENA_NEW(&parts.awaiting->memory, letter, 1) : NULL;
    if (!message || !parts.posting || !parts.packing || !parts.packing->data || !parts.unpacking ||
        !parts.unpacking->data) {
        error_record("out of host memory");
        team_abort(job->core->ranks, EXIT_FAILURE);
    }
    const uint64_t bytes = pack_chunk(job, step, at, parts.packing, parts.unpacking);
    staging_lease lease = staging_take(&one->own->rings[one->ring], bytes,
                                       one->is_outgoing ? parts.packing : parts.posting);
    place_chunk(lease.address, parts.packing->data, parts.unpacking->data);
    parts.packing->staged_from = parts.unpacking->staged_from = 1 + at->source;
    *message = letter_of(job, one, lease.address, bytes);
    parts.posting->data = parts.awaiting->data = message;
    parts.posting->run = post;
    parts.awaiting->is_due = has_arrived;
    mark end = {0};
    TRY(enqueue_chunk(job, step, one, &parts, &end));
    staging_give_back(lease, end);
    return CLEAVE_OK;
}

cleave_status mail_enqueue(submission *job, const plan_step *step, const plan_move *move)
{
    progress at = {.source = move->source};
    if (find_next_copy(step, &at) && &step->moves.items[at.move] < move)
        return CLEAVE_OK;
    const delivery one = delivery_of(job, step, move);
    const uint64_t share = round_up(divide_up(one.bytes, CHUNKS_OF_A_MESSAGE), KIB);
    at.chunk_bytes = min_u64(max_u64(share, SMALLEST_CHUNK_BYTES), LARGEST_CHUNK_BYTES);
    *(one.is_outgoing ? &job->core->stats.sent_bytes : &job->core->stats.received_bytes) +=
        one.bytes;
    while (find_next_copy(step, &at))
        TRY(mail_chunk(job, step, &one, &at));
    return CLEAVE_OK;
}
