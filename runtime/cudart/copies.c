/* The forms of cudaMemcpy. */
#include "cudart/copies.h"

#include "cudart/blocks.h"

cudaError_t copy_box(cleave_memory_desc box, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    cleave_context *context = NULL;
    CHECK(order_enter_on(stream, &context));
    if (!box.size[0] || !box.size[1] || !box.size[2])
        return cudaSuccess;
    DEMAND((unsigned)kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
    /* The addresses decide the direction. The kind can only show that one is not what it should
     * be. */
    enum cudaMemoryType to = memory_type_at(context, box.to.address);
    enum cudaMemoryType from = memory_type_at(context, box.from.address);
    bool on_device = kind == cudaMemcpyDeviceToDevice;
    DEMAND(to != cudaMemoryTypeUnregistered || !(on_device || kind == cudaMemcpyHostToDevice),
           cudaErrorInvalidValue);
    DEMAND(from != cudaMemoryTypeUnregistered || !(on_device || kind == cudaMemcpyDeviceToHost),
           cudaErrorInvalidValue);

    /* Where CUDA's copy ends before the call returns, so has all the work before it. */
    bool waits = box.deferred ? to == cudaMemoryTypeUnregistered
                              : to != cudaMemoryTypeDevice || from != cudaMemoryTypeDevice;
    box.deferred = true;
    CHECK(standin_code(cleave_memory_copy(context, &box)));
    return noted(waits ? standin_code(cleave_context_wait(context)) : cudaSuccess);
}

static cleave_memory_desc run_of(void *to, const void *from, size_t bytes, bool is_async)
{
    return (cleave_memory_desc){
        .to.address = to, .from.address = from, .size = {bytes, 1, 1}, .deferred = is_async};
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind)
{
    return copy_box(run_of(dst, src, count, false), kind, NULL);
}
ALSO_AS(cudaMemcpy, _ptds);

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    return copy_box(run_of(dst, src, count, true), kind, stream);
}
ALSO_AS(cudaMemcpyAsync, _ptsz);

cudaError_t cudaMemcpyPeerAsync(void *dst, int dstDevice, const void *src, int srcDevice,
                                size_t count, cudaStream_t stream)
{
    DEMAND(dstDevice == 0 && srcDevice == 0, cudaErrorInvalidDevice);
    return copy_box(run_of(dst, src, count, true), cudaMemcpyDeviceToDevice, stream);
}

cudaError_t cudaMemcpyPeer(void *dst, int dstDevice, const void *src, int srcDevice, size_t count)
{
    DEMAND(dstDevice == 0 && srcDevice == 0, cudaErrorInvalidDevice);
    return copy_box(run_of(dst, src, count, false), cudaMemcpyDeviceToDevice, NULL);
}

/* A single row needs no pitch, but must fit in one that is given. */
static cudaError_t place_in(struct cudaPitchedPtr memory, struct cudaPos at,
                            struct cudaExtent extent, cleave_place *place)
{
    bool has_planes = extent.depth > 1;
    bool has_rows = has_planes || extent.height > 1;
    if ((has_rows && extent.width > memory.pitch) || (has_planes && extent.height > memory.ysize))
        return cudaErrorInvalidPitchValue;
    if (!memory.ptr ||
        (memory.pitch && (extent.width > memory.pitch || at.x > memory.pitch - extent.width)) ||
        (has_planes && at.y > memory.ysize - extent.height))
        return cudaErrorInvalidValue;
    *place =
        (cleave_place){(char *)memory.ptr + (at.z * memory.ysize + at.y) * memory.pitch + at.x,
                       has_rows ? memory.pitch : 0, has_planes ? memory.pitch * memory.ysize : 0};
    return cudaSuccess;
}

static cudaError_t copy_3d(const struct cudaMemcpy3DParms *p, cudaStream_t stream, bool is_async)
{
    /* The program can have no CUDA array, since making one stops it. */
    if (!p || p->srcArray || p->dstArray)
        return noted(cudaErrorInvalidValue);
    struct cudaExtent extent = p->extent;
    cleave_memory_desc box = {.size = {extent.width, extent.height, extent.depth},
                              .deferred = is_async};
    if (extent.width && extent.height && extent.depth) {
        CHECK(place_in(p->dstPtr, p->dstPos, extent, &box.to));
        CHECK(place_in(p->srcPtr, p->srcPos, extent, &box.from));
    }
    return copy_box(box, p->kind, stream);
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *p)
{
    return copy_3d(p, NULL, false);
}
ALSO_AS(cudaMemcpy3D, _ptds);

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *p, cudaStream_t stream)
{
    return copy_3d(p, stream, true);
}
ALSO_AS(cudaMemcpy3DAsync, _ptsz);

static cudaError_t copy_3d_peer(const struct cudaMemcpy3DPeerParms *p, cudaStream_t stream,
                                bool is_async)
{
    if (!p)
        return noted(cudaErrorInvalidValue);
    DEMAND(p->dstDevice == 0 && p->srcDevice == 0, cudaErrorInvalidDevice);
    return copy_3d(&(struct cudaMemcpy3DParms){p->srcArray, p->srcPos, p->srcPtr, p->dstArray,
                                               p->dstPos, p->dstPtr, p->extent,
                                               cudaMemcpyDeviceToDevice},
                   stream, is_async);
}

cudaError_t cudaMemcpy3DPeer(const struct cudaMemcpy3DPeerParms *p)
{
    return copy_3d_peer(p, NULL, false);
}
ALSO_AS(cudaMemcpy3DPeer, _ptds);

cudaError_t cudaMemcpy3DPeerAsync(const struct cudaMemcpy3DPeerParms *p, cudaStream_t stream)
{
    return copy_3d_peer(p, stream, true);
}
ALSO_AS(cudaMemcpy3DPeerAsync, _ptsz);

static struct cudaMemcpy3DParms plane_of(void *to, size_t to_pitch, const void *from,
                                         size_t from_pitch, size_t width, size_t height,
                                         enum cudaMemcpyKind kind)
{
    return (struct cudaMemcpy3DParms){.dstPtr = {to, to_pitch, width, height},
                                      .srcPtr = {(void *)from, from_pitch, width, height},
                                      .extent = {width, height, 1},
                                      .kind = kind};
}

cudaError_t cudaMemcpy2D(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width,
                         size_t height, enum cudaMemcpyKind kind)
{
    struct cudaMemcpy3DParms plane = plane_of(dst, dpitch, src, spitch, width, height, kind);
    return copy_3d(&plane, NULL, false);
}
ALSO_AS(cudaMemcpy2D, _ptds);

cudaError_t cudaMemcpy2DAsync(void *dst, size_t dpitch, const void *src, size_t spitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream)
{
    struct cudaMemcpy3DParms plane = plane_of(dst, dpitch, src, spitch, width, height, kind);
    return copy_3d(&plane, stream, true);
}
ALSO_AS(cudaMemcpy2DAsync, _ptsz);
