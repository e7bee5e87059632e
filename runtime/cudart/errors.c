/* Each thread's last error, and the sticky one that follows a fault. */
#include "cudart/standin.h"

#include <stdatomic.h>
#include <stdio.h>

static _Thread_local cudaError_t last_error;
static _Atomic cudaError_t sticky_error;

cudaError_t noted(cudaError_t error)
{
    if (error != cudaSuccess && error != cudaErrorNotReady)
        last_error = error;
    return error;
}

static cudaError_t stick(cudaError_t error)
{
    cudaError_t earlier = cudaSuccess;
    if (!atomic_compare_exchange_strong(&sticky_error, &earlier, error))
        return earlier;
    fprintf(stderr, "cleave: %s\n", cleave_error_message());
    return error;
}

cudaError_t standin_code(cleave_status status)
{
    switch (status) {
    case CLEAVE_OK:
        return cudaSuccess;
    case CLEAVE_ERROR_ARGUMENT:
    case CLEAVE_ERROR_NOT_FOUND:
        return cudaErrorInvalidValue;
    case CLEAVE_ERROR_KERNEL:
    case CLEAVE_ERROR_DEVICE:
        return stick(cudaErrorLaunchFailure);
    case CLEAVE_ERROR_MEMORY:
        standin_stop(CAUSE_NO_ROOM, cleave_error_message());
    default:
        standin_stop(CAUSE_BEYOND_DEVICES, cleave_error_message());
    }
}

cudaError_t standin_sticky_error(void)
{
    return sticky_error;
}

void standin_forget_sticky_error(void)
{
    sticky_error = cudaSuccess;
}

cudaError_t cudaPeekAtLastError(void)
{
    return last_error ? last_error : sticky_error;
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t error = cudaPeekAtLastError();
    last_error = cudaSuccess;
    return error;
}
