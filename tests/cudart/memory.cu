// Asserts the codes and bytes of the calls for memory, streams and events. It passes with the real
// cudart too, which is what makes them CUDA's.
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int failures;

static void expect(bool holds, const char *what, int line)
{
    if (holds)
        return;
    printf("line %d: not so: %s\n", line, what);
    __atomic_add_fetch(&failures, 1, __ATOMIC_RELAXED);
}

// An error must be kept for cudaGetLastError too.
static void gives(cudaError_t wanted, cudaError_t found, const char *call, int line)
{
    cudaError_t last = cudaGetLastError();
    if (found == wanted && last == (wanted == cudaErrorNotReady ? cudaSuccess : wanted))
        return;
    printf("line %d: %d (last %d), not %d: %s\n", line, found, last, wanted, call);
    __atomic_add_fetch(&failures, 1, __ATOMIC_RELAXED);
}

#define EXPECT(...) expect((__VA_ARGS__), #__VA_ARGS__, __LINE__)
#define GIVES(code, ...) gives(cudaError##code, (__VA_ARGS__), #__VA_ARGS__, __LINE__)
#define OK(...) gives(cudaSuccess, (__VA_ARGS__), #__VA_ARGS__, __LINE__)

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

static void plain_copies(cudaStream_t stream)
{
    int *a = new_counting(0), *b = new_counting(9), host[N], other[N];
    add(a, 0);
    OK(cudaMemcpy(b, a, BYTES, ACROSS));
    EXPECT(device_counts_from(1, b));
    OK(cudaMemcpy(a, count_from(20, host), BYTES, cudaMemcpyDefault));
    OK(cudaMemcpyPeer(b, 0, a, 0, BYTES));
    add(b, 0);
    OK(cudaMemcpyPeerAsync(a, 0, b, 0, BYTES, stream));
    OK(cudaMemcpyAsync(host, a, BYTES, cudaMemcpyDefault, stream));
    EXPECT(counts_from(21, host));
    OK(cudaMemcpy(other, host, BYTES, cudaMemcpyHostToHost));
    EXPECT(counts_from(21, other));

    // An address on the device counts as one, whatever the kind says.
    add(a, 0);
    OK(cudaMemcpy(b, a, BYTES, UP));
    EXPECT(device_counts_from(22, b));
    GIVES(InvalidValue, cudaMemcpy(host, a, BYTES, UP));
    GIVES(InvalidValue, cudaMemcpy(a, host, BYTES, DOWN));
    GIVES(InvalidValue, cudaMemcpy(a, host, BYTES, ACROSS));
    GIVES(InvalidValue, cudaMemcpy(a + 1, host, BYTES, UP));
    GIVES(InvalidValue, cudaMemcpy(nullptr, a, BYTES, DOWN));
    GIVES(InvalidMemcpyDirection, cudaMemcpy(a, host, BYTES, cudaMemcpyKind(7)));
    GIVES(InvalidDevice, cudaMemcpyPeer(b, 99, a, 0, BYTES));
    OK(cudaMemcpy(nullptr, nullptr, 0, UP));
    EXPECT(device_counts_from(22, a));

    OK(cudaMemset((char *)a + 1, 0x1ab, 5));
    OK(cudaMemsetAsync(a + 2, 0, 4, stream));
    OK(cudaMemcpy(host, a, BYTES, DOWN));
    EXPECT(host[0] == int(0xababab16) && host[1] == 0xabab && host[2] == 0 && host[3] == 25);
    OK(cudaMemset(nullptr, 0, 0));
    GIVES(InvalidValue, cudaMemset(a + 1, 0, BYTES));
    GIVES(InvalidValue, cudaMemset(host, 0, BYTES));
    OK(cudaFree(a));
    OK(cudaFree(b));
}

