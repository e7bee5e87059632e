/* Uploads, downloads, fills and copies. */
#include "api/objects.h"

#include "base/numbers.h"

#include <inttypes.h>

typedef struct transfer {
    transfer_kind kind;
    cleave_array *array;  /* that is written, or downloaded */
    cleave_array *source; /* of a copy */
    const void *host;     /* or a fill's element */
    cleave_transfer_desc desc;
} transfer;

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

static cleave_status place_on_host(const transfer *job, transfer_request *request, span *addresses)
{
    const uint64_t *size = request->extent.size;
    const char *label = job->array->base.label;
    uint64_t row = job->desc.host_row_bytes ? job->desc.host_row_bytes : size[0];
    uint64_t rows = 0;
    uint64_t planes = 0;
    bool overflow = __builtin_mul_overflow(row, size[1], &rows);
    uint64_t plane = job->desc.host_plane_bytes ? job->desc.host_plane_bytes : rows;
    overflow |= __builtin_mul_overflow(plane, size[2], &planes);
    if (overflow || row < size[0] || plane < rows || planes > CLEAVE_MAX_ARRAY_BYTES)
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "host rows of %" PRIu64 " bytes and planes of %" PRIu64
                    " cannot hold a box of `%s` with %" PRIu64 " rows of %" PRIu64 " bytes",
                    row, plane, label, size[1], size[0]);
    request->other = (frame){0, row, plane};
    addresses->start = addresses->end = address_of(job->host);
    if (size[0] && size[1] && size[2])
        addresses->end += (size[2] - 1) * plane + (size[1] - 1) * row + size[0];
    const exec_array *mistaken = array_at(&job->array->context->core, addresses->start, false);
    if (mistaken)
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "the host pointer given for `%s` is a device address in `%s`: use "
                    "cleave_array_copy",
                    label, mistaken->label);
    return CLEAVE_OK;
}

static cleave_status place_copy(const transfer *job, transfer_request *request)
{
    const exec_array *to = &job->array->base;
    const exec_array *from = &job->source->base;
    if (job->array->context != job->source->context)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "`%s` and `%s` belong to different contexts", to->label,
                    from->label);
    if (to->layout.element_size != from->layout.element_size)
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "`%s` has elements of %" PRIu64 " bytes, but `%s` has elements of %" PRIu64,
                    to->label, to->layout.element_size, from->label, from->layout.element_size);
    cell_box source;
    cell_box target;
    TRY(box_or_all(job->source, job->desc.box, &source));
    for (int axis = 0; axis < 3; axis++) {
        target.low[axis] = job->desc.destination_origin[axis];
        if (__builtin_add_overflow(target.low[axis], source.high[axis] - source.low[axis],
                                   &target.high[axis]))
            target.high[axis] = INT64_MAX;
    }
    TRY(check_inside(job->array, target));
    if (to == from && !box_is_empty(box_intersect(source, target)))
        return FAIL(CLEAVE_ERROR_ARGUMENT, "the two boxes of a copy within `%s` overlap",
                    to->label);
    request->extent = layout_extent(&from->layout, source);
    request->box = layout_frame(&to->layout, target.low);
    request->other = layout_frame(&from->layout, source.low);
    if (to != from)
        request->arrays[request->array_count++] = array_for_planner(from);
    return CLEAVE_OK;
}

static cleave_status place(const transfer *job, transfer_request *request, exec_call *call)
{
    if (job->kind == TRANSFER_COPY)
        return place_copy(job, request);
    cell_box box;
    TRY(box_or_all(job->array, job->desc.box, &box));
    request->extent = layout_extent(&job->array->base.layout, box);
    request->box = layout_frame(&job->array->base.layout, box.low);
    if (job->kind == TRANSFER_FILL) {
        call->element = job->host;
        return CLEAVE_OK;
    }
    TRY(place_on_host(job, request, &call->host));
    call->host_is_pinned = host_buffer_holding(job->array->context, call->host) != NULL;
    return CLEAVE_OK;
}

static cleave_status enqueue(const transfer *job, exec_ticket *stub)
{
    cleave_context *context = job->array->context;
    exec_array *arrays[] = {&job->array->base, job->source ? &job->source->base : NULL};
    transfer_request request = {
        .kind = job->kind, .arrays = {array_for_planner(arrays[0])}, .array_count = 1};
    exec_call call = {.arrays = arrays, .stub = stub};
    TRY(place(job, &request, &call));
    TRY(planner_transfer(context->core.plans, &request, &call.decided));
    return submit_call(context, &call, job->desc.ticket);
}

static cleave_status run(transfer *job, const cleave_transfer_desc *desc, size_t desc_size)
{
    cleave_context *context = job->array->context;
    TRY(read_sized(&job->desc, sizeof job->desc, desc, desc_size, "cleave_transfer_desc"));
    TRY(context_enter(context));
    if (job->desc.ticket)
        return context_leave(context, enqueue(job, NULL));
    exec_ticket *stub = ticket_create(&context->core, false);
    cleave_status status =
        context_leave(context, stub ? enqueue(job, stub) : FAIL_NO_HOST_MEMORY());
    if (status == CLEAVE_OK)
        status = ticket_wait(stub);
    ticket_release(stub);
    return status;
}

cleave_status cleave_array_upload_sized(cleave_array *array, const void *host,
                                        const cleave_transfer_desc *desc, size_t desc_size)
{
    REQUIRE(array);
    REQUIRE(host);
    return run(&(transfer){.kind = TRANSFER_UPLOAD, .array = array, .host = host}, desc, desc_size);
}

cleave_status cleave_array_download_sized(cleave_array *array, void *host,
                                          const cleave_transfer_desc *desc, size_t desc_size)
{
    REQUIRE(array);
    REQUIRE(host);
    return run(&(transfer){.kind = TRANSFER_DOWNLOAD, .array = array, .host = host}, desc,
               desc_size);
}

cleave_status cleave_array_fill_sized(cleave_array *array, const void *element,
                                      const cleave_transfer_desc *desc, size_t desc_size)
{
    REQUIRE(array);
    REQUIRE(element);
    return run(&(transfer){.kind = TRANSFER_FILL, .array = array, .host = element}, desc,
               desc_size);
}

cleave_status cleave_array_copy_sized(cleave_array *destination, cleave_array *source,
                                      const cleave_transfer_desc *desc, size_t desc_size)
{
    REQUIRE(destination);
    REQUIRE(source);
    return run(&(transfer){.kind = TRANSFER_COPY, .array = destination, .source = source}, desc,
               desc_size);
}
