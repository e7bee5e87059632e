/* The forms of cudaMemset. */
#include "cudart/blocks.h"
#include "cudart/order.h"

static cudaError_t fill(struct cudaPitchedPtr memory, int value, struct cudaExtent extent,
                        cudaStream_t stream, bool is_async)
{
    cleave_context *context = NULL;
    CHECK(order_enter_on(stream, &context));
    if (!extent.width || !extent.height || !extent.depth)
        return cudaSuccess;
    enum cudaMemoryType type = memory_type_at(context, memory.ptr);
    bool has_planes = extent.depth > 1;
    bool has_rows = has_planes || extent.height > 1;
    DEMAND(type != cudaMemoryTypeUnregistered && (!has_rows || extent.width <= memory.pitch) &&
               (!has_planes || extent.height <= memory.ysize),
           cudaErrorInvalidValue);
    CHECK(standin_code(cleave_memory_fill(
        context, &(cleave_memory_desc){.to = {memory.ptr, has_rows ? memory.pitch : 0,
                                              has_planes ? memory.pitch * memory.ysize : 0},
                                       .size = {extent.width, extent.height, extent.depth},
                                       .value = (uint8_t)value,
                                       .deferred = true})));
    /* Only on pinned memory does CUDA's plain form wait. */
    bool waits = !is_async && type == cudaMemoryTypeHost;
    return noted(waits ? standin_code(cleave_context_wait(context)) : cudaSuccess);
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr pitchedDevPtr, int value, struct cudaExtent extent)
{
    return fill(pitchedDevPtr, value, extent, NULL, false);
}
ALSO_AS(cudaMemset3D, _ptds);

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr pitchedDevPtr, int value,
                              struct cudaExtent extent, cudaStream_t stream)
{
    return fill(pitchedDevPtr, value, extent, stream, true);
}
ALSO_AS(cudaMemset3DAsync, _ptsz);

cudaError_t cudaMemset2D(void *devPtr, size_t pitch, int value, size_t width, size_t height)
{
    return fill((struct cudaPitchedPtr){.ptr = devPtr, .pitch = pitch}, value,
                (struct cudaExtent){width, height, 1}, NULL, false);
}
ALSO_AS(cudaMemset2D, _ptds);

cudaError_t cudaMemset2DAsync(void *devPtr, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream)
{
    return fill((struct cudaPitchedPtr){.ptr = devPtr, .pitch = pitch}, value,
                (struct cudaExtent){width, height, 1}, stream, true);
}
ALSO_AS(cudaMemset2DAsync, _ptsz);

cudaError_t cudaMemset(void *devPtr, int value, size_t count)
{
    return cudaMemset2D(devPtr, count, value, count, 1);
}
ALSO_AS(cudaMemset, _ptds);

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream)
{
    return cudaMemset2DAsync(devPtr, count, value, count, 1, stream);
}
ALSO_AS(cudaMemsetAsync, _ptsz);
