/* The automatic choice: which of some usable GPUs help, and which is best. */
#ifndef TOPOLOGY_RANKING_H
#define TOPOLOGY_RANKING_H

#include "topology/device.h"

/* Some of a list's GPUs, by index. */
typedef struct gpu_order {
    uint32_t items[MOST_GPUS];
    uint32_t count;
} gpu_order;

/* For each GPU of a list, why it was taken or left out. */
typedef char gpu_reasons[MOST_GPUS][REASON_BYTES];

/* -1 if it is not there. */
int order_position(const gpu_order *order, uint32_t index);

/* Keeps at least one, best first, and gives a reason for each that it was given. */
void ranking_keep_helpful(const gpu_list *found, gpu_order *gpus, gpu_reasons reasons);

/* Best first. Those that the automatic choice would leave out come after the rest. */
void ranking_sort(const gpu_list *found, gpu_order *gpus);

#endif
