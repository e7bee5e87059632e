// Device, pooled and pinned memory.
#pragma once

#include "counting.cuh"

#include <stdint.h>
#include <stdlib.h>

static void allocation()
{
    char *memory = (char *)&failures;
    OK(cudaFree(nullptr));
    OK(cudaMalloc(&memory, 0));
    EXPECT(memory == nullptr);
    GIVES(InvalidValue, cudaMalloc((void **)nullptr, 1));
    size_t total = 0, before = 0, after = 0, pitch = 0;
    OK(cudaMemGetInfo(&before, &total));
    GIVES(MemoryAllocation, cudaMalloc(&memory, total + 1));
    GIVES(MemoryAllocation, cudaMalloc(&memory, size_t{1} << 60));

    OK(cudaMalloc(&memory, total / 5 * 3));
    char *more = nullptr;
    GIVES(MemoryAllocation, cudaMalloc(&more, total / 5 * 3));
    OK(cudaMemGetInfo(&after, &total));
    EXPECT(before <= total && before - after >= total / 5 * 3);
    EXPECT(uintptr_t(memory) % 256 == 0 && is(cudaMemoryTypeDevice, memory + 5));
    GIVES(InvalidValue, cudaFree(memory + 256));
    GIVES(InvalidValue, cudaFreeHost(memory));
    GIVES(InvalidValue, cudaFree(&total));
    OK(cudaFree(memory));
    GIVES(InvalidValue, cudaFree(memory));
    EXPECT(is(cudaMemoryTypeUnregistered, memory) && is(cudaMemoryTypeUnregistered, &total));
    OK(cudaMalloc(&more, total / 5 * 3));
    OK(cudaFree(more));

    OK(cudaMallocPitch(&memory, &pitch, 513, 3));
    EXPECT(pitch == 1024);
    OK(cudaFree(memory));
    OK(cudaMallocPitch(&memory, &pitch, 513, 0));
    EXPECT(memory == nullptr);
}

static uint64_t pool_count(cudaMemPool_t pool, cudaMemPoolAttr attribute)
{
    uint64_t count = 1;
    OK(cudaMemPoolGetAttribute(pool, attribute, &count));
    return count;
}

static void pooled_allocation(cudaStream_t stream)
{
    cudaMemPool_t pool = nullptr, same = nullptr;
    OK(cudaDeviceGetDefaultMemPool(&pool, 0));
    OK(cudaDeviceGetMemPool(&same, 0));
    EXPECT(pool == same);
    uint64_t threshold = UINT64_MAX, zero = 0;
    int allowed = 0;
    OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
    EXPECT(pool_count(pool, cudaMemPoolAttrReleaseThreshold) == threshold);
    OK(cudaMemPoolGetAttribute(pool, cudaMemPoolReuseAllowOpportunistic, &allowed));
    EXPECT(allowed == 1);
    GIVES(InvalidValue, cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &threshold));
    GIVES(InvalidValue, cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &zero));

    constexpr int ROUNDS = 8;
    int *results = nullptr, numbers[N];
    OK(cudaMallocHost(&results, ROUNDS * BYTES));
    for (int round = 0; round < ROUNDS; round++) {
        int *values = nullptr;
        OK(round % 2 ? cudaMallocAsync(&values, BYTES, stream)
                     : cudaMallocFromPoolAsync(&values, BYTES, pool, stream));
        EXPECT(pool_count(pool, cudaMemPoolAttrUsedMemCurrent) == BYTES);
        OK(cudaMemcpyAsync(values, count_from(100 * round, numbers), BYTES, UP, stream));
        memset(numbers, 0, BYTES);
        add(values, 0, stream);
        OK(cudaMemcpyAsync(results + round * N, values, BYTES, DOWN, stream));
        OK(cudaFreeAsync(values, stream));
    }
    OK(cudaStreamSynchronize(stream));
    for (int round = 0; round < ROUNDS; round++)
        EXPECT(counts_from(100 * round + 1, results + round * N));
    EXPECT(pool_count(pool, cudaMemPoolAttrUsedMemHigh) == BYTES);
    OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &zero));
    EXPECT(pool_count(pool, cudaMemPoolAttrUsedMemHigh) == 0);
    OK(cudaMemPoolTrimTo(pool, 0));
    OK(cudaFreeHost(results));
}

static void pinned_memory()
{
    int *pinned = nullptr, *mapped = nullptr;
    unsigned flags = 0;
    OK(cudaFreeHost(nullptr));
    GIVES(InvalidValue, cudaHostAlloc(&pinned, BYTES, 0x80));
    OK(cudaHostAlloc(&pinned, BYTES, cudaHostAllocPortable));
    OK(cudaHostGetFlags(&flags, pinned));
    EXPECT(flags == (cudaHostAllocPortable | cudaHostAllocMapped));
    OK(cudaHostGetDevicePointer(&mapped, pinned + 1, 0));
    EXPECT(mapped == pinned + 1 && is(cudaMemoryTypeHost, mapped));
    add(count_from(0, pinned), 1);
    OK(cudaDeviceSynchronize());
    EXPECT(counts_from(2, pinned));
    OK(cudaMemset(pinned, 1, sizeof(int)));
    EXPECT(pinned[0] == 0x01010101 && pinned[1] == 3);
    GIVES(InvalidValue, cudaHostRegister(pinned, BYTES, 0));
    GIVES(InvalidValue, cudaHostUnregister(pinned));
    GIVES(InvalidValue, cudaFree(pinned));
    OK(cudaFreeHost(pinned));

    alignas(4096) static int own[N];
    GIVES(InvalidValue, cudaHostGetDevicePointer(&mapped, own, 0));
    GIVES(InvalidValue, cudaHostGetFlags(&flags, own));
    GIVES(HostMemoryNotRegistered, cudaHostUnregister(own));
    GIVES(InvalidValue, cudaHostRegister(own, 0, 0));
    OK(cudaHostRegister(count_from(5, own), BYTES, cudaHostRegisterMapped));
    GIVES(HostMemoryAlreadyRegistered, cudaHostRegister(own + 1, 4, 0));
    OK(cudaHostGetDevicePointer(&mapped, own, 0));
    EXPECT(is(cudaMemoryTypeHost, own));
    add(mapped, 2);
    EXPECT(device_counts_from(8, mapped));
    GIVES(InvalidValue, cudaFreeHost(own));
    GIVES(InvalidValue, cudaHostUnregister(own + 1));
    OK(cudaHostUnregister(own));
    EXPECT(counts_from(8, own) && is(cudaMemoryTypeUnregistered, own));
}
