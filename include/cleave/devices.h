/* The machine's GPUs, and the choice among them, without a cleave context. */
#ifndef CLEAVE_DEVICES_H
#define CLEAVE_DEVICES_H

#include <cleave/status.h>

#include <stdio.h>

/* The GPUs that CUDA shows this process, with what a selector makes of each. */
typedef struct cleave_devices cleave_devices;

typedef struct cleave_devices_desc {
    /* A selector. Default: CLEAVE_DEVICES, else "auto". */
    const char *devices;
    /* The oldest GPU that the code runs on, such as 80 for compute capability 8.0. */
    uint32_t least_architecture;
    /* Whether it is an error if no GPU is chosen. Otherwise "auto" and "cpu:N" may choose none. */
    bool needs_gpu;
    uint8_t reserved[3];
} cleave_devices_desc;

typedef enum cleave_display {
    CLEAVE_DISPLAY_NONE = 0,
    CLEAVE_DISPLAY_WATCHDOG = 1, /* no screen is known, but kernels have a time limit */
    CLEAVE_DISPLAY_ACTIVE = 2,
} cleave_display;

/* Texts in these two structs live as long as the list. */
typedef struct cleave_gpu_info {
    const char *name;
    const char *uuid;        /* "GPU-..." or "MIG-...", as CUDA_VISIBLE_DEVICES takes it */
    const char *pci_address; /* such as "0000:3b:00.0" */
    const char *cpus;   /* the process's CPUs near it, such as "0-7,16-23"; all if none is near */
    const char *reason; /* why it is chosen, or why not */
    uint64_t memory_bytes;
    int64_t free_bytes; /* or -1 if unknown */
    int32_t cuda_device;
    int32_t smi_index;    /* nvidia-smi's number, or -1 if unknown */
    int32_t architecture; /* 90 for compute capability 9.0 */
    int32_t multiprocessors;
    int32_t numa_node; /* or -1 if unknown */
    int32_t order;     /* its place among the chosen, from 0, or -1 if it is left out */
    cleave_display display;
    uint32_t reserved;
} cleave_gpu_info;

typedef struct cleave_devices_info {
    const char *description; /* of what is chosen, as cleave_context_description() would give it */
    const char *why_none;    /* why CUDA shows no GPU, or NULL if it shows some */
    /* The selector that gives the same choice in a process that sees only the chosen GPUs. */
    const char *inner_selector;
    const int32_t *chosen; /* CUDA indices, in that order */
    uint32_t chosen_count;
    uint32_t gpu_count; /* CUDA indices are from 0 to one less */
} cleave_devices_info;

CLEAVE_API cleave_status cleave_devices_create_sized(const cleave_devices_desc *desc,
                                                     size_t desc_size, cleave_devices **devices);
CLEAVE_API cleave_status cleave_devices_summary_sized(const cleave_devices *devices,
                                                      cleave_devices_info *info, size_t info_size);
CLEAVE_API cleave_status cleave_devices_gpu_sized(const cleave_devices *devices, int cuda_device,
                                                  cleave_gpu_info *info, size_t info_size);
CLEAVE_API cleave_status cleave_set_best_device_sized(const cleave_devices_desc *desc,
                                                      size_t desc_size, int *cuda_device);

/* Lists the GPUs and chooses as a context would. It leaves no CUDA context behind, and creates none
 * on a GPU that is left out. `desc` may be NULL. */
static inline cleave_status cleave_devices_create(const cleave_devices_desc *desc,
                                                  cleave_devices **devices)
{
    return cleave_devices_create_sized(desc, sizeof *desc, devices);
}

/* Accepts NULL. */
CLEAVE_API void cleave_devices_destroy(cleave_devices *devices);

static inline cleave_status cleave_devices_summary(const cleave_devices *devices,
                                                   cleave_devices_info *info)
{
    return cleave_devices_summary_sized(devices, info, sizeof *info);
}

static inline cleave_status cleave_devices_gpu(const cleave_devices *devices, int cuda_device,
                                               cleave_gpu_info *info)
{
    return cleave_devices_gpu_sized(devices, cuda_device, info, sizeof *info);
}

/* Whether CUDA claims that one GPU can read another's memory. A GPU is not its own peer. */
CLEAVE_API cleave_status cleave_devices_peer(const cleave_devices *devices, int reader, int owner,
                                             bool *capable);

/* The table and peer matrix of `cleave devices`. */
CLEAVE_API cleave_status cleave_devices_print(const cleave_devices *devices, FILE *stream);

/* In place of cudaSetDevice(0): makes the selector's best GPU current for the calling thread, also
 * in the program's own CUDA runtime. Both arguments may be NULL. The best GPU changes as memory
 * fills, so give other threads the index rather than calling this again. */
static inline cleave_status cleave_set_best_device(const cleave_devices_desc *desc,
                                                   int *cuda_device)
{
    return cleave_set_best_device_sized(desc, sizeof *desc, cuda_device);
}

#endif
