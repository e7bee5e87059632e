/* Which GPUs CUDA sees, and how it and NVML number them. */
#include "simulator/world.h"

#include <stdlib.h>
#include <string.h>

static bool is_before_on_bus(int a, int b)
{
    int order = pci_compare(world.machine.gpus[a].pci, world.machine.gpus[b].pci);
    return order < 0 || (order == 0 && a < b);
}

/* Instances of one card share its number. */
int nvml_index(int gpu)
{
    const machine_gpu *gpus = world.machine.gpus;
    int index = 0;
    for (int other = 0; other < world.machine.gpu_count; other++) {
        int first = 0;
        while (pci_compare(gpus[first].pci, gpus[other].pci) != 0)
            first++;
        index += first == other && pci_compare(gpus[other].pci, gpus[gpu].pci) < 0;
    }
    return index;
}

static outcome order_gpus(int ordered[MACHINE_GPUS])
{
    const char *order = getenv("CUDA_DEVICE_ORDER");
    bool by_bus = order && strcmp(order, "PCI_BUS_ID") == 0;
    if (order && !by_bus && strcmp(order, "FASTEST_FIRST") != 0)
        return cudaErrorInvalidDevice;
    for (int gpu = 0; gpu < world.machine.gpu_count; gpu++) {
        int place = 0;
        for (int other = 0; other < world.machine.gpu_count; other++)
            place += by_bus ? is_before_on_bus(other, gpu) : other < gpu;
        ordered[place] = gpu;
    }
    return 0;
}

/* An ambiguous prefix matches nothing. */
static int gpu_with_uuid(const char *prefix, size_t length)
{
    int found = HOST;
    int matches = 0;
    for (int gpu = 0; gpu < world.machine.gpu_count; gpu++) {
        char uuid[UUID_TEXT_BYTES];
        uuid_in_words(&world.machine.gpus[gpu], uuid);
        if (length > 4 && strncmp(uuid, prefix, length) == 0) {
            found = gpu;
            matches++;
        }
    }
    return matches == 1 ? found : HOST;
}

/* Text after the digits is ignored. */
static int gpu_with_index(const char *entry, const int *ordered)
{
    char *end = NULL;
    long index = strtol(entry, &end, 10);
    return end > entry && index >= 0 && index < world.machine.gpu_count ? ordered[index] : HOST;
}

static void show(int gpu)
{
    world.run.gpus[gpu].ordinal = world.run.visible_count;
    world.run.visible[world.run.visible_count++] = gpu;
}

/* The first entry decides between UUIDs and indices, and the first bad one ends the list. */
static outcome show_listed(const char *list, const int *ordered)
{
    bool by_uuid = strncmp(list, "GPU-", 4) == 0 || strncmp(list, "MIG-", 4) == 0;
    while (*list) {
        size_t length = strcspn(list, ",");
        int gpu = by_uuid ? gpu_with_uuid(list, length) : gpu_with_index(list, ordered);
        if (gpu == HOST)
            break;
        if (world.run.gpus[gpu].ordinal >= 0)
            return cudaErrorInvalidDevice;
        show(gpu);
        list += length + (list[length] == ',');
    }
    return 0;
}

outcome enumerate_gpus(void)
{
    if (world.machine.driver / 10 < CUDART_VERSION / 1000)
        return cudaErrorInsufficientDriver;
    PASS((outcome)world.machine.start_error);
    int ordered[MACHINE_GPUS] = {0};
    PASS(order_gpus(ordered));
    for (int gpu = 0; gpu < MACHINE_GPUS; gpu++)
        world.run.gpus[gpu].ordinal = -1;
    const char *list = getenv("CUDA_VISIBLE_DEVICES");
    if (list)
        PASS(show_listed(list, ordered));
    for (int i = 0; !list && i < world.machine.gpu_count; i++)
        show(ordered[i]);
    return world.run.visible_count ? 0 : cudaErrorNoDevice;
}
