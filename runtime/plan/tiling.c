#include "plan/tiling.h"

#include <cleave/context.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct merit {
    double load;  /* of the busiest partition: its cells over its weight */
    double cells; /* in the halos that cross between tiles */
} merit;

/* A layer of tiles gets the weight of all its partitions. */
static void cut_axis(const tiling_wish *wish, tile_layout *tiles, int axis)
{
    const int64_t *parts = tiles->parts;
    int64_t *cuts = tiles_cuts(tiles, axis);
    uint64_t weights[CLEAVE_MAX_PARTITIONS] = {0};
    uint64_t positions[CLEAVE_MAX_PARTITIONS + 1];
    const int64_t below[3] = {1, parts[0], parts[0] * parts[1]};
    for (int64_t p = 0; p < below[2] * parts[2]; p++)
        weights[p / below[axis] % parts[axis]] += wish->shares.weights[p];
    shares_cut(&(partition_shares){.count = (uint32_t)parts[axis], .weights = weights},
               wish->shape[axis], positions);
    cuts[0] = 0;
    for (int64_t i = 0; i < parts[axis]; i++)
        cuts[i + 1] =
            wish->sizes[axis] ? cuts[i] + (int64_t)wish->sizes[axis][i] : (int64_t)positions[i + 1];
}

void tiling_recut(tile_layout *tiles, const partition_shares *shares)
{
    tiling_wish wish = {.shares = *shares};
    for (int axis = 0; axis < 3; axis++) {
        wish.shape[axis] = (uint64_t)tiles_cuts(tiles, axis)[tiles->parts[axis]];
        cut_axis(&wish, tiles, axis);
    }
}

static merit appraise(const tiling_wish *wish, const tile_layout *tiles)
{
    const array_layout layout = {{wish->shape[0], wish->shape[1], wish->shape[2]}, 1, tiles};
    merit found = {0, 0};
    for (uint32_t p = 0; p < wish->shares.count; p++) {
        cell_box box;
        if (!tile_box(&layout, p, &box))
            continue;
        /* Along each axis: the tile's cells, and those of its halo that are another tile's. */
        double own[3];
        double others[3];
        for (int axis = 0; axis < 3; axis++) {
            int64_t size = (int64_t)wish->shape[axis];
            bool wraps = tiles->edges[axis] == CLEAVE_EDGE_PERIODIC;
            bool is_cut = box.high[axis] - box.low[axis] < size;
            own[axis] = (double)(box.high[axis] - box.low[axis]);
            others[axis] =
                (double)(is_cut * (tiles->before[axis] * (wraps || box.low[axis] > 0) +
                                   tiles->after[axis] * (wraps || box.high[axis] < size)));
        }
        double cells = own[0] * own[1] * own[2];
        found.load = fmax(found.load, cells / (double)wish->shares.weights[p]);
        found.cells +=
            tiles->star
                ? others[0] * own[1] * own[2] + own[0] * others[1] * own[2] +
                      own[0] * own[1] * others[2]
                : (own[0] + others[0]) * (own[1] + others[1]) * (own[2] + others[2]) - cells;
    }
    return found;
}

/* Steps to the next grid that has `count` tiles and agrees with the wish, and cuts it. Grids that
 * cut the faster axes least come first, so they win ties: their halos are contiguous. */
static bool next_grid(const tiling_wish *wish, int64_t count, tile_layout *tiles)
{
    const int64_t *given = wish->halo->parts;
    int64_t *parts = tiles->parts;
    for (int64_t x = parts[0], y = parts[1] + 1; x <= count; x++, y = 1) {
        for (; x * y <= count; y++) {
            int64_t z = count / (x * y);
            if (x * y * z != count || (given[0] && given[0] != x) || (given[1] && given[1] != y) ||
                (given[2] && given[2] != z))
                continue;
            memcpy(parts, (int64_t[3]){x, y, z}, sizeof tiles->parts);
            for (int axis = 0; axis < 3; axis++)
                cut_axis(wish, tiles, axis);
            return true;
        }
    }
    return false;
}

static void first_grid(const tiling_wish *wish, tile_layout *tiles)
{
    memcpy(tiles, wish->halo, sizeof *tiles);
    tiles->parts[0] = 1;
    tiles->parts[1] = 0;
}

static int64_t tile_count(const tiling_wish *wish)
{
    const int64_t *given = wish->halo->parts;
    int64_t fixed = 1;
    for (int axis = 0; axis < 3; axis++)
        fixed *= given[axis] ? given[axis] : 1;
    return given[0] && given[1] && given[2] ? fixed : wish->shares.count / fixed * fixed;
}

tile_layout *tiling_choose(const tiling_wish *wish)
{
    int64_t count = tile_count(wish);
    size_t room = tiles_bytes((int64_t[3]){count, 1, 1});
    tile_layout *trial = calloc(1, room);
    tile_layout *best = trial ? calloc(1, room) : NULL;
    if (!best) {
        free(trial);
        return NULL;
    }
    double lightest = INFINITY;
    for (first_grid(wish, trial); next_grid(wish, count, trial);)
        lightest = fmin(lightest, appraise(wish, trial).load);
    double fewest = INFINITY;
    for (first_grid(wish, trial); next_grid(wish, count, trial);) {
        merit found = appraise(wish, trial);
        if (found.load <= lightest * TOLERATED_IMBALANCE && found.cells < fewest) {
            fewest = found.cells;
            memcpy(best, trial, room);
        }
    }
    free(trial);
    return best;
}
