#include "plan/cut.h"

#include "base/error.h"
#include "base/numbers.h"
#include "plan/conflict.h"
#include "plan/footprint.h"

#include <math.h>

enum {
    /* Among more partitions than this, a cut is first judged by a few of its pieces. */
    MOST_PARTITIONS_UNSAMPLED = 64,
    SAMPLED_PIECES = 8,
};

typedef struct cutter {
    arena *scratch;
    const partition_shares *shares;
    const launch_request *request;
    const region *written; /* for each array, what anybody holds */
} cutter;

typedef struct candidate {
    plan_cut cut;
    double load;      /* of the busiest partition: its part of the grid over its weight */
    uint64_t bytes;   /* that pieces touch, plus those that must move */
    uint64_t lacking; /* the latter */
} candidate;

static cleave_status make_piece(const cutter *job, uint32_t partition, block_range blocks,
                                plan_piece *piece)
{
    const launch_request *request = job->request;
    *piece =
        (plan_piece){partition, blocks, ARENA_NEW(job->scratch, footprint, request->array_count)};
    if (!piece->footprints)
        return CLEAVE_OK;
    return request->footprints(request->user, job->scratch, &blocks, piece->footprints);
}

static block_range whole_grid(const cutter *job)
{
    const uint32_t *grid = job->request->grid;
    return (block_range){.count = {grid[0], grid[1], grid[2]}};
}

static region touched_by(const cutter *job, const plan_piece *piece, uint32_t array)
{
    return footprint_touches(job->scratch, &piece->footprints[array]);
}

/* The bytes that others would have to send, if the piece ran on this partition. */
static uint64_t bytes_lacking(const cutter *job, const plan_piece *piece, uint32_t partition)
{
    uint64_t bytes = 0;
    for (uint32_t array = 0; array < job->request->array_count; array++) {
        const region *held = job->request->arrays[array].state->contents.held;
        region lacking =
            region_subtract(job->scratch, touched_by(job, piece, array), held[partition]);
        bytes += region_bytes(region_intersect(job->scratch, lacking, job->written[array]));
    }
    return bytes;
}

/* Short runs are slow to move, so a halo of them must be up to two times smaller to be preferred.
 */
static uint64_t scatter_of_halo(const cutter *job, const plan_piece *piece,
                                const plan_piece *before, uint32_t array)
{
    const uint64_t bytes_a_run_costs = 128;
    region halo = region_intersect(job->scratch, touched_by(job, piece, array),
                                   touched_by(job, before, array));
    return min_u64(region_runs(halo) * bytes_a_run_costs, region_bytes(halo));
}

static double load_of(const cutter *job, int axis, const uint64_t *cuts)
{
    double load = 0;
    for (uint32_t p = 0; p < job->shares->count; p++)
        if (cuts[p + 1] > cuts[p])
            load = fmax(load, (double)(cuts[p + 1] - cuts[p]) / job->request->grid[axis] /
                                  (double)job->shares->weights[p]);
    return load;
}

/* Touched bytes count too: their excess is the halo, or the private copies of atomics, which move
 * in every later step. `before` may be NULL. */
static void add_cost(const cutter *job, const plan_piece *piece, const plan_piece *before,
                     candidate *option)
{
    uint64_t lacking = bytes_lacking(job, piece, piece->partition);
    option->lacking += lacking;
    option->bytes += lacking;
    for (uint32_t array = 0; array < job->request->array_count; array++)
        option->bytes += region_bytes(touched_by(job, piece, array)) +
                         (before ? scatter_of_halo(job, piece, before, array) : 0);
}

static block_range blocks_between(const cutter *job, int axis, uint64_t first, uint64_t end)
{
    block_range blocks = whole_grid(job);
    blocks.first[axis] = (uint32_t)first;
    blocks.count[axis] = (uint32_t)(end - first);
    return blocks;
}

/* Partition p gets the blocks from cuts[p] up to cuts[p + 1]. Leaves no pieces if the arena fails.
 */
