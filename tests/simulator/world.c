#include "simulator/world.h"

#include "simulator/work.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

world_state world;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t resets;
static bool is_forked; /* from a process that had started CUDA */

void world_lock(void)
{
    pthread_mutex_lock(&lock);
}

void world_unlock(const outcome *unused)
{
    (void)unused;
    pthread_mutex_unlock(&lock);
}

static void resume_parent(void)
{
    world_unlock(NULL);
}

static void resume_child(void)
{
    is_forked = world.run.started;
    world_unlock(NULL);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(world_lock, resume_parent, resume_child);
}

void world_restart(void)
{
    world.run = (struct run_state){.random = world.seed};
    resets++;
    is_forked = false;
}

thread_state *this_thread(void)
{
    static _Thread_local thread_state thread;
    if (thread.resets != resets)
        thread = (thread_state){.resets = resets};
    return &thread;
}

static bool in_runtime_call(void)
{
    const char *call = this_thread()->call;
    return call && strncmp(call, "cuda", 4) == 0;
}

void keep_last_error(outcome error)
{
    if (error && error != cudaErrorNotReady && in_runtime_call())
        this_thread()->last_error = error;
}

outcome sticky_outcome(void)
{
    return refuse(world.run.sticky_error);
}

void raise_sticky(outcome error)
{
    if (!world.run.sticky_error)
        world.run.sticky_error = error;
    work_abandon();
}

outcome call_count(outcome injected)
{
    if (++world.run.calls != world.run.call_to_fail)
        return 0;
    world.run.failed_call = this_thread()->call;
    if (injected != EARLIER_FAULT)
        return refuse(injected);
    raise_sticky(injected);
    return 0;
}

/* Only the runtime starts the driver, since the table has no cuInit. */
static outcome start(void)
{
    if (!world.run.started && in_runtime_call()) {
        world.run.started = true;
        world.run.start_error = enumerate_gpus();
    }
    REQUIRE(world.run.started && !is_forked, cudaErrorInitializationError);
    REQUIRE(!world.run.start_error,
            in_runtime_call() ? world.run.start_error : CUDA_ERROR_NOT_INITIALIZED);
    return 0;
}

outcome call_begin(const char *function, unsigned traits, outcome injected)
{
    this_thread()->call = function + strlen("sim_");
    if (!(traits & CALL_NO_START))
        PASS(start());
    if (injected)
        PASS(call_count(injected));
    if (traits & CALL_MAKES_CONTEXT)
        PASS(ensure_context());
    return traits & CALL_STICKY ? sticky_outcome() : 0;
}

/* SplitMix64. */
uint64_t random_below(uint64_t limit)
{
    uint64_t bits = world.run.random += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return (bits ^ (bits >> 31)) % limit;
}

static void *or_abort(void *memory)
{
    if (!memory) {
        fputs("simulator: out of host memory\n", stderr);
        abort();
    }
    return memory;
}

void *new_zeroed(size_t count, size_t size)
{
    return or_abort(calloc(count ? count : 1, size));
}

void *resized(void *items, size_t count, size_t size)
{
    return or_abort(reallocarray(items, count, size));
}
