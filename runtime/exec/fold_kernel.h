/* Launches the kernel that folds private copies of atomics. Its calls are made on the issuer. */
#ifndef EXEC_FOLD_KERNEL_H
#define EXEC_FOLD_KERNEL_H

#include "backend/backend.h"
#include "kernels/runtime/fold.h"

/* Zero until it is opened, so that programs with no atomics never compile the kernel. */
typedef struct fold_kernel {
    const backend *ops;
    backend_port *port;
    backend_module *module;
    backend_kernel *kernel;
} fold_kernel;

cleave_status fold_kernel_open(fold_kernel *self, const backend *ops, backend_port *port);
void fold_kernel_close(fold_kernel *self);

/* The kernel's parameter, for at most TRANSFER_BATCH_ITEMS copies. */
fold_batch fold_batch_for(atomic_kind kind, const strided_copy *copies, size_t count);

/* Like the back end's copy, but combines each element with its target. The runs are whole, aligned
 * elements, and the targets don't overlap. */
cleave_status fold_kernel_enqueue(const fold_kernel *self, backend_stream *stream, atomic_kind kind,
                                  const strided_copy *copies, size_t count);

#endif
