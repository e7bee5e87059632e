/* Plans a launch, and loops of it, that are never carried out. */
#ifndef API_EXPLAIN_REHEARSAL_H
#define API_EXPLAIN_REHEARSAL_H

#include "api/launch/launch.h"

enum {
    MOST_REHEARSED_LAUNCHES = 24
};

typedef struct rehearsal {
    /* The caller's to set. */
    cleave_kernel *kernel;
    cleave_launch_desc desc;
    size_t arg_size;

    launch_job job; /* numbers the arrays */
    const plan *first;
    cleave_launch_report report;
    bool *supposed_uploaded; /* for each array */

    arena memory;
    array_state **start;
    /* The context's planner stands aside, so that its cache and its counts stay as they are. */
    planner *contexts_planner;
    ARENA_LIST(plan *) plans;
    ARENA_LIST(array_state *) states;
    bool wrote_hidden_variable;
} rehearsal;

/* Under the context's lock. It must be ended even if it fails. */
cleave_status rehearsal_begin(rehearsal *run, cleave_context *context);
void rehearsal_end(rehearsal *run, cleave_context *context);

static inline uint32_t rehearsal_array_count(const rehearsal *run)
{
    return (uint32_t)run->job.call.arrays.count;
}

static inline const exec_array *rehearsal_array(const rehearsal *run, uint32_t number)
{
    return run->job.call.arrays.items[number];
}

/* What a loop settles into: these plans, over and over. */
typedef struct steady_state {
    const plan *plans[MOST_REHEARSED_LAUNCHES];
    uint32_t period; /* 0 if it had not settled, and then there is the last plan alone */
} steady_state;

/* After each launch, array i is replaced by array `successors[i]`, which has the same layout. */
cleave_status rehearsal_loop(rehearsal *run, const uint32_t *successors, steady_state *result);

#endif
