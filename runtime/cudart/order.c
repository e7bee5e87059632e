/* Waiting for streams, and host functions on them. */
#include "cudart/order.h"

#include <stdlib.h>

static _Thread_local bool inside_host_function;

cudaError_t order_enter(cleave_context **context)
{
    return inside_host_function ? cudaErrorNotPermitted : standin_enter(context);
}

cudaError_t order_enter_on(cudaStream_t stream, cleave_context **context)
{
    cudaError_t error = order_enter(context);
    return error ? error : standin_check_stream(stream);
}

void standin_release_all(void)
{
    events_forget_all();
    streams_forget_all();
    allocations_forget_all();
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    cleave_context *context = NULL;
    CHECK(order_enter_on(stream, &context));
    return noted(standin_code(cleave_context_wait(context)));
}
ALSO_AS(cudaStreamSynchronize, _ptsz);

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    cleave_context *context = NULL;
    cleave_ticket *everything = NULL;
    bool done = false;
    CHECK(order_enter_on(stream, &context));
    CHECK(standin_code(cleave_context_mark_untimed(context, &everything)));
    cudaError_t error = standin_code(cleave_ticket_query(everything, &done));
    cleave_ticket_destroy(everything);
    CHECK(error);
    return done ? cudaSuccess : cudaErrorNotReady;
}
ALSO_AS(cudaStreamQuery, _ptsz);

/* One of the two functions is set. */
typedef struct host_call {
    cudaHostFn_t function;
    cudaStreamCallback_t callback;
    cudaStream_t stream;
    void *user;
} host_call;

static void run_host_call(void *data)
{
    host_call call = *(host_call *)data;
    free(data);
    inside_host_function = true;
    if (call.function)
        call.function(call.user);
    else
        call.callback(call.stream, cudaSuccess, call.user);
    inside_host_function = false;
}

static cudaError_t enqueue(host_call call)
{
    cleave_context *context = NULL;
    CHECK(order_enter_on(call.stream, &context));
    DEMAND(call.function || call.callback, cudaErrorInvalidValue);
    host_call *kept = malloc(sizeof *kept);
    if (!kept)
        return noted(cudaErrorMemoryAllocation);
    *kept = call;
    cleave_status status = cleave_context_call(context, run_host_call, kept);
    if (status != CLEAVE_OK)
        free(kept);
    return noted(standin_code(status));
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t fn, void *userData)
{
    return enqueue((host_call){.function = fn, .stream = stream, .user = userData});
}
ALSO_AS(cudaLaunchHostFunc, _ptsz);

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback,
                                  void *userData, unsigned flags)
{
    DEMAND(flags == 0, cudaErrorInvalidValue);
    return enqueue((host_call){.callback = callback, .stream = stream, .user = userData});
}
ALSO_AS(cudaStreamAddCallback, _ptsz);
