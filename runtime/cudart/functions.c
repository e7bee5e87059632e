/* What a program asks and sets about a kernel. */
#include "cudart/context.h"
#include "cudart/registry.h"

#include <string.h>

static cudaError_t find_for_answer(const void *function, const void *answer, loaded_kernel **kernel)
{
    return answer ? registry_kernel(function, kernel) : cudaErrorInvalidValue;
}

cudaError_t cudaGetKernel(cudaKernel_t *kernelPtr, const void *entryFuncAddr)
{
    loaded_kernel *kernel = NULL;
    cudaError_t error = find_for_answer(entryFuncAddr, kernelPtr, &kernel);
    if (!error)
        memcpy(kernelPtr, &entryFuncAddr, sizeof entryFuncAddr);
    return noted(error == cudaErrorInvalidResourceHandle ? cudaErrorInvalidDeviceFunction : error);
}

cudaError_t cudaFuncGetName(const char **name, const void *func)
{
    loaded_kernel *kernel = NULL;
    cudaError_t error = find_for_answer(func, name, &kernel);
    if (!error)
        *name = kernel->symbol;
    return noted(error);
}

cudaError_t cudaFuncGetParamInfo(const void *func, size_t paramIndex, size_t *paramOffset,
                                 size_t *paramSize)
{
    loaded_kernel *kernel = NULL;
    cleave_parameter_info parameter;
    cudaError_t error = find_for_answer(func, paramOffset, &kernel);
    if (!error)
        error = standin_code(cleave_kernel_parameter(kernel->kernel, paramIndex, &parameter));
    if (error)
        return noted(error);
    *paramOffset = parameter.offset;
    if (paramSize)
        *paramSize = parameter.size;
    return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attr, const void *func)
{
    loaded_kernel *kernel = NULL;
    const cleave_hardware_info *hardware = NULL;
    cudaError_t error = find_for_answer(func, attr, &kernel);
    if (!error)
        error = standin_hardware(&hardware);
    if (error)
        return noted(error);
    const cleave_needs_info *needs = &kernel->needs;
    uint32_t compiled_for = hardware->architecture > needs->ptx_architecture
                                ? hardware->architecture
                                : needs->ptx_architecture;
    *attr =
        (struct cudaFuncAttributes){.sharedSizeBytes = needs->static_shared_bytes,
                                    .constSizeBytes = needs->constant_bytes,
                                    .localSizeBytes = needs->local_bytes,
                                    .maxThreadsPerBlock = (int)needs->block_threads,
                                    /* Programs divide by it, and CPU devices count none. */
                                    .numRegs = needs->registers ? (int)needs->registers : 1,
                                    .ptxVersion = (int)needs->ptx_architecture,
                                    .binaryVersion = (int)compiled_for,
                                    .maxDynamicSharedSizeBytes = kernel->dynamic_shared_bytes,
                                    .preferredShmemCarveout = kernel->carveout,
                                    .clusterDimMustBeSet = needs->required_cluster[0] != 0,
                                    .requiredClusterWidth = kernel->cluster[0],
                                    .requiredClusterHeight = kernel->cluster[1],
                                    .requiredClusterDepth = kernel->cluster[2],
                                    .clusterSchedulingPolicyPreference = kernel->cluster_policy,
                                    .nonPortableClusterSizeAllowed = kernel->allows_large_clusters};
    return cudaSuccess;
}

static cudaError_t set_within(atomic_int *attribute, int value, int least, int most)
{
    if (value < least || value > most)
        return cudaErrorInvalidValue;
    *attribute = value;
    return cudaSuccess;
}

