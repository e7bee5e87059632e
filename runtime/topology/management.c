/* NVML counts GPUs in its own order and ignores CUDA_VISIBLE_DEVICES, so indices never match. */
#include "topology/management.h"

#include "base/numbers.h"
#include "driver/cuda_table.h"

#include <stdio.h>
#include <string.h>

static nvml_device *find_by_uuid(const char *kind, device_info *gpu)
{
    char uuid[UUID_TEXT_BYTES];
    memcpy(uuid, gpu->uuid, sizeof uuid);
    memcpy(uuid, kind, strlen("GPU"));
    nvml_device *found = NULL;
    if (cuda()->nvmlDeviceGetHandleByUUID(uuid, &found) != NVML_OK)
        return NULL;
    memcpy(gpu->uuid, uuid, sizeof uuid);
    return found;
}

static nvml_device *find_by_address(pci_address pci)
{
    char address[32];
    snprintf(address, sizeof address, "%08X:%02X:%02X.0", pci.domain, pci.bus, pci.device);
    nvml_device *found = NULL;
    return cuda()->nvmlDeviceGetHandleByPciBusId_v2(address, &found) == NVML_OK ? found : NULL;
}

static void add_facts(device_info *gpu)
{
    nvml_device *card = find_by_uuid("GPU", gpu);
    nvml_device *instance = card ? NULL : find_by_uuid("MIG", gpu);
    if (!card)
        card = find_by_address(gpu->pci);
    unsigned answer = 0;
    if (card && cuda()->nvmlDeviceGetIndex(card, &answer) == NVML_OK)
        gpu->smi_index = (int)answer;
    if (card && cuda()->nvmlDeviceGetDisplayActive(card, &answer) == NVML_OK && answer)
        gpu->display = CLEAVE_DISPLAY_ACTIVE;

    nvml_device *owner = gpu->uuid[0] == 'M' ? instance : card;
    nvml_memory memory;
    gpu->use_is_known = owner && cuda()->nvmlDeviceGetMemoryInfo(owner, &memory) == NVML_OK;
    /* From what is free, since NVML's total includes memory that CUDA's does not. */
    if (gpu->use_is_known)
        gpu->used_bytes = gpu->memory_bytes - min_u64(memory.free, gpu->memory_bytes);
}

void management_add_facts(gpu_list *list)
{
    if (cuda()->missing_nvml_call || cuda()->nvmlInit_v2() != NVML_OK)
        return;
    for (uint32_t i = 0; i < list->count; i++)
        if (list->gpus[i].uuid[0])
            add_facts(&list->gpus[i]);
    cuda()->nvmlShutdown();
}
