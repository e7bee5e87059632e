/* Every form of launch. What one GPU would refuse gets CUDA's code; the rest goes to cleave. */
#include "cudart/context.h"
#include "cudart/registry.h"

#include <string.h>

typedef struct launch_request {
    cleave_launch_desc desc;
    cudaStream_t stream;
    bool is_cooperative;
} launch_request;

/* A launch's arguments are worked out between its push and its pop, and may launch too. */
enum {
    NESTED_LAUNCHES = 64
};

typedef struct configuration {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
} configuration;

static _Thread_local configuration pushed[NESTED_LAUNCHES];
static _Thread_local unsigned pushed_count;

/* What nvcc's code calls, and declares for itself. */
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream);
cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                       cudaStream_t *stream);
cudaError_t __cudaGetKernel(cudaKernel_t *kernel, void *function);

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream)
{
    /* An argument that throws leaves its entry behind, so the oldest are simply overwritten. */
    pushed[pushed_count++ % NESTED_LAUNCHES] = (configuration){grid, block, shared_bytes, stream};
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                       cudaStream_t *stream)
{
    if (pushed_count == 0)
        return noted(cudaErrorMissingConfiguration);
    const configuration *top = &pushed[--pushed_count % NESTED_LAUNCHES];
    *grid = top->grid;
    *block = top->block;
    *shared_bytes = top->shared_bytes;
    *stream = top->stream;
    return cudaSuccess;
}

/* The program keeps the handle for good, so it must outlast a reset. */
cudaError_t __cudaGetKernel(cudaKernel_t *kernel, void *function)
{
    *kernel = function;
    return cudaSuccess;
}

static uint64_t volume(const uint32_t size[3])
{
    return (uint64_t)size[0] * size[1] * size[2];
}

static bool fits(const uint32_t size[3], uint32_t x, uint32_t y, uint32_t z)
{
    return size[0] - 1 < x && size[1] - 1 < y && size[2] - 1 < z;
}

static cudaError_t check_shape(const loaded_kernel *kernel, const cleave_launch_desc *desc)
{
    const cleave_needs_info *needs = &kernel->needs;
    if (!fits(desc->grid, INT32_MAX, 65535, 65535) || !fits(desc->block, 1024, 1024, 64) ||
        volume(desc->block) > 1024)
        return standin_major >= 13 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;
    if (needs->required_block[0] &&
        memcmp(needs->required_block, desc->block, sizeof desc->block) != 0)
        return cudaErrorInvalidValue;
    if (needs->bound_threads && volume(desc->block) > needs->bound_threads)
        return cudaErrorInvalidValue;
    if (desc->shared_bytes > (uint64_t)kernel->dynamic_shared_bytes)
        return cudaErrorInvalidValue;
    return desc->raw_args || !kernel->parameter_count ? cudaSuccess : cudaErrorInvalidValue;
}

/* Splitting adds registers to a kernel, so with several partitions it may be to blame. That launch
 * is left to be refused by cleave, which stops the program. */
static cudaError_t check_registers(const loaded_kernel *kernel, const cleave_launch_desc *desc)
{
    cleave_context *context = NULL;
    bool is_refused = volume(desc->block) > kernel->needs.block_threads &&
                      standin_enter(&context) == cudaSuccess &&
                      cleave_context_partition_count(context) == 1;
    return is_refused ? cudaErrorLaunchOutOfResources : cudaSuccess;
}

static cudaError_t choose_cluster(const loaded_kernel *kernel, cleave_launch_desc *desc)
{
    uint32_t *cluster = desc->cluster;
    uint32_t required[3] = {(uint32_t)kernel->cluster[0], (uint32_t)kernel->cluster[1],
                            (uint32_t)kernel->cluster[2]};
    if (!cluster[0] && !cluster[1] && !cluster[2]) {
        if (!volume(required))
            return cudaSuccess;
        memcpy(cluster, required, sizeof required);
    }
    uint32_t most = PORTABLE_CLUSTER_BLOCKS * (kernel->allows_large_clusters ? 2 : 1);
    if (!fits(cluster, most, most, most) || volume(cluster) > most ||
        (volume(required) && memcmp(cluster, required, sizeof required) != 0))
        return cudaErrorInvalidClusterSize;
    for (int axis = 0; axis < 3; axis++)
        if (desc->grid[axis] % cluster[axis])
            return cudaErrorInvalidClusterSize;
    /* Without clusters, a launch has clusters of one block anyway. */
    const cleave_hardware_info *hardware = NULL;
    if (volume(cluster) == 1 && !standin_hardware(&hardware) && hardware->architecture < 90)
        memset(cluster, 0, sizeof desc->cluster);
    return cudaSuccess;
}

