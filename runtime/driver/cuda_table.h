/* Every call into CUDA goes through this table, so that something else can stand in for CUDA. */
#ifndef DRIVER_CUDA_TABLE_H
#define DRIVER_CUDA_TABLE_H

#include <cleave/status.h>

#include <cuda.h>
#include <cuda_runtime_api.h>

#define CUDA_RUNTIME_CALLS(X)                        \
    X(cudaDeviceCanAccessPeer)                       \
    X(cudaDeviceEnablePeerAccess)                    \
    X(cudaDeviceGetAttribute)                        \
    X(cudaDeviceGetStreamPriorityRange)              \
    X(cudaDeviceSynchronize)                         \
    X(cudaDriverGetVersion)                          \
    X(cudaEventCreateWithFlags)                      \
    X(cudaEventDestroy)                              \
    X(cudaEventRecord)                               \
    X(cudaFree)                                      \
    X(cudaFreeHost)                                  \
    X(cudaFuncGetAttributes)                         \
    X(cudaGetDeviceCount)                            \
    X(cudaGetDeviceProperties)                       \
    X(cudaGetErrorString)                            \
    X(cudaGetLastError)                              \
    X(cudaHostAlloc)                                 \
    X(cudaKernelSetAttributeForDevice)               \
    X(cudaLaunchCooperativeKernel)                   \
    X(cudaLaunchKernel)                              \
    X(cudaLibraryGetGlobal)                          \
    X(cudaLibraryGetKernel)                          \
    X(cudaLibraryLoadData)                           \
    X(cudaLibraryUnload)                             \
    X(cudaMalloc)                                    \
    X(cudaMemcpy2DAsync)                             \
    X(cudaMemcpyAsync)                               \
    X(cudaOccupancyMaxActiveBlocksPerMultiprocessor) \
    X(cudaPointerGetAttributes)                      \
    X(cudaSetDevice)                                 \
    X(cudaStreamCreateWithPriority)                  \
    X(cudaStreamDestroy)                             \
    X(cudaStreamSynchronize)                         \
    X(cudaStreamWaitEvent)

/* Calls that come from the caller's threads are the driver's, since there a runtime call would
 * create a context on device 0. */
#define CUDA_DRIVER_CALLS(X)         \
    X(cuCtxGetCurrent)               \
    X(cuCtxGetDevice)                \
    X(cuCtxPopCurrent)               \
    X(cuCtxPushCurrent)              \
    X(cuDeviceGetAttribute)          \
    X(cuEventElapsedTime)            \
    X(cuEventQuery)                  \
    X(cuEventRecord)                 \
    X(cuMemAddressFree)              \
    X(cuMemAddressReserve)           \
    X(cuMemCreate)                   \
    X(cuMemGetAllocationGranularity) \
    X(cuMemMap)                      \
    X(cuMemRelease)                  \
    X(cuMemSetAccess)                \
    X(cuMemUnmap)                    \
    X(cuPointerGetAttributes)        \
    X(cuStreamGetCtx)                \
    X(cuStreamWaitEvent)

typedef struct cuda_table {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a field's name */
#define CUDA_FIELD(name) __typeof__(name) *name;
    CUDA_RUNTIME_CALLS(CUDA_FIELD)
    CUDA_DRIVER_CALLS(CUDA_FIELD)
#undef CUDA_FIELD
    /* The first driver call that could not be found, or NULL. Make none unless it is NULL. */
    const char *missing_driver_call;
} cuda_table;

const cuda_table *cuda(void);

/* Turns a result into a status, and a sentence that starts with what was being done. The driver's
 * codes are the runtime's. */
cleave_status cuda_check(cudaError_t result, const char *doing);
cleave_status cuda_check_driver(CUresult result, const char *doing);

#endif
