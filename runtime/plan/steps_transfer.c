#include "plan/steps.h"

#include "base/numbers.h"
#include "plan/deal.h"
#include "plan/scatter.h"

static uint32_t other_array(const transfer_request *request)
{
    return request->array_count - 1;
}

static bool writes_its_box(transfer_kind kind)
{
    return kind == TRANSFER_UPLOAD || kind == TRANSFER_FILL || kind == TRANSFER_COPY;
}

/* A copy into bytes that nobody holds stays on the partition that holds its source. */
static void deal_to_sources(deal *dealing, const transfer_request *request)
{
    arena *scratch = dealing->scratch;
    const region *held = request->arrays[other_array(request)].state->contents.held;
    region source = frame_region(scratch, request->other, request->extent);
    for (uint32_t p = 0; p < dealing->shares->count && !region_is_empty(dealing->left); p++)
        deal_to(dealing, p,
                frame_translate(scratch, region_intersect(scratch, source, held[p]), request->other,
                                request->box));
}

static region bytes_to_handle(arena *scratch, const transfer_request *request)
{
    if (request->kind != TRANSFER_THIN)
        return frame_region(scratch, request->box, request->extent);
    uint64_t element = request->arrays[0].layout->element_size;
    const uint64_t *step = request->thin.step;
    const uint64_t *size = request->extent.size;
    return region_of_set(
        scratch,
        &(strided_set){
            .start = request->box.start,
            .run = element,
            .stride = {step[0] * element, step[1] * request->box.row, step[2] * request->box.plane},
            .count = {divide_up(size[0] / element, step[0]), divide_up(size[1], step[1]),
                      divide_up(size[2], step[2])}});
}

/* Which partition handles each byte. Those that nobody holds are left out, unless they are written.
 */
static deal deal_box(draft *work, const transfer_request *request)
{
    transfer_kind kind = request->kind;
    deal dealing = deal_begin(work->scratch, work->shares, request->arrays[0],
                              bytes_to_handle(work->scratch, request));
    bool needs_elements = kind == TRANSFER_FILL || kind == TRANSFER_REDUCE || kind == TRANSFER_THIN;
    if (needs_elements && !deal_keeps_elements(&dealing))
        deal_to_homes(&dealing);
    deal_to_holders(&dealing);
    /* Blocks of tiles would put every partition on most pages of a whole array. */
    if (kind == TRANSFER_COPY && !request->arrays[other_array(request)].layout->tiles)
        deal_to_sources(&dealing, request);
    if (writes_its_box(kind))
        deal_to_homes(&dealing);
    return dealing;
}

static void fetch_operands(draft *work, const transfer_request *request, uint32_t partition,
                           region part)
{
    draft_step(work, STEP_GATHER, partition, LANE_COMPUTE);
    draft_fetch(work, 0, part);
    if (request->kind == TRANSFER_REDUCE)
        draft_fetch(work, other_array(request),
                    frame_translate(work->scratch, part, request->box, request->other));
    draft_drop_idle_step(work);
}

static void thin_out(draft *work, const transfer_request *request, uint32_t partition, region part)
{
    uint32_t target = other_array(request);
    frame source = layout_local(request->arrays[0].layout, partition, request->box);
    copy_list copies = {0};
    frame_thinned_copies(work->scratch, part, request->box, request->other, source, &request->thin,
                         &copies);
    region written = copies_region(work->scratch, &copies);
    draft_step(work, STEP_GATHER, partition, LANE_COMPUTE);
    for (size_t i = 0; i < copies.count; i++)
        draft_copy(work, target, 0, partition, copies.items[i]);
    draft_access(work, 0, partition, part, false);
    draft_access(work, target, partition, written, true);
    draft_own(work, target, partition, written);
}

