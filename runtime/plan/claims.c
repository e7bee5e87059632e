/* A piece claims what it may change. Claiming the gaps as well keeps a partition's holding in one
 * run, so halos are contiguous. That is safe only if hulls are disjoint, and worth it only if it
 * costs little. */
#include "plan/claims.h"

#include "base/numbers.h"
#include "plan/footprint.h"

/* No page is smaller, so narrower gaps have memory behind them anyway. */
static const uint64_t WIDEST_FREE_GAP = 64 * KIB;

static bool hulls_are_disjoint(arena *scratch, const region *changes, uint32_t count)
{
    const hull_index hulls = hull_index_of(scratch, changes, count);
    for (uint32_t i = 0; i < count; i++)
        if (hull_index_next(&hulls, changes[i], i + 1) != HULL_NONE)
            return false;
    return true;
}

/* The pieces of a cut, in one array. */
typedef struct claimants {
    const plan_cut *cut;
    uint32_t array;
    hull_index readers;
} claimants;

/* The gaps of sparse changes, such as a checkerboard or one member of each struct, may be most of
 * the array. Those that others are using stay theirs too, and no more is fetched than is changed.
 */
static region sparse_claim(draft *work, const claimants *all, uint32_t partition, region changes,
                           region hull)
{
    arena *scratch = work->scratch;
    const plan_piece *pieces = all->cut->pieces;
    const array_state *before = work->arrays[all->array].before;
    const region *held = before->contents.held;
    region gaps = region_subtract(scratch, hull, changes);
    region elsewhere = {0};
    FOR_EACH_HULL_MEETING (p, &before->holders, gaps)
        if (p != partition)
            elsewhere = region_union(scratch, elsewhere, region_intersect(scratch, gaps, held[p]));
    region in_use = region_intersect(scratch, elsewhere, held[partition]);
    FOR_EACH_HULL_MEETING (i, &all->readers, gaps)
        if (pieces[i].partition != partition)
            in_use = region_union(
                scratch, in_use,
                region_intersect(scratch, gaps, pieces[i].footprints[all->array].reads));
    bool cheap = region_bytes(region_subtract(scratch, elsewhere, in_use)) <= region_bytes(changes);
    return cheap ? region_subtract(scratch, hull, in_use) : changes;
}

static region widened(draft *work, const claimants *all, uint32_t partition, region changes)
{
    span ends = region_hull(changes);
    region hull = region_of_span(work->scratch, ends.start, ends.end);
    if (ends.end - ends.start <= 2 * region_bytes(changes))
        return hull;
    /* A lone piece would take the unwritten bytes that later cuts can place for nothing. */
    bool alone = all->cut->piece_count == 1 && work->shares->count > 1;
    return alone || region_has_gap_over(changes, WIDEST_FREE_GAP)
               ? changes
               : sparse_claim(work, all, partition, changes, hull);
}

static void claim_array(draft *work, const plan_cut *cut, uint32_t array, region combined,
                        region *claims)
{
    arena *scratch = work->scratch;
    region *changes = ARENA_NEW(scratch, region, cut->piece_count);
    region *reads = ARENA_NEW(scratch, region, cut->piece_count);
    if (!changes || !reads)
        return;
    for (uint32_t i = 0; i < cut->piece_count; i++) {
        const footprint *print = &cut->pieces[i].footprints[array];
        changes[i] = region_subtract(scratch, footprint_changes(scratch, print), combined);
        reads[i] = print->reads;
    }
    const claimants all = {cut, array, hull_index_of(scratch, reads, cut->piece_count)};
    bool hulls = !work->arrays[array].layout->tiles &&
                 hulls_are_disjoint(scratch, changes, cut->piece_count);
    for (uint32_t i = 0; i < cut->piece_count; i++) {
        region claim =
            hulls ? widened(work, &all, cut->pieces[i].partition, changes[i]) : changes[i];
        claims[(size_t)i * work->array_count + array] = region_subtract(scratch, claim, combined);
    }
}

region *claims_of(draft *work, const plan_cut *cut, const combination_list *combinations)
{
    region *claims = ARENA_NEW(work->scratch, region, (size_t)cut->piece_count * work->array_count);
    for (uint32_t array = 0; claims && array < work->array_count; array++) {
        region combined = {0};
        for (size_t i = 0; i < combinations->count; i++)
            if (combinations->items[i].array == array)
                combined = region_union(work->scratch, combined, combinations->items[i].bytes);
        claim_array(work, cut, array, combined, claims);
    }
    return claims;
}
