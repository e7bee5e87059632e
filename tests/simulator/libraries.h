/* A library serves every GPU, but each has its own variables and its own attributes of kernels. */
#ifndef TESTS_SIMULATOR_LIBRARIES_H
#define TESTS_SIMULATOR_LIBRARIES_H

#include "interpreter/interpreter.h"
#include "ptx/module.h"
#include "simulator/work.h"

typedef struct library {
    ptx_module *source;
    interpreter_module *instances[MACHINE_GPUS];
    void **kernels; /* handles, by function */
    vector_clock launches;
    char *log; /* the caller's, which compiling writes to */
    size_t log_bytes;
    int max_registers; /* or 0 */
} library;

typedef struct library_kernel {
    library *library;
    const ptx_function *source;
    gpu_set has_own_limit;
    int dynamic_shared_limit[MACHINE_GPUS];
} library_kernel;

/* A kernel, compiled for one GPU. */
typedef struct compiled_kernel {
    library_kernel *kernel;
    interpreter_kernel *code; /* NULL if the interpreter cannot run it */
    struct cudaFuncAttributes attributes;
} compiled_kernel;

outcome kernel_compile(const void *handle, int gpu, compiled_kernel *compiled);
int resident_blocks(const compiled_kernel *compiled, int gpu, int threads, size_t shared_bytes);

#endif
