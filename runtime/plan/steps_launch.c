#include "plan/steps.h"

#include "base/numbers.h"
#include "plan/claims.h"
#include "plan/cut.h"
#include "plan/footprint.h"
#include "plan/overlap.h"

static plan_piece kept_piece(draft *work, plan_piece piece)
{
    arena *memory = &work->result->memory;
    footprint *prints = ARENA_NEW(memory, footprint, work->array_count);
    for (uint32_t array = 0; prints && array < work->array_count; array++)
        prints[array] = footprint_copy(memory, &piece.footprints[array]);
    piece.footprints = prints;
    return piece;
}

static void keep_cut(draft *work, plan_cut cut)
{
    cut.pieces = arena_copy(&work->result->memory, cut.pieces, cut.piece_count, sizeof(plan_piece));
    for (uint32_t i = 0; cut.pieces && i < cut.piece_count; i++)
        cut.pieces[i] = kept_piece(work, cut.pieces[i]);
    work->result->cut = cut;
}

/* Tiles follow from their layouts. */
static uint64_t digest_of(const draft *work, const launch_request *request, const plan_cut *cut)
{
    uint64_t digest = request->only_fetches;
    for (uint32_t array = 0; work->shares->end_own && array < work->array_count; array++) {
        for (uint32_t i = 0; !work->arrays[array].layout->tiles && i < cut->piece_count; i++) {
            const footprint *print = &cut->pieces[i].footprints[array];
            digest = hash_word(digest, cut->pieces[i].partition);
            digest = region_hash(region_hash(digest, print->reads), print->writes);
        }
    }
    return digest;
}

static void fetch_for_piece(draft *work, const plan_piece *piece, const region *claims,
                            const combination_list *combinations, bool aside)
{
    draft_step(work, STEP_GATHER, piece->partition, aside ? LANE_EDGE : LANE_COMPUTE);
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

/* `kept` is the same blocks, in the plan's own memory. */
static void run_portion(draft *work, const portion *part, const plan_piece *kept, plan_lane lane)
{
    uint32_t partition = part->piece.partition;
    plan_step *step = draft_step(work, STEP_PIECE, partition, lane);
    if (step)
        step->piece = kept;
    for (uint32_t array = 0; array < work->array_count; array++) {
        const footprint *print = &part->piece.footprints[array];
        draft_access(work, array, partition, print->reads, false);
        draft_access(work, array, partition, part->claims[array], true);
        for (uint32_t i = 0; i < print->update_count; i++)
            draft_access(work, array, partition, print->updates[i].bytes, true);
    }
}

static const plan_piece *keep_portion(draft *work, const portion *part)
{
    plan_piece kept = kept_piece(work, part->piece);
    return arena_copy(&work->result->memory, &kept, 1, sizeof kept);
}

static void run_pieces(draft *work, const parted_piece *parted, const region *claims)
{
    const plan_cut *cut = &work->result->cut;
    for (uint32_t i = 0; i < cut->piece_count; i++)
        for (const portion *edge = parted[i].edges; edge < parted[i].edges + parted[i].edge_count;
             edge++)
            run_portion(work, edge, keep_portion(work, edge), LANE_EDGE);
    for (uint32_t i = 0; cut->pieces && i < cut->piece_count; i++) {
        const portion *interior = &parted[i].interior;
        work->result->runs_edges_first |= parted[i].edge_count > 0;
        run_portion(work, interior,
                    parted[i].edge_count ? keep_portion(work, interior) : &cut->pieces[i],
                    LANE_COMPUTE);
        for (uint32_t array = 0; array < work->array_count; array++)
            draft_own(work, array, interior->piece.partition,
                      claims[(size_t)i * work->array_count + array]);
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
    parted_piece *parted = ARENA_NEW(work->scratch, parted_piece, cut.piece_count);
    if (!claims || !parted)
        return CLEAVE_OK;
    keep_cut(work, cut);
    work->result->digest = digest_of(work, request, &cut);
    for (uint32_t i = 0; i < cut.piece_count; i++)
        TRY(overlap_part(work, request, &cut, i, &claims[(size_t)i * work->array_count],
                         &parted[i]));
    /* Every fetch comes before every piece, so a piece sees others' bytes as they were before. */
    for (uint32_t i = 0; i < cut.piece_count; i++)
        fetch_for_piece(work, &cut.pieces[i], &claims[(size_t)i * work->array_count], &combinations,
                        parted[i].edge_count ||
                            (i < request->fixed_count && request->fixed[i].fetches_aside));
    for (size_t i = 0; i < combinations.count; i++)
        combination_begin(work, &combinations.items[i]);
    if (!request->only_fetches)
        run_pieces(work, parted, claims);
    for (size_t i = 0; i < combinations.count; i++)
        combination_end(work, &combinations.items[i]);
    return CLEAVE_OK;
}
