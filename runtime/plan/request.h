/* What the planner can be asked to plan. */
#ifndef PLAN_REQUEST_H
#define PLAN_REQUEST_H

#include "plan/plan.h"

#include <cleave/status.h>

typedef enum launch_placement {
    PLACE_SPLIT,        /* on all partitions, if the footprints allow it */
    PLACE_ANYWHERE,     /* on one partition */
    PLACE_ON_THE_FIRST, /* where addresses are those that the program knows */
} launch_placement;

/* Sets what a range of blocks may touch in each array. The footprints start empty. */
typedef cleave_status (*footprint_source)(void *user, arena *memory, const block_range *blocks,
                                          footprint *footprints);

typedef struct launch_request {
    const plan_array *arrays; /* each at most once */
    uint32_t array_count;
    uint32_t grid[3];
    launch_placement placement;
    footprint_source footprints;
    void *user;
    /* Launches with equal keys, grids and layouts have equal footprints, unless these may vary:
     * then they are asked for again and compared. */
    const uint64_t *key;
    size_t key_words;
    bool footprints_may_vary;
} launch_request;

typedef enum transfer_kind {
    TRANSFER_UPLOAD,
    TRANSFER_DOWNLOAD,
    TRANSFER_FILL,
    TRANSFER_COPY,
} transfer_kind;

/* The array that is written, or downloaded, is the first. A copy's source is the last. */
typedef struct transfer_request {
    transfer_kind kind;
    plan_array arrays[2];
    uint32_t array_count;
    frame_extent extent;
    frame box;   /* in the first array */
    frame other; /* in the source array, or in host memory */
} transfer_request;

#endif
