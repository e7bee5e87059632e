/* Streams, which only keep what the program says of them. */
#include "cudart/handles.h"
#include "cudart/order.h"
#include "cudart/versioned.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    LEAST_PRIORITY = 0,
    GREATEST_PRIORITY = -5
};

typedef enum attribute_slot {
    SLOT_WINDOW,
    SLOT_POLICY,
    SLOT_DOMAIN_MAP,
    SLOT_DOMAIN,
    SLOT_PRIORITY,
    SLOT_COUNT
} attribute_slot;

typedef struct attributes {
    cudaStreamAttrValue values[SLOT_COUNT];
} attributes;

typedef struct CUstream_st {
    unsigned long long id; /* 0 for a default stream before its first use */
    unsigned flags;
    attributes settings;
} stream_state;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static handles live;
static unsigned long long streams_made;
static stream_state legacy;
static _Thread_local stream_state per_thread;

static int clamp_priority(int priority)
{
    if (priority > LEAST_PRIORITY)
        return LEAST_PRIORITY;
    return priority < GREATEST_PRIORITY ? GREATEST_PRIORITY : priority;
}

static stream_state new_stream(unsigned flags, int priority)
{
    return (stream_state){++streams_made,
                          flags,
                          {{[SLOT_POLICY].syncPolicy = cudaSyncPolicyAuto,
                            [SLOT_DOMAIN_MAP].memSyncDomainMap = {.default_ = 0, .remote = 1},
                            [SLOT_PRIORITY].priority = clamp_priority(priority)}}};
}

static stream_state *default_behind(cudaStream_t stream)
{
    if (stream == cudaStreamPerThread) /* NOLINT(performance-no-int-to-ptr) */
        return &per_thread;
    return !stream || stream == cudaStreamLegacy ? &legacy : NULL; /* NOLINT(*-int-to-ptr) */
}

/* NULL if it is not live. Under the lock. */
static stream_state *state_of(cudaStream_t stream)
{
    stream_state *state = default_behind(stream);
    if (!state)
        return handles_have(&live, stream) ? stream : NULL;
    if (!state->id)
        *state = new_stream(cudaStreamDefault, LEAST_PRIORITY);
    return state;
}

