/* What a context's devices can do, taken as one device, and what a kernel needs of them. */
#ifndef CLEAVE_HARDWARE_H
#define CLEAVE_HARDWARE_H

#include <cleave/module.h>

/* Sizes and counts are the least of any partition, so what fits them can run anywhere. */
typedef struct cleave_hardware_info {
    uint64_t memory_bytes; /* of all partitions, with a shared device counted once */
    uint64_t shared_bytes_per_block;
    uint64_t shared_bytes_per_multiprocessor;
    uint64_t l2_bytes;
    uint32_t architecture; /* 90 for compute capability 9.0 */
    uint32_t multiprocessors;
    uint32_t threads_per_multiprocessor;
    uint32_t blocks_per_multiprocessor;
    uint32_t registers_per_multiprocessor;
    bool has_watchdog;
    bool is_simulated;

    /* Of the first partition's device. On a CPU device the numbers are 0 and the UUID is empty. */
    uint32_t kilohertz;
    uint32_t memory_kilohertz;
    uint32_t memory_bus_bits;
    uint32_t driver_version; /* 13000 for CUDA 13.0 */
    uint32_t pci_domain, pci_bus, pci_device;
    char uuid[48];
    char name[256];
} cleave_hardware_info;

typedef struct cleave_needs_info {
    /* The most of any partition. CPU devices count no registers, constants or local memory. */
    uint64_t static_shared_bytes;
    uint64_t constant_bytes;
    uint64_t local_bytes; /* of a thread */
    uint32_t registers;

    uint32_t block_threads;     /* the most that it can run with */
    uint32_t bound_threads;     /* the most that its source allows, or 0 */
    uint32_t required_block[3]; /* these two are zeros unless its source fixes them */
    uint32_t required_cluster[3];
    uint32_t ptx_architecture; /* 80 for compute_80 */
    char name[160];            /* as in messages: "diffuse" or "scale<float, 4>" */
} cleave_needs_info;

typedef enum cleave_limit {
    CLEAVE_LIMIT_STACK = 0,  /* the bytes of each thread's stack */
    CLEAVE_LIMIT_PRINTF = 1, /* of the buffer behind printf */
    CLEAVE_LIMIT_HEAP = 2,   /* of the heap behind malloc: set it before any kernel uses that */
} cleave_limit;

CLEAVE_API cleave_status cleave_context_hardware_sized(cleave_context *context,
                                                       cleave_hardware_info *info,
                                                       size_t info_size);
CLEAVE_API cleave_status cleave_kernel_needs_sized(const cleave_kernel *kernel,
                                                   cleave_needs_info *needs, size_t needs_size);

static inline cleave_status cleave_context_hardware(cleave_context *context,
                                                    cleave_hardware_info *info)
{
    return cleave_context_hardware_sized(context, info, sizeof *info);
}

static inline cleave_status cleave_kernel_needs(const cleave_kernel *kernel,
                                                cleave_needs_info *needs)
{
    return cleave_kernel_needs_sized(kernel, needs, sizeof *needs);
}

/* How many of its blocks one multiprocessor runs at once: 0 if such a block cannot run. */
CLEAVE_API cleave_status cleave_kernel_occupancy(cleave_kernel *kernel, uint32_t block_threads,
                                                 uint64_t shared_bytes, uint32_t *blocks);

/* Setting waits for the work in flight. A GPU may round the size, and keeps it for the process. */
CLEAVE_API cleave_status cleave_context_set_limit(cleave_context *context, cleave_limit limit,
                                                  uint64_t bytes);
CLEAVE_API cleave_status cleave_context_limit(cleave_context *context, cleave_limit limit,
                                              uint64_t *bytes);

/* CUDA's name and sentence for one of its error codes. They need no driver. */
CLEAVE_API const char *cleave_cuda_error_name(int code);
CLEAVE_API const char *cleave_cuda_error_text(int code);

#endif
