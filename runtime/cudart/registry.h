/* The kernels and variables that the program has registered, by their host addresses. */
#ifndef CUDART_REGISTRY_H
#define CUDART_REGISTRY_H

#include "cudart/report.h"
#include "cudart/standin.h"

#include <stdatomic.h>

enum {
    DEFAULT_SHARED_BYTES = 48 * 1024, /* of a block, unless its kernel opts in to more */
    PORTABLE_CLUSTER_BLOCKS = 8
};

/* A kernel as it is loaded in the present context. */
typedef struct loaded_kernel {
    cleave_kernel *kernel;
    cleave_needs_info needs;
    uint32_t parameter_count;
    const char *symbol;
    kernel_tally *tally;

    /* What cudaFuncSetAttribute has set. */
    atomic_int dynamic_shared_bytes, carveout, cluster_policy;
    atomic_int cluster[3];
    atomic_int allows_large_clusters;
} loaded_kernel;

/* Enters, and loads the kernel if need be. A cudaKernel_t is its function's address too. */
cudaError_t registry_kernel(const void *function, loaded_kernel **kernel);

/* Before the context is destroyed. */
void registry_forget_loaded(void);

#endif
