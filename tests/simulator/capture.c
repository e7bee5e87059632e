#include "simulator/capture.h"

#include <stdlib.h>

struct capture {
    capture *next;
    uint64_t number;
    enum cudaStreamCaptureMode mode;
    const thread_state *thread;
    const stream *origin;
    bool is_spoiled;
    graph *graph;
    vector_clock all_nodes;
};

static capture *captures;
static uint64_t captures_begun;

uint64_t capture_number(const capture *which)
{
    return which->number;
}

static capture *capture_with(uint64_t number)
{
    capture *found = captures;
    while (found && found->number != number)
        found = found->next;
    return found;
}

outcome capture_check(const capture *which)
{
    REQUIRE(!which->is_spoiled, cudaErrorStreamCaptureInvalidated);
    return 0;
}

outcome capture_spoil(capture *which, outcome error, const char *did)
{
    violation(CLEAVE_SIM_CAPTURE, "%s %s", this_thread()->call, did);
    if (which)
        which->is_spoiled = true;
    return refuse(error);
}

outcome capture_add(stream *into, work *item)
{
    capture *taking = into->capture;
    if (taking->is_spoiled) {
        work_destroy(item);
        return capture_check(taking);
    }
    item->queue = into->branch;
    item->tick = order_tick(&taking->all_nodes, into->branch) + 1;
    order_join(&item->after, &into->captured_clock);
    order_advance(&into->captured_clock, into->branch, item->tick);
    order_advance(&taking->all_nodes, into->branch, item->tick);
    graph *made = taking->graph;
    made->nodes = resized(made->nodes, made->node_count + 1, sizeof(work *));
    made->nodes[made->node_count++] = item;
    return 0;
}

static void take_in(capture *taking, stream *joining)
{
    joining->capture = taking;
    joining->branch = taking->graph->branch_count++;
}

outcome capture_wait(stream *on, uint64_t number, const vector_clock *clock)
{
    if (!number)
        return capture_spoil(on->capture, cudaErrorStreamCaptureIsolation,
                             "made a captured stream wait for work outside the capture");
    capture *source = capture_with(number);
    if (!source)
        return capture_spoil(NULL, cudaErrorInvalidValue,
                             "waited for an event of a capture that has ended");
    if (on->capture && on->capture != source) {
        source->is_spoiled = true;
        return capture_spoil(on->capture, cudaErrorStreamCaptureMerge, "would merge two captures");
    }
    if (stream_is_legacy(on))
        return capture_spoil(source, cudaErrorStreamCaptureImplicit,
                             "would take the legacy stream into a capture");
    PASS(capture_check(source));
    if (!on->capture)
        take_in(source, on);
    order_join(&on->captured_clock, clock);
    return 0;
}

outcome capture_refuse_event(uint64_t number)
{
    capture *source = capture_with(number);
    return capture_spoil(source, source ? cudaErrorCapturedEvent : cudaErrorInvalidValue,
                         "asked after an event that was last recorded in a capture");
}

outcome capture_check_unsafe_call(void)
{
    const thread_state *thread = this_thread();
    outcome result = 0;
    for (capture *each = captures; each; each = each->next) {
        bool forbids = each->thread == thread
                           ? each->mode != cudaStreamCaptureModeRelaxed &&
                                 thread->capture_mode != cudaStreamCaptureModeRelaxed
                           : each->mode == cudaStreamCaptureModeGlobal &&
                                 thread->capture_mode == cudaStreamCaptureModeGlobal;
        if (forbids)
            result = capture_spoil(each, cudaErrorStreamCaptureUnsupported,
                                   "was called during a capture whose mode bans it");
    }
    return result;
}

static void end(capture *old)
{
    for (stream *each = all_streams(); each; each = each->next) {
        if (each->capture == old) {
            each->capture = NULL;
            order_clear(&each->captured_clock);
        }
    }
    capture **link = &captures;
    while (*link != old)
        link = &(*link)->next;
    *link = old->next;
    if (old->graph)
        graph_destroy(old->graph);
    order_clear(&old->all_nodes);
    free(old);
}

void capture_lose_stream(stream *lost)
{
    if (lost->capture->origin == lost)
        end(lost->capture);
}

void captures_reset(void)
{
    while (captures)
        end(captures);
}

cudaError_t sim_cudaStreamBeginCapture(cudaStream_t handle, enum cudaStreamCaptureMode mode)
{
    ENTER(CALL_IN_CONTEXT, cudaErrorMemoryAllocation);
    stream *origin = NULL;
    PASS(stream_find(handle, &origin));
    REQUIRE(mode <= cudaStreamCaptureModeRelaxed, cudaErrorInvalidValue);
    if (stream_is_legacy(origin))
        return capture_spoil(NULL, cudaErrorStreamCaptureUnsupported,
                             "was given the legacy stream");
    if (origin->capture)
        return capture_spoil(NULL, cudaErrorIllegalState, "was given a captured stream");
    capture *begun = NEW(capture);
    *begun =
        (capture){captures, ++captures_begun, mode, this_thread(), origin, .graph = NEW(graph)};
    captures = begun;
    take_in(begun, origin);
    return cudaSuccess;
}

static outcome check_ending(capture *ending)
{
    if (ending->mode != cudaStreamCaptureModeRelaxed && ending->thread != this_thread())
        return capture_spoil(ending, cudaErrorStreamCaptureWrongThread,
                             "was called on another thread than began the capture");
    PASS(capture_check(ending));
    if (!order_covers(&ending->origin->captured_clock, &ending->all_nodes))
        return capture_spoil(ending, cudaErrorStreamCaptureUnjoined,
                             "found a forked stream that was never joined");
    return sticky_outcome();
}

cudaError_t sim_cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t *made)
{
    ENTER(CALL_MAKES_CONTEXT, EARLIER_FAULT);
    stream *origin = NULL;
    *made = NULL;
    PASS(stream_find(handle, &origin));
    capture *ending = origin->capture;
    if (!ending)
        return capture_spoil(NULL, cudaErrorIllegalState,
                             "was given a stream that is not captured");
    if (ending->origin != origin)
        return capture_spoil(ending, cudaErrorStreamCaptureUnmatched,
                             "was given another stream than began the capture");
    outcome result = check_ending(ending);
    if (!result) {
        *made = object_add(OBJECT_GRAPH, ending->graph, graph_destroy);
        ending->graph = NULL;
    }
    end(ending);
    return result;
}

cudaError_t sim_cudaStreamIsCapturing(cudaStream_t handle, enum cudaStreamCaptureStatus *status)
{
    ENTER(CALL_IN_CONTEXT, EARLIER_FAULT);
    stream *asked = NULL;
    PASS(stream_find(handle, &asked));
    *status = !asked->capture              ? cudaStreamCaptureStatusNone
              : asked->capture->is_spoiled ? cudaStreamCaptureStatusInvalidated
                                           : cudaStreamCaptureStatusActive;
    return cudaSuccess;
}

cudaError_t sim_cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode)
{
    ENTER(CALL_PLAIN, 0);
    REQUIRE(*mode <= cudaStreamCaptureModeRelaxed, cudaErrorInvalidValue);
    enum cudaStreamCaptureMode earlier = this_thread()->capture_mode;
    this_thread()->capture_mode = *mode;
    *mode = earlier;
    return cudaSuccess;
}
