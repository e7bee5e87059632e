#include "plan/steps.h"

#include "base/numbers.h"
#include "plan/cut.h"

static region writes_of(const plan_cut *cut, uint32_t piece, uint32_t array)
{
    return cut->pieces[piece].footprints[array].writes;
}

/* Owning the hull of its writes keeps a partition's holding in one run, so halos are contiguous.
 * That is safe only if hulls are disjoint, and worth it only if they add little. */
static bool hulls_will_do(const plan_cut *cut, uint32_t array)
{
    for (uint32_t i = 0; i < cut->piece_count; i++) {
        span hull = region_hull(writes_of(cut, i, array));
        if (hull.end - hull.start > 2 * region_bytes(writes_of(cut, i, array)))
            return false;
        for (uint32_t j = 0; j < i; j++)
            if (spans_meet(hull, region_hull(writes_of(cut, j, array))))
                return false;
    }
    return true;
}

/* What each piece will own afterwards, indexed by piece and then array. */
static region *claims_of(draft *work, const plan_cut *cut)
{
    region *claims = ARENA_NEW(work->scratch, region, (size_t)cut->piece_count * work->array_count);
    for (uint32_t array = 0; claims && array < work->array_count; array++) {
        bool hulls = !work->arrays[array].layout->tiles && hulls_will_do(cut, array);
        for (uint32_t i = 0; i < cut->piece_count; i++) {
            region writes = writes_of(cut, i, array);
            span hull = region_hull(writes);
            claims[(size_t)i * work->array_count + array] =
                hulls ? region_of_span(work->scratch, hull.start, hull.end) : writes;
        }
    }
    return claims;
}

static void keep_cut(draft *work, plan_cut cut)
{
    arena *memory = &work->result->memory;
    cut.pieces = arena_copy(memory, cut.pieces, cut.piece_count, sizeof(plan_piece));
    for (uint32_t i = 0; cut.pieces && i < cut.piece_count; i++) {
        footprint *prints =
            arena_copy(memory, cut.pieces[i].footprints, work->array_count, sizeof *prints);
        for (uint32_t array = 0; prints && array < work->array_count; array++)
            prints[array] = (footprint){.reads = region_copy(memory, prints[array].reads),
                                        .writes = region_copy(memory, prints[array].writes)};
        cut.pieces[i].footprints = prints;
    }
    work->result->cut = cut;
}

static void fetch_for_piece(draft *work, const plan_piece *piece, const region *claims, bool aside)
{
    draft_step(work, STEP_GATHER, piece->partition, aside ? LANE_INBOUND : LANE_COMPUTE);
    for (uint32_t array = 0; array < work->array_count; array++) {
        /* A partition already holds all that it keeps of what it writes to a tile. */
        region kept = work->arrays[array].layout->tiles ? (region){0} : claims[array];
        draft_fetch(work, array, region_union(work->scratch, piece->footprints[array].reads, kept));
    }
    draft_drop_idle_step(work);
}

static void run_piece(draft *work, const plan_piece *piece, uint32_t index, const region *claims)
{
    draft_step(work, STEP_PIECE, piece->partition, LANE_COMPUTE);
    if (!work->result->memory.failed)
        work->steps.items[work->steps.count - 1].piece = index;
    for (uint32_t array = 0; array < work->array_count; array++) {
        draft_access(work, array, piece->partition, piece->footprints[array].reads, false);
        draft_access(work, array, piece->partition, claims[array], true);
        draft_own(work, array, piece->partition, claims[array]);
    }
}

cleave_status steps_for_launch(draft *work, const launch_request *request)
{
    plan_cut cut;
    TRY(cut_choose(work->scratch, work->shares, request, &cut));
    if (request->check_cut)
        TRY(request->check_cut(request->user, work->scratch, &cut));
    const region *claims = claims_of(work, &cut);
    if (!claims)
        return CLEAVE_OK;
    keep_cut(work, cut);
    /* Every fetch comes before every piece, so a piece sees others' bytes as they were before. */
    for (uint32_t i = 0; i < cut.piece_count; i++)
        fetch_for_piece(work, &cut.pieces[i], &claims[(size_t)i * work->array_count],
                        i < request->fixed_count && request->fixed[i].fetches_aside);
    for (uint32_t i = 0; !request->only_fetches && i < cut.piece_count; i++)
        run_piece(work, &cut.pieces[i], i, &claims[(size_t)i * work->array_count]);
    return CLEAVE_OK;
}
