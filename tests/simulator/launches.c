#include "simulator/launches.h"

#include "simulator/kept_message.h"
#include "simulator/libraries.h"
#include "simulator/streams.h"
#include "simulator/traffic.h"

#include "base/numbers.h"

#include <string.h>

typedef struct kernel_work {
    work work;
    const void *kernel; /* a handle, since the library may be gone by then */
    interpreter_kernel *code;
    dim3 grid, block;
    uint32_t shared_bytes;
    unsigned char parameters[];
} kernel_work;

typedef struct running_kernel {
    traffic flow;
    region *recent[INTERPRETER_ATOMIC + 1];
    bool left_memory;
} running_kernel;

static bool holds(const region *used, const interpreter_access *access)
{
    return used && access->address >= used->start &&
           access->address - used->start + access->bytes <= used->bytes;
}

static cleave_status find_region(running_kernel *running, const interpreter_access *access)
{
    const work *item = running->flow.work;
    region *used = region_at(access->address);
    running->left_memory = true;
    if (!holds(used, access))
        return FAIL(CLEAVE_ERROR_KERNEL, "there is no memory at %p", pointer_at(access->address));
    if (!region_allows(used, item->gpu, access->kind != INTERPRETER_READ)) {
        violation(CLEAVE_SIM_NO_ACCESS, "%s on GPU %d uses %p of GPU %d without %s", item->label,
                  item->gpu, pointer_at(access->address), used->backing->gpu,
                  used->kind == REGION_MAPPED ? "a grant from cuMemSetAccess" : "peer access");
        return FAIL(CLEAVE_ERROR_KERNEL, "it may not use %p", pointer_at(access->address));
    }
    running->left_memory = false;
    running->recent[access->kind] = used;
    return CLEAVE_OK;
}

/* The window is no wider than the access, so that every byte is seen. */
static cleave_status allow(void *user, const interpreter_access *access, interpreter_window *window)
{
    running_kernel *running = user;
    if (!holds(running->recent[access->kind], access))
        TRY(find_region(running, access));
    traffic_touch(&running->flow, running->recent[access->kind], access->address, access->bytes,
                  access->kind);
    *window = (interpreter_window){access->address, access->address + access->bytes};
    return running->flow.hangs ? FAIL(CLEAVE_ERROR_KERNEL, "the link hangs") : CLEAVE_OK;
}

/* cleave's own kernels are left out, so that a machine can name a step of the program. */
static outcome planned_fault(const work *item)
{
    if (strncmp(item->label, "cleave_", strlen("cleave_")) == 0)
        return 0;
    const machine_gpu *card = &world.machine.gpus[item->gpu];
    int ordinal = ++world.run.gpus[item->gpu].kernels_run;
    return ordinal == card->timeout_at ? cudaErrorLaunchTimeout
           : ordinal == card->fault_at ? cudaErrorIllegalAddress
                                       : 0;
}

static outcome fault_in(const running_kernel *running, const char *message)
{
    fprintf(stderr, "simulator: %s faulted on GPU %d: %s\n", running->flow.work->label,
            running->flow.work->gpu, message);
    return running->left_memory || strstr(message, "outside") ? cudaErrorIllegalAddress
           : strstr(message, "misaligned")                    ? cudaErrorMisalignedAddress
           : strstr(message, "assert")                        ? cudaErrorAssert
                                                              : cudaErrorLaunchFailure;
}

static work_result run_kernel(const work *self)
{
    KEEP_MESSAGE();
    const kernel_work *launch = (const kernel_work *)self;
    library_kernel *kernel = object_peek(OBJECT_KERNEL, launch->kernel);
    if (!kernel) {
        violation(CLEAVE_SIM_IN_USE, "%s is to run, but its library is unloaded", self->label);
        return (work_result){.fault = cudaErrorIllegalInstruction};
    }
    order_advance(&kernel->library->launches, self->queue, self->tick);
    outcome planned = planned_fault(self);
    if (planned)
        return (work_result){.fault = planned};

    running_kernel running = {.flow.work = self};
    cleave_status status = interpreter_run(
        launch->code,
        &(interpreter_launch){
            .grid = {launch->grid.x, launch->grid.y, launch->grid.z},
            .block = {launch->block.x, launch->block.y, launch->block.z},
            .dynamic_shared_bytes = launch->shared_bytes,
            .parameters = launch->parameters,
            .parameter_bytes = kernel->source->param_bytes,
            .guard = {allow, &running},
            .heap_bytes = (uint32_t)min_u64(
                UINT32_MAX, world.run.gpus[self->gpu].limits[cudaLimitMallocHeapSize])});
    work_result result = traffic_end(&running.flow);
    if (status != CLEAVE_OK && !result.hangs)
        result.fault = fault_in(&running, error_message());
    return result;
}

static bool fits(dim3 size, uint32_t x, uint32_t y, uint32_t z)
{
    return size.x - 1 < x && size.y - 1 < y && size.z - 1 < z;
}

