#include "base/error.h"
#include "driver/cuda_table.h"

typedef struct verdict {
    cleave_status status;
    const char *advice;
} verdict;

static verdict judge(cudaError_t result)
{
    switch (result) {
    case cudaErrorMemoryAllocation:
        return (verdict){CLEAVE_ERROR_MEMORY, ""};
    case cudaErrorIllegalAddress:
    case cudaErrorMisalignedAddress:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorIllegalInstruction:
    case cudaErrorHardwareStackError:
    case cudaErrorLaunchFailure:
    case cudaErrorAssert:
        return (verdict){CLEAVE_ERROR_KERNEL,
                         ". A kernel faulted, or left its declared footprint: CPU devices (cpu:N) "
                         "name the access. The process must restart to use this GPU again"};
    case cudaErrorLaunchTimeout:
        return (verdict){CLEAVE_ERROR_KERNEL,
                         ". The GPU drives a display, which limits a kernel's time: choose another "
                         "GPU or make the launches shorter"};
    case cudaErrorUnsupportedPtxVersion:
        return (verdict){CLEAVE_ERROR_COMPILE,
                         ". Update the driver, or compile with an older CUDA toolkit"};
    case cudaErrorInvalidPtx:
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorSharedObjectSymbolNotFound:
        return (verdict){CLEAVE_ERROR_COMPILE, ""};
    case cudaErrorDevicesUnavailable:
        return (verdict){CLEAVE_ERROR_NO_DEVICE,
                         ". Another process has it exclusively: wait for it, or choose another"};
    default:
        return (verdict){CLEAVE_ERROR_DEVICE, ""};
    }
}

cleave_status cuda_check(cudaError_t result, const char *doing)
{
    if (result == cudaSuccess)
        return CLEAVE_OK;
    verdict found = judge(result);
    return FAIL(found.status, "%s: %s (CUDA error %d)%s", doing, cuda()->cudaGetErrorString(result),
                (int)result, found.advice);
}

cleave_status cuda_check_driver(CUresult result, const char *doing)
{
    return cuda_check((cudaError_t)result, doing);
}
