/* Slices of one GPU's multiprocessors, as CUDA's green contexts. */
#ifndef TOPOLOGY_SLICES_H
#define TOPOLOGY_SLICES_H

#include "driver/cuda_table.h"
#include "topology/device.h"

/* Describes `count` slices that don't overlap. If the sizes are 0, they are equal and as large as
 * the driver allows. */
cleave_status slices_cut(const device_info *gpu, const uint32_t *sizes, uint32_t count,
                         device_info *slices);

cleave_status slice_open(const device_info *slice, CUgreenCtx *context);

#endif
