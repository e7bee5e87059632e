#include "plan/steps.h"

/* Bytes being dealt out among the partitions. */
typedef struct deal {
    draft *work;
    region left;
    region *parts;
} deal;

static void deal_to(deal *dealing, uint32_t partition, region claim)
{
    arena *scratch = dealing->work->scratch;
    region part = region_intersect(scratch, dealing->left, claim);
    if (region_is_empty(part))
        return;
    dealing->parts[partition] = region_union(scratch, dealing->parts[partition], part);
    dealing->left = region_subtract(scratch, dealing->left, part);
}

/* Bytes go to a partition that holds them now, and among several to the one whose home they are. */
static void deal_to_holders(deal *dealing, const region *homes)
{
    const draft *work = dealing->work;
    const region *held = work->arrays[0].held;
    for (uint32_t p = 0; p < work->shares->count; p++)
        deal_to(dealing, p, region_intersect(work->scratch, held[p], homes[p]));
    for (uint32_t p = 0; p < work->shares->count; p++)
        deal_to(dealing, p, held[p]);
}

/* A copy into bytes that nobody holds stays on the partition that holds its source. */
static void deal_to_sources(deal *dealing, const transfer_request *request)
{
    const draft *work = dealing->work;
    const region *held = work->arrays[work->array_count - 1].held;
    region source = frame_region(work->scratch, request->other, request->extent);
    for (uint32_t p = 0; p < work->shares->count && !region_is_empty(dealing->left); p++)
        deal_to(dealing, p,
                frame_translate(work->scratch, region_intersect(work->scratch, source, held[p]),
                                request->other, request->box));
}

typedef struct alignment_check {
    uint64_t element_size;
    bool aligned;
} alignment_check;

static void check_alignment(void *user, const strided_set *set)
{
    alignment_check *check = user;
    uint64_t size = check->element_size;
    check->aligned = check->aligned && set->start % size == 0 && set->run % size == 0;
    for (int level = 0; level < STRIDED_LEVELS; level++)
        check->aligned = check->aligned && set->stride[level] % size == 0;
}

static bool held_in_whole_elements(const draft *work)
{
    alignment_check check = {work->arrays[0].layout->element_size, true};
    for (uint32_t p = 0; p < work->shares->count; p++)
        region_each_set(work->arrays[0].held[p], check_alignment, &check);
    return check.aligned;
}

/* Which partition handles each byte of the box. A download leaves out those that nobody holds. */
static const region *deal_box(draft *work, const transfer_request *request)
{
    const region *homes = layout_homes(work->scratch, work->arrays[0].layout, work->shares);
    deal dealing = {work, frame_region(work->scratch, request->box, request->extent),
                    ARENA_NEW(work->scratch, region, work->shares->count)};
    if (!homes || !dealing.parts)
        return NULL;
    /* A fill's pattern starts afresh with each run. */
    if (request->kind != TRANSFER_FILL || held_in_whole_elements(work))
        deal_to_holders(&dealing, homes);
    if (request->kind == TRANSFER_COPY)
        deal_to_sources(&dealing, request);
    if (request->kind == TRANSFER_UPLOAD || request->kind == TRANSFER_FILL)
        for (uint32_t p = 0; p < work->shares->count; p++)
            deal_to(&dealing, p, homes[p]);
    return dealing.parts;
}

static void step_for_part(draft *work, const transfer_request *request, uint32_t partition,
                          region part)
{
    draft_place box = {0, request->box};
    draft_place host = {PLAN_NO_ARRAY, request->other};
    switch (request->kind) {
    case TRANSFER_UPLOAD:
        draft_step(work, STEP_UPLOAD, partition, LANE_INBOUND);
        draft_move(work, box, host, partition, part);
        break;
    case TRANSFER_DOWNLOAD:
        draft_step(work, STEP_DOWNLOAD, partition, LANE_OUTBOUND);
        draft_move(work, host, box, partition, part);
        return;
    case TRANSFER_FILL:
        draft_step(work, STEP_FILL, partition, LANE_COMPUTE);
        draft_move(work, box, (draft_place){PLAN_NO_ARRAY, request->box}, partition, part);
        break;
    case TRANSFER_COPY:
        draft_step(work, STEP_GATHER, partition, LANE_COMPUTE);
        part = draft_gather(work, box, (draft_place){work->array_count - 1, request->other}, part);
        draft_drop_idle_step(work);
        break;
    }
    draft_own(work, 0, partition, part);
}

void steps_for_transfer(draft *work, const transfer_request *request)
{
    const region *parts = deal_box(work, request);
    for (uint32_t p = 0; parts && p < work->shares->count; p++)
        if (!region_is_empty(parts[p]))
            step_for_part(work, request, p, parts[p]);
}
