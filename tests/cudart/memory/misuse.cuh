// Dead handles and freed memory.
#pragma once

#include "counting.cuh"

static void call_from_inside(void *)
{
    GIVES(NotPermitted, cudaStreamSynchronize(nullptr));
}

// With the real cudart these are undefined.
static void misuse()
{
    cudaStream_t stream;
    cudaEvent_t event;
    int *values = new_counting(0);
    OK(cudaStreamCreate(&stream));
    OK(cudaEventCreate(&event));
    OK(cudaStreamDestroy(stream));
    OK(cudaEventDestroy(event));
    GIVES(InvalidResourceHandle, cudaMemsetAsync(values, 0, BYTES, stream));
    GIVES(InvalidResourceHandle, cudaStreamDestroy(stream));
    GIVES(InvalidResourceHandle, cudaEventSynchronize(event));
    GIVES(InvalidResourceHandle, cudaEventDestroy(event));
    OK(cudaLaunchHostFunc(nullptr, call_from_inside, nullptr));
    OK(cudaDeviceSynchronize());

    OK(cudaStreamCreate(&stream));
    OK(cudaEventCreate(&event));
    OK(cudaEventRecord(event));
    OK(cudaDeviceReset());
    GIVES(InvalidResourceHandle, cudaStreamQuery(stream));
    GIVES(InvalidResourceHandle, cudaEventQuery(event));
    GIVES(InvalidValue, cudaFree(values));

    values = new_counting(0);
    add_step<<<N / 64, 64>>>(values + 1, 0);
    EXPECT(cudaFree(values) != cudaSuccess);
}
