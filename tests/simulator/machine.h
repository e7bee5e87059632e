/* An invented machine, as its file describes it. */
#ifndef TESTS_SIMULATOR_MACHINE_H
#define TESTS_SIMULATOR_MACHINE_H

#include "simulator/simulator.h"

#include <limits.h>

enum {
    MACHINE_GPUS = 32,
    MACHINE_TEXT_BYTES = 200,
    UUID_BYTES = 16,
    UUID_TEXT_BYTES = sizeof "GPU-00000000-0000-0000-0000-000000000000",
};

/* A set of GPUs, a bit for each. */
typedef uint32_t gpu_set;

static inline gpu_set only_gpu(int gpu)
{
    return (gpu_set)1 << gpu;
}

enum {
    NVML_WORKS,
    NVML_MISSING,
    NVML_UNSUPPORTED
};
enum {
    MODE_DEFAULT,
    MODE_PROHIBITED,
    MODE_EXCLUSIVE
};
enum {
    LINK_SOUND,
    LINK_DROPS,
    LINK_HANGS
};

typedef struct pci_place {
    int domain, bus, device;
} pci_place;

/* A version such as 8.6 is kept as 86. Speeds are in GB/s, and latencies in microseconds. */
typedef struct machine_gpu {
    char name[MACHINE_TEXT_BYTES];
    uint8_t uuid[UUID_BYTES];
    pci_place pci;
    int capability, sms, clock, registers, threads, kernel_registers;
    uint64_t memory, used, shared, page;
    bool display, watchdog, integrated, taken, mig;
    int timeout_at, fault_at, mode;
    double host_speed, host_latency;
} machine_gpu;

typedef struct machine_link {
    bool capable, mapped_only, enabled;
    double speed, latency;
    int fault, enable_error;
} machine_link;

typedef struct machine_file {
    int driver; /* 0 for none */
    int start_error, ptx, nvml, peer_limit;
    char missing_call[MACHINE_TEXT_BYTES];
    char host[MACHINE_TEXT_BYTES], shared_host[MACHINE_TEXT_BYTES];
    char folder[PATH_MAX]; /* that holds the file */
    int gpu_count;
    machine_gpu gpus[MACHINE_GPUS];
    machine_link links[MACHINE_GPUS][MACHINE_GPUS]; /* by the GPU that accesses, then the owner */
} machine_file;

/* Both print what is wrong with the text. */
bool machine_read(const char *name_or_path, machine_file *machine);
bool machine_amend(const char *lines, machine_file *machine);

/* Gives "" where the machine names no hwloc file. */
cleave_sim_loaded machine_find_host(const machine_file *machine, char path[PATH_MAX]);

bool pci_parse(const char *text, pci_place *place);
int pci_compare(pci_place a, pci_place b);
void uuid_in_words(const machine_gpu *gpu, char text[UUID_TEXT_BYTES]);

#endif
