#include "topology/device.h"

#include "driver/cuda_table.h"

#include <sched.h>
#include <stdio.h>
#include <unistd.h>

static void explain_absence(gpu_list *list, cudaError_t result)
{
    int driver = 0;
    cuda()->cudaDriverGetVersion(&driver);
    char *why = list->why_none;
    size_t room = sizeof list->why_none;
    if (driver == 0)
        snprintf(why, room, "no NVIDIA driver is installed");
    else if (result == cudaErrorInsufficientDriver)
        snprintf(why, room, "the driver is for CUDA %d.%d, and this build needs CUDA %d: update it",
                 driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
    else if (result == cudaSuccess || result == cudaErrorNoDevice)
        snprintf(why, room, "CUDA sees no GPU");
    else
        snprintf(why, room, "CUDA does not start: %s", cuda()->cudaGetErrorString(result));
}

static cudaError_t describe_gpu(int index, device_info *gpu)
{
    struct cudaDeviceProp properties;
    int mode = cudaComputeModeDefault;
    cudaError_t result = cuda()->cudaGetDeviceProperties(&properties, index);
    if (result == cudaSuccess)
        result = cuda()->cudaDeviceGetAttribute(&mode, cudaDevAttrComputeMode, index);
    if (result != cudaSuccess)
        return result;
    *gpu = (device_info){
        .cuda_index = index,
        .pci = {(unsigned)properties.pciDomainID, (unsigned)properties.pciBusID,
                (unsigned)properties.pciDeviceID},
        .architecture = properties.major * 10 + properties.minor,
        .multiprocessors = properties.multiProcessorCount,
        .threads_per_multiprocessor = (uint32_t)properties.maxThreadsPerMultiProcessor,
        .blocks_per_multiprocessor = (uint32_t)properties.maxBlocksPerMultiProcessor,
        .registers_per_multiprocessor = (uint32_t)properties.regsPerMultiprocessor,
        .shared_bytes_per_multiprocessor = properties.sharedMemPerMultiprocessor,
        .shared_bytes_per_block = properties.sharedMemPerBlockOptin,
        .l2_bytes = (uint64_t)properties.l2CacheSize,
        .memory_bytes = properties.totalGlobalMem,
        .prohibited = mode == cudaComputeModeProhibited};
    snprintf(gpu->name, sizeof gpu->name, "%s", properties.name);
    return cudaSuccess;
}

void gpus_list(gpu_list *list)
{
    list->count = 0;
    list->why_none[0] = '\0';
    int count = 0;
    cudaError_t result = cuda()->cudaGetDeviceCount(&count);
    count = count < MOST_GPUS ? count : MOST_GPUS;
    for (int index = 0; result == cudaSuccess && index < count; index++)
        result = describe_gpu(index, &list->gpus[index]);
    if (result != cudaSuccess || count == 0)
        explain_absence(list, result);
    else if (cuda()->missing_driver_call)
        snprintf(list->why_none, sizeof list->why_none, "the driver lacks %s: update it",
                 cuda()->missing_driver_call);
    else
        list->count = (uint32_t)count;
}

device_info cpu_device(uint32_t count)
{
    uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    return (device_info){.cuda_index = -1,
                         .name = "CPU",
                         .architecture = OLDEST_ARCHITECTURE,
                         .multiprocessors = 1,
                         .threads_per_multiprocessor = 1024,
                         .blocks_per_multiprocessor = 1,
                         .registers_per_multiprocessor = 1024 * 255,
                         .shared_bytes_per_multiprocessor = CPU_SHARED_BYTES,
                         .shared_bytes_per_block = CPU_SHARED_BYTES,
                         .memory_bytes = memory / count};
}

uint32_t cpus_allowed(void)
{
    cpu_set_t mask;
    return sched_getaffinity(0, sizeof mask, &mask) == 0 ? (uint32_t)CPU_COUNT(&mask) : 1;
}
