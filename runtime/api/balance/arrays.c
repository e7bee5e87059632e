/* Launches are cut where their data lies, so after a change of shares arrays have to be made to
 * move. Mostly the next launch moves them, by the planner's one rule. */
#include "api/balance/balance.h"

#include "api/resting.h"
#include "base/numbers.h"

#include <math.h>

/* An array of which launches use only a small part is taken as settled after this many. */
static const uint32_t MOST_UNSETTLED_LAUNCHES = 16;
/* Of the memory behind a partition's part of an array, at each end. */
static const uint64_t PARTS_OF_WHICH_ONE_MAY_IDLE = 32;

static bool follows_shares(const cleave_array *array)
{
    return !array->base.layout.tiles && !array->is_variable && !array->is_helper;
}

void balance_unsettle_arrays(cleave_context *context)
{
    for (size_t i = 0; i < context->core.array_count; i++) {
        cleave_array *array = (cleave_array *)context->core.arrays[i];
        if (follows_shares(array))
            array->unsettled_launches = MOST_UNSETTLED_LAUNCHES;
    }
}

bool balance_cuts_afresh(const array_call *call)
{
    for (size_t i = 0; i < call->arrays.count; i++)
        if (((const cleave_array *)call->arrays.items[i])->unsettled_launches)
            return true;
    return false;
}

void balance_note_call(const exec_call *call)
{
    const plan_cut *cut = &call->decided.steps->cut;
    for (uint32_t i = 0; cut->piece_count > 1 && i < call->decided.steps->array_count; i++) {
        cleave_array *array = (cleave_array *)call->arrays[i];
        if (!array->unsettled_launches)
            continue;
        uint64_t used = 0;
        for (uint32_t piece = 0; piece < cut->piece_count; piece++) {
            const footprint *print = &cut->pieces[piece].footprints[i];
            used += max_u64(region_bytes(print->reads), region_bytes(print->writes));
        }
        bool has_moved = 2 * used > layout_bytes(&array->base.layout);
        array->unsettled_launches = has_moved ? 0 : array->unsettled_launches - 1;
    }
}

typedef struct handover {
    const exec_array *array;
    uint32_t partitions;
    span bytes;
} handover;

static cleave_status rewrite_what_exists(void *user, arena *memory, const block_range *blocks,
                                         footprint *footprints)
{
    (void)blocks;
    const handover *job = user;
    region bytes = region_of_span(memory, job->bytes.start, job->bytes.end);
    for (uint32_t p = 0; p < job->partitions; p++)
        footprints->writes =
            region_union(memory, footprints->writes,
                         region_intersect(memory, bytes, job->array->state->contents.held[p]));
    return CLEAVE_OK;
}

static void leave_piece_empty(void *user, const plan_piece *piece, command *work)
{
    (void)user;
    (void)piece;
    (void)work;
}

/* Makes a partition the only holder of some bytes: to the planner, it runs a piece that rewrites
 * them. Where it has no room, they stay where they are. */
static cleave_status hand_over(engine *core, exec_array *array, span bytes, uint32_t receiver)
{
    if (bytes.start >= bytes.end)
        return CLEAVE_OK;
    plan_array planned_array = array_for_planner(array);
    launch_request request = {.arrays = &planned_array,
                              .array_count = 1,
                              .placement = PLACE_AS_GIVEN,
                              .fixed = &(fixed_piece){.partition = receiver},
                              .fixed_count = 1,
                              .footprints = rewrite_what_exists,
                              .user = &(handover){array, core->partition_count, bytes},
                              .footprints_may_vary = true};
    exec_call call = {.arrays = &array, .make_piece = leave_piece_empty};
    cleave_status status = planner_launch(core->plans, &request, &call.decided);
    if (status == CLEAVE_OK)
        status = engine_submit(core, &call);
    bool was_refused = status == CLEAVE_ERROR_MEMORY || status == CLEAVE_ERROR_LIMIT;
    return was_refused ? failure_status(&core->trouble) : status;
}

static uint32_t roomiest_other(const cleave_context *context, uint32_t than)
{
    uint32_t roomiest = than;
    double most = -INFINITY;
    for (uint32_t p = 0; p < context->core.partition_count; p++) {
        double left = context->balance->rooms[p] - (double)context->core.partitions[p].used_bytes;
        if (p != than && left > most) {
            most = left;
            roomiest = p;
        }
    }
    return roomiest;
}

/* A chunk of memory can only be freed whole. If much of one lies outside a partition's part, what
 * is inside leaves for a moment, and comes back to a smaller chunk. */
static cleave_status shrink_chunk(cleave_context *context, exec_array *array, uint32_t index,
                                  span home, uint64_t offset)
{
    engine *core = &context->core;
    span chunk = storage_chunk_at(&array->stores[index], offset);
    span inside = {max_u64(chunk.start, home.start), min_u64(chunk.end, home.end)};
    uint64_t outside = (chunk.end - chunk.start) - (inside.end - inside.start);
    if (outside <= (home.end - home.start) / PARTS_OF_WHICH_ONE_MAY_IDLE +
                       core->partitions[index].traits.page_bytes)
        return CLEAVE_OK;
    TRY(hand_over(core, array, inside, roomiest_other(context, index)));
    TRY(arrays_free_stale_pages(core));
    return hand_over(core, array, inside, index);
}

static cleave_status send_home(cleave_context *context, exec_array *array, const region *homes)
{
    engine *core = &context->core;
    /* A partition may have room for what it gains only after what it loses has gone. */
    for (int pass = 0; pass < 2; pass++)
        for (uint32_t p = 0; p < core->partition_count; p++)
            TRY(hand_over(core, array, region_hull(homes[p]), p));
    for (uint32_t p = 0; p < core->partition_count; p++) {
        span home = region_hull(homes[p]);
        if (region_is_empty(homes[p]))
            continue;
        TRY(shrink_chunk(context, array, p, home, home.start));
        TRY(shrink_chunk(context, array, p, home, home.end - 1));
    }
    return CLEAVE_OK;
}

/* One at a time, so that the pages that each leaves can be freed for the next. An array that is not
 * in pages has none to leave. */
cleave_status balance_send_arrays_home(cleave_context *context)
{
    engine *core = &context->core;
    /* What each has room for is known to its rank alone. The next launch moves the arrays. */
    for (size_t i = 0; !core->ranks && i < core->array_count; i++) {
        cleave_array *array = (cleave_array *)core->arrays[i];
        if (!follows_shares(array) || array->base.lent_for || !array->base.stores[0].paged)
            continue;
        resting_wake(array);
        arena scratch = {0};
        const region *homes =
            layout_homes(&scratch, &array->base.layout, planner_shares(core->plans));
        cleave_status status =
            scratch.failed ? FAIL_NO_HOST_MEMORY() : send_home(context, &array->base, homes);
        arena_release(&scratch);
        TRY(status);
    }
    return CLEAVE_OK;
}
