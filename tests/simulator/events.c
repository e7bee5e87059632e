#include "simulator/capture.h"

#include <stdlib.h>

typedef struct event {
    int gpu;
    bool is_timed;
    uint64_t records;
    /* Of the latest record. */
    vector_clock clock; /* the capture's own, if it was captured */
    uint64_t capture;   /* its number, or 0 */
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
    if (on->capture) {
        PASS(capture_check(on->capture));
    } else {
        mark *item = work_create(sizeof *item, stamp, "an event");
        item->event = handle;
        item->record = marked->records;
        PASS(stream_submit(on, &item->work));
    }
    marked->polls = 0;
    marked->capture = on->capture ? capture_number(on->capture) : 0;
    order_clear(&marked->clock);
    order_join(&marked->clock, on->capture ? &on->captured_clock : &on->clock);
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
    if (on->capture || awaited->capture)
        return capture_wait(on, awaited->capture, &awaited->clock);
    PASS(stream_prepare(on));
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

static outcome find_uncaptured(const void *handle, event **found)
{
    PASS(find(handle, found));
    return (*found)->capture ? capture_refuse_event((*found)->capture) : 0;
}

static outcome query(const void *handle)
{
    event *asked = NULL;
    PASS(find_uncaptured(handle, &asked));
    PASS(capture_check_unsafe_call());
    return work_poll(&asked->clock, &asked->polls);
}

cudaError_t sim_cudaEventQuery(cudaEvent_t handle)
{
    ENTER(CALL_IN_CONTEXT, 0);
    return query(handle);
}

CUresult sim_cuEventQuery(CUevent handle)
{
    ENTER(CALL_STICKY, 0);
    return query(handle);
}

cudaError_t sim_cudaEventSynchronize(cudaEvent_t handle)
{
    ENTER(CALL_IN_CONTEXT, EARLIER_FAULT);
    event *awaited = NULL;
    PASS(find_uncaptured(handle, &awaited));
    PASS(capture_check_unsafe_call());
    return work_await(&awaited->clock);
}

static outcome elapsed(float *milliseconds, const void *from_handle, const void *to_handle)
{
    event *from = NULL;
    event *to = NULL;
    PASS(find_uncaptured(from_handle, &from));
    PASS(find_uncaptured(to_handle, &to));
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

cudaError_t sim_cudaEventElapsedTime(float *milliseconds, cudaEvent_t from, cudaEvent_t to)
{
    ENTER(CALL_IN_CONTEXT, EARLIER_FAULT);
    return elapsed(milliseconds, from, to);
}

CUresult sim_cuEventElapsedTime(float *milliseconds, CUevent from, CUevent to)
{
    ENTER(CALL_STICKY, EARLIER_FAULT);
    return elapsed(milliseconds, from, to);
}
