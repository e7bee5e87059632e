/* The accesses of the running work: opening memory for them, their cost, and faults of links. */
#ifndef TESTS_SIMULATOR_TRAFFIC_H
#define TESTS_SIMULATOR_TRAFFIC_H

#include "simulator/memory.h"

/* Zero but for `work` to begin with. */
typedef struct traffic {
    const work *work;
    uint64_t host_bytes, gpu_bytes[MACHINE_GPUS]; /* by where the memory is */
    gpu_set staged;                               /* reached through the host, not by a link */
    bool hangs;
    region *open_regions;
    struct lost_bytes *lost;
} traffic;

/* Makes the bytes, which lie in the region, ready for the host to access in that way. Over a link
 * that drops data, they read as zeros and what is written is undone at the end. */
void traffic_touch(traffic *flow, region *used, uint64_t address, uint64_t bytes,
                   interpreter_access_kind kind);

work_result traffic_end(traffic *flow);

#endif
