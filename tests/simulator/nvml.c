/* NVML sees every GPU, whatever CUDA's variables say. */
#include "simulator/world.h"

#include "base/numbers.h"

#include <string.h>

enum {
    NVML_UNINITIALIZED = 1,
    NVML_INVALID_ARGUMENT = 2,
    NVML_NOT_SUPPORTED = 3,
    NVML_NO_PERMISSION = 4,
    NVML_NOT_FOUND = 6,
    NVML_DRIVER_NOT_LOADED = 9,
    NVML_UNKNOWN = 999,
};

/* A MIG instance answers differently from the card that it is part of. */
struct nvml_device {
    int gpu;
    bool is_instance;
};

static outcome give_handle(int gpu, bool is_instance, nvml_device **device)
{
    static nvml_device handles[MACHINE_GPUS][2];
    *device = &handles[gpu][is_instance];
    **device = (nvml_device){gpu, is_instance};
    return 0;
}

nvml_result sim_nvmlInit_v2(void)
{
    ENTER(CALL_NO_START, NVML_DRIVER_NOT_LOADED);
    world.run.nvml_users++;
    return NVML_OK;
}

nvml_result sim_nvmlShutdown(void)
{
    ENTER(CALL_NO_START, 0);
    REQUIRE(world.run.nvml_users, NVML_UNINITIALIZED);
    world.run.nvml_users--;
    return NVML_OK;
}

nvml_result sim_nvmlDeviceGetHandleByUUID(const char *uuid, nvml_device **device)
{
    ENTER(CALL_NO_START, NVML_UNKNOWN);
    REQUIRE(world.run.nvml_users, NVML_UNINITIALIZED);
    for (int gpu = 0; gpu < world.machine.gpu_count; gpu++) {
        char text[UUID_TEXT_BYTES];
        uuid_in_words(&world.machine.gpus[gpu], text);
        if (strcmp(text, uuid) == 0)
            return give_handle(gpu, world.machine.gpus[gpu].mig, device);
    }
    return refuse(NVML_NOT_FOUND);
}

nvml_result sim_nvmlDeviceGetHandleByPciBusId_v2(const char *address, nvml_device **device)
{
    ENTER(CALL_NO_START, NVML_UNKNOWN);
    pci_place place;
    REQUIRE(world.run.nvml_users, NVML_UNINITIALIZED);
    REQUIRE(pci_parse(address, &place), NVML_INVALID_ARGUMENT);
    for (int gpu = 0; gpu < world.machine.gpu_count; gpu++)
        if (pci_compare(world.machine.gpus[gpu].pci, place) == 0)
            return give_handle(gpu, false, device);
    return refuse(NVML_NOT_FOUND);
}

static outcome check_query(const nvml_device *device)
{
    REQUIRE(world.run.nvml_users, NVML_UNINITIALIZED);
    REQUIRE(device, NVML_INVALID_ARGUMENT);
    REQUIRE(world.machine.nvml == NVML_WORKS, NVML_NOT_SUPPORTED);
    return 0;
}

nvml_result sim_nvmlDeviceGetIndex(nvml_device *device, unsigned *index)
{
    ENTER(CALL_NO_START, NVML_UNKNOWN);
    PASS(check_query(device));
    const machine_gpu *gpus = world.machine.gpus;
    *index = device->is_instance ? 0 : (unsigned)nvml_index(device->gpu);
    /* An instance is numbered within its card. */
    for (int other = 0; device->is_instance && other < device->gpu; other++)
        *index += pci_compare(gpus[other].pci, gpus[device->gpu].pci) == 0;
    return NVML_OK;
}

nvml_result sim_nvmlDeviceGetDisplayActive(nvml_device *device, unsigned *active)
{
    ENTER(CALL_NO_START, NVML_UNKNOWN);
    PASS(check_query(device));
    REQUIRE(!device->is_instance, NVML_NOT_SUPPORTED);
    *active = world.machine.gpus[device->gpu].display;
    return NVML_OK;
}

nvml_result sim_nvmlDeviceGetMemoryInfo(nvml_device *device, nvml_memory *memory)
{
    ENTER(CALL_NO_START, NVML_UNKNOWN);
    PASS(check_query(device));
    const machine_gpu *gpu = &world.machine.gpus[device->gpu];
    REQUIRE(device->is_instance == gpu->mig, NVML_NO_PERMISSION);
    uint64_t available = free_bytes(device->gpu);
    *memory = (nvml_memory){gpu->memory, available, gpu->memory - available};
    return NVML_OK;
}
