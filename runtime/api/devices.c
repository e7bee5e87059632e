#include "api/entry.h"

#include "base/settings.h"
#include "driver/cuda_table.h"

#include <stdlib.h>

typedef struct gpu_place {
    pci_words pci;
    char *cpus; /* or NULL */
    int32_t numa_node;
} gpu_place;

struct cleave_devices {
    selection chosen;
    int32_t order[MOST_GPUS];
    gpu_place places[MOST_GPUS];
};

static cleave_status select_as_asked(const cleave_devices_desc *desc, size_t desc_size,
                                     selection_request request, selection *chosen)
{
    cleave_devices_desc wish;
    TRY_READ_DESC(cleave_devices_desc, &wish, desc, desc_size);
    TRY(settings_check());
    request.selector = wish.devices ? wish.devices : setting_text(SETTING_DEVICES);
    request.least_architecture = wish.least_architecture;
    request.needs_gpu = request.needs_gpu || wish.needs_gpu;
    request.list_gpus = gpus_list;
    return selection_make(&request, chosen);
}

static cleave_status find_places(cleave_devices *devices)
{
    const gpu_list *found = &devices->chosen.choice->found;
    host_map host = {0};
    if (found->count)
        host_map_load(&host);
    cleave_status status = CLEAVE_OK;
    for (uint32_t i = 0; i < found->count; i++) {
        placement near = placement_near(&host, &found->gpus[i]);
        gpu_place *place = &devices->places[i];
        place->pci = pci_in_words(found->gpus[i].pci);
        place->numa_node = near.node ? (int32_t)near.node->os_index : -1;
        if (near.near && hwloc_bitmap_list_asprintf(&place->cpus, near.near) < 0)
            status = FAIL_NO_HOST_MEMORY();
        placement_release(&near);
    }
    host_map_release(&host);
    return status;
}

cleave_status cleave_devices_create_sized(const cleave_devices_desc *desc, size_t desc_size,
                                          cleave_devices **devices)
{
    REQUIRE(devices);
    cleave_devices *created = calloc(1, sizeof *created);
    if (!created)
        return FAIL_NO_HOST_MEMORY();
    cleave_status status = select_as_asked(
        desc, desc_size, (selection_request){.always_list = true}, &created->chosen);
    if (status == CLEAVE_OK)
        status = find_places(created);
    if (status != CLEAVE_OK) {
        cleave_devices_destroy(created);
        return status;
    }
    const gpu_order *order = &created->chosen.choice->chosen;
    for (uint32_t i = 0; i < order->count; i++)
        created->order[i] = (int32_t)order->items[i];
    *devices = created;
    return CLEAVE_OK;
}

void cleave_devices_destroy(cleave_devices *devices)
{
    if (!devices)
        return;
    for (int i = 0; i < MOST_GPUS; i++)
        free(devices->places[i].cpus);
    selection_release(&devices->chosen);
    free(devices);
}

cleave_status cleave_devices_summary_sized(const cleave_devices *devices, cleave_devices_info *info,
                                           size_t info_size)
{
    REQUIRE(devices);
    REQUIRE(info);
    const selection *chosen = &devices->chosen;
    const gpu_list *found = &chosen->choice->found;
    const char *whole_devices = chosen->fell_back ? "cpu" : "all";
    cleave_devices_info summary = {.description = chosen->description,
                                   .why_none = found->count ? NULL : found->why_none,
                                   .inner_selector =
                                       chosen->stand_in ? chosen->stand_in : whole_devices,
                                   .chosen = devices->order,
                                   .chosen_count = chosen->choice->chosen.count,
                                   .gpu_count = found->count};
    write_sized(info, info_size, &summary, sizeof summary);
    return CLEAVE_OK;
}

static cleave_status check_gpu(const cleave_devices *devices, int cuda_device)
{
    uint32_t count = devices->chosen.choice->found.count;
    if (cuda_device < 0 || (uint32_t)cuda_device >= count)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "there is no GPU %d: the list has %u", cuda_device,
                    count);
    return CLEAVE_OK;
}

cleave_status cleave_devices_gpu_sized(const cleave_devices *devices, int cuda_device,
                                       cleave_gpu_info *info, size_t info_size)
{
    REQUIRE(devices);
    REQUIRE(info);
    TRY(check_gpu(devices, cuda_device));
    const gpu_choice *choice = devices->chosen.choice;
    const device_info *gpu = &choice->found.gpus[cuda_device];
    const gpu_place *place = &devices->places[cuda_device];
    cleave_gpu_info found = {
        .name = gpu->name,
        .uuid = gpu->uuid,
        .pci_address = place->pci.text,
        .cpus = place->cpus ? place->cpus : "",
        .reason = choice->reasons[cuda_device],
        .memory_bytes = gpu->memory_bytes,
        .free_bytes = gpu->use_is_known ? (int64_t)(gpu->memory_bytes - gpu->used_bytes) : -1,
        .cuda_device = cuda_device,
        .smi_index = gpu->smi_index,
        .architecture = gpu->architecture,
        .multiprocessors = gpu->multiprocessors,
        .numa_node = place->numa_node,
        .order = order_position(&choice->chosen, (uint32_t)cuda_device),
        .display = gpu->display};
    write_sized(info, info_size, &found, sizeof found);
    return CLEAVE_OK;
}

cleave_status cleave_devices_peer(const cleave_devices *devices, int reader, int owner,
                                  bool *capable)
{
    REQUIRE(devices);
    REQUIRE(capable);
    TRY(check_gpu(devices, reader));
    TRY(check_gpu(devices, owner));
    int answer = 0;
    if (reader != owner)
        TRY(cuda_check(cuda()->cudaDeviceCanAccessPeer(&answer, reader, owner),
                       "asking for peer access"));
    *capable = answer != 0;
    return CLEAVE_OK;
}

cleave_status cleave_set_best_device_sized(const cleave_devices_desc *desc, size_t desc_size,
                                           int *cuda_device)
{
    TRY(check_outside_callback());
    selection chosen;
    TRY(select_as_asked(desc, desc_size, (selection_request){.needs_gpu = true, .best_only = true},
                        &chosen));
    selection_announce(&chosen);
    int best = chosen.devices[0].cuda_index;
    selection_release(&chosen);
    /* This binds the driver's context to the thread, and every copy of cudart follows that. */
    TRY(cuda_check(cuda()->cudaSetDevice(best), "starting the best GPU"));
    if (cuda_device)
        *cuda_device = best;
    return CLEAVE_OK;
}
