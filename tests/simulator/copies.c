#include "simulator/streams.h"
#include "simulator/traffic.h"

#include "base/numbers.h"

#include <string.h>

typedef struct copy_end {
    uint64_t start, pitch;
    bool is_pageable;
} copy_end;

typedef struct copy_shape {
    copy_end to, from;
    uint64_t width, height;
} copy_shape;

typedef struct copy_work {
    work work;
    copy_shape shape;
    /* A pageable source is read during the call. */
    bool is_staged;
    unsigned char staged[];
} copy_work;

static bool touch_row(traffic *flow, const copy_end *end, uint64_t row, uint64_t width,
                      interpreter_access_kind kind)
{
    if (end->is_pageable) {
        flow->host_bytes += width;
        return true;
    }
    for (uint64_t address = end->start + row * end->pitch; width;) {
        region *used = region_at(address);
        if (!used) {
            violation(CLEAVE_SIM_IN_USE, "a copy uses %p, which is gone", pointer_at(address));
            return false;
        }
        uint64_t bytes = min_u64(width, used->start + used->bytes - address);
        traffic_touch(flow, used, address, bytes, kind);
        address += bytes;
        width -= bytes;
    }
    return true;
}

static work_result run_copy(const work *self)
{
    const copy_work *copy = (const copy_work *)self;
    const copy_shape *shape = &copy->shape;
    traffic flow = {.work = self};
    bool is_sound = true;
    for (uint64_t row = 0; is_sound && !flow.hangs && row < shape->height; row++) {
        is_sound = touch_row(&flow, &shape->from, row, shape->width, INTERPRETER_READ) &&
                   touch_row(&flow, &shape->to, row, shape->width, INTERPRETER_WRITE);
        /* A copy over a link that drops data leaves its target as it was. */
        if (is_sound && !flow.hangs && !flow.lost)
            memmove(pointer_at(shape->to.start + row * shape->to.pitch),
                    copy->is_staged ? copy->staged + row * shape->width
                                    : pointer_at(shape->from.start + row * shape->from.pitch),
                    shape->width);
    }
    work_result result = traffic_end(&flow);
    result.fault = is_sound ? 0 : cudaErrorIllegalAddress;
    return result;
}

/* The whole span must be there, the gaps between rows too. Only mappings join up. */
static outcome check_end(copy_end *end, const copy_shape *shape, int gpu, bool to_write)
{
    uint64_t last = end->start + (shape->height - 1) * end->pitch + shape->width;
    uint64_t unused = 0;
    const region *used = region_at(end->start);
    REQUIRE(end->start && last > end->start, cudaErrorInvalidValue);
    end->is_pageable = !used && !reservation_range(end->start, &unused, &unused);
    for (uint64_t address = end->start; !end->is_pageable && address < last;) {
        used = region_at(address);
        REQUIRE(used && (address == end->start || used->kind == REGION_MAPPED),
                cudaErrorInvalidValue);
        if (used->kind == REGION_MAPPED && !region_allows(used, gpu, to_write)) {
            violation(CLEAVE_SIM_NO_ACCESS, "a copy on GPU %d uses %p, which is not granted to it",
                      gpu, pointer_at(address));
            return refuse(cudaErrorInvalidValue);
        }
        address = used->start + used->bytes;
    }
    return 0;
}

static bool is_on_host(const copy_end *end)
{
    return end->is_pageable || region_at(end->start)->kind == REGION_PINNED;
}

static outcome check_direction(const copy_shape *shape, enum cudaMemcpyKind kind)
{
    bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
    bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
    REQUIRE(!(from_device && shape->from.is_pageable) && !(to_device && shape->to.is_pageable),
            cudaErrorInvalidValue);
    return 0;
}

static bool ends_overlap(const copy_shape *shape)
{
    for (uint64_t to = 0, from = 0; to < shape->height && from < shape->height;) {
        uint64_t written = shape->to.start + to * shape->to.pitch;
        uint64_t read = shape->from.start + from * shape->from.pitch;
        if (written + shape->width <= read)
            to++;
        else if (read + shape->width <= written)
            from++;
        else
            return true;
    }
    return false;
}

static outcome submit(copy_shape shape, enum cudaMemcpyKind kind, cudaStream_t handle)
{
    stream *on = NULL;
    PASS(stream_find(handle, &on));
    REQUIRE(kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
    if (!shape.width || !shape.height)
        return 0;
    PASS(check_end(&shape.from, &shape, on->gpu, false));
    PASS(check_end(&shape.to, &shape, on->gpu, true));
    PASS(check_direction(&shape, kind));
    if (ends_overlap(&shape))
        violation(CLEAVE_SIM_RACE, "the two ends of a copy to %p overlap",
                  pointer_at(shape.to.start));

    bool blocks = (shape.to.is_pageable || (is_on_host(&shape.to) && is_on_host(&shape.from)));
    bool is_staged = !blocks && shape.from.is_pageable;
    copy_work *copy = work_create(sizeof *copy + (is_staged ? shape.width * shape.height : 0),
                                  run_copy, "a copy");
    copy->shape = shape;
    copy->is_staged = is_staged;
    for (uint64_t row = 0; is_staged && row < shape.height; row++)
        memcpy(copy->staged + row * shape.width,
               pointer_at(shape.from.start + row * shape.from.pitch), shape.width);
    stream_submit(on, &copy->work);
    return blocks ? work_await(&on->clock) : 0;
}

static copy_shape rows(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                       size_t height)
{
    return (copy_shape){.to = {.start = address_of(to), .pitch = to_pitch},
                        .from = {.start = address_of(from), .pitch = from_pitch},
                        .width = width,
                        .height = height};
}

cudaError_t sim_cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                                cudaStream_t on)
{
    ENTER(CALL_IN_CONTEXT, EARLIER_FAULT);
    return submit(rows(to, bytes, from, bytes, bytes, 1), kind, on);
}

cudaError_t sim_cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                                  size_t width, size_t height, enum cudaMemcpyKind kind,
                                  cudaStream_t on)
{
    ENTER(CALL_IN_CONTEXT, EARLIER_FAULT);
    REQUIRE(width <= min_u64(to_pitch, from_pitch) && max_u64(to_pitch, from_pitch) <= INT32_MAX,
            cudaErrorInvalidPitchValue);
    return submit(rows(to, to_pitch, from, from_pitch, width, height), kind, on);
}
