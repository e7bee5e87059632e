/* What CUDA tells of a GPU. Only its free memory needs a context. */
#include "simulator/world.h"

#include "base/numbers.h"

#include <stdio.h>
#include <string.h>

uint64_t free_bytes(int gpu)
{
    const machine_gpu *card = &world.machine.gpus[gpu];
    return card->memory - min_u64(card->memory, card->used + world.run.gpus[gpu].held_bytes);
}

int blocks_per_multiprocessor(const machine_gpu *gpu)
{
    return gpu->threads >= 2048 ? 32 : 16;
}

cudaError_t sim_cudaDriverGetVersion(int *version)
{
    ENTER(CALL_NO_START, 0);
    *version = world.machine.driver / 10 * 1000 + world.machine.driver % 10 * 10;
    return cudaSuccess;
}

cudaError_t sim_cudaGetDeviceCount(int *count)
{
    ENTER(CALL_PLAIN, cudaErrorInitializationError);
    *count = world.run.visible_count;
    return cudaSuccess;
}

static struct cudaDeviceProp properties_of(const machine_gpu *gpu)
{
    size_t reserved = gpu->capability >= 80 ? KIB : 0;
    struct cudaDeviceProp properties = {.totalGlobalMem = gpu->memory,
                                        .sharedMemPerBlock = min_u64(gpu->shared, 48 * KIB),
                                        .sharedMemPerBlockOptin = gpu->shared,
                                        .sharedMemPerMultiprocessor = gpu->shared + reserved,
                                        .reservedSharedMemPerBlock = reserved,
                                        .regsPerBlock = gpu->registers,
                                        .regsPerMultiprocessor = gpu->registers,
                                        .warpSize = 32,
                                        .memPitch = INT32_MAX,
                                        .maxThreadsPerBlock = 1024,
                                        .maxThreadsDim = {1024, 1024, 64},
                                        .maxGridSize = {INT32_MAX, 65535, 65535},
                                        .totalConstMem = 64 * KIB,
                                        .major = gpu->capability / 10,
                                        .minor = gpu->capability % 10,
                                        .multiProcessorCount = gpu->sms,
                                        .maxThreadsPerMultiProcessor = gpu->threads,
                                        .maxBlocksPerMultiProcessor =
                                            blocks_per_multiprocessor(gpu),
                                        .integrated = gpu->integrated,
                                        .canMapHostMemory = 1,
                                        .concurrentKernels = 1,
                                        .unifiedAddressing = 1,
                                        .cooperativeLaunch = 1,
                                        .streamPrioritiesSupported = 1,
                                        .asyncEngineCount = 2,
                                        .memoryBusWidth = 32 * gpu->sms,
                                        .l2CacheSize = 4 << 20,
                                        .pciDomainID = gpu->pci.domain,
                                        .pciBusID = gpu->pci.bus,
                                        .pciDeviceID = gpu->pci.device};
    snprintf(properties.name, sizeof properties.name, "%s", gpu->name);
    memcpy(properties.uuid.bytes, gpu->uuid, UUID_BYTES);
    return properties;
}

cudaError_t sim_cudaGetDeviceProperties(struct cudaDeviceProp *properties, int ordinal)
{
    ENTER(CALL_PLAIN, cudaErrorUnknown);
    int gpu = 0;
    PASS(gpu_of_ordinal(ordinal, &gpu));
    *properties = properties_of(&world.machine.gpus[gpu]);
    return cudaSuccess;
}

/* The runtime and the driver number attributes alike. */
static outcome get_attribute(int *value, unsigned attribute, int ordinal)
{
    static const int MODES[] = {[MODE_DEFAULT] = cudaComputeModeDefault,
                                [MODE_PROHIBITED] = cudaComputeModeProhibited,
                                [MODE_EXCLUSIVE] = cudaComputeModeExclusiveProcess};
    int number = 0;
    PASS(gpu_of_ordinal(ordinal, &number));
    const machine_gpu *gpu = &world.machine.gpus[number];
    struct cudaDeviceProp has = properties_of(gpu);
    const struct {
        unsigned attribute;
        int value;
    } answers[] = {
        {cudaDevAttrClockRate, gpu->clock * 1000},
        {cudaDevAttrComputeCapabilityMajor, has.major},
        {cudaDevAttrComputeCapabilityMinor, has.minor},
        {cudaDevAttrComputeMode, MODES[gpu->mode]},
        {cudaDevAttrCooperativeLaunch, has.cooperativeLaunch},
        {cudaDevAttrGlobalMemoryBusWidth, has.memoryBusWidth},
        {cudaDevAttrHostNumaId, -1},
        {cudaDevAttrIntegrated, has.integrated},
        {cudaDevAttrKernelExecTimeout, gpu->watchdog},
        {cudaDevAttrL2CacheSize, has.l2CacheSize},
        {cudaDevAttrMaxBlocksPerMultiprocessor, has.maxBlocksPerMultiProcessor},
        {cudaDevAttrMaxPitch, (int)has.memPitch},
        {cudaDevAttrMaxRegistersPerBlock, has.regsPerBlock},
        {cudaDevAttrMaxRegistersPerMultiprocessor, has.regsPerMultiprocessor},
        {cudaDevAttrMaxSharedMemoryPerBlock, (int)has.sharedMemPerBlock},
        {cudaDevAttrMaxSharedMemoryPerBlockOptin, (int)has.sharedMemPerBlockOptin},
        {cudaDevAttrMaxSharedMemoryPerMultiprocessor, (int)has.sharedMemPerMultiprocessor},
        {cudaDevAttrMaxThreadsPerBlock, has.maxThreadsPerBlock},
        {cudaDevAttrMaxThreadsPerMultiProcessor, has.maxThreadsPerMultiProcessor},
        {cudaDevAttrMemoryClockRate, gpu->clock * 1000},
        {cudaDevAttrMultiProcessorCount, has.multiProcessorCount},
        {cudaDevAttrPciBusId, has.pciBusID},
        {cudaDevAttrPciDeviceId, has.pciDeviceID},
        {cudaDevAttrPciDomainId, has.pciDomainID},
        {cudaDevAttrUnifiedAddressing, has.unifiedAddressing},
        {cudaDevAttrWarpSize, has.warpSize},
        {CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, gpu->page != 0},
    };
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        if (answers[i].attribute == attribute) {
            *value = answers[i].value;
            return 0;
        }
    }
    fprintf(stderr, "simulator: device attribute %u is not simulated\n", attribute);
    return refuse(cudaErrorInvalidValue);
}

cudaError_t sim_cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int ordinal)
{
    ENTER(CALL_PLAIN, cudaErrorUnknown);
    return get_attribute(value, attribute, ordinal);
}

CUresult sim_cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice ordinal)
{
    ENTER(CALL_PLAIN, CUDA_ERROR_UNKNOWN);
    return get_attribute(value, attribute, ordinal);
}

CUresult sim_cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice ordinal)
{
    ENTER(CALL_PLAIN, CUDA_ERROR_UNKNOWN);
    int gpu = 0;
    PASS(gpu_of_ordinal(ordinal, &gpu));
    memcpy(uuid->bytes, world.machine.gpus[gpu].uuid, UUID_BYTES);
    return CUDA_SUCCESS;
}

cudaError_t sim_cudaMemGetInfo(size_t *available, size_t *total)
{
    ENTER(CALL_IN_CONTEXT, EARLIER_FAULT);
    *available = free_bytes(current_gpu());
    *total = world.machine.gpus[current_gpu()].memory;
    return cudaSuccess;
}
