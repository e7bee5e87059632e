/* Runs the kernels of a parsed PTX module on the calling thread.
 *
 * Global addresses are host addresses. One instance serves one thread at a time; instances share
 * nothing that changes, so any number of them may run at once. */
#ifndef INTERPRETER_INTERPRETER_H
#define INTERPRETER_INTERPRETER_H

#include <cleave/status.h>

#include <stdatomic.h>
#include <stdio.h>

struct ptx_module;

/* An instance of a module: its own .global and .const variables, and its prepared kernels. */
typedef struct interpreter_module interpreter_module;
typedef struct interpreter_kernel interpreter_kernel;

enum {
    INTERPRETER_BLOCK_THREADS = 1024,
    INTERPRETER_SHARED_BYTES = 227 * 1024, /* static and dynamic together, for a block */
    INTERPRETER_LOCAL_BYTES = 512 * 1024,  /* for a thread, over all its open calls */
    INTERPRETER_CALL_DEPTH = 1024,
    INTERPRETER_HEAP_BYTES = 8 * 1024 * 1024, /* for device malloc, in each instance */
};

typedef enum interpreter_access_kind {
    INTERPRETER_READ,
    INTERPRETER_WRITE,
    INTERPRETER_ATOMIC,
} interpreter_access_kind;

typedef struct interpreter_access {
    uint64_t address, bytes;
    interpreter_access_kind kind;
    uint32_t block[3]; /* with the launch's block_offset added */
    uint32_t thread[3];
} interpreter_access;

/* The addresses from `low` up to, but not including, `high`. */
typedef struct interpreter_window {
    uint64_t low, high;
} interpreter_window;

/* Asked before a thread touches global memory, .global and .const variables included, unless an
 * earlier answer covers the access. Only memory from device malloc is not asked about.
 *
 * `allow` either records a sentence and returns a failure, which ends the launch with both as they
 * are, or gives a window that holds the access. That kind of access may then happen anywhere in the
 * window, from any block, for the rest of the launch. */
typedef struct interpreter_guard {
    cleave_status (*allow)(void *user, const interpreter_access *access,
                           interpreter_window *window);
    void *user;
} interpreter_guard;

typedef struct interpreter_launch {
    uint32_t grid[3], block[3];
    uint32_t block_offset[3]; /* added to block indices in messages; the kernel never sees it */
    uint32_t dynamic_shared_bytes;
    const void *parameters; /* each at its declared alignment, as CUDA packs them */
    size_t parameter_bytes; /* at least up to the end of the last one */
    interpreter_guard guard;
    const atomic_bool *cancel; /* optional; once it is true the launch soon ends, as a failure */
    FILE *output;              /* for printf; NULL for standard output */
    uint32_t heap_bytes;       /* if it is the first to call malloc; 0 for INTERPRETER_HEAP_BYTES */
} interpreter_launch;

/* `source` must outlive the instance. */
cleave_status interpreter_load(const struct ptx_module *source, interpreter_module **out);
/* Frees the instance's kernels too. Accepts NULL. */
void interpreter_unload(interpreter_module *module);

/* Finds a .global or .const variable by its name in the PTX. */
cleave_status interpreter_variable(const interpreter_module *module, const char *name,
                                   uint64_t *address, uint64_t *bytes);

/* Decodes a kernel, given its name in the PTX, and all that it may call. Asking again is cheap and
 * gives the same handle. What the interpreter doesn't know is refused by name, with
 * CLEAVE_ERROR_UNSUPPORTED; the module's other kernels stay usable. */
cleave_status interpreter_prepare(interpreter_module *module, const char *name,
                                  interpreter_kernel **out);

/* Runs every block, in order, and returns when they are done. A fault gives CLEAVE_ERROR_KERNEL and
 * a sentence such as "block (0,9,0), thread (3,0,0) executed a trap (heat.cu:12)"; what the kernel
 * wrote until then stays written. A shape that a GPU would refuse gives CLEAVE_ERROR_ARGUMENT. */
cleave_status interpreter_run(interpreter_kernel *kernel, const interpreter_launch *launch);

#endif
