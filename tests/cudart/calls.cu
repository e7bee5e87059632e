/* The codes and values of registration, launches and device queries. It passes with the real cudart
 * as it does with the stand-in. Its argument picks a part that needs a process of its own. */
#include <cooperative_groups.h>

#undef NDEBUG
#include <cassert>
#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

static int failures;

#define EQUAL(found, wanted) equal((long long)(found), (long long)(wanted), #found, __LINE__)
#define HOLDS(condition) EQUAL(bool(condition), true)
#define WORKS(call) EQUAL(call, cudaSuccess)
/* The error is also the thread's last, until it is read. */
#define FAILS(call, code) (EQUAL(call, code), EQUAL(cudaGetLastError(), code))
#define LAUNCH_GIVES(code, ...)          \
    do {                                 \
        __VA_ARGS__;                     \
        EQUAL(cudaGetLastError(), code); \
    } while (0)

static void equal(long long found, long long wanted, const char *what, int line)
{
    if (found != wanted) {
        std::printf("line %d: %s is %lld, not %lld\n", line, what, found, wanted);
        failures++;
    }
}

enum {
    COUNT = 4096,
    BLOCK = 128
};

__device__ int counter = 7;

__global__ void fill(int *out, int base)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = base + i;
}

__global__ void count_up()
{
    counter++;
}

