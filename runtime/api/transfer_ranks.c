/* Uploads and downloads whose host memory is that of several ranks. */
#include "api/transfer.h"

#include "base/numbers.h"

#include <stdlib.h>

cleave_status transfer_reach_all_ranks(const engine *core, arena *memory, transfer_request *request)
{
    if (request->kind == TRANSFER_DOWNLOAD && !core->ranks->transport)
        return FAIL(CLEAVE_ERROR_UNSUPPORTED, "a dry run has no results");
    if (request->kind != TRANSFER_DOWNLOAD || request->process_count)
        return CLEAVE_OK;
    process_box *boxes = ARENA_NEW(memory, process_box, core->ranks->count);
    if (!boxes)
        return FAIL_NO_HOST_MEMORY();
    for (uint32_t rank = 0; rank < core->ranks->count; rank++)
        boxes[rank] = (process_box){core->members.rank_starts[rank], request->extent, request->box,
                                    request->other};
    request->process_boxes = boxes;
    request->process_count = core->ranks->count;
    return CLEAVE_OK;
}

static cleave_status describe_own(transfer_kind kind, const cleave_array *array, const void *host,
                                  const cleave_transfer_desc *desc, process_box *own, host_end *end)
{
    transfer_request request;
    TRY(transfer_begin(kind, array, desc->box, &request));
    TRY(transfer_place_outside(array, host, desc->host_row_bytes, desc->host_plane_bytes, &request,
                               end));
    *own = (process_box){0, request.extent, request.box, request.other};
    return CLEAVE_OK;
}

static cleave_status submit_parts(transfer_kind kind, cleave_array *array, process_box *boxes,
                                  exec_call *call, call_ticket *stub)
{
    const engine *core = &array->context->core;
    team_gather(core->ranks, (collective){.action = "list the ranks' boxes"}, boxes, sizeof *boxes);
    for (uint32_t rank = 0; rank < core->ranks->count; rank++)
        boxes[rank].partition = core->members.rank_starts[rank];
    transfer_request request;
    TRY(transfer_begin(kind, array, NULL, &request));
    request.process_boxes = boxes;
    request.process_count = core->ranks->count;
    return transfer_submit(array, NULL, &request, call, stub);
}

cleave_status transfer_own_part(transfer_kind kind, cleave_array *array, const void *host,
                                const cleave_transfer_desc *desc, call_ticket *stub)
{
    team *ranks = array->context->core.ranks;
    process_box *boxes = calloc(ranks->count, sizeof *boxes);
    exec_call call = {0};
    const collective name = {kind == TRANSFER_UPLOAD ? "upload parts of" : "download parts of",
                             array->base.label, array->base.storage_serial};
    cleave_status status =
        team_agree(ranks, name,
                   boxes ? describe_own(kind, array, host, desc, &boxes[ranks->rank], &call.host)
                         : FAIL_NO_HOST_MEMORY());
    if (status == CLEAVE_OK && boxes)
        status = submit_parts(kind, array, boxes, &call, stub);
    free(boxes);
    return status;
}
