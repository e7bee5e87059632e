/* The few parts of NVML that cleave uses. Not every CUDA toolkit comes with nvml.h. */
#ifndef DRIVER_NVML_CALLS_H
#define DRIVER_NVML_CALLS_H

typedef struct nvml_device nvml_device;

/* Every other result is a failure, such as 3 for "not supported" and 6 for "not found". */
typedef enum nvml_result {
    NVML_OK = 0
} nvml_result;

typedef struct nvml_memory {
    unsigned long long total, free, used;
} nvml_memory;

/* These two are counted, so each user of NVML in a process makes its own pair of calls. */
nvml_result nvmlInit_v2(void);
nvml_result nvmlShutdown(void);

/* "GPU-" or "MIG-", then 8-4-4-4-12 hexadecimal digits. */
nvml_result nvmlDeviceGetHandleByUUID(const char *uuid, nvml_device **device);
/* Such as "00000000:3B:00.0". */
nvml_result nvmlDeviceGetHandleByPciBusId_v2(const char *address, nvml_device **device);

/* The number that nvidia-smi shows. */
nvml_result nvmlDeviceGetIndex(nvml_device *device, unsigned *index);
nvml_result nvmlDeviceGetDisplayActive(nvml_device *device, unsigned *active);
nvml_result nvmlDeviceGetMemoryInfo(nvml_device *device, nvml_memory *memory);

#endif
