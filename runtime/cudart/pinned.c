/* Pinned host memory, which has the same address on the device, and questions about pointers. */
#include "cudart/blocks.h"
#include "cudart/order.h"

#include <string.h>

/* The fields that CUDA 12 has. CUDA 13 adds reserved words. */
static const size_t ATTRIBUTE_BYTES_IN_12 =
    offsetof(struct cudaPointerAttributes, hostPointer) + sizeof(void *);

cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned flags)
{
    const unsigned known = cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined;
    cleave_context *context = NULL;
    CHECK(order_enter(&context));
    if (!pHost || flags & ~known)
        return noted(cudaErrorInvalidValue);
    *pHost = NULL;
    if (size == 0)
        return cudaSuccess;
    void *memory = NULL;
    cleave_status status = cleave_host_allocate(context, size, &memory);
    CHECK(status == CLEAVE_ERROR_MEMORY ? cudaErrorMemoryAllocation : standin_code(status));
    if (!blocks_add((block){memory, size, BLOCK_PINNED, .flags = flags})) {
        cleave_host_free(context, memory);
        return noted(cudaErrorMemoryAllocation);
    }
    *pHost = memory;
    return cudaSuccess;
}

cudaError_t cudaMallocHost(void **ptr, size_t size)
{
    return cudaHostAlloc(ptr, size, cudaHostAllocDefault);
}

cudaError_t cudaFreeHost(void *ptr)
{
    if (standin_has_ended())
        return cudaSuccess;
    cleave_context *context = NULL;
    CHECK(order_enter(&context));
    DEMAND(!ptr || blocks_remove(ptr, BLOCK_PINNED, &(block){0}), cudaErrorInvalidValue);
    return noted(standin_code(cleave_host_free(context, ptr)));
}

cudaError_t cudaHostRegister(void *ptr, size_t size, unsigned flags)
{
    const unsigned kept = cudaHostRegisterPortable | cudaHostRegisterMapped;
    cleave_context *context = NULL;
    CHECK(order_enter(&context));
    if (flags & cudaHostRegisterIoMemory)
        standin_stop(CAUSE_INTEROP, "it calls cudaHostRegister with cudaHostRegisterIoMemory");
    DEMAND(ptr && size && !(flags & ~(kept | cudaHostRegisterReadOnly)), cudaErrorInvalidValue);
    block_kind in_the_way = blocks_find(ptr, size).kind;
    DEMAND(in_the_way != BLOCK_REGISTERED, cudaErrorHostMemoryAlreadyRegistered);
    cleave_status status =
        cleave_host_register(context, ptr, size, flags & cudaHostRegisterReadOnly);
    CHECK(status == CLEAVE_ERROR_MEMORY ? cudaErrorMemoryAllocation : standin_code(status));
    if (blocks_add((block){ptr, size, BLOCK_REGISTERED, .flags = flags & kept}))
        return cudaSuccess;
    cleave_host_unregister(context, ptr);
    return noted(cudaErrorMemoryAllocation);
}

cudaError_t cudaHostUnregister(void *ptr)
{
    if (standin_has_ended())
        return cudaSuccess;
    cleave_context *context = NULL;
    CHECK(order_enter(&context));
    if (blocks_remove(ptr, BLOCK_REGISTERED, &(block){0}))
        return noted(standin_code(cleave_host_unregister(context, ptr)));
    return noted(!ptr || blocks_find(ptr, 1).kind ? cudaErrorInvalidValue
                                                  : cudaErrorHostMemoryNotRegistered);
}

cudaError_t cudaHostGetDevicePointer(void **pDevice, void *pHost, unsigned flags)
{
    cleave_context *context = NULL;
    CHECK(order_enter(&context));
    if (!pDevice || flags || !(blocks_find(pHost, 1).kind & BLOCK_ON_HOST))
        return noted(cudaErrorInvalidValue);
    *pDevice = pHost;
    return cudaSuccess;
}

cudaError_t cudaHostGetFlags(unsigned *pFlags, void *pHost)
{
    cleave_context *context = NULL;
    CHECK(order_enter(&context));
    block found = blocks_find(pHost, 1);
    if (!pFlags || !(found.kind & BLOCK_ON_HOST))
        return noted(cudaErrorInvalidValue);
    *pFlags = found.flags | cudaHostAllocMapped;
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *ptr)
{
    cleave_context *context = NULL;
    CHECK(order_enter(&context));
    if (!attributes)
        return noted(cudaErrorInvalidValue);
    enum cudaMemoryType type = memory_type_at(context, ptr);
    bool is_known = type != cudaMemoryTypeUnregistered;
    struct cudaPointerAttributes found = {.type = type,
                                          .device = is_known ? 0 : cudaInvalidDeviceId,
                                          .devicePointer = is_known ? (void *)ptr : NULL,
                                          .hostPointer =
                                              type == cudaMemoryTypeDevice ? NULL : (void *)ptr};
    memcpy(attributes, &found, standin_major == 12 ? ATTRIBUTE_BYTES_IN_12 : sizeof found);
    return cudaSuccess;
}
