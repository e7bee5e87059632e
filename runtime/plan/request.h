/* What the planner can be asked to plan. */
#ifndef PLAN_REQUEST_H
#define PLAN_REQUEST_H

#include "plan/plan.h"

#include <cleave/status.h>

typedef enum launch_placement {
    PLACE_SPLIT,        /* on all partitions, if the footprints allow it */
    PLACE_ANYWHERE,     /* on one partition */
    PLACE_ON_THE_FIRST, /* where addresses are those that the program knows */
    PLACE_AS_GIVEN,     /* in fixed pieces, and not by the grid */
} launch_placement;

/* Sets what a range of blocks may touch in each array. The footprints start empty. */
typedef cleave_status (*footprint_source)(void *user, arena *memory, const block_range *blocks,
                                          footprint *footprints);

/* A piece whose place is given. Only the footprint source gives its blocks a meaning. */
typedef struct fixed_piece {
    uint32_t partition;
    block_range blocks;
    bool fetches_aside; /* on the edge lane, beside the partition's earlier pieces */
} fixed_piece;

typedef ARENA_LIST(fixed_piece) fixed_list;

typedef struct launch_request {
    const plan_array *arrays; /* each at most once */
    uint32_t array_count;
    uint32_t grid[3];
    launch_placement placement;
    uint32_t proven_axis; /* 1 + the axis chosen last for these same footprints, or 0 */
    bool cuts_afresh;     /* by the shares alone, since the data lies as older ones had it */
    /* A piece that touches this much runs its edges apart, if it fetches a halo. 0 for none. */
    uint64_t overlap_from_bytes;
    /* If these pieces' writes meet, the cut says so and the plan must not be used. */
    const fixed_piece *fixed;
    uint32_t fixed_count;
    /* In place of those, if the key decides them: it is asked only when a plan is made. */
    void (*list_fixed)(void *user, arena *memory, fixed_list *pieces);
    /* They are the layers of one stack, and any stretch of their blocks along z can run alone. */
    bool fixed_are_stacked;
    bool only_fetches; /* and runs no piece */
    footprint_source footprints;
    /* Optional: may refuse the cut that was chosen, and then no plan is made or kept. */
    cleave_status (*check_cut)(void *user, arena *memory, const plan_cut *cut);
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
    TRANSFER_REDUCE, /* reads the box, and the same cells of the other array */
    TRANSFER_THIN,   /* copies some cells of the box to the other array, within each partition */
} transfer_kind;

/* What one process uploads or downloads. */
typedef struct process_box {
    uint64_t partition; /* its first */
    frame_extent extent;
    frame box, host;
} process_box;

/* The other array, such as a copy's source, is the last, and may be the first as well. */
typedef struct transfer_request {
    transfer_kind kind;
    plan_array arrays[2];
    uint32_t array_count;
    frame_extent extent;
    frame box;   /* in the first array */
    frame other; /* in the other array, or in host memory */
    thinning thin;
    /* If there are any, they take the place of the box above, which holds them all. Otherwise every
     * process has all of an upload's values, and a download gives each what it holds. */
    const process_box *process_boxes;
    uint32_t process_count;
} transfer_request;

#endif
