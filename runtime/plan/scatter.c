#include "plan/scatter.h"

#include "base/numbers.h"

static const size_t MOST_TIDY_BANDS = 32;
/* A GPU's page, so zeroing the rest of one takes little more memory, and about a microsecond. */
static const uint64_t ZEROED_BLOCK_BYTES = 2 * MIB;
/* Fetching this again over a link takes about as long as the small transfer itself. */
static const uint64_t FORGOTTEN_BLOCK_BYTES = 128 * KIB;

static size_t count_bands(region set)
{
    size_t count = set.count;
    for (size_t i = 0; i < set.count && count <= MOST_TIDY_BANDS; i++)
        count += count_bands(set.bands[i].pattern);
    return count;
}

static bool is_fragmented(region set)
{
    return count_bands(set) > MOST_TIDY_BANDS;
}

static region blocks_around(draft *work, region part, uint64_t block)
{
    span hull = region_hull(part);
    return region_of_span(work->scratch, hull.start - hull.start % block,
                          min_u64(round_up(hull.end, block), layout_bytes(work->arrays[0].layout)));
}

/* Zeros, because that is what bytes which were never written read as. */
static void close_gaps(draft *work, uint32_t partition, plan_lane lane, region part, region claim)
{
    const region *held = work->arrays[0].held;
    if (!is_fragmented(held[partition]) || region_has_gap_over(part, ZEROED_BLOCK_BYTES))
        return;
    region gaps =
        region_intersect(work->scratch, blocks_around(work, part, ZEROED_BLOCK_BYTES), claim);
    FOR_EACH_HULL_MEETING (p, &work->arrays[0].holders, gaps)
        gaps = region_subtract(work->scratch, gaps, held[p]);
    plan_step *step = region_is_empty(gaps) ? NULL : draft_step(work, STEP_FILL, partition, lane);
    if (!step)
        return;
    step->fills_zeros = true;
    draft_move(work, (draft_place){0, LINEAR_FRAME}, (draft_place){PLAN_NO_ARRAY, LINEAR_FRAME},
               partition, gaps);
    draft_own(work, 0, partition, gaps);
}

/* Each write leaves a hole in the copies that other partitions have. */
static void widen_holes(draft *work, uint32_t partition, region part)
{
    region *held = work->arrays[0].held;
    span hull = region_hull(part);
    if (hull.end - hull.start > FORGOTTEN_BLOCK_BYTES)
        return;
    const region blocks = blocks_around(work, part, FORGOTTEN_BLOCK_BYTES);
    FOR_EACH_HULL_MEETING (p, &work->arrays[0].holders, blocks) {
        if (p == partition || !is_fragmented(held[p]))
            continue;
        region spare = region_intersect(work->scratch, blocks, held[partition]);
        held[p] = region_subtract(work->scratch, held[p], spare);
    }
}

void scatter_tidy(draft *work, uint32_t partition, plan_lane lane, region part, region claim)
{
    if (work->arrays[0].layout->tiles)
        return;
    close_gaps(work, partition, lane, part, claim);
    widen_holes(work, partition, part);
}
