/* Checkpoints, whose format is in docs/stencil-files.md. Every later release must open the files
 * that this one writes. */
#ifndef STENCIL_FILES_CHECKPOINT_H
#define STENCIL_FILES_CHECKPOINT_H

#include "stencil/files/checkpoint_header.h"

#include <stdio.h>

enum {
    CHECKPOINT_VERSION = 1
};

/* The file appears whole or not at all. All ranks call it, and each writes a share. */
bool checkpoint_write(cleave_context *context, const char *path, const problem *posed,
                      const run_record *record, const simulation_state *state, const void *traces);

/* The size of such a file, but for its header. */
double checkpoint_body_bytes(const problem *posed, size_t array_count, uint64_t steps_done);

typedef struct checkpoint {
    const char *path; /* as the caller gave it, who keeps it alive */
    FILE *stream;
    checkpoint_header header; /* its problem points to the receivers */
    grid_cell *receivers;
    void *traces;
} checkpoint;

/* Reads and checks all but the arrays' contents. */
bool checkpoint_open(const char *path, checkpoint *stored);

/* Fills the state's arrays, once. All ranks call it, and each reads a share. */
bool checkpoint_load(cleave_context *context, checkpoint *stored, const simulation_state *state);

/* Accepts a checkpoint that is zeroed or closed. */
void checkpoint_close(checkpoint *stored);

#endif