__global__ void __launch_bounds__(64) bounded(int *out)
{
    __shared__ int seen[64];
    seen[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = seen[63 - threadIdx.x];
}

__global__ void through_shared(int *out, int last)
{
    extern __shared__ int room[];
    room[last - threadIdx.x] = threadIdx.x + 5;
    __syncthreads();
    *out = room[last];
}

__global__ void sum_after_grid_sync(int *values)
{
    if (threadIdx.x == 0)
        values[1 + blockIdx.x] = blockIdx.x + 1;
    cooperative_groups::this_grid().sync();
    if (blockIdx.x + threadIdx.x == 0) {
        values[0] = 0;
        for (unsigned i = 0; i < gridDim.x; i++)
            values[0] += values[1 + i];
    }
}

__global__ void take_from_heap(int *out, size_t bytes)
{
    char *taken = static_cast<char *>(malloc(bytes));
    *out = taken != nullptr;
    if (taken)
        static_cast<volatile char *>(taken)[bytes - 1] = 1;
    free(taken);
}

__global__ void store_either(int *out, const int *source, bool from_source)
{
    *out = from_source ? *source : 70;
}

__global__ void copy_one(int *out, const int *source, int index)
{
    *out = source[index];
}

__global__ void greet()
{
    printf("from the kernel\n");
}
__global__ void hit_trap()
{
    __trap();
}
__global__ void require(int condition)
{
    assert(condition);
}

static int *numbers;

static int number_at(int index)
{
    int value = -1;
    WORKS(cudaMemcpy(&value, numbers + index, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

static int attribute(cudaDeviceAttr which)
{
    int value = -1;
    WORKS(cudaDeviceGetAttribute(&value, which, 0));
    return value;
}

static void check_selection()
{
    int count = 0, device = -1, version = 0;
    WORKS(cudaGetDeviceCount(&count));
    HOLDS(count >= 1);
    FAILS(cudaGetDeviceCount(nullptr), cudaErrorInvalidValue);
    WORKS(cudaSetDevice(0));
    FAILS(cudaSetDevice(count), cudaErrorInvalidDevice);
    FAILS(cudaSetDevice(-1), cudaErrorInvalidDevice);
    WORKS(cudaGetDevice(&device));
    EQUAL(device, 0);
    WORKS(cudaDeviceCanAccessPeer(&device, 0, 0));
    EQUAL(device, 0);
    FAILS(cudaDeviceCanAccessPeer(&device, 0, count), cudaErrorInvalidDevice);
    FAILS(cudaDeviceEnablePeerAccess(0, 0), cudaErrorPeerAccessUnsupported);

    char address[32] = "";
    WORKS(cudaDeviceGetPCIBusId(address, sizeof address, 0));
    EQUAL(std::strlen(address), 12);
    device = -1;
    WORKS(cudaDeviceGetByPCIBusId(&device, address));
    EQUAL(device, 0);
    FAILS(cudaDeviceGetByPCIBusId(&device, "7fff:fe:1f.0"), cudaErrorInvalidDevice);
    FAILS(cudaDeviceGetByPCIBusId(&device, "somewhere"), cudaErrorInvalidValue);

    WORKS(cudaRuntimeGetVersion(&version));
    EQUAL(version / 1000, CUDART_VERSION / 1000);
    WORKS(cudaDriverGetVersion(&version));
    HOLDS(version / 1000 >= CUDART_VERSION / 1000);
}

static void check_properties()
{
    struct {
        cudaDeviceProp has;
        unsigned char after[64];
    } guarded;
    std::memset(&guarded, 0x5a, sizeof guarded);
    cudaDeviceProp &has = guarded.has;
    WORKS(cudaGetDeviceProperties(&has, 0));
    EQUAL(guarded.after[0], 0x5a);
    FAILS(cudaGetDeviceProperties(&has, 99), cudaErrorInvalidDevice);
    size_t available = 0, total = 0;
    WORKS(cudaMemGetInfo(&available, &total));
    EQUAL(has.totalGlobalMem, total);
    EQUAL(has.sharedMemPerBlock, 48 * 1024);
    EQUAL(has.warpSize, 32);
    EQUAL(has.maxThreadsDim[2], 64);
    EQUAL(has.maxGridSize[2], 65535);
    EQUAL(has.totalConstMem, 65536);
    EQUAL(has.surfaceAlignment, 512);
    EQUAL(has.unifiedAddressing, 1);
    EQUAL(has.regsPerMultiprocessor, 65536);
    EQUAL(has.cooperativeLaunch, 1);
    EQUAL(has.memoryPoolsSupported, 1);
    EQUAL(has.major, attribute(cudaDevAttrComputeCapabilityMajor));
    EQUAL(has.multiProcessorCount, attribute(cudaDevAttrMultiProcessorCount));
    EQUAL(has.pciBusID, attribute(cudaDevAttrPciBusId));
    EQUAL(has.l2CacheSize, attribute(cudaDevAttrL2CacheSize));
    EQUAL(has.managedMemory, attribute(cudaDevAttrManagedMemory));
    EQUAL(has.sharedMemPerBlockOptin, attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin));
    EQUAL(has.maxBlocksPerMultiProcessor, attribute(cudaDevAttrMaxBlocksPerMultiprocessor));
    EQUAL(has.clusterLaunch, has.major >= 9);
#if CUDART_VERSION >= 13000
    EQUAL(has.deviceNumaId, attribute(cudaDevAttrNumaId));
    EQUAL(has.hostNumaId, attribute(cudaDevAttrHostNumaId));
#else
    EQUAL(has.clockRate, attribute(cudaDevAttrClockRate));
    EQUAL(has.memoryClockRate, attribute(cudaDevAttrMemoryClockRate));
#endif
    int value = 0;
    FAILS(cudaDeviceGetAttribute(&value, cudaDeviceAttr(1000), 0), cudaErrorInvalidValue);
}

static void check_settings()
{
    unsigned flags = 0;
    WORKS(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
    WORKS(cudaGetDeviceFlags(&flags));
    EQUAL(flags, cudaDeviceScheduleBlockingSync | cudaDeviceMapHost);
    FAILS(cudaSetDeviceFlags(3), cudaErrorInvalidValue);
    cudaFuncCache preference = cudaFuncCachePreferNone;
    WORKS(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
    WORKS(cudaDeviceGetCacheConfig(&preference));
    EQUAL(preference, cudaFuncCachePreferL1);
    WORKS(cudaDeviceSetCacheConfig(cudaFuncCachePreferNone));

    size_t bytes = 0;
    WORKS(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
    WORKS(cudaDeviceGetLimit(&bytes, cudaLimitStackSize));
    EQUAL(bytes, 4096);
    FAILS(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 30), cudaErrorInvalidValue);
    FAILS(cudaDeviceGetLimit(&bytes, cudaLimit(99)), cudaErrorInvalidValue);
    WORKS(cudaDeviceGetLimit(&bytes, cudaLimitMallocHeapSize));
    EQUAL(bytes, 8 << 20);
    WORKS(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
    take_from_heap<<<1, 1>>>(numbers, 12 << 20);
    EQUAL(number_at(0), 1);
    take_from_heap<<<1, 1>>>(numbers, 64 << 20);
    EQUAL(number_at(0), 0);
}

static void check_last_error()
{
    EQUAL(cudaSetDevice(99), cudaErrorInvalidDevice);
    WORKS(cudaDeviceSynchronize());
    std::thread([] { WORKS(cudaGetLastError()); }).join();
    EQUAL(cudaPeekAtLastError(), cudaErrorInvalidDevice);
    EQUAL(cudaGetLastError(), cudaErrorInvalidDevice);
    WORKS(cudaGetLastError());
    HOLDS(cudaGetErrorName(cudaErrorAssert) == std::string("cudaErrorAssert"));
    HOLDS(cudaGetErrorString(cudaErrorMemoryAllocation) == std::string("out of memory"));
}

static void check_functions()
{
    cudaFuncAttributes has;
    WORKS(cudaFuncGetAttributes(&has, bounded));
    EQUAL(has.maxThreadsPerBlock, 64);
    EQUAL(has.sharedSizeBytes, 256);
    EQUAL(has.maxDynamicSharedSizeBytes, 48 * 1024 - 256);
    EQUAL(has.preferredShmemCarveout, -1);
    const int compiled_for[] = {__CUDA_ARCH_LIST__};
    EQUAL(has.ptxVersion * 10, compiled_for[0]);
    FAILS(cudaFuncGetAttributes(&has, (void *)check_functions), cudaErrorInvalidResourceHandle);
    FAILS(cudaFuncGetAttributes(&has, (void *)nullptr), cudaErrorInvalidDeviceFunction);
    WORKS(cudaFuncSetCacheConfig(fill, cudaFuncCachePreferShared));
    FAILS(cudaFuncSetAttribute(fill, cudaFuncAttributePreferredSharedMemoryCarveout, 101),
          cudaErrorInvalidValue);

    const char *name = "";
    size_t offset = 0, bytes = 0;
    WORKS(cudaFuncGetName(&name, (void *)fill));
    HOLDS(name == std::string("_Z4fillPii"));
    WORKS(cudaFuncGetParamInfo((void *)fill, 1, &offset, &bytes));
    HOLDS(offset == 8 && bytes == 4);
    FAILS(cudaFuncGetParamInfo((void *)fill, 2, &offset, &bytes), cudaErrorInvalidValue);

    int blocks = 0, threads = 0;
    WORKS(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, fill, 1024, 0));
    EQUAL(blocks, attribute(cudaDevAttrMaxThreadsPerMultiProcessor) / 1024);
    WORKS(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, fill, 2048, 0));
    EQUAL(blocks, 0);
    WORKS(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, fill, 32, 49 * 1024));
    EQUAL(blocks, 0);
    FAILS(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, fill, 0, 0),
          cudaErrorInvalidValue);
    WORKS(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, bounded));
    EQUAL(threads, 64);
    WORKS(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, fill, 1, 32));
    EQUAL(bytes, 48 * 1024);
}

