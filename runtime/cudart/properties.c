/* The device's attributes, and cudaDeviceProp, which is made of them. */
#include "cudart/context.h"
#include "cudart/registry.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* CUDA 12's headers turn the one name into the other. */
#ifdef cudaGetDeviceProperties
#undef cudaGetDeviceProperties
cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device);
#endif

/* CPU devices have no clocks or bus, but programs divide by them. */
enum {
    NOMINAL_KILOHERTZ = 1000 * 1000,
    NOMINAL_BUS_BITS = 64,
    NOMINAL_L2_BYTES = 1024 * 1024
};

static int or_nominal(uint64_t value, int nominal)
{
    return value ? (int)value : nominal;
}

static int at_most(uint64_t value, int most)
{
    return value < (uint64_t)most ? (int)value : most;
}

/* Whatever is not listed is not supported, such as textures and managed memory, and so is 0. */
static int attribute_of(const cleave_hardware_info *device, enum cudaDeviceAttr attribute)
{
    switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock:
    case cudaDevAttrMaxBlockDimX:
    case cudaDevAttrMaxBlockDimY:
        return 1024;
    case cudaDevAttrMaxBlockDimZ:
        return 64;
    case cudaDevAttrMaxGridDimX:
    case cudaDevAttrMaxPitch:
        return INT32_MAX;
    case cudaDevAttrMaxGridDimY:
    case cudaDevAttrMaxGridDimZ:
        return 65535;
    case cudaDevAttrWarpSize:
    case cudaDevAttrTexturePitchAlignment:
        return 32;
    case cudaDevAttrTextureAlignment:
    case cudaDevAttrSurfaceAlignment:
        return 512;
    case cudaDevAttrTotalConstantMemory:
        return 64 * 1024;
    case cudaDevAttrMaxSharedMemoryPerBlock:
        return at_most(device->shared_bytes_per_block, DEFAULT_SHARED_BYTES);
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
        return (int)device->shared_bytes_per_block;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor:
        return (int)device->shared_bytes_per_multiprocessor;
    case cudaDevAttrReservedSharedMemoryPerBlock:
        return device->architecture >= 80 ? 1024 : 0;
    case cudaDevAttrMaxRegistersPerBlock:
    case cudaDevAttrMaxRegistersPerMultiprocessor:
        return at_most(device->registers_per_multiprocessor, 64 * 1024);
    case cudaDevAttrMultiProcessorCount:
        return (int)device->multiprocessors;
    case cudaDevAttrMaxThreadsPerMultiProcessor:
        return (int)device->threads_per_multiprocessor;
    case cudaDevAttrMaxBlocksPerMultiprocessor:
        return (int)device->blocks_per_multiprocessor;
    case cudaDevAttrComputeCapabilityMajor:
        return (int)device->architecture / 10;
    case cudaDevAttrComputeCapabilityMinor:
        return (int)device->architecture % 10;
    case cudaDevAttrClockRate:
        return or_nominal(device->kilohertz, NOMINAL_KILOHERTZ);
    case cudaDevAttrMemoryClockRate:
        return or_nominal(device->memory_kilohertz, NOMINAL_KILOHERTZ);
    case cudaDevAttrGlobalMemoryBusWidth:
        return or_nominal(device->memory_bus_bits, NOMINAL_BUS_BITS);
    case cudaDevAttrL2CacheSize:
        return or_nominal(device->l2_bytes, NOMINAL_L2_BYTES);
    case cudaDevAttrKernelExecTimeout:
        return (int)device->has_watchdog;
    case cudaDevAttrPciDomainId:
        return (int)device->pci_domain;
    case cudaDevAttrPciBusId:
        return (int)device->pci_bus;
    case cudaDevAttrPciDeviceId:
        return (int)device->pci_device;
    case cudaDevAttrClusterLaunch:
        return device->architecture >= 90;
    case cudaDevAttrAsyncEngineCount:
    case cudaDevAttrSingleToDoublePrecisionPerfRatio:
        return 2;
    case cudaDevAttrNumaId:
    case cudaDevAttrHostNumaId:
        return -1;
    case cudaDevAttrGpuOverlap:
    case cudaDevAttrCanMapHostMemory:
    case cudaDevAttrUnifiedAddressing:
    case cudaDevAttrStreamPrioritiesSupported:
    case cudaDevAttrGlobalL1CacheSupported:
    case cudaDevAttrLocalL1CacheSupported:
    case cudaDevAttrCanUseHostPointerForRegisteredMem:
    case cudaDevAttrCooperativeLaunch:
    case cudaDevAttrHostRegisterSupported:
    case cudaDevAttrMemoryPoolsSupported:
    case cudaDevAttrMemSyncDomainCount:
        return 1;
    default:
        return 0;
    }
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device)
{
    /* Later releases of CUDA number more attributes than these headers do. */
    enum {
        PAST_ATTRIBUTES = 256
    };
    const cleave_hardware_info *hardware = NULL;
    cudaError_t error = standin_device(device, &hardware);
    if (error || !value || attr == 0 || (unsigned)attr >= PAST_ATTRIBUTES)
        return noted(error ? error : cudaErrorInvalidValue);
    *value = attribute_of(hardware, attr);
    return cudaSuccess;
}

/* The headers give only one version's cudaDeviceProp, so its fields after totalGlobalMem are listed
 * here, in order. */
