/* A machine that carries out plans a byte at a time, beside the one memory that a single GPU would
 * have. Steps of many plans wait in their lanes and run in a random order that respects nothing but
 * the lanes and the edges, so a missing transfer or a missing edge shows as a wrong byte. */
#ifndef TESTS_PLAN_MACHINE_MODEL_H
#define TESTS_PLAN_MACHINE_MODEL_H

#include "support/testing.h"

#include "plan/planner.h"

enum {
    MODEL_ARRAYS = 3
};

typedef struct model_array {
    array_layout layout;
    array_state *state;
    uint8_t *truth;   /* 0 where nothing was written; written bytes are never 0 */
    uint8_t **copies; /* each partition's storage */
    size_t *marks;    /* the step behind each record */
} model_array;

typedef struct model {
    arena memory;
    test_rng rng;
    partition_shares shares;
    planner *plans;
    model_array arrays[MODEL_ARRAYS];
    ARENA_LIST(struct model_step *) steps;
    size_t first_waiting;
    bool ignores_edges; /* a planted mistake */
    size_t wrong_bytes;
} model;

void model_create(model *machine, uint64_t seed, uint32_t partitions, bool equal_weights,
                  const array_layout layouts[MODEL_ARRAYS]);
/* Runs every waiting step, and compares all that each partition is said to hold with the truth. */
void model_drain(model *machine);
void model_destroy(model *machine);
/* Both of those, and fails the test if a byte was wrong. */
void model_finish(model *machine);

/* `other` and `origin` name a copy's source. The plan stays valid until the model is destroyed. */
const plan *model_transfer(model *machine, transfer_kind kind, uint32_t array, cell_box box,
                           uint32_t other, const int64_t origin[3]);
/* Fills in the request's arrays: all of the model's, in the given order. */
const plan *model_launch(model *machine, launch_request request,
                         const uint32_t order[MODEL_ARRAYS]);

#endif
