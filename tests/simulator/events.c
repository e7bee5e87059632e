#include "simulator/streams.h"

#include <stdlib.h>

typedef struct event {
    int gpu;
    bool is_timed;
    uint64_t records;
    /* Of the latest record. */
    vector_clock clock;
    double time;
    unsigned polls;
} event;

typedef struct mark {
    work work;
    const void *event;
    uint64_t record;
} mark;

static void destroy(void *object)
{
    order_clear(&((event *)object)->clock);
    free(object);
}

cudaError_t sim_cudaEventCreateWithFlags(cudaEvent_t *handle, unsigned flags)
{
    ENTER(CALL_IN_CONTEXT, cudaErrorMemoryAllocation);
    REQUIRE(flags <= (cudaEventBlockingSync | cudaEventDisableTiming), cudaErrorInvalidValue);
    event *created = NEW(event);
    *created = (event){.gpu = current_gpu(), .is_timed = !(flags & cudaEventDisableTiming)};
    *handle = object_add(OBJECT_EVENT, created, destroy);
    return cudaSuccess;
}

static outcome find(const void *handle, event **found)
{
    *found = object_find(OBJECT_EVENT, handle);
    REQUIRE(*found, cudaErrorInvalidResourceHandle);
    return 0;
}

cudaError_t sim_cudaEventDestroy(cudaEvent_t handle)
{
    ENTER(CALL_MAKES_CONTEXT, EARLIER_FAULT);
    event *old = NULL;
    PASS(find(handle, &old));
    object_destroy(handle);
    return sticky_outcome();
}

static work_result stamp(const work *self)
{
    const mark *reached = (const mark *)self;
    event *marked = object_peek(OBJECT_EVENT, reached->event);
    if (marked && marked->records == reached->record)
        marked->time = self->start;
    return (work_result){0};
}

static outcome record(const void *handle, const void *stream_handle)
{
    event *marked = NULL;
    stream *on = NULL;
    PASS(find(handle, &marked));
    PASS(stream_find(stream_handle, &on));
    if (marked->gpu != on->gpu) {
        violation(CLEAVE_SIM_WRONG_DEVICE, "an event of GPU %d was recorded on a stream of GPU %d",
                  marked->gpu, on->gpu);
        return refuse(cudaErrorInvalidResourceHandle);
    }
    marked->records++;
    mark *item = work_create(sizeof *item, stamp, "an event");
    item->event = handle;
    item->record = marked->records;
    stream_submit(on, &item->work);
    marked->polls = 0;
    order_clear(&marked->clock);
    order_join(&marked->clock, &on->clock);
    return 0;
}

cudaError_t sim_cudaEventRecord(cudaEvent_t handle, cudaStream_t on)
{
    ENTER(CALL_IN_CONTEXT, EARLIER_FAULT);
    return record(handle, on);
}

CUresult sim_cuEventRecord(CUevent handle, CUstream on)
{
    ENTER(CALL_STICKY, EARLIER_FAULT);
    return record(handle, on);
}

static outcome wait_on_stream(const void *stream_handle, const void *handle, unsigned flags)
{
    event *awaited = NULL;
    stream *on = NULL;
    PASS(stream_find(stream_handle, &on));
    PASS(find(handle, &awaited));
    REQUIRE(flags == 0, cudaErrorInvalidValue);
    if (!awaited->records) {
        violation(CLEAVE_SIM_WAIT_BEFORE_RECORD,
                  "a stream of GPU %d waits for an event of GPU %d that was never recorded, which "
                  "orders nothing",
                  on->gpu, awaited->gpu);
        return 0;
    }
    stream_prepare(on);
    order_join(&on->clock, &awaited->clock);
    return 0;
}

cudaError_t sim_cudaStreamWaitEvent(cudaStream_t on, cudaEvent_t handle, unsigned flags)
{
    ENTER(CALL_IN_CONTEXT, EARLIER_FAULT);
    return wait_on_stream(on, handle, flags);
}

CUresult sim_cuStreamWaitEvent(CUstream on, CUevent handle, unsigned flags)
{
    ENTER(CALL_STICKY, EARLIER_FAULT);
    return wait_on_stream(on, handle, flags);
}

CUresult sim_cuEventQuery(CUevent handle)
{
    ENTER(CALL_STICKY, 0);
    event *asked = NULL;
    PASS(find(handle, &asked));
    return work_poll(&asked->clock, &asked->polls);
}

CUresult sim_cuEventElapsedTime(float *milliseconds, CUevent from_handle, CUevent to_handle)
{
    ENTER(CALL_STICKY, EARLIER_FAULT);
    event *from = NULL;
    event *to = NULL;
    PASS(find(from_handle, &from));
    PASS(find(to_handle, &to));
    if (from->gpu != to->gpu)
        violation(CLEAVE_SIM_WRONG_DEVICE, "a time was asked for between events of GPUs %d and %d",
                  from->gpu, to->gpu);
    REQUIRE(from->gpu == to->gpu && from->is_timed && to->is_timed && from->records && to->records,
            cudaErrorInvalidResourceHandle);
    PASS(work_poll(&from->clock, &from->polls));
    PASS(work_poll(&to->clock, &to->polls));
    *milliseconds = (float)((to->time - from->time) * 1e3);
    return 0;
}