static cudaError_t check_residency(const loaded_kernel *kernel, const cleave_launch_desc *desc)
{
    const cleave_hardware_info *hardware = NULL;
    uint32_t each = 0;
    cudaError_t error = standin_hardware(&hardware);
    if (!error)
        error = standin_code(cleave_kernel_occupancy(kernel->kernel, (uint32_t)volume(desc->block),
                                                     desc->shared_bytes, &each));
    if (error || volume(desc->grid) <= (uint64_t)each * hardware->multiprocessors)
        return error;
    if (!hardware->kilohertz)
        standin_stop(
            CAUSE_BEYOND_DEVICES,
            "a cooperative launch has several blocks, but a CPU device runs one at a time");
    return cudaErrorCooperativeLaunchTooLarge;
}

static cudaError_t launch(const void *function, launch_request *request)
{
    loaded_kernel *kernel = NULL;
    cleave_launch_desc *desc = &request->desc;
    cudaError_t error = registry_kernel(function, &kernel);
    if (!error)
        error = standin_check_stream(request->stream);
    if (!error)
        error = check_shape(kernel, desc);
    if (!error)
        error = check_registers(kernel, desc);
    if (!error)
        error = choose_cluster(kernel, desc);
    if (!error && request->is_cooperative)
        error = check_residency(kernel, desc);
    if (error)
        return error;

    cleave_launch_report report;
    desc->report = &report;
    cleave_status status = cleave_launch(kernel->kernel, desc);
    desc->report = NULL;
    if (status == CLEAVE_OK)
        report_note_launch(kernel->tally, &report);
    /* One GPU would have taken it, and few programs check a launch. */
    if (status == CLEAVE_ERROR_ARGUMENT || status == CLEAVE_ERROR_NOT_FOUND)
        standin_stop(CAUSE_BEYOND_DEVICES, cleave_error_message());
    return standin_code(status);
}

static launch_request request_for(dim3 grid, dim3 block, void **args, size_t shared_bytes,
                                  cudaStream_t stream)
{
    return (launch_request){.desc = {.grid = {grid.x, grid.y, grid.z},
                                     .block = {block.x, block.y, block.z},
                                     .shared_bytes = shared_bytes,
                                     .raw_args = args,
                                     .allows_stray_pointers = true},
                            .stream = stream};
}

cudaError_t cudaLaunchKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                             size_t sharedMem, cudaStream_t stream)
{
    launch_request request = request_for(gridDim, blockDim, args, sharedMem, stream);
    return noted(launch(func, &request));
}
ALSO_AS(cudaLaunchKernel, _ptsz);
__typeof__(cudaLaunchKernel) __cudaLaunchKernel __attribute__((alias("cudaLaunchKernel")));
__typeof__(cudaLaunchKernel) __cudaLaunchKernel_ptsz __attribute__((alias("cudaLaunchKernel")));

cudaError_t cudaLaunchCooperativeKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                                        size_t sharedMem, cudaStream_t stream)
{
    launch_request request = request_for(gridDim, blockDim, args, sharedMem, stream);
    request.is_cooperative = true;
    return noted(launch(func, &request));
}
ALSO_AS(cudaLaunchCooperativeKernel, _ptsz);

/* The other attributes are hints, or allow an overlap that nothing may rely on. */
static void read_attribute(const cudaLaunchAttribute *attribute, launch_request *request)
{
    const cudaLaunchAttributeValue *value = &attribute->val;
    if (attribute->id == cudaLaunchAttributeCooperative)
        request->is_cooperative = value->cooperative != 0;
    if (attribute->id == cudaLaunchAttributeClusterDimension) {
        request->desc.cluster[0] = value->clusterDim.x;
        request->desc.cluster[1] = value->clusterDim.y;
        request->desc.cluster[2] = value->clusterDim.z;
    }
}

/* These events may come as late as the kernel's end. */
static cudaError_t record_event(const cudaLaunchAttribute *attribute, cudaStream_t stream)
{
    if (attribute->id == cudaLaunchAttributeProgrammaticEvent)
        return cudaEventRecord(attribute->val.programmaticEvent.event, stream);
    if (attribute->id == cudaLaunchAttributeLaunchCompletionEvent)
        return cudaEventRecord(attribute->val.launchCompletionEvent.event, stream);
    return cudaSuccess;
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *func, void **args)
{
    if (!config || (config->numAttrs && !config->attrs))
        return noted(cudaErrorInvalidValue);
    launch_request request = request_for(config->gridDim, config->blockDim, args,
                                         config->dynamicSmemBytes, config->stream);
    for (unsigned i = 0; i < config->numAttrs; i++)
        read_attribute(&config->attrs[i], &request);
    cudaError_t error = launch(func, &request);
    for (unsigned i = 0; !error && i < config->numAttrs; i++)
        error = record_event(&config->attrs[i], config->stream);
    return noted(error);
}
ALSO_AS(cudaLaunchKernelExC, _ptsz);
