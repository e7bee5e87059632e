/* Controls the simulated CUDA runtime, from a program linked with `cleave_simulated`.
 * docs/simulator.md describes the machine files and the rules.
 *
 * A GPU is named here by its number in the machine file, whatever CUDA_VISIBLE_DEVICES says. */
#ifndef TESTS_SIMULATOR_SIMULATOR_H
#define TESTS_SIMULATOR_SIMULATOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(default)

typedef enum cleave_sim_loaded {
    CLEAVE_SIM_LOADED,
    CLEAVE_SIM_HOST_ABSENT, /* its hwloc file belongs to the optional data set: skip the test */
    CLEAVE_SIM_BAD_FILE,    /* the reason has been printed */
} cleave_sim_loaded;

/* Takes a path, or the name of a file in machines/ without ".ini". Resets, and sets HWLOC_XMLFILE.
 * A load that fails changes nothing. */
cleave_sim_loaded cleave_sim_load(const char *machine);
/* Adds lines in the format of a machine file to the loaded machine, and resets. */
cleave_sim_loaded cleave_sim_amend(const char *lines);
/* As a new process on the same machine, with the same seed: no objects, contexts, errors, counted
 * calls or call to fail. CUDA's variables are read again. No other thread may be in a call. */
void cleave_sim_reset(void);

/* Chooses the order of work. Seed 0 runs everything as late as the rules allow. */
void cleave_sim_seed(uint64_t seed);

/* Calls that can fail, since the reset. Polling one record of an event counts once. */
uint64_t cleave_sim_call_count(void);
/* Fails the call that brings the count to `ordinal`; 0 for none. A call that fails only by passing
 * on an earlier fault gives a sticky error. One that releases something still releases it. */
void cleave_sim_fail_call(uint64_t ordinal);
/* The name of the call that was failed, or NULL while there is none. */
const char *cleave_sim_failed_call(void);

typedef enum cleave_sim_rule {
    CLEAVE_SIM_RACE,               /* conflicting accesses with no order between them */
    CLEAVE_SIM_WAIT_BEFORE_RECORD, /* a wait for an event that was never recorded */
    CLEAVE_SIM_WRONG_DEVICE,       /* a stream or event of another device */
    CLEAVE_SIM_NO_ACCESS,          /* memory used without peer access or a grant */
    CLEAVE_SIM_IN_USE,             /* freed, unmapped or unloaded under pending work */
    CLEAVE_SIM_BAD_HANDLE,         /* destroyed, or never made */
    CLEAVE_SIM_BLOCKS_FOR_EVER,    /* a call that waits for work on a hung link */
} cleave_sim_rule;

typedef struct cleave_sim_violation {
    cleave_sim_rule rule;
    char text[320];
} cleave_sim_violation;

/* Copies up to `room` of the violations, returns how many there were, and forgets them all. Any
 * that are never taken, across resets too, make the process exit with CLEAVE_SIM_EXIT_STATUS. */
size_t cleave_sim_take_violations(cleave_sim_violation *violations, size_t room);

enum {
    CLEAVE_SIM_EXIT_STATUS = 70
};

typedef struct cleave_sim_objects {
    size_t allocations; /* from cudaMalloc, and from cuMemCreate while held or mapped */
    size_t reservations, mappings, pinned_buffers;
    size_t streams, events, libraries, green_contexts, graphs;
    size_t total;
    uint64_t pinned_bytes;
} cleave_sim_objects;

cleave_sim_objects cleave_sim_live_objects(void);
/* The most of a GPU's memory that this process has held at once. */
uint64_t cleave_sim_peak_bytes(int gpu);

bool cleave_sim_has_context(int gpu);
/* Whether `gpu` has enabled access to the memory of `peer`. */
bool cleave_sim_peer_enabled(int gpu, int peer);
/* The GPU whose context is current on the calling thread, or -1 if none is. */
int cleave_sim_current_device(void);

/* The table that the library itself calls: see driver/cuda_table.h. */
const struct cuda_table *cleave_sim_table(void);

#pragma GCC visibility pop

#endif
