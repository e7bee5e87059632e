/* For baselines that call the program's own CUDA runtime from C. */
#ifndef BENCH_CASES_PLAIN_CUDA_H
#define BENCH_CASES_PLAIN_CUDA_H

#include "cli/failure.h"

#include <cuda_runtime_api.h>

static inline bool cuda_succeeds(cudaError_t result)
{
    return result == cudaSuccess || FAILURE("the baseline failed: %s", cudaGetErrorString(result));
}

#endif
