#include "plan/combine.h"

#include "base/numbers.h"
#include "plan/conflict.h"
#include "plan/deal.h"
#include "plan/footprint.h"

/* A keeper with this many bytes, and this much over its share, would hold the others up. */
static const uint64_t FEWEST_BYTES_TO_SPREAD = MIB;
static const double LOPSIDED = 1.5;

typedef struct keeping {
    deal dealing;
    const region *updated; /* by each partition */
    uint64_t element;
} keeping;

/* Holdings and homes may end inside an element, which must have one keeper. */
static void offer(keeping *job, uint32_t partition, region bytes)
{
    arena *scratch = job->dealing.scratch;
    deal_to(&job->dealing, partition,
            region_intersect(scratch, region_snapped(scratch, bytes, job->element),
                             job->updated[partition]));
}

static void offer_slices(keeping *job)
{
    const deal *dealing = &job->dealing;
    span hull = region_hull(dealing->left);
    uint64_t *cuts = ARENA_NEW(dealing->scratch, uint64_t, dealing->shares->count + 1);
    if (!cuts)
        return;
    shares_cut(dealing->shares, hull.end - hull.start, cuts);
    for (uint32_t p = 0; p < dealing->shares->count; p++)
        offer(job, p,
              region_of_span(dealing->scratch, hull.start + cuts[p], hull.start + cuts[p + 1]));
}

/* A holder has nothing to fetch, and is the holder again at the next launch. */
static void offer_to_holders(keeping *job)
{
    const deal *dealing = &job->dealing;
    const region *held = dealing->array.state->contents.held;
    uint32_t count = dealing->parts ? dealing->shares->count : 0;
    for (uint32_t p = 0; p < count; p++)
        offer(job, p, region_intersect(dealing->scratch, held[p], dealing->homes[p]));
    for (uint32_t p = 0; p < count; p++)
        offer(job, p, held[p]);
    for (uint32_t p = 0; p < count; p++)
        offer(job, p, dealing->homes[p]);
    for (uint32_t p = 0; p < count; p++)
        offer(job, p, job->updated[p]);
}

static bool is_lopsided(const deal *dealing, uint64_t bytes)
{
    uint64_t *cuts = ARENA_NEW(dealing->scratch, uint64_t, dealing->shares->count + 1);
    if (!cuts || !dealing->parts)
        return false;
    shares_cut(dealing->shares, bytes, cuts);
    for (uint32_t p = 0; p < dealing->shares->count; p++) {
        uint64_t kept = region_bytes(dealing->parts[p]);
        if (kept >= FEWEST_BYTES_TO_SPREAD &&
            (double)kept > LOPSIDED * (double)(cuts[p + 1] - cuts[p]))
            return true;
    }
    return false;
}

static const region *choose_keepers(draft *work, plan_array array, const combination *shared,
                                    const region *updated)
{
    keeping job = {deal_begin(work->scratch, work->shares, array, shared->bytes), updated,
                   atomic_type_bytes(shared->kind.type)};
    offer_to_holders(&job);
    if (is_lopsided(&job.dealing, region_bytes(shared->bytes))) {
        job.dealing = deal_begin(work->scratch, work->shares, array, shared->bytes);
        offer_slices(&job);
        offer_to_holders(&job);
    }
    return job.dealing.parts;
}

/* Leaves `kept` NULL if the arena has failed. */
static void share_out(draft *work, plan_array array, const plan_cut *cut, combination *shared)
{
    arena *scratch = work->scratch;
    region *updated = ARENA_NEW(scratch, region, work->shares->count);
    if (!updated)
        return;
    for (uint32_t i = 0; i < cut->piece_count; i++) {
        const plan_piece *piece = &cut->pieces[i];
        region bytes = footprint_updates(&piece->footprints[shared->array], shared->kind);
        updated[piece->partition] = region_union(scratch, updated[piece->partition],
                                                 region_intersect(scratch, bytes, shared->bytes));
    }
    shared->kept = choose_keepers(work, array, shared, updated);
    for (uint32_t p = 0; shared->kept && p < work->shares->count; p++)
        updated[p] = region_subtract(scratch, updated[p], shared->kept[p]);
    shared->private_copies = updated;
}

combination_list combinations_of(draft *work, const plan_array *arrays, const plan_cut *cut)
{
    combination_list list = {0};
    for (uint32_t array = 0; array < work->array_count; array++) {
        if (arrays[array].layout->tiles)
            continue;
        update_list updates = conflict_shared_updates(work->scratch, cut, array);
        for (size_t i = 0; i < updates.count; i++) {
            combination shared = {.array = array,
                                  .kind = update_kind(&updates.items[i]),
                                  .bytes = updates.items[i].bytes};
            share_out(work, arrays[array], cut, &shared);
            if (shared.kept)
                ARENA_PUSH(work->scratch, &list, shared);
        }
    }
    return list;
}

/* The linear frame cuts no run at the end of a row, which may lie inside an element. */
static void add_step(draft *work, step_kind kind, uint32_t partition, const combination *shared,
                     uint32_t source, region bytes)
{
    if (region_is_empty(bytes))
        return;
    plan_step *step = draft_step(work, kind, partition, LANE_COMPUTE);
    if (step)
        step->atomic = shared->kind;
    draft_move(work, (draft_place){shared->array, LINEAR_FRAME},
               (draft_place){kind == STEP_FOLD ? shared->array : PLAN_NO_ARRAY, LINEAR_FRAME},
               source, bytes);
}

void combination_begin(draft *work, const combination *shared)
{
    for (uint32_t p = 0; p < work->shares->count; p++)
        add_step(work, STEP_IDENTITY, p, shared, p, shared->private_copies[p]);
}

void combination_end(draft *work, const combination *shared)
{
    uint32_t count = work->shares->count;
    ARENA_LIST(uint32_t) keepers = {0};
    for (uint32_t p = 0; p < count; p++)
        if (!region_is_empty(shared->kept[p]))
            ARENA_PUSH(work->scratch, &keepers, p);
    /* Each keeper starts with the next partition, so that they don't all read the same one. */
    for (uint32_t turn = 1; turn < count; turn++) {
        for (size_t i = 0; i < keepers.count; i++) {
            uint32_t keeper = keepers.items[i];
            uint32_t source = (keeper + turn) % count;
            add_step(work, STEP_FOLD, keeper, shared, source,
                     region_intersect(work->scratch, shared->kept[keeper],
                                      shared->private_copies[source]));
        }
    }
    for (uint32_t keeper = 0; keeper < count; keeper++)
        draft_own(work, shared->array, keeper, shared->kept[keeper]);
}
