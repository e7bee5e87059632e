/* Uploads, downloads, fills and copies. */
#include "api/transfer.h"

#include "api/balance/balance.h"
#include "api/mirror.h"
#include "base/numbers.h"

#include <inttypes.h>

static const char *const ACTIONS[] = {
    [TRANSFER_UPLOAD] = "upload", [TRANSFER_DOWNLOAD] = "download", [TRANSFER_FILL] = "fill",
    [TRANSFER_COPY] = "copy to",  [TRANSFER_REDUCE] = "reduce",     [TRANSFER_THIN] = "snapshot"};

static cleave_status check_inside(const cleave_array *array, cell_box box)
{
    cell_box domain = layout_domain(&array->base.layout);
    for (int axis = 0; axis < 3; axis++)
        if (box.low[axis] < 0 || box.high[axis] > domain.high[axis])
            return FAIL(CLEAVE_ERROR_ARGUMENT,
                        "the box runs from %" PRId64 " to %" PRId64
                        " along %c, but `%s` runs from 0 to %" PRId64,
                        box.low[axis], box.high[axis], axis_name(axis), array->base.label,
                        domain.high[axis]);
    return CLEAVE_OK;
}

static cleave_status box_or_all(const cleave_array *array, const cleave_box *given, cell_box *box)
{
    *box = layout_domain(&array->base.layout);
    if (given)
        TRY(read_box(array, given, box));
    return check_inside(array, *box);
}

static transfer_request request_for(transfer_kind kind, const cleave_array *array, cell_box box)
{
    return (transfer_request){.kind = kind,
                              .extent = layout_extent(&array->base.layout, box),
                              .box = layout_frame(&array->base.layout, box.low)};
}

cleave_status transfer_begin(transfer_kind kind, const cleave_array *array, const cleave_box *given,
                             transfer_request *request)
{
    cell_box box;
    TRY(box_or_all(array, given, &box));
    *request = request_for(kind, array, box);
    return CLEAVE_OK;
}

/* Finds what kind of memory it is, and refuses an overrun where its size can be known. */
static cleave_status identify(const cleave_array *array, host_end *end)
{
    const engine *core = &array->context->core;
    uint64_t start = end->addresses.start;
    const exec_array *mistaken = array_at(core, start, false);
    if (mistaken)
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "the pointer given for `%s` is a device address in `%s`: use cleave_array_copy",
                    array->base.label, mistaken->label);
    const host_buffer *buffer = host_buffer_at(array->context, start);
    foreign_memory found = {.cuda_index = -1};
    if (!buffer)
        found = CUDA_BACKEND.foreign->locate(start);
    if (found.cuda_index >= 0 && !core->ops->foreign)
        return FAIL(
            CLEAVE_ERROR_UNSUPPORTED,
            "the pointer given for `%s` is in GPU %d's memory, which CPU devices cannot reach",
            array->base.label, found.cuda_index);
    end->is_pinned = buffer != NULL;
    end->cuda_index = found.cuda_index;
    uint64_t limit = buffer ? buffer->addresses.end : found.end;
    if (limit && end->addresses.end > limit)
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "the box of `%s` needs %" PRIu64
                    " bytes, but the buffer given for it has %" PRIu64,
                    array->base.label, end->addresses.end - start, limit - start);
    return CLEAVE_OK;
}

bool transfer_set_pitches(frame *box, frame_extent extent, uint64_t row_bytes, uint64_t plane_bytes)
{
    uint64_t rows = 0;
    uint64_t planes = 0;
    box->row = row_bytes ? row_bytes : extent.size[0];
    bool overflow = __builtin_mul_overflow(box->row, extent.size[1], &rows);
    box->plane = plane_bytes ? plane_bytes : rows;
    overflow |= __builtin_mul_overflow(box->plane, extent.size[2], &planes);
    return !overflow && box->row >= extent.size[0] && box->plane >= rows &&
           planes <= CLEAVE_MAX_ARRAY_BYTES;
}

uint64_t transfer_reach(frame box, frame_extent extent)
{
    return (extent.size[2] - 1) * box.plane + (extent.size[1] - 1) * box.row + extent.size[0];
}

cleave_status transfer_place_outside(const cleave_array *array, const void *host,
                                     uint64_t row_bytes, uint64_t plane_bytes,
                                     transfer_request *request, host_end *end)
{
    const uint64_t *size = request->extent.size;
    frame *box = &request->other;
    box->start = 0;
    if (!transfer_set_pitches(box, request->extent, row_bytes, plane_bytes))
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "rows of %" PRIu64 " bytes and planes of %" PRIu64
                    " cannot hold a box of `%s` with %" PRIu64 " rows of %" PRIu64 " bytes",
                    box->row, box->plane, array->base.label, size[1], size[0]);
    end->addresses.start = end->addresses.end = address_of(host);
    if (size[0] && size[1] && size[2]) {
        REQUIRE(host);
        end->addresses.end += transfer_reach(*box, request->extent);
    }
    return identify(array, end);
}

