/* The parameter of the kernel that folds a private copy of atomics into the keeper's. */
#ifndef KERNELS_RUNTIME_FOLD_H
#define KERNELS_RUNTIME_FOLD_H

#include "plan/atomics.h"
#include "transfer.h"

typedef struct fold_batch {
    transfer_batch copies; /* whose units are elements, and whose targets don't overlap */
    uint64_t identity;
    atomic_kind kind;
} fold_batch;

#endif