static cleave_status try_cuts(const cutter *job, int axis, const uint64_t *cuts, candidate *option)
{
    plan_cut *cut = &option->cut;
    *option = (candidate){
        .cut = {.pieces = ARENA_NEW(job->scratch, plan_piece, job->shares->count), .axis = axis}};
    for (uint32_t p = 0; cut->pieces && p < job->shares->count; p++)
        if (cuts[p + 1] > cuts[p])
            TRY(make_piece(job, p, blocks_between(job, axis, cuts[p], cuts[p + 1]),
                           &cut->pieces[cut->piece_count++]));
    if (job->scratch->failed) {
        cut->piece_count = 0;
        return CLEAVE_OK;
    }
    conflict_find(job->scratch, job->request, cut);
    option->load = load_of(job, axis, cuts);
    for (uint32_t i = 0; cut->obstacle == SPLIT_NO_OBSTACLE && i < cut->piece_count; i++)
        add_cost(job, &cut->pieces[i], i ? &cut->pieces[i - 1] : NULL, option);
    return CLEAVE_OK;
}

/* Where a piece's own part of an array begins. Writes show that best, having no halo. */
static uint64_t piece_start(const plan_piece *piece, uint32_t array)
{
    const footprint *print = &piece->footprints[array];
    region own = print->writes;
    for (uint32_t i = 0; region_is_empty(own) && i < print->update_count; i++)
        own = print->updates[i].bytes;
    return region_hull(region_is_empty(own) ? print->reads : own).start;
}

/* The array to follow, of those that the pieces divide: the one with most bytes in place. Bytes
 * that several partitions hold count against it, since they show no cut. */
static uint32_t find_anchor(const cutter *job, const plan_cut *even)
{
    const plan_piece *first = &even->pieces[0];
    const plan_piece *last = &even->pieces[even->piece_count - 1];
    uint32_t anchor = PLAN_NO_ARRAY;
    int64_t most = 0;
    for (uint32_t array = 0; array < job->request->array_count; array++) {
        const region *held = job->request->arrays[array].state->contents.held;
        int64_t copies = 0;
        for (uint32_t p = 0; p < job->shares->count; p++)
            copies += (int64_t)region_bytes(held[p]);
        int64_t bytes = 2 * (int64_t)region_bytes(job->written[array]) - copies;
        if (bytes > most && piece_start(last, array) > piece_start(first, array)) {
            most = bytes;
            anchor = array;
        }
    }
    return anchor;
}

/* Where one partition's bytes give way to the next one's: the middle of the halos that they share.
 * Returns false if they don't lie in that order. */
static bool data_boundary(const cutter *job, region before, region after, double *boundary)
{
    region own = region_subtract(job->scratch, after, before);
    if (region_is_empty(own) || region_is_empty(before))
        return false;
    uint64_t start = region_hull(own).start;
    span shared = {start, start};
    if (start > 0)
        region_find(after, start - 1, &shared);
    *boundary = ((double)shared.start + (double)start) / 2;
    return start > region_hull(before).start;
}

/* Moves each of the even cuts to where the data is already cut. Returns whether any moved. */
static bool follow_data(const cutter *job, const plan_cut *even, uint64_t *cuts)
{
    uint32_t anchor = find_anchor(job, even);
    if (anchor == PLAN_NO_ARRAY)
        return false;
    const region *held = job->request->arrays[anchor].state->contents.held;
    const plan_piece *last = &even->pieces[even->piece_count - 1];
    double blocks_per_byte =
        last->blocks.first[even->axis] /
        (double)(piece_start(last, anchor) - piece_start(&even->pieces[0], anchor));
    bool moved = false;
    for (uint32_t i = 1; i < even->piece_count; i++) {
        const plan_piece *piece = &even->pieces[i];
        uint32_t previous = even->pieces[i - 1].partition;
        uint64_t at = cuts[piece->partition];
        double boundary = 0;
        if (data_boundary(job, held[previous], held[piece->partition], &boundary)) {
            double shift = (boundary - (double)piece_start(piece, anchor)) * blocks_per_byte;
            at = (uint64_t)fmin(fmax(round((double)at + shift), 0), job->request->grid[even->axis]);
        }
        at = max_u64(at, cuts[previous]);
        moved = moved || at != cuts[piece->partition];
        for (uint32_t p = previous + 1; p <= piece->partition; p++)
            cuts[p] = at;
    }
    return moved;
}

typedef struct candidate_list {
    candidate items[6];
    size_t count;
    plan_cut failure; /* why the latest one that is not listed wasn't */
} candidate_list;