static int launch_and_give(int value)
{
    fill<<<1, 1>>>(numbers, value);
    return value;
}

static void check_launch_forms()
{
    fill<<<COUNT / BLOCK, BLOCK>>>(numbers, launch_and_give(10));
    EQUAL(number_at(COUNT - 1), COUNT + 9);

    int base = 20;
    void *arguments[] = {&numbers, &base};
    WORKS(cudaLaunchKernel((void *)fill, COUNT / BLOCK, BLOCK, arguments, 0, cudaStreamPerThread));
    EQUAL(number_at(COUNT - 1), COUNT + 19);

    cudaKernel_t handle = nullptr;
    base = 30;
    WORKS(cudaGetKernel(&handle, fill));
    WORKS(cudaLaunchKernel((void *)handle, COUNT / BLOCK, BLOCK, arguments, 0, nullptr));
    EQUAL(number_at(COUNT - 1), COUNT + 29);

    cudaLaunchAttribute extra = {};
    extra.id = cudaLaunchAttributePriority;
    cudaLaunchConfig_t config = {COUNT / BLOCK, BLOCK, 0, nullptr, &extra, 1};
    WORKS(cudaLaunchKernelEx(&config, fill, numbers, 40));
    EQUAL(number_at(COUNT - 1), COUNT + 39);

    if (attribute(cudaDevAttrClusterLaunch)) {
        extra.id = cudaLaunchAttributeClusterDimension;
        extra.val.clusterDim = {4, 1, 1};
        WORKS(cudaLaunchKernelEx(&config, fill, numbers, 50));
        EQUAL(number_at(COUNT - 1), COUNT + 49);
        for (unsigned size : {3, 16}) {
            extra.val.clusterDim.x = size;
            FAILS(cudaLaunchKernelEx(&config, fill, numbers, 50), cudaErrorInvalidClusterSize);
        }
    }

    /* As in CUB's scans, where a union holds a value or a pointer to it. */
    store_either<<<1, 1>>>(numbers, reinterpret_cast<int *>(0x7ffc00000000), false);
    EQUAL(number_at(0), 70);

    /* The pointer is outside the allocation, and what it leads to was written by another piece. */
    const int before = 1 << 28;
    fill<<<COUNT / BLOCK, BLOCK>>>(numbers, 80);
    copy_one<<<1, 1>>>(numbers, numbers - before, before + COUNT - 1);
    EQUAL(number_at(0), COUNT + 79);

    base = 60;
    WORKS(cudaLaunchCooperativeKernel((void *)fill, 1, BLOCK, arguments));
    EQUAL(number_at(0), 60);
}

