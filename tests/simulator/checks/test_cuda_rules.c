/* CUDA's rules on one device. The simulator and a real GPU must both pass it, as it is. */
#include "simulator/checks/bench.h"

#include "base/numbers.h"

#include <pthread.h>
#include <stdio.h>

static cudaLibrary_t library;
static cudaKernel_t adder;
static cudaStream_t stream, other;
static int *a, *b;

static int set_up(void **state)
{
    WORKS(calls->cudaSetDevice(0));
    library = load_kernels();
    adder = kernel_in(library, "add_one");
    stream = new_stream();
    other = new_stream();
    a = new_device_ints();
    b = new_device_ints();
    WORKS(add_one(adder, a, b, 1, stream));
    WORKS(calls->cudaStreamSynchronize(stream));
    return results_were_right(state);
}

static int tear_down(void **state)
{
    forgive_violations();
    calls->cudaGetLastError();
    return results_were_right(state);
}

static void on_new_thread(void *(*function)(void *))
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, function, NULL), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
}

static void *start_without_a_context(void *unused)
{
    CUcontext context = NULL;
    int number = -1;
    WORKS(calls->cudaGetLastError());
    WORKS(calls->cudaGetDeviceCount(&number));
    WORKS(calls->cudaDeviceGetAttribute(&number, cudaDevAttrComputeMode, 0));
    WORKS(calls->cuCtxGetCurrent(&context));
    GIVES(false, context != NULL);
    GIVES(CUDA_ERROR_INVALID_CONTEXT, calls->cuCtxGetDevice(&number));
    GIVES(CUDA_ERROR_INVALID_CONTEXT, calls->cuCtxPopCurrent(&context));
    GIVES(CUDA_ERROR_INVALID_CONTEXT, calls->cuStreamGetCtx(NULL, &context));
    WORKS(calls->cudaFree(NULL));
    WORKS(calls->cuCtxGetDevice(&number));
    GIVES(0, number);
    return unused;
}

static void devices_and_the_last_error(void **state)
{
    (void)state;
    int value = -1;
    GIVES(cudaErrorInvalidDevice, calls->cudaSetDevice(99));
    on_new_thread(start_without_a_context);
    WORKS(calls->cudaDeviceCanAccessPeer(&value, 0, 0));
    GIVES(0, value);
    GIVES(cudaErrorInvalidDevice, calls->cudaGetLastError());
    WORKS(calls->cudaGetLastError());
    GIVES(CUDA_ERROR_INVALID_DEVICE,
          calls->cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 99));
    WORKS(calls->cudaGetLastError());
    GIVES(cudaErrorPeerAccessUnsupported, calls->cudaDeviceEnablePeerAccess(0, 0));
    GIVES(cudaErrorInvalidDevice, calls->cudaDeviceEnablePeerAccess(99, 0));
    GIVES(cudaErrorPeerAccessNotEnabled, calls->cudaDeviceDisablePeerAccess(0));
}

