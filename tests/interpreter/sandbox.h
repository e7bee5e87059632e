/* A module loaded into the interpreter, whose kernels may touch one buffer and its variables. */
#ifndef TESTS_INTERPRETER_SANDBOX_H
#define TESTS_INTERPRETER_SANDBOX_H

#include "interpreter/interpreter.h"
#include "ptx/module.h"

typedef struct sandbox {
    ptx_module *source;
    interpreter_module *module;
    void *buffer; /* zeroed at first, and aligned as a GPU's memory is */
    size_t bytes;
} sandbox;

cleave_status sandbox_open(const char *ptx, size_t buffer_bytes, sandbox *box);
void sandbox_close(sandbox *box);

/* The guard's `allow`, for a sandbox. It refuses with CLEAVE_ERROR_KERNEL. */
cleave_status sandbox_allow(void *box, const interpreter_access *access,
                            interpreter_window *window);

/* Sizes of 0 count as 1. Unless the launch says otherwise, the guard is the sandbox's and the one
 * parameter is the address of the buffer. */
cleave_status sandbox_run(sandbox *box, const char *kernel, interpreter_launch launch);

#endif
