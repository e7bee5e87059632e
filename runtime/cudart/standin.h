/* What the files of the stand-in for cudart share.
 *
 * A call is defined under CUDA's own name, and returns through noted():
 *
 *     cudaError_t cudaDeviceSynchronize(void)
 *     {
 *         cleave_context *context = NULL;
 *         cudaError_t error = standin_enter(&context);
 *         return noted(error ? error : standin_code(cleave_context_wait(context)));
 *     }
 */
#ifndef CUDART_STANDIN_H
#define CUDART_STANDIN_H

#include "cudart/stop.h"

#include <cleave/cleave.h>

#include <cuda_runtime_api.h>

/* Exports a call of the same file under a further name, such as cudaMemcpy_ptds. */
#define ALSO_AS(call, suffix) extern __typeof__(call) call##suffix __attribute__((alias(#call)))

/* 12 or 13: which cudart this library stands in for, whatever the headers' version. */
extern const int standin_major;

/* context.c */

/* Gives the context, which the first call makes. Fails after a kernel's fault, in a forked child
 * and once the process is exiting. */
cudaError_t standin_enter(cleave_context **context);

/* Whether the exit has passed the report. The context is then out of reach, and a call that only
 * releases something succeeds at once, for the sake of static destructors. */
bool standin_has_ended(void);

/* errors.c */

/* Keeps an error for the thread's cudaGetLastError, unless it is cudaErrorNotReady. Returns it. */
cudaError_t noted(cudaError_t error);

/* CUDA's code for what a cleave call has just returned on this thread. A bad argument is
 * cudaErrorInvalidValue, and a fault becomes sticky. Whatever one GPU would have done, but cleave
 * cannot, stops the program: that includes CLEAVE_ERROR_MEMORY, so allocations test for it first.
 */
cudaError_t standin_code(cleave_status status);

/* The error that every call repeats after a fault, or cudaSuccess. */
cudaError_t standin_sticky_error(void);
void standin_forget_sticky_error(void);

/* registry.c */

/* The array behind a __device__ or __constant__ variable, given its host address. Its module is
 * loaded if need be. cudaErrorInvalidSymbol if it is no such variable. */
cudaError_t standin_symbol(cleave_context *context, const void *symbol, cleave_array **array);

/* The files for memory, streams and events */

/* cudaErrorInvalidResourceHandle unless it is a live stream or one of the default ones. */
cudaError_t standin_check_stream(cudaStream_t stream);

/* Forgets every allocation, stream and event. Called by cudaDeviceReset when the work in flight is
 * done or has failed, just before the context is destroyed with all that is in it. */
void standin_release_all(void);

/* The most device memory that the program has held, across resets. */
uint64_t standin_peak_allocated_bytes(void);

#endif
