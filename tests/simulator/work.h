/* Work that waits in queues, and the choice of when it runs. There is no thread of its own: work
 * runs inside calls, at the latest in the one that needs it done. */
#ifndef TESTS_SIMULATOR_WORK_H
#define TESTS_SIMULATOR_WORK_H

#include "simulator/order.h"
#include "simulator/world.h"

enum {
    WORK_LABEL_BYTES = 48
};

typedef struct work work;

typedef struct work_result {
    outcome fault; /* a sticky error */
    bool hangs;
    double seconds;
} work_result;

/* A kind of work begins its own struct with this, and holds no memory of its own besides, so that
 * a graph can copy it. */
struct work {
    size_t bytes; /* of the whole struct */
    work_result (*run)(const work *self);
    char label[WORK_LABEL_BYTES];
    int gpu, sms;

    /* Set when it is queued. */
    work *next;
    size_t queue;
    uint64_t tick, serial;
    vector_clock after;
    double start; /* modelled seconds */
};

void *work_create(size_t bytes, work_result (*run)(const work *self), const char *label);
void work_destroy(work *item);

size_t queue_open(void);
/* Its work still runs. */
void queue_close(size_t queue);

/* Takes the work, which follows `clock` and all that the host has seen end. `clock` then has it. */
void work_enqueue(work *item, size_t queue, vector_clock *clock);
/* May run some work early, as the seed has it. */
void work_maybe_run(void);

/* Runs what comes before `clock`, as a call that blocks does, but the host learns nothing. */
outcome work_finish(const vector_clock *clock);
/* The same, and whatever is queued from now on follows it. */
outcome work_await(const vector_clock *clock);
/* Says cudaErrorNotReady a few times, and then runs the work. `polls` counts for this clock. */
outcome work_poll(const vector_clock *clock, unsigned *polls);
/* Runs all that can run, to learn what memory it touches. */
void work_run_all(void);

/* The work that some thread has seen end. */
const vector_clock *work_seen_by_host(void);
/* Adds all that has been queued on these GPUs. */
void work_join_gpus(vector_clock *clock, gpu_set gpus);

void work_abandon(void);
void work_reset(void);

#endif
