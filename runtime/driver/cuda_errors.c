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
    case cudaErrorStubLibrary:
        return (verdict){CLEAVE_ERROR_NO_DEVICE,
                         ". That libcuda is the toolkit's stub: take its stubs folder out of "
                         "LD_LIBRARY_PATH, and check that a driver is installed"};
    case cudaErrorSystemNotReady:
        return (verdict){CLEAVE_ERROR_NO_DEVICE,
                         ". Start the driver's services, such as nvidia-fabricmanager"};
    case cudaErrorSystemDriverMismatch:
        return (verdict){CLEAVE_ERROR_NO_DEVICE,
                         ". The kernel module and libcuda differ in version: reboot after an "
                         "update, or reinstall the driver"};
    case cudaErrorCompatNotSupportedOnDevice:
        return (verdict){
            CLEAVE_ERROR_NO_DEVICE,
            ". Take the cuda-compat folder out of LD_LIBRARY_PATH, or update the driver"};
    case cudaErrorInitializationError:
        return (verdict){CLEAVE_ERROR_DEVICE,
                         ". If this process was forked after CUDA started, it must exec first"};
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
