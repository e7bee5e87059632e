#include "backend/cuda/gpu.h"

#include "base/numbers.h"

static CUmemAllocationProp pages_of(const backend_port *port)
{
    return (CUmemAllocationProp){
        .type = CU_MEM_ALLOCATION_TYPE_PINNED,
        .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = port->device}};
}

cleave_status gpu_find_page_size(backend_port *port)
{
    int supported = 0;
    TRY(cuda_check_driver(
        cuda()->cuDeviceGetAttribute(
            &supported, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, port->device),
        "asking for virtual memory management"));
    CUmemAllocationProp pages = pages_of(port);
    size_t bytes = 0;
    if (supported)
        TRY(cuda_check_driver(
            cuda()->cuMemGetAllocationGranularity(&bytes, &pages, CU_MEM_ALLOC_GRANULARITY_MINIMUM),
            "asking for the page size"));
    port->page_bytes = bytes;
    return CLEAVE_OK;
}

cleave_status gpu_allocate(backend_port *port, uint64_t bytes, uint64_t *address)
{
    (void)port;
    void *memory = NULL;
    TRY(cuda_check(cuda()->cudaMalloc(&memory, bytes), "allocating device memory"));
    *address = address_of(memory);
    return CLEAVE_OK;
}

void gpu_free(backend_port *port, uint64_t address, uint64_t bytes)
{
    (void)port;
    (void)bytes;
    cuda()->cudaFree(pointer_at(address));
}

cleave_status gpu_reserve(backend_port *port, uint64_t bytes, uint64_t *address)
{
    CUdeviceptr range = 0;
    TRY(cuda_check_driver(cuda()->cuMemAddressReserve(&range, bytes, port->page_bytes, 0, 0),
                          "reserving addresses"));
    *address = range;
    return CLEAVE_OK;
}

void gpu_unreserve(backend_port *port, uint64_t address, uint64_t bytes)
{
    (void)port;
    cuda()->cuMemAddressFree(address, bytes);
}

static cleave_status allow_device(uint64_t address, uint64_t bytes, int device)
{
    CUmemAccessDesc access = {.location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = device},
                              .flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    return cuda_check_driver(cuda()->cuMemSetAccess(address, bytes, &access, 1),
                             "giving a GPU access to memory");
}

cleave_status gpu_map(backend_port *port, uint64_t address, uint64_t bytes)
{
    CUmemAllocationProp pages = pages_of(port);
    CUmemGenericAllocationHandle memory = 0;
    TRY(cuda_check_driver(cuda()->cuMemCreate(&memory, bytes, &pages, 0),
                          "allocating device memory"));
    CUresult mapped = cuda()->cuMemMap(address, bytes, 0, memory, 0);
    /* The mapping keeps the memory alive. */
    cuda()->cuMemRelease(memory);
    TRY(cuda_check_driver(mapped, "mapping device memory"));
    cleave_status status = allow_device(address, bytes, port->device);
    if (status != CLEAVE_OK)
        gpu_unmap(port, address, bytes);
    return status;
}

void gpu_unmap(backend_port *port, uint64_t address, uint64_t bytes)
{
    (void)port;
    cuda()->cuMemUnmap(address, bytes);
}

cleave_status gpu_grant(uint64_t address, uint64_t bytes, const device_info *reader)
{
    return allow_device(address, bytes, reader->cuda_index);
}

cleave_status gpu_reach_peer(backend_port *port, const device_info *peer, peer_access *access)
{
    int capable = 0;
    TRY(cuda_check(cuda()->cudaDeviceCanAccessPeer(&capable, port->device, peer->cuda_index),
                   "asking for peer access"));
    *access = PEER_INCAPABLE;
    if (!capable)
        return CLEAVE_OK;
    cudaError_t result = cuda()->cudaDeviceEnablePeerAccess(peer->cuda_index, 0);
    cuda()->cudaGetLastError();
    if (result == cudaErrorPeerAccessAlreadyEnabled)
        *access = PEER_ENABLED_EARLIER;
    else
        *access = cuda_check(result, "enabling it") == CLEAVE_OK ? PEER_ENABLED : PEER_REFUSED;
    return CLEAVE_OK;
}

void gpu_leave_peer(backend_port *port, const device_info *peer)
{
    (void)port;
    cuda()->cudaDeviceDisablePeerAccess(peer->cuda_index);
}

cleave_status gpu_allocate_host(uint64_t bytes, void **buffer)
{
    return cuda_check(
        cuda()->cudaHostAlloc(buffer, bytes, cudaHostAllocPortable | cudaHostAllocMapped),
        "pinning host memory");
}

void gpu_free_host(void *buffer)
{
    cuda()->cudaFreeHost(buffer);
}

cleave_status gpu_register_host(backend_port *port, void *memory, uint64_t bytes, bool is_read_only)
{
    unsigned flags = cudaHostRegisterPortable | cudaHostRegisterMapped |
                     (is_read_only ? cudaHostRegisterReadOnly : 0);
    cudaError_t result = cuda()->cudaHostRegister(memory, bytes, flags);
    cleave_status status = cuda_check(result, "pinning the program's memory");
    /* These are about the memory, and leave the device as it was. */
    if (result == cudaErrorInvalidValue || result == cudaErrorOperatingSystem ||
        result == cudaErrorHostMemoryAlreadyRegistered)
        return CLEAVE_ERROR_ARGUMENT;
    TRY(result == cudaErrorNotSupported ? CLEAVE_ERROR_UNSUPPORTED : status);
    if (gpu_can_address(port, address_of(memory)))
        return CLEAVE_OK;
    gpu_unregister_host(memory);
    return FAIL(CLEAVE_ERROR_UNSUPPORTED,
                "GPU %d sees registered memory at other addresses than the host does",
                port->device);
}

void gpu_unregister_host(void *memory)
{
    cuda()->cudaHostUnregister(memory);
}

bool gpu_can_address(backend_port *port, uint64_t address)
{
    struct cudaPointerAttributes found;
    if (cuda()->cudaPointerGetAttributes(&found, pointer_at(address)) != cudaSuccess)
        return false;
    return found.type != cudaMemoryTypeUnregistered && found.devicePointer == pointer_at(address) &&
           (found.type != cudaMemoryTypeDevice || found.device == port->device);
}