typedef struct field {
    enum cudaDeviceAttr attribute; /* or 0 for zeros */
    unsigned bytes;
    int only_in; /* a major version, or 0 */
} field;

/* clang-format off */
#define INT(name) {cudaDevAttr##name, sizeof(int), 0}
#define SIZE(name) {cudaDevAttr##name, sizeof(size_t), 0}
#define INT_IN(major, name) {cudaDevAttr##name, sizeof(int), major}
#define ZEROS(count) {0, (count) * sizeof(int), 0}
#define ZEROS_IN(major, count) {0, (count) * sizeof(int), major}

static const field FIELDS[] = {
    SIZE(MaxSharedMemoryPerBlock), INT(MaxRegistersPerBlock), INT(WarpSize), SIZE(MaxPitch),
    INT(MaxThreadsPerBlock), INT(MaxBlockDimX), INT(MaxBlockDimY), INT(MaxBlockDimZ),
    INT(MaxGridDimX), INT(MaxGridDimY), INT(MaxGridDimZ), INT_IN(12, ClockRate),
    SIZE(TotalConstantMemory), INT(ComputeCapabilityMajor), INT(ComputeCapabilityMinor),
    SIZE(TextureAlignment), SIZE(TexturePitchAlignment), INT_IN(12, GpuOverlap),
    INT(MultiProcessorCount), INT_IN(12, KernelExecTimeout), INT(Integrated),
    INT(CanMapHostMemory), INT_IN(12, ComputeMode),
    ZEROS(39), ZEROS_IN(12, 1), /* the sizes of textures and surfaces */
    SIZE(SurfaceAlignment), INT(ConcurrentKernels), INT(EccEnabled), INT(PciBusId),
    INT(PciDeviceId), INT(PciDomainId), INT(TccDriver), INT(AsyncEngineCount),
    INT(UnifiedAddressing), INT_IN(12, MemoryClockRate), INT(GlobalMemoryBusWidth),
    INT(L2CacheSize), INT(MaxPersistingL2CacheSize), INT(MaxThreadsPerMultiProcessor),
    INT(StreamPrioritiesSupported), INT(GlobalL1CacheSupported), INT(LocalL1CacheSupported),
    SIZE(MaxSharedMemoryPerMultiprocessor), INT(MaxRegistersPerMultiprocessor),
    INT(ManagedMemory), INT(IsMultiGpuBoard), INT(MultiGpuBoardGroupID),
    INT(HostNativeAtomicSupported), INT_IN(12, SingleToDoublePrecisionPerfRatio),
    INT(PageableMemoryAccess), INT(ConcurrentManagedAccess), INT(ComputePreemptionSupported),
    INT(CanUseHostPointerForRegisteredMem), INT(CooperativeLaunch), ZEROS_IN(12, 1),
    SIZE(MaxSharedMemoryPerBlockOptin), INT(PageableMemoryAccessUsesHostPageTables),
    INT(DirectManagedMemAccessFromHost), INT(MaxBlocksPerMultiprocessor),
    INT(MaxAccessPolicyWindowSize), SIZE(ReservedSharedMemoryPerBlock),
    INT(HostRegisterSupported), ZEROS(3), INT(MemoryPoolsSupported), ZEROS(6), INT(ClusterLaunch),
    ZEROS(2), INT_IN(13, NumaId), ZEROS_IN(13, 1), INT_IN(13, HostNumaId), ZEROS_IN(12, 3),
    ZEROS(59)};
/* clang-format on */

static void write_fields(const cleave_hardware_info *hardware, unsigned char *bytes)
{
    size_t offset = offsetof(struct cudaDeviceProp, sharedMemPerBlock);
    for (const field *next = FIELDS; next < FIELDS + sizeof FIELDS / sizeof *FIELDS; next++) {
        if (next->only_in && next->only_in != standin_major)
            continue;
        int value = attribute_of(hardware, next->attribute);
        size_t wide = (size_t)value;
        if (!next->attribute) {
            memset(bytes + offset, 0, next->bytes);
        } else {
            offset += offset % next->bytes;
            memcpy(bytes + offset, next->bytes == sizeof wide ? (void *)&wide : &value,
                   next->bytes);
        }
        offset += next->bytes;
    }
}

static void read_uuid(const char *text, cudaUUID_t *uuid)
{
    text += strcspn(text, "-");
    for (size_t i = 0; i < sizeof uuid->bytes; i++, text += 2) {
        text += *text == '-';
        if (!isxdigit((unsigned char)text[0]) || !text[1])
            return;
        uuid->bytes[i] = (char)strtoul((char[]){text[0], text[1], '\0'}, NULL, 16);
    }
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
    const cleave_hardware_info *hardware = NULL;
    cudaError_t error = standin_device(device, &hardware);
    if (error || !prop)
        return noted(error ? error : cudaErrorInvalidValue);
    memset(prop, 0, offsetof(struct cudaDeviceProp, sharedMemPerBlock));
    memcpy(prop->name, hardware->name, sizeof prop->name);
    read_uuid(hardware->uuid, &prop->uuid);
    prop->totalGlobalMem = hardware->memory_bytes;
    write_fields(hardware, (unsigned char *)prop);
    return cudaSuccess;
}
ALSO_AS(cudaGetDeviceProperties, _v2);
