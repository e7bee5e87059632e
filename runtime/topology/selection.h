/* From a selector, such as "auto" or "share:4", to devices and the partitions on them. */
#ifndef TOPOLOGY_SELECTION_H
#define TOPOLOGY_SELECTION_H

#include "topology/choice.h"

typedef struct selection_request {
    const char *selector;
    uint32_t least_architecture;       /* that the code needs, or 0 */
    void (*list_gpus)(gpu_list *list); /* not called for "cpu:N", unless `always_list` */
    bool always_list;
    bool needs_gpu; /* whether it is a failure to end up with CPU devices */
    bool best_only; /* as if the selector ended with "best:1" */
} selection_request;

typedef struct selection {
    device_info *devices;
    uint32_t device_count;
    uint32_t partitions_each; /* partition p is on device p / partitions_each */
    device_info *slices;      /* for each partition, or NULL unless the GPU is cut */
    gpu_choice *choice;
    bool fell_back; /* to the CPU, for want of a usable GPU */
    char *stand_in; /* the selector's term of share, slices or cpu, or NULL */
    char description[512];
} selection;

cleave_status selection_make(const selection_request *request, selection *chosen);
void selection_release(selection *chosen);

/* Logs what a user who is about to run on these devices should know. */
void selection_announce(const selection *chosen);
void selection_warn_of_mix(const device_info *one, const device_info *other);

/* Refuses PTX that one of the GPUs cannot run. `target` is 90 for the name "sm_90a". */
cleave_status selection_check_target(const selection *chosen, const char *label, uint32_t target,
                                     const char *target_name);

#endif
