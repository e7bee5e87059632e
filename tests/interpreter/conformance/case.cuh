// What the compiled conformance kernels share.
#pragma once

#include "samples.h"

typedef unsigned long long word;

#define CASE(name) extern "C" __global__ void name(const word *samples, word *results)

static __device__ unsigned thread_in_block()
{
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

static __device__ unsigned thread_in_grid()
{
    unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    return block * blockDim.x * blockDim.y * blockDim.z + thread_in_block();
}

#define SAMPLE(kind, position) samples[((kind)*POSITIONS + (position)) * SAMPLES + thread_in_grid()]
#define RESULT results[thread_in_grid()]
