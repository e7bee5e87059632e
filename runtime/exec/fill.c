/* The command that fills a partition's part of a box with one element, or a private copy with the
 * identity of its atomics. */
#include "exec/submission.h"

#include "base/numbers.h"

/* An element too long for the back end goes a slice at a time. The elements of a run then need a
 * level of their own, so the outermost is unrolled. */
static cleave_status fill_by_slices(const fill_data *fill, const strided_copy *place, lane *queue)
{
    for (uint64_t outer = 0; outer < place->count[2]; outer++) {
        for (uint64_t at = 0; at < fill->element_size; at += BACKEND_PATTERN_BYTES) {
            strided_copy slice = {
                .to = {place->to.start + outer * (uint64_t)place->to.stride[2] + at,
                       {(int64_t)fill->element_size, place->to.stride[0], place->to.stride[1]}},
                .run = min_u64(fill->element_size - at, BACKEND_PATTERN_BYTES),
                .count = {place->run / fill->element_size, place->count[0], place->count[1]}};
            TRY(queue->ops->fill(queue->port, queue->stream, &slice, fill->element + at,
                                 slice.run));
        }
    }
    return CLEAVE_OK;
}

static cleave_status run_fill(void *data, lane *queue)
{
    const fill_data *fill = data;
    for (size_t i = 0; i < fill->places.count; i++) {
        const strided_copy *place = &fill->places.items[i];
        TRY(fill->element_size > BACKEND_PATTERN_BYTES
                ? fill_by_slices(fill, place, queue)
                : queue->ops->fill(queue->port, queue->stream, place, fill->element,
                                   fill->element_size));
    }
    return CLEAVE_OK;
}

fill_data fill_describe(const submission *job, const plan_step *step, arena *memory)
{
    fill_data fill = {0};
    if (step->kind == STEP_IDENTITY) {
        uint64_t bits = atomic_identity(step->atomic);
        fill.element_size = atomic_type_bytes(step->atomic.type);
        fill.element = arena_copy(memory, &bits, fill.element_size, 1);
    } else if (step->fills_zeros) {
        fill.element_size = 1;
        fill.element = ARENA_NEW(memory, unsigned char, 1);
    } else {
        fill.element_size = fill_element_bytes(job->call);
        fill.element = arena_copy(memory, job->call->element, fill.element_size, 1);
    }
    for (size_t m = 0; m < step->moves.count; m++) {
        const exec_array *array = job->call->arrays[step->moves.items[m].to_array];
        for (size_t i = 0; i < step->moves.items[m].copies.count; i++) {
            strided_copy place = step->moves.items[m].copies.items[i];
            place.to.start += array->stores[step->partition].address;
            ARENA_PUSH(memory, &fill.places, place);
        }
    }
    return fill;
}

cleave_status fill_enqueue(submission *job, const plan_step *step)
{
    command *work = command_create();
    if (work) {
        fill_data fill = fill_describe(job, step, &work->memory);
        work->run = run_fill;
        work->data = arena_copy(&work->memory, &fill, 1, sizeof fill);
    }
    submission_add_edges(job, step, step->partition, work);
    return submission_enqueue(job, &job->core->partitions[step->partition], (int)step->lane, work);
}
