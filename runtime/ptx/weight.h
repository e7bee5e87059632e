/* How many instructions a kernel has, for a first guess at its time. */
#ifndef PTX_WEIGHT_H
#define PTX_WEIGHT_H

#include "ptx/module.h"

typedef struct ptx_weight {
    double straight, in_loops;
} ptx_weight;

/* A call counts as its function's own instructions, without those of further calls. */
ptx_weight ptx_kernel_weight(const ptx_module *module, const ptx_function *kernel);

#endif