static void pitched_copies(cudaStream_t stream)
{
    constexpr size_t X = 13, Y = 7, Z = 5;
    unsigned char model[Z][Y][X], found[Z][Y][X];
    for (size_t i = 0; i < sizeof model; i++)
        (&model[0][0][0])[i] = i % 251;
    const cudaExtent all = {X, Y, Z};
    cudaPitchedPtr a, b;
    OK(cudaMalloc3D(&a, all));
    OK(cudaMalloc3D(&b, all));
    EXPECT(a.pitch == 512 && a.xsize == X && a.ysize == Y);
    cudaMemcpy3DParms up = {nullptr, {}, {model, X, X, Y}, nullptr, {}, a, all, UP};
    cudaMemcpy3DParms down = {nullptr, {}, b, nullptr, {}, {found, X, X, Y}, all, DOWN};
    cudaMemcpy3DPeerParms part = {nullptr, {1, 2, 3}, a, 0, nullptr, {4, 1, 0}, b, 0, {6, 4, 2}};
    OK(cudaMemcpy3D(&up));
    OK(cudaMemset3D(b, 9, all));
    OK(cudaMemset3DAsync(b, 8, {2, 3, 4}, stream));
    OK(cudaMemcpy3DPeer(&part));
    part.dstPos.z = 2;
    OK(cudaMemcpy3DPeerAsync(&part, stream));
    OK(cudaMemcpy3DAsync(&down, stream));
    OK(cudaStreamSynchronize(stream));
    size_t wrong = 0;
    for (size_t z = 0; z < Z; z++)
        for (size_t y = 0; y < Y; y++)
            for (size_t x = 0; x < X; x++)
                wrong += found[z][y][x] != (x - 4 < 6 && y - 1 < 4 && z < 4
                                                ? model[3 + z % 2][y + 1][x - 3]
                                            : x < 2 && y < 3 && z < 4 ? 8
                                                                      : 9);
    EXPECT(wrong == 0);

    OK(cudaMemcpy2D(b.ptr, b.pitch, model, X, X, Y * Z, UP));
    OK(cudaMemset2D((char *)b.ptr + 1, 2 * b.pitch, 0, 3, 2));
    OK(cudaMemset2DAsync((char *)b.ptr + 9, b.pitch, 1, 1, Y, stream));
    OK(cudaMemcpy2DAsync(found, X, b.ptr, b.pitch, X, Y * Z, DOWN, stream));
    OK(cudaStreamSynchronize(stream));
    memset(&model[0][0][1], 0, 3);
    memset(&model[0][2][1], 0, 3);
    for (size_t y = 0; y < Y; y++)
        model[0][y][9] = 1;
    EXPECT(memcmp(found, model, sizeof model) == 0);

    GIVES(InvalidPitchValue, cudaMemcpy2D(b.ptr, b.pitch, model, X - 1, X, Y, UP));
    GIVES(InvalidValue, cudaMemcpy2D(b.ptr, b.pitch, model, X - 1, X, 1, UP));
    OK(cudaMemcpy2D(b.ptr, 0, model, 0, X, 1, UP));
    OK(cudaMemset2D(b.ptr, 0, 0, X, 1));
    OK(cudaMemcpy2D(b.ptr, b.pitch, model, X, X, 0, UP));
    GIVES(InvalidValue, cudaMemcpy2D(b.ptr, b.pitch, model, 1, 1, Y * Z + 1, UP));
    GIVES(InvalidValue, cudaMemset2D(b.ptr, 4, 0, 5, 2));
    GIVES(InvalidValue, cudaMemset3D(b, 0, {X, Y + 1, 2}));
    up.extent = {X + 1, Y, 2};
    GIVES(InvalidPitchValue, cudaMemcpy3D(&up));
    up.extent = {X, Y + 1, 2};
    GIVES(InvalidPitchValue, cudaMemcpy3D(&up));
    up.extent = {X, Y, 2};
    up.srcPos.x = 1;
    GIVES(InvalidValue, cudaMemcpy3D(&up));
    up.srcPos = {0, 1, 0};
    GIVES(InvalidValue, cudaMemcpy3D(&up));
    GIVES(InvalidValue, cudaMemcpy3D(nullptr));
    OK(cudaFree(a.ptr));
    OK(cudaFree(b.ptr));
}

#if CUDART_VERSION < 13000
static size_t failed_copy;
#define FAILED_COPY &failed_copy,
#else
#define FAILED_COPY
#endif

