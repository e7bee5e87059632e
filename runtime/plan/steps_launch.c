#include "plan/steps.h"

#include "plan/claims.h"
#include "plan/cut.h"
#include "plan/footprint.h"

static void keep_cut(draft *work, plan_cut cut)
{
    arena *memory = &work->result->memory;
    cut.pieces = arena_copy(memory, cut.pieces, cut.piece_count, sizeof(plan_piece));
    for (uint32_t i = 0; cut.pieces && i < cut.piece_count; i++) {
        footprint *prints = ARENA_NEW(memory, footprint, work->array_count);
        for (uint32_t array = 0; prints && array < work->array_count; array++)
            prints[array] = footprint_copy(memory, &cut.pieces[i].footprints[array]);
        cut.pieces[i].footprints = prints;
    }
    work->result->cut = cut;
}

static void fetch_for_piece(draft *work, const plan_piece *piece, const region *claims,
                            const combination_list *combinations, bool aside)
{
    draft_step(work, STEP_GATHER, piece->partition, aside ? LANE_INBOUND : LANE_COMPUTE);
    for (uint32_t array = 0; array < work->array_count; array++) {
        /* A partition already holds all that it keeps of what it writes to a tile. */
        region kept = work->arrays[array].layout->tiles ? (region){0} : claims[array];
        draft_fetch(work, array, region_union(work->scratch, piece->footprints[array].reads, kept));
    }
    for (size_t i = 0; i < combinations->count; i++)
        draft_fetch(work, combinations->items[i].array,
                    combinations->items[i].kept[piece->partition]);
    draft_drop_idle_step(work);
}

static void run_piece(draft *work, const plan_piece *piece, uint32_t index, const region *claims)
{
    plan_step *step = draft_step(work, STEP_PIECE, piece->partition, LANE_COMPUTE);
    if (step)
        step->piece = index;
    for (uint32_t array = 0; array < work->array_count; array++) {
        const footprint *print = &piece->footprints[array];
        draft_access(work, array, piece->partition, print->reads, false);
        draft_access(work, array, piece->partition, claims[array], true);
        for (uint32_t i = 0; i < print->update_count; i++)
            draft_access(work, array, piece->partition, print->updates[i].bytes, true);
        draft_own(work, array, piece->partition, claims[array]);
    }
}

cleave_status steps_for_launch(draft *work, const launch_request *request)
{
    plan_cut cut;
    TRY(cut_choose(work->scratch, work->shares, request, &cut));
    if (request->check_cut)
        TRY(request->check_cut(request->user, work->scratch, &cut));
    combination_list combinations = {0};
    if (cut.obstacle == SPLIT_NO_OBSTACLE && !request->only_fetches)
        combinations = combinations_of(work, request->arrays, &cut);
    const region *claims = claims_of(work, &cut, &combinations);
    if (!claims)
        return CLEAVE_OK;
    keep_cut(work, cut);
    /* Every fetch comes before every piece, so a piece sees others' bytes as they were before. */
    for (uint32_t i = 0; i < cut.piece_count; i++)
        fetch_for_piece(work, &cut.pieces[i], &claims[(size_t)i * work->array_count], &combinations,
                        i < request->fixed_count && request->fixed[i].fetches_aside);
    for (size_t i = 0; i < combinations.count; i++)
        combination_begin(work, &combinations.items[i]);
    for (uint32_t i = 0; !request->only_fetches && i < cut.piece_count; i++)
        run_piece(work, &cut.pieces[i], i, &claims[(size_t)i * work->array_count]);
    for (size_t i = 0; i < combinations.count; i++)
        combination_end(work, &combinations.items[i]);
    return CLEAVE_OK;
}