static void steps_for_part(draft *work, const transfer_request *request, uint32_t partition,
                           region part)
{
    draft_place box = {0, request->box};
    draft_place other = {other_array(request), request->other};
    draft_place host = {PLAN_NO_ARRAY, request->other};
    switch (request->kind) {
    case TRANSFER_UPLOAD:
        draft_step(work, STEP_UPLOAD, partition, LANE_INBOUND);
        draft_move(work, box, host, partition, part);
        draft_own(work, 0, partition, part);
        break;
    case TRANSFER_DOWNLOAD:
        draft_step(work, STEP_DOWNLOAD, partition, LANE_OUTBOUND);
        draft_move(work, host, box, partition, part);
        break;
    case TRANSFER_FILL:
        /* Seen through the same frame, the source breaks no run. */
        host.box = layout_local(request->arrays[0].layout, partition, request->box);
        draft_step(work, STEP_FILL, partition, LANE_COMPUTE);
        draft_move(work, box, host, partition, part);
        draft_own(work, 0, partition, part);
        break;
    case TRANSFER_COPY:
        draft_step(work, STEP_GATHER, partition, LANE_COMPUTE);
        draft_own(work, 0, partition, draft_gather(work, box, other, part));
        draft_drop_idle_step(work);
        break;
    case TRANSFER_REDUCE:
        fetch_operands(work, request, partition, part);
        draft_step(work, STEP_REDUCE, partition, LANE_COMPUTE);
        draft_move(work, box, other, partition, part);
        break;
    case TRANSFER_THIN:
        fetch_operands(work, request, partition, part);
        thin_out(work, request, partition, part);
        break;
    }
}

static void tidy_after(draft *work, transfer_kind kind, const deal *dealt, uint32_t partition)
{
    if (!writes_its_box(kind))
        return;
    /* Only a copy puts new bytes anywhere but at their home. */
    region claim = kind == TRANSFER_COPY
                       ? region_of_span(work->scratch, 0, layout_bytes(dealt->array.layout))
                       : dealt->homes[partition];
    scatter_tidy(work, partition, kind == TRANSFER_UPLOAD ? LANE_INBOUND : LANE_COMPUTE,
                 dealt->parts[partition], claim);
}

/* Where the boxes of an upload overlap, the last process's values stay. */
static void steps_for_processes(draft *work, const transfer_request *request, const deal *dealt)
{
    const bool is_upload = request->kind == TRANSFER_UPLOAD;
    region all = {0};
    for (uint32_t i = 0; i < request->process_count; i++) {
        const process_box *asked = &request->process_boxes[i];
        const uint32_t first = (uint32_t)asked->partition;
        const bool is_own = shares_own(work->shares, first);
        const region wanted = frame_region(work->scratch, asked->box, asked->extent);
        const draft_place box = {0, asked->box}, host = {PLAN_NO_ARRAY, asked->host};
        for (uint32_t p = is_own ? 0 : work->shares->first_own;
             p < (is_own ? work->shares->count : work->shares->end_own); p++) {
            const region part = region_intersect(work->scratch, wanted, dealt->parts[p]);
            if (region_is_empty(part))
                continue;
            draft_hosted_step(work, is_upload ? STEP_UPLOAD : STEP_DOWNLOAD, p, first);
            draft_move(work, is_upload ? box : host, is_upload ? host : box, p, part);
        }
        all = is_upload ? region_union(work->scratch, all, wanted) : all;
    }
    for (uint32_t p = 0; is_upload && p < work->shares->count; p++)
        draft_own(work, 0, p, region_intersect(work->scratch, all, dealt->parts[p]));
}

static uint64_t digest_of(const transfer_request *request)
{
    uint64_t digest = hash_bytes(request->kind, &request->extent, sizeof request->extent);
    digest = hash_bytes(digest, &request->box, sizeof request->box);
    digest = hash_bytes(digest, &request->thin, sizeof request->thin);
    /* Each process may lay out its copy of an upload as it likes. */
    return request->kind == TRANSFER_UPLOAD
               ? digest
               : hash_bytes(digest, &request->other, sizeof request->other);
}

void steps_for_transfer(draft *work, const transfer_request *request)
{
    deal dealt = deal_box(work, request);
    work->result->digest = work->shares->end_own ? digest_of(request) : 0;
    if (dealt.parts && request->process_count) {
        steps_for_processes(work, request, &dealt);
        return;
    }
    for (uint32_t p = 0; dealt.parts && p < work->shares->count; p++)
        if (!region_is_empty(dealt.parts[p]))
            steps_for_part(work, request, p, dealt.parts[p]);
    for (uint32_t p = 0; dealt.parts && p < work->shares->count; p++)
        if (!region_is_empty(dealt.parts[p]))
            tidy_after(work, request->kind, &dealt, p);
}