static cudaError_t set_attribute(const void *function, enum cudaFuncAttribute attribute, int value,
                                 int device)
{
    loaded_kernel *kernel = NULL;
    const cleave_hardware_info *hardware = NULL;
    cudaError_t error = standin_device(device, &hardware);
    if (!error)
        error = registry_kernel(function, &kernel);
    if (error)
        return error;
    switch (attribute) {
    case cudaFuncAttributeMaxDynamicSharedMemorySize:
        return set_within(&kernel->dynamic_shared_bytes, value, 0,
                          (int)hardware->shared_bytes_per_block -
                              (int)kernel->needs.static_shared_bytes);
    case cudaFuncAttributePreferredSharedMemoryCarveout:
        return set_within(&kernel->carveout, value, cudaSharedmemCarveoutDefault,
                          cudaSharedmemCarveoutMaxShared);
    case cudaFuncAttributeRequiredClusterWidth:
    case cudaFuncAttributeRequiredClusterHeight:
    case cudaFuncAttributeRequiredClusterDepth:
        if (kernel->needs.required_cluster[0])
            return cudaErrorNotPermitted;
        return set_within(&kernel->cluster[attribute - cudaFuncAttributeRequiredClusterWidth],
                          value, 0, INT32_MAX);
    case cudaFuncAttributeNonPortableClusterSizeAllowed:
        kernel->allows_large_clusters = value != 0;
        return cudaSuccess;
    case cudaFuncAttributeClusterSchedulingPolicyPreference:
        return set_within(&kernel->cluster_policy, value, cudaClusterSchedulingPolicyDefault,
                          cudaClusterSchedulingPolicyLoadBalancing);
    default:
        return cudaErrorInvalidValue;
    }
}

cudaError_t cudaFuncSetAttribute(const void *func, enum cudaFuncAttribute attr, int value)
{
    return noted(set_attribute(func, attr, value, 0));
}

cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, enum cudaFuncAttribute attr,
                                            int value, int device)
{
    return noted(set_attribute(kernel, attr, value, device));
}

/* A preference, which the driver is free to ignore too. */
static cudaError_t take_hint(const void *function, bool is_valid)
{
    loaded_kernel *kernel = NULL;
    cudaError_t error = registry_kernel(function, &kernel);
    return noted(error || is_valid ? error : cudaErrorInvalidValue);
}

cudaError_t cudaFuncSetCacheConfig(const void *func, enum cudaFuncCache cacheConfig)
{
    return take_hint(func, (unsigned)cacheConfig <= cudaFuncCachePreferEqual);
}

cudaError_t cudaFuncSetSharedMemConfig(const void *func, enum cudaSharedMemConfig config)
{
    return take_hint(func, (unsigned)config <= cudaSharedMemBankSizeEightByte);
}

static cudaError_t occupancy(const loaded_kernel *kernel, int threads, size_t shared_bytes,
                             int *blocks)
{
    uint32_t found = 0;
    if (threads <= 0)
        return cudaErrorInvalidValue;
    cudaError_t error = cudaSuccess;
    if (shared_bytes <= (size_t)kernel->dynamic_shared_bytes)
        error = standin_code(
            cleave_kernel_occupancy(kernel->kernel, (uint32_t)threads, shared_bytes, &found));
    if (!error)
        *blocks = (int)found;
    return error;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *numBlocks, const void *func,
                                                                   int blockSize,
                                                                   size_t dynamicSMemSize,
                                                                   unsigned int flags)
{
    if (flags > cudaOccupancyDisableCachingOverride)
        return noted(cudaErrorInvalidValue);
    loaded_kernel *kernel = NULL;
    cudaError_t error = find_for_answer(func, numBlocks, &kernel);
    return noted(error ? error : occupancy(kernel, blockSize, dynamicSMemSize, numBlocks));
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, const void *func,
                                                          int blockSize, size_t dynamicSMemSize)
{
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        numBlocks, func, blockSize, dynamicSMemSize, cudaOccupancyDefault);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *dynamicSmemSize, const void *func,
                                                      int numBlocks, int blockSize)
{
    loaded_kernel *kernel = NULL;
    int blocks = 0;
    cudaError_t error = find_for_answer(func, dynamicSmemSize, &kernel);
    if (!error)
        error = occupancy(kernel, blockSize, 0, &blocks);
    if (error || numBlocks <= 0 || blocks < numBlocks)
        return noted(error ? error : cudaErrorInvalidValue);
    size_t enough = 0, too_much = (size_t)kernel->dynamic_shared_bytes + 1;
    while (!error && too_much - enough > 1) {
        size_t middle = (enough + too_much) / 2;
        error = occupancy(kernel, blockSize, middle, &blocks);
        *(blocks >= numBlocks ? &enough : &too_much) = middle;
    }
    if (!error)
        *dynamicSmemSize = enough;
    return noted(error);
}