cudaError_t standin_check_stream(cudaStream_t stream)
{
    if (default_behind(stream))
        return cudaSuccess;
    pthread_mutex_lock(&lock);
    bool is_live = handles_have(&live, stream);
    pthread_mutex_unlock(&lock);
    return is_live ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

void streams_forget_all(void)
{
    pthread_mutex_lock(&lock);
    handles_clear(&live, free);
    legacy.id = per_thread.id = 0;
    pthread_mutex_unlock(&lock);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *leastPriority, int *greatestPriority)
{
    if (leastPriority)
        *leastPriority = LEAST_PRIORITY;
    if (greatestPriority)
        *greatestPriority = GREATEST_PRIORITY;
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *pStream, unsigned flags, int priority)
{
    cleave_context *context = NULL;
    CHECK(order_enter(&context));
    if (!pStream || flags > cudaStreamNonBlocking)
        return noted(cudaErrorInvalidValue);
    stream_state *made = malloc(sizeof *made);
    pthread_mutex_lock(&lock);
    bool is_added = made && handles_add(&live, made);
    if (is_added)
        *made = new_stream(flags, priority);
    pthread_mutex_unlock(&lock);
    if (!is_added) {
        free(made);
        return noted(cudaErrorMemoryAllocation);
    }
    *pStream = made;
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned flags)
{
    return cudaStreamCreateWithPriority(pStream, flags, LEAST_PRIORITY);
}

cudaError_t cudaStreamCreate(cudaStream_t *pStream)
{
    return cudaStreamCreateWithFlags(pStream, cudaStreamDefault);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    if (standin_has_ended())
        return cudaSuccess;
    pthread_mutex_lock(&lock);
    bool was_live = handles_remove(&live, stream);
    pthread_mutex_unlock(&lock);
    DEMAND(was_live, cudaErrorInvalidResourceHandle);
    free(stream);
    return noted(standin_sticky_error());
}

/* A copy of the state, for a question whose answer goes to `answer`. */
static cudaError_t read_state(cudaStream_t stream, const void *answer, stream_state *copy)
{
    cleave_context *context = NULL;
    cudaError_t error = order_enter(&context);
    if (error || !answer)
        return error ? error : cudaErrorInvalidValue;
    pthread_mutex_lock(&lock);
    const stream_state *state = state_of(stream);
    if (state)
        *copy = *state;
    pthread_mutex_unlock(&lock);
    return state ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

cudaError_t cudaStreamGetFlags(cudaStream_t hStream, unsigned *flags)
{
    stream_state state;
    CHECK(read_state(hStream, flags, &state));
    *flags = state.flags;
    return cudaSuccess;
}
ALSO_AS(cudaStreamGetFlags, _ptsz);

cudaError_t cudaStreamGetDevice(cudaStream_t hStream, int *device)
{
    stream_state state;
    CHECK(read_state(hStream, device, &state));
    *device = 0;
    return cudaSuccess;
}
ALSO_AS(cudaStreamGetDevice, _ptsz);

cudaError_t cudaStreamGetPriority(cudaStream_t hStream, int *priority)
{
    stream_state state;
    CHECK(read_state(hStream, priority, &state));
    *priority = state.settings.values[SLOT_PRIORITY].priority;
    return cudaSuccess;
}

cudaError_t cudaStreamGetId(cudaStream_t hStream, unsigned long long *streamId)
{
    stream_state state;
    CHECK(read_state(hStream, streamId, &state));
    *streamId = state.id;
    return cudaSuccess;
}

static attribute_slot slot_of(cudaStreamAttrID attribute)
{
    static const cudaStreamAttrID held[SLOT_COUNT] = {
        [SLOT_WINDOW] = cudaStreamAttributeAccessPolicyWindow,
        [SLOT_POLICY] = cudaStreamAttributeSynchronizationPolicy,
        [SLOT_DOMAIN_MAP] = cudaStreamAttributeMemSyncDomainMap,
        [SLOT_DOMAIN] = cudaStreamAttributeMemSyncDomain,
        [SLOT_PRIORITY] = cudaStreamAttributePriority};
    attribute_slot slot = SLOT_WINDOW;
    while (slot < SLOT_COUNT && held[slot] != attribute)
        slot++;
    return slot;
}

cudaError_t cudaStreamGetAttribute(cudaStream_t hStream, cudaStreamAttrID attr,
                                   cudaStreamAttrValue *value_out)
{
    stream_state state;
    attribute_slot slot = slot_of(attr);
    CHECK(read_state(hStream, value_out, &state));
    DEMAND(slot < SLOT_COUNT, cudaErrorInvalidValue);
    *value_out = state.settings.values[slot];
    return cudaSuccess;
}

static cudaError_t write_settings(cudaStream_t stream, const attributes *settings)
{
    pthread_mutex_lock(&lock);
    stream_state *state = state_of(stream);
    if (state)
        state->settings = *settings;
    pthread_mutex_unlock(&lock);
    return noted(state ? cudaSuccess : cudaErrorInvalidResourceHandle);
}

cudaError_t cudaStreamSetAttribute(cudaStream_t hStream, cudaStreamAttrID attr,
                                   const cudaStreamAttrValue *value)
{
    stream_state state;
    attribute_slot slot = slot_of(attr);
    CHECK(read_state(hStream, value, &state));
    DEMAND(slot < SLOT_COUNT, cudaErrorInvalidValue);
    state.settings.values[slot] = *value;
    if (slot == SLOT_PRIORITY)
        state.settings.values[slot].priority = clamp_priority(value->priority);
    return write_settings(hStream, &state.settings);
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t dst, cudaStream_t src)
{
    stream_state state = {0};
    CHECK(read_state(src, &state, &state));
    return write_settings(dst, &state.settings);
}

/* Only for these does it matter which default stream NULL is. */
extern __typeof__(cudaStreamGetPriority) cudaStreamGetPriority_ptsz;
extern __typeof__(cudaStreamGetId) cudaStreamGetId_ptsz;
extern __typeof__(cudaStreamGetAttribute) cudaStreamGetAttribute_ptsz;
extern __typeof__(cudaStreamSetAttribute) cudaStreamSetAttribute_ptsz;
extern __typeof__(cudaStreamCopyAttributes) cudaStreamCopyAttributes_ptsz;

cudaStream_t stream_or_per_thread(cudaStream_t stream)
{
    return stream ? stream : cudaStreamPerThread; /* NOLINT(performance-no-int-to-ptr) */
}

bool stream_is_legacy(cudaStream_t stream)
{
    return default_behind(stream) == &legacy;
}

cudaError_t cudaStreamGetPriority_ptsz(cudaStream_t stream, int *priority)
{
    return cudaStreamGetPriority(stream_or_per_thread(stream), priority);
}

cudaError_t cudaStreamGetId_ptsz(cudaStream_t stream, unsigned long long *id)
{
    return cudaStreamGetId(stream_or_per_thread(stream), id);
}

cudaError_t cudaStreamGetAttribute_ptsz(cudaStream_t stream, cudaStreamAttrID attribute,
                                        cudaStreamAttrValue *value)
{
    return cudaStreamGetAttribute(stream_or_per_thread(stream), attribute, value);
}

cudaError_t cudaStreamSetAttribute_ptsz(cudaStream_t stream, cudaStreamAttrID attribute,
                                        const cudaStreamAttrValue *value)
{
    return cudaStreamSetAttribute(stream_or_per_thread(stream), attribute, value);
}

cudaError_t cudaStreamCopyAttributes_ptsz(cudaStream_t to, cudaStream_t from)
{
    return cudaStreamCopyAttributes(stream_or_per_thread(to), stream_or_per_thread(from));
}

/* No stream is ever capturing, since beginning a capture stops the program. */
cudaError_t stream_capture_status(cudaStream_t stream, enum cudaStreamCaptureStatus *status)
{
    stream_state state;
    CHECK(read_state(stream, status, &state));
    *status = cudaStreamCaptureStatusNone;
    return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *pCaptureStatus)
{
    return stream_capture_status(stream, pCaptureStatus);
}
ALSO_AS(cudaStreamIsCapturing, _ptsz);

cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode)
{
    static _Thread_local enum cudaStreamCaptureMode current = cudaStreamCaptureModeGlobal;
    if (!mode || (unsigned)*mode > cudaStreamCaptureModeRelaxed)
        return noted(cudaErrorInvalidValue);
    enum cudaStreamCaptureMode previous = current;
    current = *mode;
    *mode = previous;
    return cudaSuccess;
}