static cleave_status plan_and_submit(cleave_array *array, cleave_array *other,
                                     transfer_request *request, const exec_call *call,
                                     call_ticket *stub)
{
    exec_array *arrays[] = {&array->base, other ? &other->base : &array->base};
    request->array_count = arrays[0] == arrays[1] ? 1 : 2;
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        request->arrays[i] = array_for_planner(arrays[i]);
    exec_call whole = *call;
    whole.arrays = arrays;
    whole.writes_host = request->kind == TRANSFER_DOWNLOAD;
    whole.action = ACTIONS[request->kind];
    whole.subject = array->base.label;
    if (call->element)
        whole.details = hash_bytes(0, call->element, fill_element_bytes(&whole));
    TRY(planner_transfer(array->context->core.plans, request, &whole.decided));
    return submit_call(array->context, &whole, stub);
}

cleave_status transfer_submit(cleave_array *array, cleave_array *other, transfer_request *request,
                              exec_call *call, call_ticket *stub)
{
    const engine *core = &array->context->core;
    arena scratch = {0};
    cleave_status status =
        core->ranks ? transfer_reach_all_ranks(core, &scratch, request) : CLEAVE_OK;
    if (status == CLEAVE_OK)
        status = plan_and_submit(array, other, request, call, stub);
    arena_release(&scratch);
    if (status != CLEAVE_ERROR_MEMORY || core->partition_count == 1 || core->ranks)
        return status;
    /* Launches that were not split may have gathered other arrays on the partition that is full. */
    TRY(balance_send_arrays_home(array->context));
    return plan_and_submit(array, other, request, call, stub);
}

cleave_status transfer_copy(cleave_array *destination, cleave_array *source,
                            const cleave_transfer_desc *desc, call_ticket *stub)
{
    TRY(check_alike(destination, source));
    cell_box from;
    cell_box to;
    TRY(box_or_all(source, desc->box, &from));
    for (int axis = 0; axis < 3; axis++) {
        to.low[axis] = desc->destination_origin[axis];
        if (__builtin_add_overflow(to.low[axis], from.high[axis] - from.low[axis], &to.high[axis]))
            to.high[axis] = INT64_MAX;
    }
    TRY(check_inside(destination, to));
    if (destination == source && !box_is_empty(box_intersect(from, to)))
        return FAIL(CLEAVE_ERROR_ARGUMENT, "the two boxes of a copy within `%s` overlap",
                    source->base.label);
    transfer_request request = request_for(TRANSFER_COPY, destination, to);
    request.other = layout_frame(&source->base.layout, from.low);
    return transfer_submit(destination, source, &request, &(exec_call){0}, stub);
}

/* `with` is a copy's source, a fill's element, or the program's memory. */
static cleave_status enqueue(transfer_kind kind, cleave_array *array, const void *with,
                             const cleave_transfer_desc *desc, call_ticket *stub)
{
    if (kind == TRANSFER_COPY)
        return transfer_copy(array, (cleave_array *)with, desc, stub);
    if (desc->own_part && kind != TRANSFER_FILL && array->context->core.ranks)
        return transfer_own_part(kind, array, with, desc, stub);
    transfer_request request;
    exec_call call = {0};
    TRY(transfer_begin(kind, array, desc->box, &request));
    if (kind == TRANSFER_FILL)
        call.element = with;
    else
        TRY(transfer_place_outside(array, with, desc->host_row_bytes, desc->host_plane_bytes,
                                   &request, &call.host));
    bool was_mirrored = array->mirror_is_current;
    TRY(transfer_submit(array, NULL, &request, &call, stub));
    mirror_note_transfer(array, &request, &call, was_mirrored);
    return CLEAVE_OK;
}

static cleave_status run(transfer_kind kind, cleave_array *array, const void *with,
                         const cleave_transfer_desc *desc, size_t desc_size)
{
    OBSERVE_CALL(&array->context->core, ACTIONS[kind], array->base.label);
    cleave_transfer_desc wish;
    TRY_READ_DESC(cleave_transfer_desc, &wish, desc, desc_size);
    call_ticket stub = ticket_or_block(wish.ticket);
    TRY(context_enter(array->context));
    return finish_call(&stub,
                       context_leave(array->context, enqueue(kind, array, with, &wish, &stub)));
}

cleave_status cleave_array_upload_sized(cleave_array *array, const void *host,
                                        const cleave_transfer_desc *desc, size_t desc_size)
{
    REQUIRE(array);
    return run(TRANSFER_UPLOAD, array, host, desc, desc_size);
}

cleave_status cleave_array_download_sized(cleave_array *array, void *host,
                                          const cleave_transfer_desc *desc, size_t desc_size)
{
    REQUIRE(array);
    return run(TRANSFER_DOWNLOAD, array, host, desc, desc_size);
}

cleave_status cleave_array_fill_sized(cleave_array *array, const void *element,
                                      const cleave_transfer_desc *desc, size_t desc_size)
{
    REQUIRE(array);
    REQUIRE(element);
    return run(TRANSFER_FILL, array, element, desc, desc_size);
}

cleave_status cleave_array_copy_sized(cleave_array *destination, cleave_array *source,
                                      const cleave_transfer_desc *desc, size_t desc_size)
{
    REQUIRE(destination);
    REQUIRE(source);
    return run(TRANSFER_COPY, destination, source, desc, desc_size);
}
