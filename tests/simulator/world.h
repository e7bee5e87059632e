/* The state of the simulated process. One lock guards it, and is held for the whole of a call. */
#ifndef TESTS_SIMULATOR_WORLD_H
#define TESTS_SIMULATOR_WORLD_H

#include "simulator/calls.h"
#include "simulator/machine.h"

/* A cudaError_t, CUresult or nvml_result. The first two number their common errors alike. */
typedef unsigned outcome;

enum {
    HOST = -1, /* in place of a GPU's number */
    CONTEXT_STACK_DEPTH = 16,
};

typedef struct gpu_state {
    int ordinal; /* CUDA's number for it, or -1 if it is not visible */
    unsigned retained;
    bool runtime_retained;
    gpu_set peers; /* whose memory it has enabled access to */
    uint64_t held_bytes, peak_bytes;
    size_t limits[3]; /* by cudaLimit; 0 until it is set */
    int kernels_run;
    void *legacy_stream;
} gpu_state;

typedef struct world_state {
    machine_file machine;
    uint64_t seed;
    /* The rest is cleared by a reset. */
    struct run_state {
        bool started;
        outcome start_error, sticky_error;
        int visible_count, visible[MACHINE_GPUS];
        gpu_state gpus[MACHINE_GPUS];
        uint64_t random, calls, call_to_fail;
        const char *failed_call;
        unsigned nvml_users;
    } run;
} world_state;

extern world_state world;

typedef struct thread_state {
    uint64_t resets; /* at its last call */
    const char *call;
    outcome last_error;
    int contexts[CONTEXT_STACK_DEPTH], depth; /* GPUs; the last is current */
    double time; /* modelled seconds: when the latest work that it waited for ended */
    void *own_streams[MACHINE_GPUS];
} thread_state;

thread_state *this_thread(void);

void world_lock(void);
void world_unlock(const outcome *unused);
#define LOCKED() __attribute__((cleanup(world_unlock), unused)) outcome locked_ = (world_lock(), 0)

/* Clears the state of the run, and of every thread. */
void world_restart(void);

enum call_traits {
    CALL_PLAIN = 0,
    CALL_NO_START = 1,      /* works where CUDA does not start */
    CALL_STICKY = 2,        /* gives the sticky error, if there is one */
    CALL_MAKES_CONTEXT = 4, /* on device 0, if the thread has none */
    CALL_IN_CONTEXT = CALL_STICKY | CALL_MAKES_CONTEXT,
};

/* Starts every simulated call: takes the lock until the function returns, and makes the checks that
 * calls share. `injected` is what the call gives when a test fails it, or 0 if it is not counted.
 */
#define ENTER(traits, injected) \
    LOCKED();                   \
    PASS(call_begin(__func__, (traits), (injected)))
outcome call_begin(const char *function, unsigned traits, outcome injected);

/* The error of a call that can fail only by passing on a fault of earlier work. */
#define EARLIER_FAULT cudaErrorLaunchFailure

/* Counts the call. If it is the one to fail, gives `injected`. */
outcome call_count(outcome injected);

void keep_last_error(outcome error);

/* Every error starts here, so that the runtime's calls keep it as the thread's last. */
static inline outcome refuse(outcome error)
{
    keep_last_error(error);
    return error;
}

/* Refuses with the sticky error, if there is one. */
outcome sticky_outcome(void);
/* Ends all work on all GPUs. */
void raise_sticky(outcome error);

#define PASS(call)                \
    do {                          \
        outcome passed_ = (call); \
        if (passed_)              \
            return passed_;       \
    } while (0)

#define REQUIRE(condition, error) \
    do {                          \
        if (!(condition))         \
            return refuse(error); \
    } while (0)

void violation(cleave_sim_rule rule, const char *format, ...) __attribute__((format(printf, 2, 3)));

uint64_t random_below(uint64_t limit);

/* Zeroed. The simulator ends the process when the host's memory runs out. */
void *new_zeroed(size_t count, size_t size);
void *resized(void *items, size_t count, size_t size);
#define NEW(type) ((type *)new_zeroed(1, sizeof(type)))

/* visibility.c: numbers the GPUs as CUDA's variables say, and returns the start-up error. */
outcome enumerate_gpus(void);
int nvml_index(int gpu);

/* contexts.c */
outcome gpu_of_ordinal(int ordinal, int *gpu);
/* HOST if the thread has no context. */
int current_gpu(void);
outcome ensure_context(void);
outcome context_retain(int gpu);
void context_release(int gpu);
CUcontext context_of(int gpu);

/* green_contexts.c: where the kernels of a primary or a green context run. */
outcome context_place(CUcontext context, int *gpu, int *sms);

/* peers.c */
void enable_peers_of_application(void);
/* What comes of opening the link, whether by enabling it or by a grant. */
outcome link_open(int gpu, int owner, outcome if_incapable);

/* properties.c */
uint64_t free_bytes(int gpu);
int blocks_per_multiprocessor(const machine_gpu *gpu);

/* table.c: leaves out the calls that the machine lacks. */
void table_fill(void);

#endif
