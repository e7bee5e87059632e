// Streams, events, host functions and threads.
#pragma once

#include "counting.cuh"

#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>

static unsigned long long id_of(cudaStream_t stream)
{
    unsigned long long id = 0;
    OK(cudaStreamGetId(stream, &id));
    return id;
}

static void streams(cudaStream_t plain)
{
    int least = 1, greatest = 1, priority = 1, device = 1;
    unsigned flags = 9;
    cudaStream_t urgent = nullptr;
    OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    GIVES(InvalidValue, cudaStreamCreateWithFlags(&urgent, 0x10));
    OK(cudaStreamCreateWithPriority(&urgent, cudaStreamNonBlocking, -100));
    OK(cudaStreamGetPriority(urgent, &priority));
    OK(cudaStreamGetFlags(urgent, &flags));
    OK(cudaStreamGetDevice(urgent, &device));
    EXPECT(least == 0 && greatest < 0 && priority == greatest && device == 0);
    EXPECT(flags == cudaStreamNonBlocking);
    OK(cudaStreamGetFlags(nullptr, &flags));
    EXPECT(flags == cudaStreamDefault);
    EXPECT(id_of(urgent) != id_of(plain) && id_of(cudaStreamLegacy) != id_of(cudaStreamPerThread));
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    EXPECT(id_of(nullptr) == id_of(cudaStreamPerThread));
#else
    EXPECT(id_of(nullptr) == id_of(cudaStreamLegacy));
#endif

    cudaStreamAttrValue value = {};
    OK(cudaStreamGetAttribute(urgent, cudaStreamAttributePriority, &value));
    EXPECT(value.priority == greatest);
    value.syncPolicy = cudaSyncPolicyYield;
    OK(cudaStreamSetAttribute(plain, cudaStreamAttributeSynchronizationPolicy, &value));
    OK(cudaStreamCopyAttributes(urgent, plain));
    value = {};
    OK(cudaStreamGetAttribute(urgent, cudaStreamAttributeSynchronizationPolicy, &value));
    EXPECT(value.syncPolicy == cudaSyncPolicyYield);
    GIVES(InvalidValue, cudaStreamGetAttribute(urgent, cudaLaunchAttributeCooperative, &value));

    cudaStreamCaptureStatus status = cudaStreamCaptureStatusActive, again = status;
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    OK(cudaStreamIsCapturing(nullptr, &status));
    OK(cudaStreamGetCaptureInfo(urgent, &again));
    EXPECT(status == cudaStreamCaptureStatusNone && again == status);
    OK(cudaThreadExchangeStreamCaptureMode(&mode));
    EXPECT(mode == cudaStreamCaptureModeGlobal);
    OK(cudaThreadExchangeStreamCaptureMode(&mode));
    EXPECT(mode == cudaStreamCaptureModeRelaxed);
    OK(cudaStreamQuery(urgent));
    OK(cudaStreamDestroy(urgent));
    GIVES(InvalidResourceHandle, cudaStreamDestroy(nullptr));
}

static sem_t gate;

static void wait_at_the_gate(void *)
{
    sem_wait(&gate);
}

