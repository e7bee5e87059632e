/* The work of the calls whose signatures differ between CUDA 12 and 13. It keeps clear of
 * cuda_runtime_api.h, which declares them for one version only. */
#ifndef CUDART_VERSIONED_H
#define CUDART_VERSIONED_H

#include <driver_types.h>

#include <stdbool.h>

cudaStream_t stream_or_per_thread(cudaStream_t stream);
bool stream_is_legacy(cudaStream_t stream);
cudaError_t stream_capture_status(cudaStream_t stream, enum cudaStreamCaptureStatus *status);

typedef struct batch {
    void *const *destinations;
    const void *const *sources;
    const size_t *sizes;
    size_t count;
    const struct cudaMemcpyAttributes *attributes;
    const size_t *first_copies; /* that each of the attributes applies to */
    size_t attribute_count;
} batch;

/* `failed` may be NULL. After an error it gets the index of the copy to blame, or SIZE_MAX. */
cudaError_t batch_copy(batch copies, size_t *failed, cudaStream_t stream);
cudaError_t batch_copy_3d(size_t count, const struct cudaMemcpy3DBatchOp *copies, size_t *failed,
                          unsigned long long flags, cudaStream_t stream);

#endif
