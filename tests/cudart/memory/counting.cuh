// Arrays of rising numbers, and a kernel that adds to them.
#pragma once

#include "checks.cuh"

#include <string.h>

constexpr int N = 768;
constexpr size_t BYTES = N * sizeof(int);
constexpr cudaMemcpyKind UP = cudaMemcpyHostToDevice, DOWN = cudaMemcpyDeviceToHost,
                         ACROSS = cudaMemcpyDeviceToDevice;

__constant__ int steps[4] = {1, 2, 3, 4};
__device__ int counters[N];

__global__ void add_step(int *values, int which)
{
    values[blockIdx.x * blockDim.x + threadIdx.x] += steps[which];
}

static void add(int *values, int which, cudaStream_t stream = nullptr)
{
    add_step<<<N / 64, 64, 0, stream>>>(values, which);
    OK(cudaPeekAtLastError());
}

static int *count_from(int first, int *numbers)
{
    for (int i = 0; i < N; i++)
        numbers[i] = first + i;
    return numbers;
}

static bool counts_from(int first, const int *numbers)
{
    int wanted[N];
    return memcmp(numbers, count_from(first, wanted), BYTES) == 0;
}

static bool device_counts_from(int first, const int *values)
{
    int found[N] = {};
    OK(cudaMemcpy(found, values, BYTES, DOWN));
    return counts_from(first, found);
}

static int *new_counting(int first)
{
    int *values = nullptr, numbers[N];
    OK(cudaMalloc(&values, BYTES));
    OK(cudaMemcpy(values, count_from(first, numbers), BYTES, UP));
    return values;
}

static bool is(cudaMemoryType type, const void *pointer)
{
    struct {
        cudaPointerAttributes found;
        long beyond = 1;
    } guarded;
    OK(cudaPointerGetAttributes(&guarded.found, pointer));
    const cudaPointerAttributes &found = guarded.found;
    bool known = type != cudaMemoryTypeUnregistered;
    return guarded.beyond == 1 && found.type == type &&
           found.device == (known ? 0 : cudaInvalidDeviceId) &&
           found.devicePointer == (known ? pointer : nullptr) &&
           found.hostPointer == (type == cudaMemoryTypeDevice ? nullptr : pointer);
}
