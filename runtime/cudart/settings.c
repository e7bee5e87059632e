/* The device's flags, limits and preferences. Only the limits that a kernel can run into reach the
 * devices; the rest are remembered. */
#include "cudart/context.h"

#include <stdatomic.h>

enum {
    FIRST_LAUNCH_COUNT = 2048,
    FIRST_FETCH_BYTES = 64
};

static atomic_uint device_flags;
static _Atomic enum cudaFuncCache cache_preference;
static atomic_size_t pending_launch_count = FIRST_LAUNCH_COUNT, fetch_bytes = FIRST_FETCH_BYTES;

void standin_reset_settings(void)
{
    device_flags = 0;
    cache_preference = cudaFuncCachePreferNone;
    pending_launch_count = FIRST_LAUNCH_COUNT;
    fetch_bytes = FIRST_FETCH_BYTES;
}

static cudaError_t enter_if(bool is_valid)
{
    cleave_context *context = NULL;
    cudaError_t error = is_valid ? standin_enter(&context) : cudaErrorInvalidValue;
    noted(error);
    return error;
}

cudaError_t cudaSetDeviceFlags(unsigned int flags)
{
    unsigned schedule = flags & cudaDeviceScheduleMask;
    cudaError_t error =
        enter_if(!(flags & ~(unsigned)cudaDeviceMask) && !(schedule & (schedule - 1)));
    if (!error)
        device_flags = flags;
    return error;
}

cudaError_t cudaGetDeviceFlags(unsigned int *flags)
{
    cudaError_t error = enter_if(flags != NULL);
    if (!error)
        *flags = device_flags | cudaDeviceMapHost;
    return error;
}

cudaError_t cudaInitDevice(int device, unsigned int deviceFlags, unsigned int flags)
{
    cudaError_t error = cudaSetDevice(device);
    return error || !(flags & cudaInitDeviceFlagsAreValid) ? error
                                                           : cudaSetDeviceFlags(deviceFlags);
}

static cleave_limit limit_for(enum cudaLimit limit)
{
    return limit == cudaLimitStackSize        ? CLEAVE_LIMIT_STACK
           : limit == cudaLimitPrintfFifoSize ? CLEAVE_LIMIT_PRINTF
                                              : CLEAVE_LIMIT_HEAP;
}

static cudaError_t set_limit(cleave_context *context, enum cudaLimit limit, size_t value)
{
    switch (limit) {
    case cudaLimitStackSize:
    case cudaLimitPrintfFifoSize:
    case cudaLimitMallocHeapSize: {
        cleave_status status = cleave_context_set_limit(context, limit_for(limit), value);
        return status == CLEAVE_ERROR_MEMORY ? cudaErrorMemoryAllocation : standin_code(status);
    }
    case cudaLimitDevRuntimePendingLaunchCount:
        pending_launch_count = value;
        return cudaSuccess;
    case cudaLimitMaxL2FetchGranularity:
        if (value > 128)
            return cudaErrorInvalidValue;
        fetch_bytes = value;
        return cudaSuccess;
    case cudaLimitPersistingL2CacheSize: /* cut down to the most there is, which is none */
        return cudaSuccess;
    case cudaLimitDevRuntimeSyncDepth:
        return cudaErrorUnsupportedLimit;
    default:
        return cudaErrorInvalidValue;
    }
}

static cudaError_t get_limit(cleave_context *context, enum cudaLimit limit, size_t *value)
{
    switch (limit) {
    case cudaLimitStackSize:
    case cudaLimitPrintfFifoSize:
    case cudaLimitMallocHeapSize:
        return standin_code(cleave_context_limit(context, limit_for(limit), value));
    case cudaLimitDevRuntimePendingLaunchCount:
        *value = pending_launch_count;
        return cudaSuccess;
    case cudaLimitMaxL2FetchGranularity:
        *value = fetch_bytes;
        return cudaSuccess;
    case cudaLimitPersistingL2CacheSize:
        *value = 0;
        return cudaSuccess;
    case cudaLimitDevRuntimeSyncDepth:
        return cudaErrorUnsupportedLimit;
    default:
        return cudaErrorInvalidValue;
    }
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value)
{
    cleave_context *context = NULL;
    cudaError_t error = standin_enter(&context);
    return noted(error ? error : set_limit(context, limit, value));
}

cudaError_t cudaDeviceGetLimit(size_t *pValue, enum cudaLimit limit)
{
    cleave_context *context = NULL;
    cudaError_t error = pValue ? standin_enter(&context) : cudaErrorInvalidValue;
    return noted(error ? error : get_limit(context, limit, pValue));
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache cacheConfig)
{
    cudaError_t error = enter_if((unsigned)cacheConfig <= cudaFuncCachePreferEqual);
    if (!error)
        cache_preference = cacheConfig;
    return error;
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *pCacheConfig)
{
    cudaError_t error = enter_if(pCacheConfig != NULL);
    if (!error)
        *pCacheConfig = cache_preference;
    return error;
}

/* The banks of every GPU that cleave runs on have one size. */
cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig config)
{
    return enter_if((unsigned)config <= cudaSharedMemBankSizeEightByte);
}

cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *pConfig)
{
    cudaError_t error = enter_if(pConfig != NULL);
    if (!error)
        *pConfig = cudaSharedMemBankSizeFourByte;
    return error;
}

cudaError_t cudaCtxResetPersistingL2Cache(void)
{
    return enter_if(true);
}

/* CUDA 12 still has these old names. */
__typeof__(cudaDeviceSetLimit) cudaThreadSetLimit __attribute__((alias("cudaDeviceSetLimit")));
__typeof__(cudaDeviceGetLimit) cudaThreadGetLimit __attribute__((alias("cudaDeviceGetLimit")));
__typeof__(cudaDeviceSetCacheConfig) cudaThreadSetCacheConfig
    __attribute__((alias("cudaDeviceSetCacheConfig")));
__typeof__(cudaDeviceGetCacheConfig) cudaThreadGetCacheConfig
    __attribute__((alias("cudaDeviceGetCacheConfig")));
