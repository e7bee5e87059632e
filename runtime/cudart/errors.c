/* Each thread's last error, and the sticky one that follows a fault. */
#include "cudart/standin.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local cudaError_t last_error;
static _Atomic cudaError_t sticky_error;

cudaError_t noted(cudaError_t error)
{
    if (error != cudaSuccess && error != cudaErrorNotReady)
        last_error = error;
    return error;
}

/* A GPU's own code is in the sentence. For a CPU device, this is what a GPU gives for the same. */
static cudaError_t code_of_fault(const char *sentence)
{
    static const char FROM_GPU[] = "(CUDA error ";
    static const struct {
        const char *words;
        cudaError_t code;
    } faults[] = {{") failed the assertion `", cudaErrorAssert},
                  {" at the misaligned address ", cudaErrorMisalignedAddress},
                  {") read ", cudaErrorIllegalAddress},
                  {") wrote ", cudaErrorIllegalAddress},
                  {") atomically updated ", cudaErrorIllegalAddress}};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        if (strstr(sentence, faults[i].words))
            return faults[i].code;
    const char *number = strstr(sentence, FROM_GPU);
    return number ? (cudaError_t)strtol(number + strlen(FROM_GPU), NULL, 10)
                  : cudaErrorLaunchFailure;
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
        return stick(code_of_fault(cleave_error_message()));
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
    return last_error;
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

const char *cudaGetErrorName(cudaError_t error)
{
    return cleave_cuda_error_name((int)error);
}

const char *cudaGetErrorString(cudaError_t error)
{
    return cleave_cuda_error_text((int)error);
}
