/* A thread that takes finished slices from the devices to where they are wanted. */
#ifndef RECON_SOLVER_WRITER_H
#define RECON_SOLVER_WRITER_H

#include "recon/output/sink.h"
#include "recon/solver/room.h"

#include <pthread.h>

/* One of the two is NULL. */
typedef struct destination {
    sink *file;
    float *memory; /* with room for all slices */
} destination;

/* The caller sets the first three, and zeros the rest. */
typedef struct writer {
    destination to;
    progress *bar;
    uint64_t units_a_slice;

    cleave_array *array;
    cleave_box box;
    pthread_t thread;
    bool is_busy;
    char *failure;
} writer;

/* The host memory that writing slices of this size will take. */
uint64_t destination_bytes(const rig *on, destination to, double slice_bytes);

/* How many slices are downloaded and written at once. */
int destination_chunk(double slice_bytes);

/* Before a rank's first slices. Among ranks the destination is a file. */
bool destination_start_at(destination to, int slice);

/* Waits for the slices before, then starts on these, which must stay as they are until the next
 * wait. */
bool writer_take(writer *out, cleave_array *array, cleave_box box);

bool writer_wait(writer *out);

#endif