/* Ties go to the earlier candidate: the slower axis, whose slabs touch the fewest pages. */
static const candidate *best_of(const candidate_list *list)
{
    const candidate *best = &list->items[0];
    for (size_t i = 1; i < list->count; i++)
        if (list->items[i].load < best->load)
            best = &list->items[i];
    double tolerated = best->load * TOLERATED_IMBALANCE;
    for (size_t i = list->count; i-- > 0;)
        if (list->items[i].load <= tolerated && list->items[i].bytes <= best->bytes)
            best = &list->items[i];
    return best;
}

static bool finds_its_data(const candidate *option)
{
    const uint64_t least_bytes_in_place = 8; /* for each that must move */
    return option->lacking * least_bytes_in_place < option->bytes;
}

/* What a cut's `bytes` would come to, going by a few of its pieces. */
static cleave_status estimate_bytes(const cutter *job, int axis, const uint64_t *cuts,
                                    double *bytes)
{
    candidate sample = {0};
    uint64_t blocks = 0;
    for (uint64_t i = 0; i < SAMPLED_PIECES; i++) {
        const uint32_t p = (uint32_t)((2 * i + 1) * job->shares->count / SAMPLED_PIECES / 2);
        if (cuts[p + 1] == cuts[p] || cuts[p] == 0)
            continue;
        plan_piece piece, before;
        TRY(make_piece(job, p, blocks_between(job, axis, cuts[p], cuts[p + 1]), &piece));
        TRY(make_piece(job, p - 1,
                       blocks_between(job, axis, min_u64(cuts[p - 1], cuts[p] - 1), cuts[p]),
                       &before));
        if (job->scratch->failed)
            break;
        add_cost(job, &piece, &before, &sample);
        blocks += cuts[p + 1] - cuts[p];
    }
    *bytes = blocks ? (double)sample.bytes * job->request->grid[axis] / (double)blocks : 0;
    return CLEAVE_OK;
}

/* Whether a cut is not worth trying in full, beside one along which the data already lies. */
static cleave_status is_outdone(const cutter *job, int axis, const uint64_t *cuts,
                                const candidate_list *list, bool *outdone)
{
    *outdone = false;
    if (job->shares->count <= MOST_PARTITIONS_UNSAMPLED || !list->count)
        return CLEAVE_OK;
    const candidate *best = best_of(list);
    if (!finds_its_data(best) || best->load > load_of(job, axis, cuts) * TOLERATED_IMBALANCE)
        return CLEAVE_OK;
    double bytes = 0;
    TRY(estimate_bytes(job, axis, cuts, &bytes));
    *outdone = bytes >= (double)best->bytes;
    return CLEAVE_OK;
}

static cleave_status list_if_sound(const cutter *job, int axis, const uint64_t *cuts,
                                   candidate_list *list)
{
    bool outdone = false;
    TRY(is_outdone(job, axis, cuts, list, &outdone));
    if (outdone)
        return CLEAVE_OK;
    candidate option;
    TRY(try_cuts(job, axis, cuts, &option));
    if (option.cut.obstacle != SPLIT_NO_OBSTACLE)
        list->failure = option.cut;
    else if (option.cut.piece_count >= 2)
        list->items[list->count++] = option;
    return CLEAVE_OK;
}

/* Whether even one block of this axis is too much for a partition, beside a cut already found. */
static bool is_too_coarse(const cutter *job, int axis, const candidate_list *list)
{
    uint64_t heaviest = 0;
    for (uint32_t p = 0; p < job->shares->count; p++)
        heaviest = max_u64(heaviest, job->shares->weights[p]);
    const double least_load = 1.0 / job->request->grid[axis] / (double)heaviest;
    for (size_t i = 0; i < list->count; i++)
        if (least_load > list->items[i].load * TOLERATED_IMBALANCE)
            return true;
    return false;
}

static cleave_status try_axis(const cutter *job, int axis, candidate_list *list)
{
    uint64_t *cuts = ARENA_NEW(job->scratch, uint64_t, job->shares->count + 1);
    if (!cuts || job->request->grid[axis] < 2 || is_too_coarse(job, axis, list))
        return CLEAVE_OK;
    shares_cut(job->shares, job->request->grid[axis], cuts);
    const size_t even = list->count;
    TRY(list_if_sound(job, axis, cuts, list));
    if (list->count > even && !job->request->cuts_afresh &&
        follow_data(job, &list->items[even].cut, cuts))
        TRY(list_if_sound(job, axis, cuts, list));
    return CLEAVE_OK;
}