static void batches(cudaStream_t stream)
{
    int *a = new_counting(0), *b = new_counting(0), *c = new_counting(50), numbers[N];
    void *to[] = {a, b}, *from[] = {count_from(30, numbers), c};
    size_t sizes[] = {BYTES, BYTES}, firsts[] = {0, 1};
    cudaMemcpyAttributes orders[] = {{cudaMemcpySrcAccessOrderDuringApiCall},
                                     {cudaMemcpySrcAccessOrderStream}};
    OK(cudaMemcpyBatchAsync(to, from, sizes, 2, orders, firsts, 2, FAILED_COPY stream));
    memset(numbers, 0, BYTES);
    EXPECT(device_counts_from(30, a) && device_counts_from(50, b));
    GIVES(InvalidValue, cudaMemcpyBatchAsync(to, from, sizes, 2, orders, firsts, 2,
                                             FAILED_COPY cudaStreamLegacy));
    GIVES(InvalidValue,
          cudaMemcpyBatchAsync(to, from, sizes, 2, orders, firsts + 1, 1, FAILED_COPY stream));

    cudaMemcpy3DBatchOp box = {};
    box.src.type = box.dst.type = cudaMemcpyOperandTypePointer;
    box.src.op.ptr = {c, 10 * sizeof(int), 3};
    box.dst.op.ptr = {a};
    box.extent = {sizeof(int), 2, 2};
    box.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
    OK(cudaMemcpy3DBatchAsync(1, &box, FAILED_COPY 0, stream));
    OK(cudaMemcpy(numbers, a, BYTES, DOWN));
    const int wanted[] = {50, 60, 80, 90, 34};
    EXPECT(memcmp(numbers, wanted, sizeof wanted) == 0);
    GIVES(InvalidValue, cudaMemcpy3DBatchAsync(1, &box, FAILED_COPY 1, stream));
    OK(cudaFree(a));
    OK(cudaFree(b));
    OK(cudaFree(c));
}

static void symbols(cudaStream_t stream)
{
    int *values = new_counting(40), *address = nullptr, numbers[N], step = 10;
    size_t size = 0;
    OK(cudaGetSymbolSize(&size, counters));
    OK(cudaGetSymbolAddress((void **)&address, counters));
    EXPECT(size == BYTES && is(cudaMemoryTypeDevice, address));
    OK(cudaMemcpyToSymbolAsync(counters, values, BYTES, 0, ACROSS, stream));
    OK(cudaMemcpyToSymbol(steps, &step, sizeof step, 3 * sizeof step));
    add(address, 3);
    OK(cudaMemcpyFromSymbol(numbers, counters, BYTES));
    EXPECT(counts_from(50, numbers));
    OK(cudaMemcpyToSymbol(steps, values, sizeof step, 3 * sizeof step, cudaMemcpyDefault));
    add(address, 3);
    OK(cudaMemcpyFromSymbolAsync(values, counters, BYTES, 0, ACROSS, stream));
    EXPECT(device_counts_from(90, values));

    GIVES(InvalidValue, cudaMemcpyToSymbol(steps, numbers, 8, 12));
    GIVES(InvalidValue, cudaMemcpyFromSymbol(numbers, steps, 17));
    GIVES(InvalidMemcpyDirection, cudaMemcpyToSymbol(steps, numbers, 4, 0, DOWN));
    GIVES(InvalidMemcpyDirection, cudaMemcpyFromSymbol(numbers, steps, 4, 0, UP));
    GIVES(InvalidSymbol, cudaMemcpyToSymbol(step, numbers, 4));
    GIVES(InvalidSymbol, cudaGetSymbolSize(&size, step));
    GIVES(InvalidValue, cudaFree(address));
    OK(cudaFree(values));
}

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

static void proper_use()
{
    sem_init(&gate, 0, 0);
    // The tests rely on its being in order with the default stream.
    cudaStream_t stream = cudaStreamPerThread;
#ifndef CUDA_API_PER_THREAD_DEFAULT_STREAM
    OK(cudaStreamCreate(&stream));
#endif
    allocation();
    pooled_allocation(stream);
    pinned_memory();
    plain_copies(stream);
    pitched_copies(stream);
    batches(stream);
    symbols(stream);
    streams(stream);
    events(stream);
    host_functions(stream);
    threads();
}

int main(int argc, char **argv)
{
    setvbuf(stdout, nullptr, _IOLBF, 0);
    if (argc > 1 && strcmp(argv[1], "misuse") == 0)
        misuse();
    else
        proper_use();
    puts(failures ? "failed" : "ok");
    return failures != 0;
}
