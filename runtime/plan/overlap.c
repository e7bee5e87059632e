#include "plan/overlap.h"

#include "plan/footprint.h"

/* A larger fetch is no halo, and a deeper edge leaves too little to hide it behind. */
static const uint64_t TOUCHED_BYTES_FOR_EACH_FETCHED = 4;
static const uint32_t BLOCKS_FOR_EACH_OF_AN_EDGE = 4;

typedef struct parter {
    arena *scratch;
    const launch_request *request;
    const plan_piece *whole;
    int axis;
    bool has_neighbour[2];
    region *fetched; /* for each array */
} parter;

static bool fetches_only_a_halo(const parter *job, const draft *work, const region *claims)
{
    uint64_t touched_bytes = 0;
    uint64_t fetched_bytes = 0;
    for (uint32_t array = 0; array < work->array_count; array++) {
        const region *held = work->arrays[array].before->contents.held;
        region touched =
            region_union(job->scratch, job->whole->footprints[array].reads, claims[array]);
        region lacking = region_subtract(job->scratch, touched, held[job->whole->partition]);
        FOR_EACH_HULL_MEETING (p, &work->arrays[array].before->holders, lacking)
            job->fetched[array] = region_union(job->scratch, job->fetched[array],
                                               region_intersect(job->scratch, lacking, held[p]));
        touched_bytes += region_bytes(touched);
        fetched_bytes += region_bytes(job->fetched[array]);
    }
    return touched_bytes >= job->request->overlap_from_bytes && fetched_bytes &&
           fetched_bytes <= touched_bytes / TOUCHED_BYTES_FOR_EACH_FETCHED;
}

static cleave_status take_blocks(const parter *job, uint32_t first, uint32_t count,
                                 plan_piece *piece)
{
    const launch_request *request = job->request;
    *piece = *job->whole;
    piece->blocks.first[job->axis] += first;
    piece->blocks.count[job->axis] = count;
    footprint *prints = ARENA_NEW(job->scratch, footprint, request->array_count);
    if (!prints)
        return CLEAVE_OK;
    piece->footprints = prints;
    TRY(request->footprints(request->user, job->scratch, &piece->blocks, prints));
    /* Both are bounds, and only what the whole may touch has memory. */
    for (uint32_t array = 0; array < request->array_count; array++) {
        const footprint *bound = &job->whole->footprints[array];
        prints[array] =
            (footprint){.reads = region_intersect(job->scratch, prints[array].reads, bound->reads),
                        .writes = region_intersect(job->scratch,
                                                   footprint_changes(job->scratch, &prints[array]),
                                                   footprint_changes(job->scratch, bound))};
    }
    return CLEAVE_OK;
}

static bool needs_the_fetch(const parter *job, const plan_piece *piece)
{
    for (uint32_t array = 0; array < job->request->array_count; array++)
        if (region_meets(job->scratch, piece->footprints[array].reads, job->fetched[array]) ||
            region_meets(job->scratch, piece->footprints[array].writes, job->fetched[array]))
            return true;
    return false;
}

/* A side with a neighbour is an edge even if it fetches nothing, as the neighbour may be waiting
 * for its results. An outer side is one only where the domain wraps round. */
static cleave_status try_depth(const parter *job, uint32_t depth, parted_piece *parted)
{
    uint32_t count = job->whole->blocks.count[job->axis];
    uint32_t taken[2] = {0};
    parted->edge_count = 0;
    for (int side = 0; side < 2; side++) {
        plan_piece *edge = &parted->edges[parted->edge_count].piece;
        TRY(take_blocks(job, side ? count - depth : 0, depth, edge));
        if (job->has_neighbour[side] || needs_the_fetch(job, edge)) {
            taken[side] = depth;
            parted->edge_count++;
        }
    }
    return take_blocks(job, taken[0], count - taken[0] - taken[1], &parted->interior.piece);
}

/* An edge takes the gaps in its writes that the piece claims, unless they hold the interior's. */
static region claim_of_edge(arena *scratch, region claim, region writes, region interior_writes)
{
    span hull = region_hull(writes);
    if (spans_meet(hull, region_hull(interior_writes)))
        return writes;
    return region_intersect(scratch, claim, region_of_span(scratch, hull.start, hull.end));
}

static void share_claims(const parter *job, const region *claims, parted_piece *parted)
{
    uint32_t arrays = job->request->array_count;
    region *shares = ARENA_NEW(job->scratch, region, 3 * (size_t)arrays);
    if (!shares) {
        *parted = (parted_piece){.interior = {*job->whole, claims}};
        return;
    }
    parted->interior.claims = shares;
    for (uint32_t array = 0; array < arrays; array++) {
        region inner = parted->interior.piece.footprints[array].writes;
        region rest = claims[array];
        for (uint32_t i = 0; i < parted->edge_count; i++) {
            region *own = shares + (size_t)(i + 1) * arrays;
            own[array] = claim_of_edge(job->scratch, claims[array],
                                       parted->edges[i].piece.footprints[array].writes, inner);
            parted->edges[i].claims = own;
            rest = region_subtract(job->scratch, rest, own[array]);
        }
        shares[array] = region_union(job->scratch, rest, inner);
    }
}

static bool has_atomics(const plan_piece *piece, uint32_t array_count)
{
    for (uint32_t array = 0; array < array_count; array++)
        if (piece->footprints[array].update_count)
            return true;
    return false;
}

cleave_status overlap_part(draft *work, const launch_request *request, const plan_cut *cut,
                           uint32_t index, const region *claims, parted_piece *parted)
{
    const plan_piece *whole = &cut->pieces[index];
    *parted = (parted_piece){.interior = {*whole, claims}};
    int axis = request->fixed_are_stacked ? 2 : cut->axis;
    if (!request->overlap_from_bytes || !shares_own(work->shares, whole->partition) || axis < 0 ||
        has_atomics(whole, work->array_count))
        return CLEAVE_OK;
    parter job = {.scratch = work->scratch,
                  .request = request,
                  .whole = whole,
                  .axis = axis,
                  .has_neighbour = {index > 0, index + 1 < cut->piece_count},
                  .fetched = ARENA_NEW(work->scratch, region, work->array_count)};
    if (!job.fetched || !fetches_only_a_halo(&job, work, claims))
        return CLEAVE_OK;
    uint32_t deepest = whole->blocks.count[axis] / BLOCKS_FOR_EACH_OF_AN_EDGE;
    for (uint32_t depth = 1; depth <= deepest; depth *= 2) {
        parted_piece trial = {0};
        TRY(try_depth(&job, depth, &trial));
        if (!needs_the_fetch(&job, &trial.interior.piece)) {
            *parted = trial;
            share_claims(&job, claims, parted);
            break;
        }
    }
    return CLEAVE_OK;
}
