#include "simulator/checks/bench.h"

#include "base/numbers.h"
#include "check_kernels_ptx.h"

const cuda_table *calls;

static int wrong_results;

void note_result(int found, int wanted, const char *call, int line)
{
    if (found == wanted)
        return;
    print_error("line %d: %s gave %d, not %d\n", line, call, found, wanted);
    wrong_results++;
}

int results_were_right(void **state)
{
    (void)state;
    int wrong = wrong_results;
    wrong_results = 0;
    return wrong ? -1 : 0;
}

cudaStream_t new_stream(void)
{
    cudaStream_t stream = NULL;
    WORKS(calls->cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, 0));
    return stream;
}

cudaEvent_t new_event(void)
{
    cudaEvent_t event = NULL;
    WORKS(calls->cudaEventCreateWithFlags(&event, cudaEventDefault));
    return event;
}

int *new_device_ints(void)
{
    void *memory = NULL;
    WORKS(calls->cudaMalloc(&memory, BYTES));
    return memory;
}

int *new_pinned_ints(void)
{
    void *memory = NULL;
    WORKS(calls->cudaHostAlloc(&memory, BYTES, cudaHostAllocDefault));
    return memory;
}

cudaLibrary_t load_kernels(void)
{
    cudaLibrary_t library = NULL;
    WORKS(calls->cudaLibraryLoadData(&library, check_kernels_ptx, NULL, NULL, 0, NULL, NULL, 0));
    return library;
}

cudaKernel_t kernel_in(cudaLibrary_t library, const char *name)
{
    cudaKernel_t kernel = NULL;
    WORKS(calls->cudaLibraryGetKernel(&kernel, library, name));
    return kernel;
}

static CUmemAllocationProp pages_of(int device)
{
    return (CUmemAllocationProp){.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                 .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = device}};
}

size_t page_bytes(void)
{
    size_t bytes = 0;
    CUmemAllocationProp pages = pages_of(0);
    WORKS(calls->cuMemGetAllocationGranularity(&bytes, &pages, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
    return bytes;
}

CUmemGenericAllocationHandle new_pages(int device, size_t bytes)
{
    CUmemGenericAllocationHandle handle = 0;
    CUmemAllocationProp pages = pages_of(device);
    WORKS(calls->cuMemCreate(&handle, bytes, &pages, 0));
    return handle;
}

CUresult grant(CUdeviceptr address, size_t bytes, int device)
{
    CUmemAccessDesc access = {pages_of(device).location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    return calls->cuMemSetAccess(address, bytes, &access, 1);
}

int *new_mapped_ints(int device)
{
    CUdeviceptr address = 0;
    size_t page = page_bytes();
    CUmemGenericAllocationHandle handle = new_pages(device, page);
    WORKS(calls->cuMemAddressReserve(&address, page, 0, 0, 0));
    WORKS(calls->cuMemMap(address, page, 0, handle, 0));
    WORKS(calls->cuMemRelease(handle));
    WORKS(grant(address, page, device));
    return pointer_at(address);
}

cudaError_t copy_ints(void *to, const void *from, cudaStream_t stream)
{
    return calls->cudaMemcpyAsync(to, from, BYTES, cudaMemcpyDefault, stream);
}

cudaError_t add_one(cudaKernel_t kernel, int *to, const int *from, int stride, cudaStream_t stream)
{
    void *arguments[] = {&to, &from, &stride};
    return calls->cudaLaunchKernel(kernel, (dim3){1, 1, 1}, (dim3){INTS / (unsigned)stride, 1, 1},
                                   arguments, 0, stream);
}

static CUgraphNode add_one_node(CUgraph graph, cudaKernel_t kernel, void *to, const void *from,
                                const CUgraphNode *after)
{
    CUgraphNode node = NULL;
    CUDA_KERNEL_NODE_PARAMS launch = {.gridDimX = 1,
                                      .gridDimY = 1,
                                      .gridDimZ = 1,
                                      .blockDimX = INTS,
                                      .blockDimY = 1,
                                      .blockDimZ = 1,
                                      .kernelParams = (void *[]){&to, &from, &(int){1}},
                                      .kern = (CUkernel)kernel};
    WORKS(calls->cuCtxGetCurrent(&launch.ctx));
    WORKS(calls->cuGraphAddKernelNode(&node, graph, after, after != NULL, &launch));
    return node;
}

CUgraphExec add_two(cudaKernel_t kernel, int *to, int *between, const int *from, bool has_edge)
{
    CUgraph graph = NULL;
    CUgraphExec runnable = NULL;
    WORKS(calls->cuGraphCreate(&graph, 0));
    CUgraphNode first = add_one_node(graph, kernel, between, from, NULL);
    add_one_node(graph, kernel, to, between, has_edge ? &first : NULL);
    WORKS(calls->cuGraphInstantiateWithFlags(&runnable, graph, 0));
    WORKS(calls->cuGraphDestroy(graph));
    return runnable;
}

void set_ints(int *device, int value, cudaStream_t stream)
{
    int values[INTS];
    for (int i = 0; i < INTS; i++)
        values[i] = value;
    WORKS(copy_ints(device, values, stream));
    WORKS(calls->cudaStreamSynchronize(stream));
}

int last_int(const int *device, cudaStream_t stream)
{
    int values[INTS] = {0};
    WORKS(copy_ints(values, device, stream));
    WORKS(calls->cudaStreamSynchronize(stream));
    return values[INTS - 1];
}
