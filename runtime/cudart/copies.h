/* What every form of cudaMemcpy comes down to. */
#ifndef CUDART_COPIES_H
#define CUDART_COPIES_H

#include "cudart/order.h"

/* Its `deferred` is the Async form's. A box with a size of 0 on any axis is empty. */
cudaError_t copy_box(cleave_memory_desc box, enum cudaMemcpyKind kind, cudaStream_t stream);

#endif
