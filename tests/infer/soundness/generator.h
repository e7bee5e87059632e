/* Writes random kernels. A kernel's number is its seed. */
#ifndef SOUNDNESS_GENERATOR_H
#define SOUNDNESS_GENERATOR_H

#include "plan/plan.h"

typedef struct atomic_call {
    const char *function, *element;
    unsigned bytes;
    bool combines; /* if not, the two below mean nothing */
    atomic_operation operation;
    atomic_type type;
} atomic_call;

typedef struct generated_kernel {
    uint64_t number;
    const char *name, *source; /* which needs prelude.cuh */
    /* Its atomics on even and on odd elements, so that an access tells which it was. */
    const atomic_call *atomics[2];
} generated_kernel;

generated_kernel generate_kernel(arena *memory, uint64_t number);

const atomic_call *atomic_call_at(const generated_kernel *kernel, uint64_t address, uint64_t bytes);

#endif
