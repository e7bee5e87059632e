/* cudaMalloc, pinned memory, and questions about pointers. */
#include "simulator/memory.h"

#include "base/numbers.h"

#include <string.h>
#include <sys/mman.h>

static outcome allocate(region_kind kind, size_t bytes, void **pointer)
{
    *pointer = NULL;
    if (bytes == 0)
        return 0;
    backing *memory = NULL;
    PASS(backing_create(current_gpu(), bytes, kind == REGION_ALLOCATED, &memory));
    uint64_t start = addresses_take(bytes, 0);
    if (!start) {
        backing_release(memory);
        return refuse(cudaErrorMemoryAllocation);
    }
    region *added = region_add(kind, start, bytes, memory);
    if (kind == REGION_PINNED && mprotect(pointer_at(start), bytes, PROT_READ | PROT_WRITE) != 0) {
        region_remove(added);
        return refuse(cudaErrorMemoryAllocation);
    }
    *pointer = pointer_at(start);
    return 0;
}

cudaError_t sim_cudaMalloc(void **pointer, size_t bytes)
{
    ENTER(CALL_IN_CONTEXT, cudaErrorMemoryAllocation);
    return allocate(REGION_ALLOCATED, bytes, pointer);
}

cudaError_t sim_cudaHostAlloc(void **pointer, size_t bytes, unsigned flags)
{
    ENTER(CALL_IN_CONTEXT, cudaErrorMemoryAllocation);
    REQUIRE(flags <= (cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined),
            cudaErrorInvalidValue);
    return allocate(REGION_PINNED, bytes, pointer);
}

cudaError_t sim_cudaHostRegister(void *pointer, size_t bytes, unsigned flags)
{
    ENTER(CALL_IN_CONTEXT, cudaErrorMemoryAllocation);
    const unsigned known =
        cudaHostRegisterPortable | cudaHostRegisterMapped | cudaHostRegisterReadOnly;
    REQUIRE(pointer && bytes && !(flags & ~known), cudaErrorInvalidValue);
    REQUIRE(!regions_meet(address_of(pointer), bytes), cudaErrorHostMemoryAlreadyRegistered);
    backing *memory = NULL;
    PASS(backing_create(current_gpu(), bytes, false, &memory));
    region_add(REGION_PINNED, address_of(pointer), bytes, memory)->is_registered = true;
    return cudaSuccess;
}

static gpu_set with_peers(int gpu)
{
    gpu_set gpus = only_gpu(gpu);
    for (int other = 0; other < world.machine.gpu_count; other++)
        if (world.run.gpus[other].peers & only_gpu(gpu))
            gpus |= only_gpu(other);
    return gpus;
}

/* Freeing waits for the memory's own GPU. It may wait for that GPU's peers, so it can block on
 * them, but nothing may rely on it. */
static outcome release(region_kind kind, bool is_registered, const void *pointer)
{
    if (!pointer)
        return sticky_outcome();
    region *old = region_at(address_of(pointer));
    if (!old || old->kind != kind || old->is_registered != is_registered ||
        old->start != address_of(pointer)) {
        violation(CLEAVE_SIM_BAD_HANDLE, "%s was given %p, which is not its to free",
                  this_thread()->call, pointer);
        return refuse(cudaErrorInvalidValue);
    }
    vector_clock awaited = {0};
    work_join_gpus(&awaited, with_peers(old->backing->gpu));
    outcome result = work_finish(&awaited);
    order_clear(&awaited);
    work_join_gpus(&awaited, only_gpu(old->backing->gpu));
    order_join(&awaited, work_seen_by_host());
    region_check_unused(old, &awaited);
    order_clear(&awaited);
    region_remove(old);
    return result;
}

cudaError_t sim_cudaFree(void *pointer)
{
    ENTER(CALL_MAKES_CONTEXT, EARLIER_FAULT);
    return release(REGION_ALLOCATED, false, pointer);
}

cudaError_t sim_cudaFreeHost(void *pointer)
{
    ENTER(CALL_MAKES_CONTEXT, EARLIER_FAULT);
    return release(REGION_PINNED, false, pointer);
}

cudaError_t sim_cudaHostUnregister(void *pointer)
{
    ENTER(CALL_MAKES_CONTEXT, EARLIER_FAULT);
    return release(REGION_PINNED, true, pointer);
}

cudaError_t sim_cudaPointerGetAttributes(struct cudaPointerAttributes *attributes,
                                         const void *pointer)
{
    ENTER(CALL_MAKES_CONTEXT, cudaErrorUnknown);
    const region *found = region_at(address_of(pointer));
    void *same = pointer_at(address_of(pointer));
    *attributes =
        (struct cudaPointerAttributes){.device = cudaInvalidDeviceId, .hostPointer = same};
    if (!found)
        return cudaSuccess;
    bool is_pinned = found->kind == REGION_PINNED;
    attributes->type = is_pinned ? cudaMemoryTypeHost : cudaMemoryTypeDevice;
    attributes->device = world.run.gpus[found->backing->gpu].ordinal;
    attributes->devicePointer = region_allows(found, current_gpu(), false) ? same : NULL;
    attributes->hostPointer = is_pinned ? same : NULL;
    return cudaSuccess;
}

static outcome answer(CUpointer_attribute question, void *to, uint64_t address)
{
    const region *found = region_at(address);
    uint64_t start = found ? found->start : 0;
    uint64_t bytes = found ? found->bytes : 0;
    reservation_range(address, &start, &bytes);
    switch (question) {
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        *(unsigned *)to = !found                         ? 0
                          : found->kind == REGION_PINNED ? CU_MEMORYTYPE_HOST
                                                         : CU_MEMORYTYPE_DEVICE;
        return 0;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
        *(unsigned *)to = 0;
        return 0;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        *(int *)to = found ? world.run.gpus[found->backing->gpu].ordinal : CU_DEVICE_INVALID;
        return 0;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
        *(CUdeviceptr *)to = start;
        return 0;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
        *(size_t *)to = bytes;
        return 0;
    default:
        return refuse(CUDA_ERROR_INVALID_VALUE);
    }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): CUDA's signature */
CUresult sim_cuPointerGetAttributes(unsigned count, CUpointer_attribute *questions, void **answers,
                                    CUdeviceptr address)
{
    ENTER(CALL_PLAIN, CUDA_ERROR_DEINITIALIZED);
    for (unsigned i = 0; i < count; i++)
        PASS(answer(questions[i], answers[i], address));
    return CUDA_SUCCESS;
}
