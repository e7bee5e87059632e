#include "simulator/streams.h"

#include <stdlib.h>

static stream *streams;

static void destroy(void *object)
{
    stream *old = object;
    stream **link = &streams;
    while (*link != old)
        link = &(*link)->next;
    *link = old->next;
    queue_close(old->queue);
    order_clear(&old->clock);

    free(old);
}

stream *stream_create(object_kind kind, int gpu, bool is_blocking)
{
    stream *created = NEW(stream);
    *created = (stream){.next = streams,
                        .handle = object_add(kind, created, destroy),
                        .gpu = gpu,
                        .sms = world.machine.gpus[gpu].sms,
                        .is_blocking = is_blocking,
                        .queue = queue_open()};
    streams = created;
    return created;
}

stream *all_streams(void)
{
    return streams;
}

outcome stream_find(const void *handle, stream **found)
{
    if (handle && handle != cudaStreamLegacy && handle != cudaStreamPerThread) {
        *found = object_find(OBJECT_STREAM, handle);
        REQUIRE(*found, cudaErrorInvalidResourceHandle);
        return 0;
    }
    int gpu = current_gpu();
    REQUIRE(gpu != HOST, CUDA_ERROR_INVALID_CONTEXT);
    void **kept = handle == cudaStreamPerThread ? &this_thread()->own_streams[gpu]
                                                : &world.run.gpus[gpu].legacy_stream;
    *found = *kept ? *kept : stream_create(OBJECT_DEFAULT_STREAM, gpu, true);
    *kept = *found;
    return 0;
}

void stream_prepare(stream *into)
{
    const stream *legacy = world.run.gpus[into->gpu].legacy_stream;
    if (into != legacy) {
        if (legacy && into->is_blocking)
            order_join(&into->clock, &legacy->clock);
        return;
    }
    for (stream *other = streams; other; other = other->next)
        if (other->gpu == into->gpu && other->is_blocking)
            order_join(&into->clock, &other->clock);
}

void stream_submit(stream *into, work *item)
{
    item->gpu = into->gpu;
    item->sms = into->sms;
    stream_prepare(into);
    work_enqueue(item, into->queue, &into->clock);
    work_maybe_run();
}

/* A priority promises no order. */
cudaError_t sim_cudaStreamCreateWithPriority(cudaStream_t *handle, unsigned flags, int priority)
{
    (void)priority;
    ENTER(CALL_IN_CONTEXT, cudaErrorMemoryAllocation);
    REQUIRE(flags <= cudaStreamNonBlocking, cudaErrorInvalidValue);
    *handle = stream_create(OBJECT_STREAM, current_gpu(), flags == cudaStreamDefault)->handle;
    return cudaSuccess;
}

cudaError_t sim_cudaDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    ENTER(CALL_IN_CONTEXT, EARLIER_FAULT);
    if (least)
        *least = 0;
    if (greatest)
        *greatest = -5;
    return cudaSuccess;
}

cudaError_t sim_cudaStreamDestroy(cudaStream_t handle)
{
    ENTER(CALL_MAKES_CONTEXT, EARLIER_FAULT);
    REQUIRE(object_find(OBJECT_STREAM, handle), cudaErrorInvalidResourceHandle);
    object_destroy(handle);
    return sticky_outcome();
}

cudaError_t sim_cudaStreamSynchronize(cudaStream_t handle)
{
    ENTER(CALL_IN_CONTEXT, EARLIER_FAULT);
    stream *found = NULL;
    PASS(stream_find(handle, &found));
    if (found == world.run.gpus[found->gpu].legacy_stream)
        stream_prepare(found);
    return work_await(&found->clock);
}

cudaError_t sim_cudaDeviceSynchronize(void)
{
    ENTER(CALL_IN_CONTEXT, EARLIER_FAULT);
    vector_clock queued = {0};
    work_join_gpus(&queued, only_gpu(current_gpu()));
    outcome result = work_await(&queued);
    order_clear(&queued);
    return result;
}

CUresult sim_cuStreamGetCtx(CUstream handle, CUcontext *context)
{
    ENTER(CALL_PLAIN, CUDA_ERROR_DEINITIALIZED);
    stream *found = NULL;
    PASS(stream_find(handle, &found));
    *context = context_of(found->gpu);
    return CUDA_SUCCESS;
}