/* An axis that won before wins again while the data lies along it, so the others aren't tried. */
static cleave_status try_axes(const cutter *job, candidate_list *list)
{
    int known = (int)job->request->proven_axis - 1;
    if (known >= 0) {
        TRY(try_axis(job, known, list));
        if (list->count && finds_its_data(best_of(list)))
            return CLEAVE_OK;
        list->count = 0;
    }
    for (int axis = 2; axis >= 0; axis--)
        TRY(try_axis(job, axis, list));
    return CLEAVE_OK;
}

static uint32_t partitions_with_shares(const partition_shares *shares)
{
    uint32_t count = 0;
    for (uint32_t p = 0; p < shares->count; p++)
        count += shares->weights[p] > 0;
    return count;
}

/* The first, where the program's addresses are, unless another has a far larger share. */
static uint32_t best_partition(const partition_shares *shares)
{
    uint32_t best = 0;
    for (uint32_t p = 1; p < shares->count; p++)
        if ((double)shares->weights[p] > TOLERATED_IMBALANCE * (double)shares->weights[best])
            best = p;
    return best;
}

static cleave_status leave_whole(const cutter *job, plan_cut *cut)
{
    plan_piece *piece = ARENA_NEW(job->scratch, plan_piece, 1);
    if (piece)
        TRY(make_piece(job, 0, whole_grid(job), piece));
    cut->pieces = piece;
    cut->piece_count = job->scratch->failed ? 0 : 1;
    cut->axis = -1;
    if (!piece || !cut->piece_count || job->request->placement == PLACE_ON_THE_FIRST)
        return CLEAVE_OK;
    /* Any partition that already has all that is needed is better still. */
    piece->partition = best_partition(job->shares);
    if (bytes_lacking(job, piece, piece->partition) == 0)
        return CLEAVE_OK;
    for (uint32_t p = 0; p < job->shares->count; p++) {
        if (job->shares->weights[p] && bytes_lacking(job, piece, p) == 0) {
            piece->partition = p;
            break;
        }
    }
    return CLEAVE_OK;
}

static cleave_status take_as_given(const cutter *job, plan_cut *cut)
{
    const launch_request *request = job->request;
    *cut =
        (plan_cut){.pieces = ARENA_NEW(job->scratch, plan_piece, request->fixed_count), .axis = -1};
    for (uint32_t i = 0; cut->pieces && i < request->fixed_count; i++)
        TRY(make_piece(job, request->fixed[i].partition, request->fixed[i].blocks,
                       &cut->pieces[i]));
    cut->piece_count = job->scratch->failed ? 0 : request->fixed_count;
    conflict_find(job->scratch, request, cut);
    return CLEAVE_OK;
}

static const region *find_written(const cutter *job)
{
    const launch_request *request = job->request;
    region *written = ARENA_NEW(job->scratch, region, request->array_count);
    for (uint32_t i = 0; written && i < request->array_count; i++)
        written[i] = region_union_of(job->scratch, request->arrays[i].state->contents.held,
                                     job->shares->count);
    return written;
}

cleave_status cut_choose(arena *scratch, const partition_shares *shares,
                         const launch_request *request, plan_cut *cut)
{
    cutter job = {scratch, shares, request, NULL};
    if (request->placement == PLACE_AS_GIVEN)
        return take_as_given(&job, cut);
    job.written = find_written(&job);
    if (!job.written) {
        *cut = (plan_cut){.axis = -1};
        return CLEAVE_OK;
    }
    candidate_list list = {.failure.obstacle = SPLIT_ONE_BLOCK};
    if (partitions_with_shares(shares) == 1)
        list.failure.obstacle = SPLIT_NO_OBSTACLE;
    else if (request->placement != PLACE_SPLIT)
        list.failure.obstacle = SPLIT_FORBIDDEN;
    else
        TRY(try_axes(&job, &list));

    *cut = list.count ? best_of(&list)->cut : list.failure;
    return list.count ? CLEAVE_OK : leave_whole(&job, cut);
}
