/* Primary contexts, and which is current. The runtime's current device is that of the context. */
#include "simulator/world.h"

outcome gpu_of_ordinal(int ordinal, int *gpu)
{
    REQUIRE(ordinal >= 0 && ordinal < world.run.visible_count, cudaErrorInvalidDevice);
    *gpu = world.run.visible[ordinal];
    return 0;
}

int current_gpu(void)
{
    const thread_state *thread = this_thread();
    return thread->depth ? thread->contexts[thread->depth - 1] : HOST;
}

CUcontext context_of(int gpu)
{
    return gpu == HOST ? NULL : (CUcontext)&world.run.gpus[gpu];
}

outcome context_retain(int gpu)
{
    const machine_gpu *card = &world.machine.gpus[gpu];
    REQUIRE(card->mode != MODE_PROHIBITED && !(card->mode == MODE_EXCLUSIVE && card->taken),
            cudaErrorDevicesUnavailable);
    REQUIRE(card->used < card->memory, cudaErrorMemoryAllocation);
    world.run.gpus[gpu].retained++;
    return 0;
}

void context_release(int gpu)
{
    world.run.gpus[gpu].retained--;
}

static outcome make_current(int gpu)
{
    if (!world.run.gpus[gpu].runtime_retained)
        PASS(context_retain(gpu));
    world.run.gpus[gpu].runtime_retained = true;
    thread_state *thread = this_thread();
    thread->depth += thread->depth == 0;
    thread->contexts[thread->depth - 1] = gpu;
    return 0;
}

outcome ensure_context(void)
{
    return make_current(current_gpu() == HOST ? world.run.visible[0] : current_gpu());
}

cudaError_t sim_cudaSetDevice(int ordinal)
{
    ENTER(CALL_PLAIN, cudaErrorDevicesUnavailable);
    int gpu = 0;
    PASS(gpu_of_ordinal(ordinal, &gpu));
    return make_current(gpu);
}

CUresult sim_cuCtxGetCurrent(CUcontext *context)
{
    ENTER(CALL_PLAIN, CUDA_ERROR_DEINITIALIZED);
    *context = context_of(current_gpu());
    return CUDA_SUCCESS;
}

CUresult sim_cuCtxGetDevice(CUdevice *ordinal)
{
    ENTER(CALL_PLAIN, CUDA_ERROR_DEINITIALIZED);
    REQUIRE(current_gpu() != HOST, CUDA_ERROR_INVALID_CONTEXT);
    *ordinal = world.run.gpus[current_gpu()].ordinal;
    return CUDA_SUCCESS;
}

CUresult sim_cuCtxPushCurrent(CUcontext context)
{
    ENTER(CALL_PLAIN, CUDA_ERROR_DEINITIALIZED);
    int gpu = world.machine.gpu_count - 1;
    while (gpu >= 0 && context_of(gpu) != context)
        gpu--;
    thread_state *thread = this_thread();
    REQUIRE(context && thread->depth < CONTEXT_STACK_DEPTH, CUDA_ERROR_INVALID_VALUE);
    REQUIRE(gpu >= 0 && world.run.gpus[gpu].retained, CUDA_ERROR_INVALID_CONTEXT);
    thread->contexts[thread->depth++] = gpu;
    return CUDA_SUCCESS;
}

CUresult sim_cuCtxPopCurrent(CUcontext *context)
{
    ENTER(CALL_PLAIN, 0);
    REQUIRE(current_gpu() != HOST, CUDA_ERROR_INVALID_CONTEXT);
    if (context)
        *context = context_of(current_gpu());
    this_thread()->depth--;
    return CUDA_SUCCESS;
}

CUresult sim_cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice ordinal)
{
    ENTER(CALL_PLAIN, CUDA_ERROR_OUT_OF_MEMORY);
    int gpu = 0;
    PASS(gpu_of_ordinal(ordinal, &gpu));
    PASS(context_retain(gpu));
    *context = context_of(gpu);
    return CUDA_SUCCESS;
}

CUresult sim_cuDevicePrimaryCtxRelease(CUdevice ordinal)
{
    ENTER(CALL_PLAIN, 0);
    int gpu = 0;
    PASS(gpu_of_ordinal(ordinal, &gpu));
    const gpu_state *state = &world.run.gpus[gpu];
    REQUIRE(state->retained > state->runtime_retained, CUDA_ERROR_INVALID_CONTEXT);
    context_release(gpu);
    return CUDA_SUCCESS;
}
