/* The arrays of one call and how it uses them, on their way to the planner. */
#ifndef API_USES_H
#define API_USES_H

#include "api/entry.h"
#include "infer/memo.h"
#include "plan/reach.h"

/* One footprint in one of the call's arrays. */
typedef struct array_use {
    uint32_t array;
    cleave_access access;
    bool all;
    bool is_inferred; /* if the call has an analysis; else all */
    bool no_halo;
    cleave_footprint_fn boxes;
    void *user;
    reach_rule rule;
} array_use;

typedef enum tile_parting {
    TILES_WHOLE,
    TILES_IN_PHASES, /* the interior and the edges are two pieces */
    TILES_IN_SLICES, /* the planner may take slices off the ends of the last axis */
} tile_parting;

typedef struct array_call {
    cleave_context *context;
    arena scratch;
    ARENA_LIST(exec_array *) arrays;
    ARENA_LIST(array_use) uses;

    /* Pieces are either blocks of this launch, */
    uint32_t grid[3], block[3];
    /* or boxes of cells: see boxes.h. */
    bool by_boxes;
    uint32_t lead;       /* the array that gives the boxes */
    uint64_t granule[3]; /* the cells in a "block", where the planner cuts a whole array */

    tile_parting parting;
    uint32_t sliced_axis; /* 1 + the axis across which tiles may run in slices, or 0 */

    infer_launch inferred;
    infer_memo *memo;
    remembered analysis;
    uint32_t proven_axis; /* these two as for the planner */
    uint64_t overlap_from_bytes;
    /* Optional: may refuse the cut of a plan that is being made. */
    cleave_status (*check_cut)(void *call, arena *memory, const plan_cut *cut);
    uint64_t check_key[3]; /* what that goes by, besides the uses and the analysis */

    const launch_request *request; /* while it is being planned */

    bool is_fixed;
    const fixed_piece *lone_piece; /* if it is fixed, and not by boxes */
    bool only_fetches;
    /* Optional, for a dry run: a state for each array, to plan from in place of its own. */
    array_state *const *supposed_states;
} array_call;

/* Makes a list of the caller's struct size into one of ours, and checks its length. */
cleave_status call_read_args(array_call *call, const cleave_arg **list, size_t count,
                             size_t arg_size, const char *name);
/* Checks that an entry of such a list is an array of this context. */
cleave_status call_check_array(const array_call *call, const cleave_arg *arg, const char *list,
                               size_t index);

/* The array's number in the call, which gains it if need be. */
cleave_status call_number(array_call *call, exec_array *array, uint32_t *number);
void call_use_all(array_call *call, uint32_t number, cleave_access access);
void call_use_inferred(array_call *call, uint32_t number, cleave_access access);
/* Checks a declaration, and adds it as a use. */
cleave_status call_declare(array_call *call, const cleave_arg *declaration);

/* Adds what the declarations alone say of one array. */
cleave_status call_declared_footprint(const array_call *call, uint32_t array, arena *memory,
                                      const block_range *blocks, footprint *print);

/* During check_cut: a hash of the cut and all that its footprints follow from, or 0 if a function
 * gives some. */
uint64_t call_hash_cut(const array_call *call, const plan_cut *cut);
/* For ranks to compare. */
uint64_t call_hash_uses(const array_call *call);
cleave_status call_plan(array_call *call, launch_placement where, planned *decided);

#endif
