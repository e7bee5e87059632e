#include "exec/copies.h"

#include "base/numbers.h"

static cleave_status run_copies(void *data, lane *queue)
{
    const copy_data *work = data;
    if (work->folds)
        return fold_kernel_enqueue(work->folds, queue->stream, work->atomic, work->copies.items,
                                   work->copies.count);
    if (work->is_foreign)
        return queue->ops->foreign->copy(queue->stream, work->copies.items, work->copies.count);
    if (!queue->on_host)
        return queue->ops->copy(queue->port, queue->stream, work->copies.items, work->copies.count,
                                work->from_peers);
    copy_pool_populate(work->seat, work->to_populate);
    copy_pool_copy(work->seat, work->copies.items, work->copies.count);
    return CLEAVE_OK;
}

command *copy_command(void)
{
    command *work = command_create();
    if (work) {
        work->run = run_copies;
        work->data = ARENA_NEW(&work->memory, copy_data, 1);
    }
    return work;
}

void add_copy(command *work, strided_copy copy)
{
    copy_data *data = work ? work->data : NULL;
    if (!data)
        return;
    ARENA_PUSH(&work->memory, &data->copies, copy);
    work->copied_bytes += strided_bytes(&copy);
}

void fold_if_asked(const submission *job, const plan_step *step, command *work)
{
    copy_data *data = work ? work->data : NULL;
    if (data && step->kind == STEP_FOLD) {
        data->folds = &job->core->partitions[step->partition].folds;
        data->atomic = step->atomic;
    }
}

void add_host_waits(const submission *job, command *work)
{
    for (size_t i = 0; work && i < job->host_waits.count; i++)
        mark_list_add(&work->memory, &work->waits, job->host_waits.items[i]);
}

static uint64_t base_of(const submission *job, uint32_t array, uint32_t partition_index)
{
    return array == PLAN_NO_ARRAY ? job->call->host.addresses.start
                                  : job->call->arrays[array]->stores[partition_index].address;
}

strided_copy move_copy(const submission *job, const plan_step *step, const plan_move *move,
                       size_t index)
{
    strided_copy copy = move->copies.items[index];
    copy.to.start += base_of(job, move->to_array, step->partition);
    copy.from.start += base_of(job, move->from_array, move->source);
    return copy;
}

bool is_on_a_gpu(const submission *job, const plan_step *step)
{
    return !step_is_between_partitions(step) && job->call->host.cuda_index >= 0;
}

uint64_t bytes_from(const plan_step *step, uint32_t source)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < step->moves.count; i++)
        bytes += step->moves.items[i].source == source ? step->moves.items[i].bytes : 0;
    return bytes;
}

bool find_next_copy(const plan_step *step, progress *at)
{
    for (; at->move < step->moves.count; at->move++, at->copy = 0) {
        const plan_move *move = &step->moves.items[at->move];
        if (move->source == at->source && at->copy < move->copies.count)
            return true;
    }
    return false;
}

uint64_t pack_chunk(const submission *job, const plan_step *step, progress *at, command *send,
                    command *receive)
{
    uint64_t room = at->chunk_bytes;
    uint64_t used = 0;
    while (used < room && find_next_copy(step, at)) {
        strided_copy whole = move_copy(job, step, &step->moves.items[at->move], at->copy);
        strided_copy part = strided_part(&whole, at->done, room - used);
        strided_copy packing = part;
        strided_copy unpacking = part;
        packing.to = unpacking.from = strided_packed(&part, used);
        add_copy(send, strided_simplify(packing));
        add_copy(receive, strided_simplify(unpacking));
        used = round_up(used + strided_bytes(&part), STAGING_ALIGNMENT);
        at->done = (at->done + strided_bytes(&part)) % strided_bytes(&whole);
        at->copy += at->done == 0;
    }
    return used;
}

void place_chunk(uint64_t address, copy_data *packing, copy_data *unpacking)
{
    for (size_t i = 0; i < packing->copies.count; i++)
        packing->copies.items[i].to.start += address;
    for (size_t i = 0; i < unpacking->copies.count; i++)
        unpacking->copies.items[i].from.start += address;
}

int finish_half(submission *job, const plan_step *step, bool is_programs, int device_lane,
                uint32_t memory, command *half)
{
    if (!is_programs) {
        submission_add_edges(job, step, memory, half);
        return device_lane;
    }
    add_host_waits(job, half);
    ((copy_data *)half->data)->is_foreign = is_on_a_gpu(job, step);
    if (is_on_a_gpu(job, step))
        return (int)step->lane;
    ((copy_data *)half->data)->seat = job->core->partitions[step->partition].seat;
    return step->kind == STEP_UPLOAD || step->kind == STEP_SEND ? LANE_HOST_IN : LANE_HOST_OUT;
}