static uint64_t volume(dim3 size)
{
    return (uint64_t)size.x * size.y * size.z;
}

static outcome check_shape(const compiled_kernel *compiled, dim3 grid, dim3 block,
                           size_t shared_bytes)
{
    const ptx_function *function = compiled->kernel->source;
    const uint32_t *needed = function->required_threads;
    REQUIRE(fits(grid, INT32_MAX, 65535, 65535) && fits(block, 1024, 1024, 64) &&
                volume(block) <= 1024,
            CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration);
    REQUIRE(!needed[0] || (needed[0] == block.x && needed[1] == block.y && needed[2] == block.z),
            cudaErrorInvalidValue);
    REQUIRE(volume(block) <= (uint64_t)compiled->attributes.maxThreadsPerBlock,
            function->max_threads[0] ? cudaErrorInvalidValue : cudaErrorLaunchOutOfResources);
    REQUIRE(shared_bytes <= (size_t)compiled->attributes.maxDynamicSharedSizeBytes,
            cudaErrorInvalidValue);
    return 0;
}

outcome kernel_work_create(const kernel_request *request, int gpu, int sms, work **made)
{
    compiled_kernel compiled;
    PASS(kernel_compile(request->handle, gpu, &compiled));
    PASS(check_shape(&compiled, request->grid, request->block, request->shared_bytes));
    REQUIRE(compiled.code, cudaErrorNotSupported);
    int resident =
        resident_blocks(&compiled, gpu, (int)volume(request->block), request->shared_bytes);
    REQUIRE(!request->is_cooperative || volume(request->grid) <= (uint64_t)resident * (uint64_t)sms,
            cudaErrorCooperativeLaunchTooLarge);
    const ptx_function *function = compiled.kernel->source;
    REQUIRE(request->arguments || !function->param_count, cudaErrorInvalidValue);

    kernel_work *item =
        work_create(sizeof *item + function->param_bytes, run_kernel, function->name);
    item->work.gpu = gpu;
    item->work.sms = sms;
    item->kernel = request->handle;
    item->code = compiled.code;
    item->grid = request->grid;
    item->block = request->block;
    item->shared_bytes = (uint32_t)request->shared_bytes;
    for (uint32_t i = 0; i < function->param_count; i++)
        memcpy(item->parameters + function->params[i].offset, request->arguments[i],
               function->params[i].size);
    *made = &item->work;
    return 0;
}

static outcome launch(const void *handle, dim3 grid, dim3 block, void **arguments,
                      size_t shared_bytes, cudaStream_t stream_handle, bool is_cooperative)
{
    stream *on = NULL;
    PASS(stream_find(stream_handle, &on));
    if (on->gpu != current_gpu()) {
        violation(CLEAVE_SIM_WRONG_DEVICE,
                  "a kernel was launched on a stream of GPU %d while GPU %d was current", on->gpu,
                  current_gpu());
        return refuse(cudaErrorInvalidResourceHandle);
    }
    work *item = NULL;
    PASS(kernel_work_create(
        &(kernel_request){handle, grid, block, arguments, shared_bytes, is_cooperative}, on->gpu,
        on->sms, &item));
    stream_submit(on, item);
    return 0;
}

cudaError_t sim_cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                 size_t shared_bytes, cudaStream_t on)
{
    ENTER(CALL_IN_CONTEXT, cudaErrorLaunchOutOfResources);
    return launch(kernel, grid, block, arguments, shared_bytes, on, false);
}

cudaError_t sim_cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block,
                                            void **arguments, size_t shared_bytes, cudaStream_t on)
{
    ENTER(CALL_IN_CONTEXT, cudaErrorLaunchOutOfResources);
    return launch(kernel, grid, block, arguments, shared_bytes, on, true);
}

/* A kernel that can tell that it is in a cluster is beyond the interpreter, and is refused. */
cudaError_t sim_cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *kernel,
                                    void **arguments)
{
    ENTER(CALL_IN_CONTEXT, cudaErrorLaunchOutOfResources);
    bool is_cooperative = false;
    dim3 grid = config->gridDim;
    for (unsigned i = 0; i < config->numAttrs; i++) {
        const cudaLaunchAttributeValue *value = &config->attrs[i].val;
        if (config->attrs[i].id == cudaLaunchAttributeCooperative)
            is_cooperative = value->cooperative;
        if (config->attrs[i].id != cudaLaunchAttributeClusterDimension)
            continue;
        dim3 size = {value->clusterDim.x, value->clusterDim.y, value->clusterDim.z};
        REQUIRE(world.machine.gpus[current_gpu()].capability >= 90 && fits(size, 16, 16, 16) &&
                    grid.x % size.x == 0 && grid.y % size.y == 0 && grid.z % size.z == 0,
                cudaErrorInvalidClusterSize);
    }
    return launch(kernel, grid, config->blockDim, arguments, config->dynamicSmemBytes,
                  config->stream, is_cooperative);
}
