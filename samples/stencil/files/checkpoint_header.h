/* The text at the start of a checkpoint. */
#ifndef STENCIL_FILES_CHECKPOINT_HEADER_H
#define STENCIL_FILES_CHECKPOINT_HEADER_H

#include "stencil/files/colours.h"
#include "stencil/solver/simulation.h"

/* Any reader of JSON holds counts up to this exactly. */
#define RUN_MAX_STEPS ((uint64_t)1 << 53)

enum {
    CHECKPOINT_NAME_BYTES = 64
};

/* What a run keeps across a resume, beside the simulation's own state. */
typedef struct run_record {
    uint64_t steps_wanted;
    bool is_finished;
    bool must_converge;       /* running out of steps is a failure */
    bool has_given_tolerance; /* so is being held short of it by rounding */
    double removed_mean;
    bool has_colour_range;
    value_range colour_range; /* of the snapshots */
} run_record;

typedef struct checkpoint_header {
    problem posed;
    run_record record;
    uint64_t steps_done;
    double first_residual;
    size_t array_count;
    char array_names[SIMULATION_MAX_ARRAYS][CHECKPOINT_NAME_BYTES];
} checkpoint_header;

/* The caller frees the text. */
bool checkpoint_header_encode(const checkpoint_header *header, char **text);

bool checkpoint_header_decode(const char *text, size_t length, checkpoint_header *header);

#endif
