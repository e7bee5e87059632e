/* The calls whose signatures differ between CUDA 12 and 13. Compiled once for each. */
#include "cudart/versioned.h"

#if STANDIN_MAJOR == 12
#define FAILED_PARAMETER size_t *failed,
#define FAILED failed
#else
#define FAILED_PARAMETER
#define FAILED NULL
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a declaration */
#define DEFINE(head)                             \
    __attribute__((visibility("default"))) head; \
    head
/* NOLINTEND(bugprone-macro-parentheses) */

#define BATCH_CALLS(suffix, resolved_stream)                                                    \
    DEFINE(cudaError_t cudaMemcpyBatchAsync##suffix(                                            \
        void *const *to, const void *const *from, const size_t *sizes, size_t count,            \
        const struct cudaMemcpyAttributes *attributes, const size_t *firsts,                    \
        size_t attribute_count, FAILED_PARAMETER cudaStream_t stream))                          \
    {                                                                                           \
        return batch_copy((batch){to, from, sizes, count, attributes, firsts, attribute_count}, \
                          FAILED, resolved_stream);                                             \
    }                                                                                           \
    DEFINE(cudaError_t cudaMemcpy3DBatchAsync##suffix(                                          \
        size_t count, const struct cudaMemcpy3DBatchOp *copies,                                 \
        FAILED_PARAMETER unsigned long long flags, cudaStream_t stream))                        \
    {                                                                                           \
        return batch_copy_3d(count, copies, FAILED, flags, resolved_stream);                    \
    }

BATCH_CALLS(, stream)
BATCH_CALLS(_ptsz, stream_or_per_thread(stream))

/* Each version adds outputs after these two, which CUDA sets only during a capture. */
#define CAPTURE_INFO_CALL(suffix)                                                              \
    DEFINE(cudaError_t cudaStreamGetCaptureInfo##suffix(cudaStream_t stream,                   \
                                                        enum cudaStreamCaptureStatus *status)) \
    {                                                                                          \
        return stream_capture_status(stream, status);                                          \
    }

CAPTURE_INFO_CALL()
CAPTURE_INFO_CALL(_ptsz)
CAPTURE_INFO_CALL(_v2)
CAPTURE_INFO_CALL(_v2_ptsz)
CAPTURE_INFO_CALL(_v3)
CAPTURE_INFO_CALL(_v3_ptsz)
