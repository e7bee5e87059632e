/* The devices of this machine. Listing them creates no CUDA context. */
#ifndef TOPOLOGY_DEVICE_H
#define TOPOLOGY_DEVICE_H

#include <cleave/status.h>

enum {
    MOST_GPUS = 64,
    CPU_SHARED_BYTES = 227 * 1024,
    OLDEST_ARCHITECTURE = 75 /* that the runtime's own kernels are built for */
};

typedef struct pci_address {
    unsigned domain, bus, device;
} pci_address;

typedef struct device_info {
    int cuda_index; /* -1 for the CPU standing in for a GPU */
    char name[256];
    pci_address pci;
    int architecture; /* 90 for compute capability 9.0 */
    int multiprocessors;
    uint32_t threads_per_multiprocessor, blocks_per_multiprocessor, registers_per_multiprocessor;
    uint64_t shared_bytes_per_multiprocessor, shared_bytes_per_block;
    uint64_t l2_bytes, memory_bytes;
    bool prohibited; /* by its compute mode */
} device_info;

typedef struct gpu_list {
    device_info gpus[MOST_GPUS];
    uint32_t count;
    char why_none[256];
} gpu_list;

static inline bool device_is_gpu(const device_info *device)
{
    return device->cuda_index >= 0;
}

void gpus_list(gpu_list *list);

/* One of `count` CPU devices, which divide the host's memory. */
device_info cpu_device(uint32_t count);

/* How many CPUs this process may run on. */
uint32_t cpus_allowed(void);

#endif
