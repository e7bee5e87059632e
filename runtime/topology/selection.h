/* From a selector, such as "auto" or "share:4", to devices and the partitions on them. */
#ifndef TOPOLOGY_SELECTION_H
#define TOPOLOGY_SELECTION_H

#include "topology/device.h"

typedef struct selection {
    device_info *devices;
    uint32_t device_count;
    uint32_t partitions_each; /* partition p is on device p / partitions_each */
    char description[512];
} selection;

/* `list_gpus` is called only if the selector needs GPUs. */
cleave_status selection_make(const char *selector, void (*list_gpus)(gpu_list *list),
                             selection *chosen);
void selection_release(selection *chosen);

#endif
