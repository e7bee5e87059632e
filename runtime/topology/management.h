/* What NVML knows of the GPUs: nvidia-smi's numbers, displays and the memory in use. */
#ifndef TOPOLOGY_MANAGEMENT_H
#define TOPOLOGY_MANAGEMENT_H

#include "topology/device.h"

/* Leaves alone whatever NVML cannot tell, which is everything where it is not installed. */
void management_add_facts(gpu_list *list);

#endif