static void events(void **state)
{
    (void)state;
    cudaEvent_t first = new_event();
    cudaEvent_t second = new_event();
    cudaEvent_t untimed = NULL;
    float milliseconds = -1;
    GIVES(cudaErrorInvalidValue, calls->cudaEventCreateWithFlags(&untimed, 64));
    WORKS(calls->cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
    WORKS(calls->cuEventQuery(first));
    WORKS(calls->cudaStreamWaitEvent(stream, first, 0));
    GIVES(CUDA_ERROR_INVALID_HANDLE, calls->cuEventElapsedTime(&milliseconds, first, second));
    GIVES(cudaErrorInvalidResourceHandle, calls->cudaEventRecord(NULL, stream));

    set_ints(b, 1, stream);
    WORKS(calls->cudaEventRecord(first, stream));
    WORKS(add_one(adder, a, b, 1, stream));
    WORKS(calls->cudaEventRecord(untimed, stream));
    WORKS(calls->cudaEventRecord(second, stream));
    WORKS(calls->cudaStreamWaitEvent(other, second, 0));
    GIVES(2, last_int(a, other));
    GIVES(CUDA_ERROR_INVALID_HANDLE, calls->cuEventElapsedTime(&milliseconds, first, untimed));
    WORKS(calls->cuEventElapsedTime(&milliseconds, first, second));
    GIVES(true, milliseconds > 0);

    cudaStream_t brief = new_stream();
    WORKS(add_one(adder, a, a, 1, brief));
    WORKS(calls->cudaEventRecord(first, brief));
    WORKS(calls->cudaStreamWaitEvent(other, first, 0));
    WORKS(calls->cudaEventDestroy(first));
    WORKS(calls->cudaStreamDestroy(brief));
    GIVES(3, last_int(a, other));
}

static void memory_and_copies(void **state)
{
    (void)state;
    void *memory = a;
    int host[INTS] = {0};
    WORKS(calls->cudaMalloc(&memory, 0));
    GIVES(true, memory == NULL);
    GIVES(cudaErrorMemoryAllocation, calls->cudaMalloc(&memory, (size_t)1 << 44));
    GIVES(cudaErrorInvalidValue, calls->cudaFree(a + 1));
    GIVES(cudaErrorInvalidValue, calls->cudaFreeHost(host));
    GIVES(cudaErrorInvalidValue, copy_ints(a + 1, host, stream));
    GIVES(cudaErrorInvalidValue, copy_ints(NULL, a, stream));
    WORKS(calls->cudaMemcpyAsync(NULL, NULL, 0, cudaMemcpyDefault, stream));
    GIVES(cudaErrorInvalidValue,
          calls->cudaMemcpyAsync(host, a, BYTES, cudaMemcpyDeviceToDevice, stream));
    GIVES(cudaErrorInvalidMemcpyDirection, calls->cudaMemcpyAsync(host, a, BYTES, 9, stream));
    GIVES(cudaErrorInvalidPitchValue,
          calls->cudaMemcpy2DAsync(a, 4, b, 8, 8, 2, cudaMemcpyDefault, stream));

    /* Pageable memory is done with when the call returns. */
    host[INTS - 1] = 5;
    WORKS(copy_ints(a, host, stream));
    host[INTS - 1] = 6;
    WORKS(copy_ints(host, a, stream));
    GIVES(5, host[INTS - 1]);

    struct cudaPointerAttributes found;
    int *pinned = new_pinned_ints();
    WORKS(calls->cudaPointerGetAttributes(&found, host));
    GIVES(cudaMemoryTypeUnregistered, found.type);
    GIVES(cudaInvalidDeviceId, found.device);
    WORKS(calls->cudaPointerGetAttributes(&found, pinned + 1));
    GIVES(true, found.type == cudaMemoryTypeHost && found.devicePointer == pinned + 1);
    WORKS(calls->cudaPointerGetAttributes(&found, a + 1));
    GIVES(true, found.type == cudaMemoryTypeDevice && !found.hostPointer && found.device == 0);
    WORKS(add_one(adder, pinned, a, 1, stream));
    WORKS(calls->cudaStreamSynchronize(stream));
    GIVES(6, pinned[INTS - 1]);
    WORKS(calls->cudaFreeHost(pinned));
}

static size_t range_bytes(CUdeviceptr address)
{
    size_t bytes = 0;
    WORKS(calls->cuPointerGetAttributes(1, (CUpointer_attribute[]){CU_POINTER_ATTRIBUTE_RANGE_SIZE},
                                        (void *[]){&bytes}, address));
    return bytes;
}

static void virtual_memory(void **state)
{
    (void)state;
    size_t page = page_bytes();
    CUdeviceptr range = 0;
    GIVES(CUDA_ERROR_INVALID_VALUE, calls->cuMemAddressReserve(&range, page + 4096, 0, 0, 0));
    WORKS(calls->cuMemAddressReserve(&range, 5 * page, 0, 0, 0));
    CUmemGenericAllocationHandle two = new_pages(0, 2 * page);
    CUmemGenericAllocationHandle one = new_pages(0, page);
    GIVES(CUDA_ERROR_INVALID_VALUE, calls->cuMemMap(range + 4096, page, 0, one, 0));
    GIVES(CUDA_ERROR_NOT_SUPPORTED, calls->cuMemMap(range, page, 0, two, 0));
    GIVES(CUDA_ERROR_INVALID_VALUE, grant(range, page, 0));
    WORKS(calls->cuMemMap(range, 2 * page, 0, two, 0));
    WORKS(calls->cuMemRelease(two));
    GIVES(CUDA_ERROR_INVALID_VALUE, calls->cuMemMap(range + page, page, 0, one, 0));
    GIVES(cudaErrorInvalidValue, copy_ints(pointer_at(range), a, stream));
    GIVES(CUDA_ERROR_INVALID_VALUE, grant(range, page, 0));
    WORKS(calls->cuMemMap(range + 2 * page, page, 0, one, 0));
    WORKS(grant(range, 3 * page, 0));
    GIVES(5, range_bytes(range + page) / page);
    GIVES(BYTES, range_bytes(address_of(a + 1)));

    /* Copies cross from one mapping to the next, and pages keep their bytes when they move. */
    set_ints(pointer_at(range + 2 * page - sizeof(int)), 9, stream);
    WORKS(calls->cuMemUnmap(range + 2 * page, page));
    WORKS(calls->cuMemMap(range + 4 * page, page, 0, one, 0));
    WORKS(grant(range + 4 * page, page, 0));
    int moved = 0;
    WORKS(calls->cudaMemcpyAsync(&moved, pointer_at(range + 4 * page), sizeof moved,
                                 cudaMemcpyDefault, stream));
    GIVES(9, moved);
    GIVES(cudaErrorInvalidValue, calls->cudaMemcpy2DAsync(a, 4, pointer_at(range), 4 * page, 4, 2,
                                                          cudaMemcpyDefault, stream));
    GIVES(CUDA_ERROR_INVALID_VALUE, calls->cuMemUnmap(range, page));
    GIVES(CUDA_ERROR_INVALID_VALUE, calls->cuMemAddressFree(range, 5 * page));
    WORKS(calls->cuMemUnmap(range, 2 * page));
    WORKS(calls->cuMemUnmap(range + 4 * page, page));
    WORKS(calls->cuMemRelease(one));
    GIVES(CUDA_ERROR_INVALID_VALUE, calls->cuMemAddressFree(range, page));
    WORKS(calls->cuMemAddressFree(range, 5 * page));
}

/* The driver may compile at any of these calls. */
static cudaError_t compile(const char *version, const char *target, const char *instruction)
{
    char ptx[200];
    snprintf(ptx, sizeof ptx,
             ".version %s\n.target %s\n.address_size 64\n.visible .entry k()\n{\n%s;\n}\n", version,
             target, instruction);
    cudaLibrary_t loaded = NULL;
    cudaKernel_t kernel = NULL;
    struct cudaFuncAttributes attributes;
    cudaError_t result = calls->cudaLibraryLoadData(&loaded, ptx, NULL, NULL, 0, NULL, NULL, 0);
    result = result ? result : calls->cudaLibraryGetKernel(&kernel, loaded, "k");
    result = result ? result : calls->cudaFuncGetAttributes(&attributes, kernel);
    if (loaded)
        calls->cudaLibraryUnload(loaded);
    return result;
}

static void libraries(void **state)
{
    (void)state;
    WORKS(compile("7.0", "sm_75", "ret"));
    GIVES(cudaErrorInvalidPtx, compile("7.0", "sm_75", "frobnicate"));
    GIVES(cudaErrorUnsupportedPtxVersion, compile("9.9", "sm_75", "ret"));
    GIVES(cudaErrorInvalidPtx, compile("8.8", "sm_121", "ret"));

    cudaKernel_t kernel = NULL;
    void *counter = NULL;
    size_t bytes = 0;
    int count = 0;
    GIVES(cudaErrorSymbolNotFound, calls->cudaLibraryGetKernel(&kernel, library, "absent"));
    GIVES(cudaErrorSymbolNotFound, calls->cudaLibraryGetGlobal(&counter, NULL, library, "absent"));
    WORKS(calls->cudaLibraryGetGlobal(&counter, &bytes, library, "counter"));
    WORKS(calls->cudaMemcpyAsync(&count, counter, bytes, cudaMemcpyDefault, stream));
    GIVES(7, count);
}

static cudaError_t count_threads(dim3 grid, dim3 block, size_t shared_bytes)
{
    return calls->cudaLaunchKernel(kernel_in(library, "count_threads"), grid, block, (void *[]){&a},
                                   shared_bytes, stream);
}

static void launch_limits(void **state)
{
    (void)state;
    const dim3 one = {1, 1, 1};
    const cudaError_t bad_shape =
        CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;
    cudaKernel_t kernel = kernel_in(library, "count_threads");
    GIVES(bad_shape, count_threads((dim3){0, 1, 1}, one, 0));
    GIVES(bad_shape, count_threads((dim3){1, 65536, 1}, one, 0));
    GIVES(bad_shape, count_threads(one, (dim3){1, 1, 65}, 0));
    GIVES(bad_shape, count_threads(one, (dim3){64, 32, 1}, 0));
    GIVES(cudaErrorInvalidValue, count_threads(one, (dim3){65, 1, 1}, 0));
    WORKS(count_threads(one, (dim3){64, 1, 1}, 48 * KIB));
    GIVES(cudaErrorInvalidValue, count_threads(one, one, 48 * KIB + 1));
    const enum cudaFuncAttribute limit = cudaFuncAttributeMaxDynamicSharedMemorySize;
    GIVES(cudaErrorInvalidValue, calls->cudaKernelSetAttributeForDevice(kernel, limit, 1 << 20, 0));
    WORKS(calls->cudaKernelSetAttributeForDevice(kernel, limit, 64 << 10, 0));
    WORKS(count_threads(one, one, 64 * KIB));
    GIVES(cudaErrorCooperativeLaunchTooLarge,
          calls->cudaLaunchCooperativeKernel(kernel, (dim3){1 << 20, 1, 1}, one, (void *[]){&a}, 0,
                                             stream));
    struct cudaFuncAttributes attributes;
    WORKS(calls->cudaFuncGetAttributes(&attributes, kernel));
    GIVES(64, attributes.maxThreadsPerBlock);
    GIVES(64 << 10, attributes.maxDynamicSharedSizeBytes);
    WORKS(calls->cudaStreamSynchronize(stream));
}

static void slices(void **state)
{
    (void)state;
    if (calls->missing_green_context_call)
        skip();
    CUdevResource whole;
    CUdevResource parts[2];
    CUdevResource rest;
    unsigned count = 2;
    WORKS(calls->cuDeviceGetDevResource(0, &whole, CU_DEV_RESOURCE_TYPE_SM));
    WORKS(calls->cuDevSmResourceSplitByCount(parts, &count, &whole, &rest, 0, 7));
    GIVES(2, count);
    GIVES(8, parts[1].sm.smCount);
    GIVES(whole.sm.smCount - 16, rest.sm.smCount);
    GIVES(CUDA_ERROR_INVALID_RESOURCE_CONFIGURATION,
          calls->cuDevSmResourceSplitByCount(NULL, &count, &rest, NULL, 0, 8));

    CUdevResourceDesc description = NULL;
    CUgreenCtx green = NULL;
    CUstream slice = NULL;
    WORKS(calls->cuDevResourceGenerateDesc(&description, parts, 2));
    WORKS(calls->cuGreenCtxCreate(&green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM));
    GIVES(CUDA_ERROR_INVALID_VALUE, calls->cuGreenCtxStreamCreate(&slice, green, 0, 0));
    WORKS(calls->cuGreenCtxStreamCreate(&slice, green, CU_STREAM_NON_BLOCKING, 0));
    set_ints(a, 1, slice);
    WORKS(add_one(adder, a, a, 1, slice));
    WORKS(calls->cudaEventRecord(new_event(), slice));
    GIVES(2, last_int(a, slice));
    WORKS(calls->cudaStreamDestroy(slice));
    WORKS(calls->cuGreenCtxDestroy(green));
}

static void a_graph_runs_at_each_launch(void **state)
{
    (void)state;
    if (calls->missing_graph_call)
        skip();
    set_ints(a, 0, stream);
    CUgraphExec graph = add_two(adder, a, b, a, true);
    GIVES(0, last_int(a, stream));
    WORKS(calls->cuGraphLaunch(graph, stream));
    WORKS(calls->cuGraphLaunch(graph, other));
    WORKS(calls->cuGraphExecDestroy(graph));
    GIVES(4, last_int(a, other));
}

static void a_fault_is_sticky(void **state)
{
    (void)state;
    cudaEvent_t event = new_event();
    void *memory = NULL;
    int count = 0;
    WORKS(calls->cudaEventRecord(event, stream));
    WORKS(add_one(adder, a, NULL, 1, stream));
    GIVES(cudaErrorIllegalAddress, calls->cudaStreamSynchronize(stream));
    GIVES(cudaErrorIllegalAddress, calls->cudaGetLastError());
    WORKS(calls->cudaGetLastError());
    GIVES(cudaErrorIllegalAddress, calls->cudaStreamSynchronize(other));
    GIVES(cudaErrorIllegalAddress, calls->cudaMalloc(&memory, BYTES));
    GIVES(cudaErrorIllegalAddress, add_one(adder, a, b, 1, other));
    GIVES(CUDA_ERROR_ILLEGAL_ADDRESS, calls->cuEventQuery(event));
    GIVES(cudaErrorIllegalAddress, calls->cudaEventDestroy(event));
    GIVES(cudaErrorIllegalAddress, calls->cudaFree(a));
    WORKS(calls->cudaGetDeviceCount(&count));
    WORKS(calls->cudaSetDevice(0));
}

int main(void)
{
    find_calls();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(devices_and_the_last_error, tear_down),
        cmocka_unit_test_teardown(events, tear_down),
        cmocka_unit_test_teardown(memory_and_copies, tear_down),
        cmocka_unit_test_teardown(virtual_memory, tear_down),
        cmocka_unit_test_teardown(libraries, tear_down),
        cmocka_unit_test_teardown(launch_limits, tear_down),
        cmocka_unit_test_teardown(slices, tear_down),
        cmocka_unit_test_teardown(a_graph_runs_at_each_launch, tear_down),
        cmocka_unit_test_teardown(a_fault_is_sticky, tear_down),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
