/* Devices to measure on, in a form from which any few of them can be taken. */
#ifndef BENCH_FLEET_H
#define BENCH_FLEET_H

#include "results/results.h"

#include <cleave/cleave.h>

typedef struct fleet {
    devices_kind kind;
    bool is_simulated;
    size_t count;
    char first_name[128], first_uuid[48];
    struct member {
        int16_t gpu;             /* the CUDA index */
        int16_t multiprocessors; /* of a slice */
        /* Under several ranks. The last two are the first member that has the same. */
        uint16_t rank, node, physical_gpu;
    } members[CLEAVE_MAX_PARTITIONS];
} fleet;

typedef struct selector_text {
    char text[8 * CLEAVE_MAX_PARTITIONS];
} selector_text;

/* It keeps the first name and UUID of the whole. */
fleet fleet_part(const fleet *whole, size_t first, size_t count);
/* On the first GPU of `model`. */
fleet fleet_sharing(const fleet *model, size_t count);
fleet fleet_slicing(const fleet *model, const int *multiprocessors, size_t count);

/* Baselines use the program's own CUDA runtime, which is never simulated. */
bool fleet_has_real_gpus(const fleet *devices);

/* They are the job's first. */
uint32_t fleet_rank_count(const fleet *devices);
/* Whether this rank has any of them. */
bool fleet_is_here(const fleet *devices);

/* Of this rank's members. */
selector_text fleet_selector(const fleet *devices);
devices_label fleet_label(const fleet *devices);

/* `desc` gives all but the devices. Every launch that can be split is. Devices of several ranks
 * must be the company's. A rank that has none of them gets no context. */
bool fleet_open(const fleet *devices, cleave_context_desc desc, cleave_context **context);

#endif