/* CPU devices and simulated GPUs cannot synchronise a grid. */
static void check_grid_sync()
{
    void *arguments[] = {&numbers};
    int blocks = attribute(cudaDevAttrMultiProcessorCount);
    FAILS(cudaLaunchCooperativeKernel((void *)sum_after_grid_sync, 1 << 20, 32, arguments),
          cudaErrorCooperativeLaunchTooLarge);
    WORKS(cudaLaunchCooperativeKernel((void *)sum_after_grid_sync, blocks, 32, arguments));
    EQUAL(number_at(0), blocks * (blocks + 1) / 2);
}

static void check_bad_launches()
{
    const cudaError_t bad_shape =
        CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;
    LAUNCH_GIVES(bad_shape, fill<<<0, 1>>>(numbers, 0));
    LAUNCH_GIVES(bad_shape, fill<<<dim3(1, 0), 1>>>(numbers, 0));
    LAUNCH_GIVES(bad_shape, fill<<<dim3(1, 65536), 1>>>(numbers, 0));
    LAUNCH_GIVES(bad_shape, fill<<<1, 1025>>>(numbers, 0));
    LAUNCH_GIVES(bad_shape, fill<<<1, dim3(33, 32)>>>(numbers, 0));
    LAUNCH_GIVES(bad_shape, fill<<<1, dim3(1, 1, 65)>>>(numbers, 0));
    LAUNCH_GIVES(cudaErrorInvalidValue, bounded<<<1, 65>>>(numbers));
    FAILS(cudaLaunchKernel((void *)check_bad_launches, 1, 1, nullptr, 0, nullptr),
          cudaErrorInvalidResourceHandle);

    const int large = 60 * 1024, last = large / sizeof(int) - 1;
    const cudaFuncAttribute opt_in = cudaFuncAttributeMaxDynamicSharedMemorySize;
    LAUNCH_GIVES(cudaErrorInvalidValue, through_shared<<<1, 1, large>>>(numbers, last));
    FAILS(cudaFuncSetAttribute(through_shared, opt_in, 1 << 20), cudaErrorInvalidValue);
    WORKS(cudaFuncSetAttribute(through_shared, opt_in, large));
    LAUNCH_GIVES(cudaSuccess, through_shared<<<1, 1, large>>>(numbers, last));
    EQUAL(number_at(0), 5);
}

static void check_threads()
{
    const int threads = 4, share = COUNT / threads;
    std::vector<std::thread> running;
    for (int t = 0; t < threads; t++)
        running.emplace_back([=] {
            for (int step = 0; step < 10; step++)
                fill<<<share / BLOCK, BLOCK>>>(numbers + t * share, 1000 * t + step);
        });
    for (std::thread &thread : running)
        thread.join();
    for (int t = 0; t < threads; t++)
        EQUAL(number_at(t * share + share - 1), 1000 * t + 9 + share - 1);
}

