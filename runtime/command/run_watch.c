/* A library that is preloaded beside the stand-ins. Code that reaches the GPU round them would
 * compute on stale pages, so it stops the program. All such code goes through the driver: it either
 * imports its calls, or opens it as cuBLAS and any other copy of cudart do. */
#include "cudart/stop.h"
#include "cudart/watch.h"
#include "run_libraries.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>

#define EXPORTED __attribute__((visibility("default")))

/* Opening the driver is harmless in a process that never uses a stand-in, such as nvidia-smi in a
 * script. So it takes both, in either order. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_armed;
static char opener[NAME_MAX + 1];

static const char *file_at(const void *address)
{
    Dl_info found;
    return dladdr(address, &found) && *found.dli_fname ? basename(found.dli_fname) : "its code";
}

static void stop_if_both(void)
{
    if (!is_armed || !opener[0])
        return;
    if (library_launches_kernels(opener))
        standin_stop(CAUSE_CUDA_LIBRARY, opener);
    char detail[sizeof opener + 64];
    snprintf(detail, sizeof detail, "%s opens libcuda, itself or through a cudart of its own",
             opener);
    standin_stop(CAUSE_DRIVER_API, detail);
}

EXPORTED void cleave_watch_arm(void)
{
    pthread_mutex_lock(&lock);
    if (is_armed)
        standin_stop(CAUSE_BEYOND_DEVICES, "it uses both cudart 12 and cudart 13");
    is_armed = true;
    stop_if_both();
    pthread_mutex_unlock(&lock);
}

/* cuBLASLt opens the driver as it is loaded, even in a program that links it and never calls it.
 * That once is let pass, and its use shows instead by the handle that every call needs. */
static const char EAGER_LIBRARY[] = "libcublasLt.";
static bool has_started;

/* A preloaded library is set up after those that the program needs. */
__attribute__((constructor)) static void note_start(void)
{
    has_started = true;
}

EXPORTED void cublasLtCreate(void);

void cublasLtCreate(void)
{
    standin_stop(CAUSE_CUDA_LIBRARY, "cublasLtCreate");
}

/* The file that goes round the stand-in by opening this one, or NULL. */
static const char *find_outsider(const char *opened, const void *caller)
{
    if (starts_with(opened, EAGER_LIBRARY))
        return opened;
    if (!starts_with(opened, "libcuda.so"))
        return NULL;
    const char *name = file_at(caller);
    bool is_allowed = starts_with(name, "libcleave.") || library_is_driver_or_compiler(name) ||
                      (!has_started && starts_with(name, EAGER_LIBRARY));
    return is_allowed ? NULL : name;
}

typedef void *(*open_function)(const char *file, int mode);

/* Gives the real dlopen. Apart, so that ours has no locals to keep it from a tail call. */
__attribute__((noinline)) static open_function note_opening(const char *file, const void *caller)
{
    const char *name = file ? find_outsider(basename(file), caller) : NULL;
    if (name) {
        pthread_mutex_lock(&lock);
        snprintf(opener, sizeof opener, "%s", name);
        stop_if_both();
        pthread_mutex_unlock(&lock);
    }
    open_function real = NULL;
    *(void **)&real = dlsym(RTLD_NEXT, "dlopen");
    return real;
}

/* It must be a tail call: the loader searches the RUNPATH of whatever the return address is in. */
EXPORTED void *dlopen(const char *file, int mode)
{
    return note_opening(file, __builtin_return_address(0))(file, mode);
}

static void refuse_driver_call(void)
{
    char detail[NAME_MAX + 32];
    snprintf(detail, sizeof detail, "called from %s", file_at(__builtin_return_address(0)));
    standin_stop(CAUSE_DRIVER_API, detail);
}

#define DRIVER_CALL(name) EXPORTED void name(void) __attribute__((alias("refuse_driver_call")));
#include "driver_calls.def"
