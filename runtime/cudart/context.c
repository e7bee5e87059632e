/* The one context behind the program's device, from the first call to a reset or the exit. */
#include "cudart/context.h"

#include "cudart/registry.h"
#include "cudart/report.h"
#include "cudart/watch.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for making and destroying it */
static cleave_context *_Atomic current;
static cleave_hardware_info whole_device;
static atomic_bool started, ended, forked;

/* Lets kernels' printf output out, and tells of a fault that the program never asked about. */
static void settle(cleave_context *context)
{
    standin_code(cleave_context_wait(context));
    report_note_partitions(context, &whole_device);
}

/* The context is left to the end of the process, as other threads may still be inside it. */
static void end(void)
{
    if (forked)
        return;
    pthread_mutex_lock(&lock);
    if (current)
        settle(current);
    ended = true;
    pthread_mutex_unlock(&lock);
    report_write();
}

static void note_fork(void)
{
    forked = true;
}

/* Exit handlers run last first, so this one comes before those of the real CUDA. */
static void start(cleave_context *context)
{
    if (cleave_context_hardware(context, &whole_device) != CLEAVE_OK)
        standin_stop(CAUSE_NO_DEVICES, cleave_error_message());
    if (cleave_watch_arm)
        cleave_watch_arm();
    report_open();
    if (atexit(end) != 0)
        standin_stop(CAUSE_BEYOND_DEVICES, "the host is out of memory");
    started = true;
}

static cudaError_t check_process(void)
{
    return forked ? cudaErrorInitializationError : ended ? cudaErrorCudartUnloading : cudaSuccess;
}

static cudaError_t make_context(void)
{
    pthread_mutex_lock(&lock);
    cudaError_t error = check_process();
    if (!error && !current) {
        if (!started)
            pthread_atfork(NULL, NULL, note_fork);
        cleave_context *made = NULL;
        if (cleave_context_create(NULL, &made) != CLEAVE_OK)
            standin_stop(CAUSE_NO_DEVICES, cleave_error_message());
        if (!started)
            start(made);
        current = made;
    }
    pthread_mutex_unlock(&lock);
    return error;
}

cudaError_t standin_enter(cleave_context **context)
{
    cudaError_t error = check_process();
    while (!error && !(*context = current))
        error = make_context();
    return error ? error : standin_sticky_error();
}

cudaError_t standin_hardware(const cleave_hardware_info **hardware)
{
    *hardware = &whole_device;
    cudaError_t error = check_process();
    return error || started ? error : make_context();
}

cudaError_t standin_device(int device, const cleave_hardware_info **hardware)
{
    cudaError_t error = standin_hardware(hardware);
    return error || device == 0 ? error : cudaErrorInvalidDevice;
}

bool standin_has_ended(void)
{
    return ended;
}

bool standin_is_forked(void)
{
    return forked;
}

cudaError_t cudaDeviceSynchronize(void)
{
    cleave_context *context = NULL;
    cudaError_t error = standin_enter(&context);
    return noted(error ? error : standin_code(cleave_context_wait(context)));
}

cudaError_t cudaDeviceReset(void)
{
    if (check_process())
        return noted(forked ? cudaErrorInitializationError : cudaSuccess);
    pthread_mutex_lock(&lock);
    cleave_context *context = ended ? NULL : current;
    if (context) {
        settle(context);
        standin_release_all();
        registry_forget_loaded();
        current = NULL;
        cleave_context_destroy(context);
        standin_forget_sticky_error();
    }
    standin_reset_settings();
    pthread_mutex_unlock(&lock);
    return cudaSuccess;
}

/* CUDA 12 still has these old names. */
cudaError_t cudaThreadSynchronize(void) __attribute__((alias("cudaDeviceSynchronize")));
cudaError_t cudaThreadExit(void) __attribute__((alias("cudaDeviceReset")));
