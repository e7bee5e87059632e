#include "simulator/streams.h"

#include "simulator/capture.h"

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
    order_clear(&old->captured_clock);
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

bool stream_is_legacy(const stream *which)
{
    return which == world.run.gpus[which->gpu].legacy_stream;
}

outcome stream_prepare(stream *into)
{
    const stream *legacy = world.run.gpus[into->gpu].legacy_stream;
    if (into != legacy) {
        if (legacy && into->is_blocking)
            order_join(&into->clock, &legacy->clock);
        return 0;
    }
    for (stream *other = streams; other; other = other->next) {
        if (other->gpu != into->gpu || !other->is_blocking)
            continue;
        if (other->capture)
            return capture_spoil(other->capture, cudaErrorStreamCaptureImplicit,
                                 "used the legacy stream while a blocking stream was captured");
        order_join(&into->clock, &other->clock);
    }
    return 0;
}

outcome stream_submit(stream *into, work *item)
{
    item->gpu = into->gpu;
    item->sms = into->sms;
    if (into->capture)
        return capture_add(into, item);
    outcome prepared = stream_prepare(into);
    if (prepared) {
        work_destroy(item);
        return prepared;
    }
    work_enqueue(item, into->queue, &into->clock);
    into->polls = 0;
    work_maybe_run();
    return 0;
}

static outcome create(cudaStream_t *handle, unsigned flags)
{
    REQUIRE(flags <= cudaStreamNonBlocking, cudaErrorInvalidValue);
    *handle = stream_create(OBJECT_STREAM, current_gpu(), flags == cudaStreamDefault)->handle;
    return 0;
}

cudaError_t sim_cudaStreamCreateWithFlags(cudaStream_t *handle, unsigned flags)
{
    ENTER(CALL_IN_CONTEXT, cudaErrorMemoryAllocation);
    return create(handle, flags);
}

/* A priority promises no order. */
cudaError_t sim_cudaStreamCreateWithPriority(cudaStream_t *handle, unsigned flags, int priority)
{
    (void)priority;
    ENTER(CALL_IN_CONTEXT, cudaErrorMemoryAllocation);
    return create(handle, flags);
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
    stream *old = object_find(OBJECT_STREAM, handle);
    REQUIRE(old, cudaErrorInvalidResourceHandle);
    if (old->capture)
        capture_lose_stream(old);
    object_destroy(handle);
    return sticky_outcome();
}

static outcome find_to_wait_for(cudaStream_t handle, stream **found)
{
    PASS(stream_find(handle, found));
    if ((*found)->capture)
        return capture_spoil((*found)->capture, cudaErrorStreamCaptureUnsupported,
                             "asked after a captured stream");
    return stream_is_legacy(*found) ? stream_prepare(*found) : 0;
}

cudaError_t sim_cudaStreamSynchronize(cudaStream_t handle)
{
    ENTER(CALL_IN_CONTEXT | CALL_UNSAFE, EARLIER_FAULT);
    stream *found = NULL;
    PASS(find_to_wait_for(handle, &found));
    return work_await(&found->clock);
}

cudaError_t sim_cudaStreamQuery(cudaStream_t handle)
{
    ENTER(CALL_IN_CONTEXT | CALL_UNSAFE, 0);
    stream *found = NULL;
    PASS(find_to_wait_for(handle, &found));
    return work_poll(&found->clock, &found->polls);
}

cudaError_t sim_cudaDeviceSynchronize(void)
{
    ENTER(CALL_IN_CONTEXT, EARLIER_FAULT);
    for (stream *each = streams; each; each = each->next)
        if (each->capture && each->gpu == current_gpu())
            return capture_spoil(each->capture, cudaErrorStreamCaptureUnsupported,
                                 "waited for a GPU with a captured stream");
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