static void events(cudaStream_t stream)
{
    cudaEvent_t start, stop, untimed, doomed;
    float time = -1, backwards = 1;
    int *values = new_counting(0);
    add(values, 0, stream);
    GIVES(InvalidValue, cudaEventCreateWithFlags(&start, 0x80));
    GIVES(InvalidValue, cudaEventCreateWithFlags(&start, cudaEventInterprocess));
    OK(cudaEventCreate(&start));
    OK(cudaEventCreate(&doomed));
    OK(cudaEventCreateWithFlags(&stop, cudaEventBlockingSync));
    OK(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
    OK(cudaEventQuery(start));
    OK(cudaEventSynchronize(start));
    OK(cudaStreamWaitEvent(stream, start));
    OK(cudaEventRecord(start, stream));
    GIVES(InvalidResourceHandle, cudaEventElapsedTime(&time, start, stop));
    GIVES(InvalidResourceHandle, cudaEventRecord(nullptr));
    GIVES(IllegalState, cudaEventRecordWithFlags(stop, stream, cudaEventRecordExternal));
    GIVES(InvalidValue, cudaStreamWaitEvent(stream, start, 8));
    OK(cudaEventRecord(stop, stream));
    OK(cudaEventSynchronize(stop));

    OK(cudaLaunchHostFunc(stream, wait_at_the_gate, nullptr));
    add(values, 0, stream);
    OK(cudaEventRecord(stop, stream));
    OK(cudaEventRecord(untimed, stream));
    OK(cudaEventRecord(doomed, stream));
    OK(cudaEventDestroy(doomed));
    OK(cudaEventQuery(start));
    GIVES(NotReady, cudaEventQuery(stop));
    GIVES(NotReady, cudaEventQuery(untimed));
    GIVES(NotReady, cudaStreamQuery(stream));
    GIVES(NotReady, cudaEventElapsedTime(&time, start, stop));
    sem_post(&gate);
    OK(cudaEventSynchronize(untimed));
    OK(cudaEventElapsedTime(&time, start, stop));
    OK(cudaEventElapsedTime(&backwards, stop, start));
    EXPECT(time > 0 && backwards < 0);
    GIVES(InvalidResourceHandle, cudaEventElapsedTime(&time, start, untimed));
    GIVES(InvalidValue, cudaEventElapsedTime(nullptr, start, stop));
    OK(cudaEventDestroy(start));
    OK(cudaEventDestroy(stop));
    OK(cudaEventDestroy(untimed));
    OK(cudaFree(values));
}

static cudaStream_t called_back_on;

static void add_100(cudaStream_t stream, cudaError_t status, void *numbers)
{
    EXPECT(status == cudaSuccess);
    called_back_on = stream;
    for (int i = 0; i < N; i++)
        ((int *)numbers)[i] += 100;
}

static void host_functions(cudaStream_t stream)
{
    int *values = new_counting(0), *pinned = nullptr, word = 0;
    cudaStream_t second;
    cudaEvent_t changed;
    OK(cudaStreamCreate(&second));
    OK(cudaEventCreateWithFlags(&changed, cudaEventDisableTiming));
    OK(cudaMallocHost(&pinned, BYTES));
    OK(cudaLaunchHostFunc(stream, wait_at_the_gate, nullptr));
    add(values, 0, stream);
    OK(cudaMemcpyAsync(pinned, values, BYTES, DOWN, stream));
    OK(cudaStreamAddCallback(stream, add_100, pinned, 0));
    OK(cudaEventRecord(changed, stream));
    OK(cudaStreamWaitEvent(second, changed));
    OK(cudaMemcpyAsync(values, pinned, BYTES, UP, second));
    add(values, 0, second);
    OK(cudaMemcpyAsync(pinned, values, BYTES, DOWN, second));
    GIVES(InvalidValue, cudaStreamAddCallback(stream, add_100, pinned, 1));
    sem_post(&gate);
    OK(cudaStreamSynchronize(second));
    EXPECT(counts_from(102, pinned) && called_back_on == stream);

    // A blocking copy and a free wait even for work that has nothing to do with them.
    OK(cudaStreamAddCallback(nullptr, add_100, pinned, 0));
    OK(cudaMemcpy(&word, values, sizeof word, DOWN));
    EXPECT(counts_from(202, pinned));
    OK(cudaStreamAddCallback(nullptr, add_100, pinned, 0));
    OK(cudaFree(values));
    EXPECT(counts_from(302, pinned));
    OK(cudaStreamDestroy(second));
    OK(cudaEventDestroy(changed));
    OK(cudaFreeHost(pinned));
}

static void *work_alone(void *seed)
{
    for (int round = 0; round < 10; round++) {
        int first = *(int *)seed + round, *values = new_counting(first);
        cudaEvent_t done;
        OK(cudaEventCreate(&done));
        add(values, 1, cudaStreamPerThread);
        OK(cudaEventRecord(done, cudaStreamPerThread));
        OK(cudaEventSynchronize(done));
        EXPECT(device_counts_from(first + 2, values));
        OK(cudaEventDestroy(done));
        OK(cudaFree(values));
    }
    return nullptr;
}

static void threads()
{
    int seeds[] = {1000, 2000, 3000, 4000};
    pthread_t others[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&others[i], nullptr, work_alone, &seeds[i]);
    for (pthread_t other : others)
        pthread_join(other, nullptr);
}
