/* Where on the host a GPU's threads and buffers belong. */
#ifndef TOPOLOGY_PLACEMENT_H
#define TOPOLOGY_PLACEMENT_H

#include "topology/device.h"

#include <hwloc.h>

typedef struct host_map {
    hwloc_topology_t topology;
    hwloc_bitmap_t allowed; /* the CPUs that the process was given */
    unsigned *workers_on_core;
} host_map;

/* Zero places nothing. */
typedef struct placement {
    hwloc_topology_t topology;
    hwloc_bitmap_t core; /* the worker's */
    hwloc_bitmap_t near; /* the allowed CPUs near the GPU, or all allowed if none is */
    hwloc_obj_t node;    /* the GPU's NUMA node, or NULL */
} placement;

/* A machine that hwloc cannot read leaves the map empty, and nothing is then pinned. */
void host_map_load(host_map *map);
/* Takes over a loaded topology. */
void host_map_adopt(host_map *map, hwloc_topology_t topology, hwloc_const_bitmap_t allowed);
void host_map_release(host_map *map);

/* What is near the GPU, with no core taken. */
placement placement_near(const host_map *map, const device_info *gpu);
/* Takes the least used core near the GPU. The placement must not outlive the map. */
placement placement_choose(host_map *map, const device_info *gpu);
void placement_release(placement *place);

/* Pins the calling thread to the core, or lets it roam near the GPU, and has it allocate on the
 * GPU's node. Returns whether it was pinned. */
bool placement_bind_thread(const placement *place, bool to_core);

#endif