static void check_reset()
{
    for (int round = 0; round < 2; round++) {
        int found = 0;
        count_up<<<1, 1>>>();
        WORKS(cudaMemcpyFromSymbol(&found, counter, sizeof found));
        EQUAL(found, 8);
        WORKS(cudaDeviceReset());
    }
    cudaFuncAttributes has;
    WORKS(cudaFuncGetAttributes(&has, through_shared));
    EQUAL(has.maxDynamicSharedSizeBytes, (CUDART_VERSION >= 13000 ? 60 : 48) * 1024);
}

static void check_fault(cudaError_t code)
{
    EQUAL(cudaDeviceSynchronize(), code);
    EQUAL(cudaGetLastError(), code);
    WORKS(cudaGetLastError());
    void *more = nullptr;
    EQUAL(cudaMalloc(&more, 4), code);
    LAUNCH_GIVES(code, fill<<<1, 1>>>(numbers, 0));
    std::thread([=] { EQUAL(cudaDeviceSynchronize(), code); }).join();
    int count = 0;
    WORKS(cudaGetDeviceCount(&count));
}

static void check_fork()
{
    pid_t child = fork();
    if (child == 0)
        std::exit(cudaDeviceSynchronize());
    int status = 0;
    waitpid(child, &status, 0);
    HOLDS(WIFEXITED(status));
    EQUAL(WEXITSTATUS(status), cudaErrorInitializationError);
    fill<<<1, 1>>>(numbers, 3);
    EQUAL(number_at(0), 3);
}

static void check_plugin(const char *path)
{
    for (int round = 1; round <= 2; round++) {
        void *library = dlopen(path, RTLD_NOW);
        auto add = reinterpret_cast<int (*)(int)>(library ? dlsym(library, "plugin_add") : nullptr);
        HOLDS(add);
        if (!add)
            return;
        EQUAL(add(round), 40 + round);
        dlclose(library);
    }
}

/* Made before CUDA starts, and so destroyed after it has ended. */
static struct latecomer {
    bool is_wanted;
    ~latecomer()
    {
        if (is_wanted)
            std::printf("late: %d\n", cudaDeviceSynchronize());
    }
} late;

static void check_all()
{
    check_selection();
    check_properties();
    check_settings();
    check_last_error();
    check_functions();
    check_launch_forms();
    check_bad_launches();
    check_threads();
    check_reset();
}

int main(int argc, char **argv)
{
    std::string part = argc > 1 ? argv[1] : "all";
    if (part != "nothing")
        WORKS(cudaMalloc(&numbers, COUNT * sizeof(int)));
    if (part == "all") {
        check_all();
    } else if (part == "trap") {
        hit_trap<<<1, 1>>>();
        check_fault(cudaErrorLaunchFailure);
    } else if (part == "assert") {
        require<<<1, 1>>>(0);
        check_fault(cudaErrorAssert);
    } else if (part == "address") {
        fill<<<1, 1>>>(nullptr, 0);
        check_fault(cudaErrorIllegalAddress);
    } else if (part == "misaligned") {
        fill<<<1, 1>>>(reinterpret_cast<int *>(reinterpret_cast<char *>(numbers) + 1), 0);
        check_fault(cudaErrorMisalignedAddress);
    } else if (part == "grid-sync") {
        check_grid_sync();
    } else if (part == "fork") {
        check_fork();
    } else if (part == "plugin") {
        check_plugin(argv[2]);
    } else if (part == "exit") {
        late.is_wanted = true;
        greet<<<1, 1>>>();
        std::thread([] { std::exit(5); }).join();
    } else if (part == "managed") {
        std::puts("before");
        WORKS(cudaMallocManaged(&numbers, 4));
    } else if (part == "host-pointer") {
        fill<<<1, 1>>>(&failures, 0);
        check_fault(cudaErrorIllegalAddress);
    } else if (part == "large") {
        WORKS(cudaMalloc(&numbers, 3 << 19));
        WORKS(cudaMemset(numbers, 0, 3 << 19));
        take_from_heap<<<1, 1>>>(numbers, 1);
    }
    if (!failures)
        std::puts("ok");
    return failures != 0;
}
