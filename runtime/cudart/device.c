/* Choosing and naming the device, of which there is one. */
#include "cudart/context.h"

#include <stdio.h>
#include <stdlib.h>

static cudaError_t check_device(int device)
{
    const cleave_hardware_info *hardware = NULL;
    return standin_device(device, &hardware);
}

static cudaError_t answer(int *where, int value)
{
    cudaError_t error = where ? check_device(0) : cudaErrorInvalidValue;
    if (!error)
        *where = value;
    return noted(error);
}

cudaError_t cudaGetDeviceCount(int *count)
{
    return answer(count, 1);
}

cudaError_t cudaGetDevice(int *device)
{
    return answer(device, 0);
}

cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *prop)
{
    return prop ? answer(device, 0) : noted(cudaErrorInvalidValue);
}

cudaError_t cudaSetDevice(int device)
{
    return noted(check_device(device));
}

/* NOLINTNEXTLINE(readability-non-const-parameter): CUDA's signature */
cudaError_t cudaSetValidDevices(int *device_arr, int len)
{
    if (len < 0 || len > 1 || (len && !device_arr))
        return noted(cudaErrorInvalidValue);
    return noted(check_device(len ? device_arr[0] : 0));
}

cudaError_t cudaDeviceCanAccessPeer(int *canAccessPeer, int device, int peerDevice)
{
    cudaError_t error = check_device(device ? device : peerDevice);
    return error ? noted(error) : answer(canAccessPeer, 0);
}

static cudaError_t refuse_peer(void)
{
    cudaError_t error = check_device(0);
    return noted(error ? error : cudaErrorInvalidDevice);
}

cudaError_t cudaDeviceEnablePeerAccess(int peerDevice, unsigned int flags)
{
    (void)flags;
    return peerDevice ? refuse_peer() : noted(cudaErrorPeerAccessUnsupported);
}

cudaError_t cudaDeviceDisablePeerAccess(int peerDevice)
{
    return peerDevice ? refuse_peer() : noted(cudaErrorPeerAccessNotEnabled);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): CUDA's signature */
cudaError_t cudaDeviceGetP2PAttribute(int *value, enum cudaDeviceP2PAttr attr, int srcDevice,
                                      int dstDevice)
{
    (void)value, (void)attr, (void)srcDevice, (void)dstDevice;
    return refuse_peer();
}

cudaError_t cudaDeviceGetPCIBusId(char *pciBusId, int len, int device)
{
    const cleave_hardware_info *hardware = NULL;
    cudaError_t error = standin_device(device, &hardware);
    if (error || !pciBusId || len <= 0)
        return noted(error ? error : cudaErrorInvalidValue);
    int length = snprintf(pciBusId, (size_t)len, "%04X:%02X:%02X.0", hardware->pci_domain,
                          hardware->pci_bus, hardware->pci_device);
    return noted(length < len ? cudaSuccess : cudaErrorInvalidValue);
}

/* "domain:bus:device.function", of which either end may be left out. */
cudaError_t cudaDeviceGetByPCIBusId(int *device, const char *pciBusId)
{
    const cleave_hardware_info *hardware = NULL;
    cudaError_t error = standin_hardware(&hardware);
    if (error || !pciBusId)
        return noted(error ? error : cudaErrorInvalidValue);
    unsigned long domain = 0, bus = 0, slot = 0;
    int count = 0;
    char *end = NULL;
    for (const char *text = pciBusId; count == 0 || *end == ':'; text = end + 1, count++) {
        domain = bus;
        bus = slot;
        slot = strtoul(text, &end, 16);
        if (end == text || count == 3)
            return noted(cudaErrorInvalidValue);
    }
    if (count < 2)
        return noted(cudaErrorInvalidValue);
    if (domain != hardware->pci_domain || bus != hardware->pci_bus || slot != hardware->pci_device)
        return noted(cudaErrorInvalidDevice);
    return answer(device, 0);
}

/* That of the headers, or else the nearest release of the library that this one stands in for. */
static int runtime_version(void)
{
    return standin_major == CUDART_VERSION / 1000 ? CUDART_VERSION
           : standin_major == 12                  ? 12090
                                                  : 13000;
}

cudaError_t cudaRuntimeGetVersion(int *runtimeVersion)
{
    if (!runtimeVersion)
        return noted(cudaErrorInvalidValue);
    *runtimeVersion = runtime_version();
    return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *driverVersion)
{
    const cleave_hardware_info *hardware = NULL;
    cudaError_t error = standin_hardware(&hardware);
    if (error)
        return noted(error);
    return answer(driverVersion,
                  hardware->driver_version ? (int)hardware->driver_version : runtime_version());
}

/* Their header is in a package of its own. */
cudaError_t cudaProfilerStart(void);
cudaError_t cudaProfilerStop(void);

/* A profiler sees the whole run. */
cudaError_t cudaProfilerStart(void)
{
    cleave_context *context = NULL;
    return noted(standin_enter(&context));
}

cudaError_t cudaProfilerStop(void)
{
    return cudaProfilerStart();
}

/* It only fills in a struct, and programs import it without using textures. */
struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                   enum cudaChannelFormatKind f)
{
    return (struct cudaChannelFormatDesc){x, y, z, w, f};
}
