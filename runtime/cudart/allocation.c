/* Device memory: each allocation is an array. */
#include "cudart/blocks.h"
#include "cudart/order.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

static const size_t PITCH_UNIT = 512;
/* Left out of the free memory, for the driver, the halos and the rounding to pages. */
static const uint64_t SHARES_WITH_ONE_HELD_BACK = 16;

typedef struct tally {
    uint64_t now, peak;
} tally;

/* The one pool. Its settings are only kept, since freed memory is reused in any case. */
struct CUmemPoolHandle_st {
    tally used;
    uint64_t peak_reserved, release_threshold;
    bool forbids[cudaMemPoolReuseAllowInternalDependencies + 1];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static tally held;
static uint64_t allocations_made;
static struct CUmemPoolHandle_st default_pool;

static void raise_to(uint64_t *peak, uint64_t value)
{
    *peak = value > *peak ? value : *peak;
}

static tally read_held(void)
{
    pthread_mutex_lock(&lock);
    tally bytes = held;
    pthread_mutex_unlock(&lock);
    return bytes;
}

uint64_t standin_peak_allocated_bytes(void)
{
    return read_held().peak;
}

void allocations_forget_all(void)
{
    blocks_forget_all();
    pthread_mutex_lock(&lock);
    held.now = 0;
    default_pool = (struct CUmemPoolHandle_st){0};
    pthread_mutex_unlock(&lock);
}

static void write_label(char *label, size_t room, uint64_t number, uint64_t bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    const char *const *unit = units;
    double amount = (double)bytes;
    for (; bytes >= 1024; bytes /= 1024, unit++)
        amount /= 1024;
    snprintf(label, room, "allocation %" PRIu64 " (%.4g %s)", number, amount, *unit);
}

/* Pages come only when they are touched, so running out has to be foreseen. Under the lock. */
static cudaError_t create(cleave_context *context, cleave_array_desc desc, block *made)
{
    if (made->bytes > cleave_context_capacity(context) - held.now)
        return cudaErrorMemoryAllocation;
    char label[64];
    write_label(label, sizeof label, ++allocations_made, made->bytes);
    desc.label = label;
    cleave_status status = cleave_array_create(context, &desc, &made->array);
    if (status != CLEAVE_OK)
        return status == CLEAVE_ERROR_MEMORY ? cudaErrorMemoryAllocation : standin_code(status);
    cleave_array_info info = {0};
    cleave_array_describe(made->array, &info);
    made->start = info.address;
    if (!blocks_add(*made)) {
        cleave_array_destroy(made->array);
        return cudaErrorMemoryAllocation;
    }
    held.now += made->bytes;
    raise_to(&held.peak, held.now);
    if (made->kind == BLOCK_POOLED) {
        default_pool.used.now += made->bytes;
        raise_to(&default_pool.used.peak, default_pool.used.now);
        raise_to(&default_pool.peak_reserved, default_pool.used.now);
    }
    return cudaSuccess;
}

static cudaError_t allocate(block_kind kind, cudaStream_t stream, struct cudaExtent shape,
                            void **pointer)
{
    cleave_context *context = NULL;
    CHECK(order_enter_on(stream, &context));
    if (!pointer)
        return noted(cudaErrorInvalidValue);
    *pointer = NULL;
    if (!shape.width || !shape.height || !shape.depth)
        return cudaSuccess;
    block made = {.kind = kind};
    DEMAND(!__builtin_mul_overflow(shape.width, shape.height, &made.bytes) &&
               !__builtin_mul_overflow(made.bytes, shape.depth, &made.bytes),
           cudaErrorMemoryAllocation);
    pthread_mutex_lock(&lock);
    cudaError_t error = create(
        context,
        (cleave_array_desc){.shape = {shape.width, shape.height, shape.depth}, .element_size = 1},
        &made);
    pthread_mutex_unlock(&lock);
    CHECK(error);
    *pointer = (void *)made.start;
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    return allocate(BLOCK_PLAIN, NULL, (struct cudaExtent){size, 1, 1}, devPtr);
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pitchedDevPtr, struct cudaExtent extent)
{
    if (!pitchedDevPtr)
        return noted(cudaErrorInvalidValue);
    DEMAND(extent.width <= SIZE_MAX - PITCH_UNIT, cudaErrorMemoryAllocation);
    struct cudaExtent shape = extent;
    shape.width = (extent.width + PITCH_UNIT - 1) / PITCH_UNIT * PITCH_UNIT;
    void *memory = NULL;
    CHECK(allocate(BLOCK_PLAIN, NULL, shape, &memory));
    *pitchedDevPtr =
        (struct cudaPitchedPtr){memory, memory ? shape.width : 0, extent.width, extent.height};
    return cudaSuccess;
}

cudaError_t cudaMallocPitch(void **devPtr, size_t *pitch, size_t width, size_t height)
{
    if (!devPtr || !pitch)
        return noted(cudaErrorInvalidValue);
    struct cudaPitchedPtr made = {0};
    CHECK(cudaMalloc3D(&made, (struct cudaExtent){width, height, 1}));
    *devPtr = made.ptr;
    *pitch = made.pitch;
    return cudaSuccess;
}

cudaError_t cudaMallocAsync(void **devPtr, size_t size, cudaStream_t hStream)
{
    return allocate(BLOCK_POOLED, hStream, (struct cudaExtent){size, 1, 1}, devPtr);
}
ALSO_AS(cudaMallocAsync, _ptsz);

cudaError_t cudaMallocFromPoolAsync(void **ptr, size_t size, cudaMemPool_t memPool,
                                    cudaStream_t stream)
{
    DEMAND(memPool == &default_pool, cudaErrorInvalidValue);
    return cudaMallocAsync(ptr, size, stream);
}
ALSO_AS(cudaMallocFromPoolAsync, _ptsz);

static cudaError_t release(void *pointer, cudaStream_t stream, bool waits)
{
    if (standin_has_ended())
        return cudaSuccess;
    cleave_context *context = NULL;
    CHECK(order_enter_on(stream, &context));
    if (!pointer)
        return cudaSuccess;
    block old = {0};
    DEMAND(blocks_remove(pointer, BLOCK_ON_DEVICE, &old), cudaErrorInvalidValue);
    cudaError_t error = waits ? standin_code(cleave_context_wait(context)) : cudaSuccess;
    cleave_array_recycle(old.array);
    pthread_mutex_lock(&lock);
    held.now -= old.bytes;
    default_pool.used.now -= old.kind == BLOCK_POOLED ? old.bytes : 0;
    pthread_mutex_unlock(&lock);
    return noted(error);
}

cudaError_t cudaFree(void *devPtr)
{
    return release(devPtr, NULL, true);
}

cudaError_t cudaFreeAsync(void *devPtr, cudaStream_t hStream)
{
    return release(devPtr, hStream, false);
}
ALSO_AS(cudaFreeAsync, _ptsz);

cudaError_t cudaMemGetInfo(size_t *free, size_t *total)
{
    cleave_context *context = NULL;
    CHECK(order_enter(&context));
    uint64_t capacity = cleave_context_capacity(context);
    uint64_t taken = read_held().now + capacity / SHARES_WITH_ONE_HELD_BACK;
    if (free)
        *free = taken < capacity ? capacity - taken : 0;
    if (total)
        *total = capacity;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *memPool, int device)
{
    DEMAND(device == 0, cudaErrorInvalidDevice);
    if (!memPool)
        return noted(cudaErrorInvalidValue);
    *memPool = &default_pool;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *memPool, int device)
{
    return cudaDeviceGetDefaultMemPool(memPool, device);
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t memPool, size_t minBytesToKeep)
{
    /* What is kept for reuse counts as free already. */
    (void)minBytesToKeep;
    return noted(memPool == &default_pool ? cudaSuccess : cudaErrorInvalidValue);
}

static bool is_switch(enum cudaMemPoolAttr attribute)
{
    return attribute >= cudaMemPoolReuseFollowEventDependencies &&
           attribute <= cudaMemPoolReuseAllowInternalDependencies;
}

static uint64_t *count_of(enum cudaMemPoolAttr attribute)
{
    switch (attribute) {
    case cudaMemPoolAttrReleaseThreshold:
        return &default_pool.release_threshold;
    case cudaMemPoolAttrReservedMemCurrent:
    case cudaMemPoolAttrUsedMemCurrent:
        return &default_pool.used.now;
    case cudaMemPoolAttrReservedMemHigh:
        return &default_pool.peak_reserved;
    case cudaMemPoolAttrUsedMemHigh:
        return &default_pool.used.peak;
    default:
        return NULL;
    }
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t memPool, enum cudaMemPoolAttr attr, void *value)
{
    const uint64_t *count = count_of(attr);
    if (memPool != &default_pool || !value || !(count || is_switch(attr)))
        return noted(cudaErrorInvalidValue);
    pthread_mutex_lock(&lock);
    if (count)
        *(uint64_t *)value = *count;
    else
        *(int *)value = !default_pool.forbids[attr];
    pthread_mutex_unlock(&lock);
    return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t memPool, enum cudaMemPoolAttr attr, void *value)
{
    uint64_t *count = count_of(attr);
    if (memPool != &default_pool || !value || !(count || is_switch(attr)))
        return noted(cudaErrorInvalidValue);
    /* A peak can only be started again, by setting it to 0. */
    bool is_peak = count && attr != cudaMemPoolAttrReleaseThreshold;
    DEMAND(!is_peak || (count != &default_pool.used.now && *(uint64_t *)value == 0),
           cudaErrorInvalidValue);
    pthread_mutex_lock(&lock);
    if (count)
        *count = is_peak ? default_pool.used.now : *(uint64_t *)value;
    else
        default_pool.forbids[attr] = !*(int *)value;
    pthread_mutex_unlock(&lock);
    return cudaSuccess;
}
