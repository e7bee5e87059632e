/* The tile layout: which cells each partition owns and stores, and where.
 *
 * Global offsets count in the array widened by its halos, so ghosts outside it have offsets too. A
 * tile's owner always holds its cells. Of another process's halos, a planner follows only the cells
 * that come from its own tiles. */
#ifndef PLAN_TILES_H
#define PLAN_TILES_H

#include "plan/layout.h"

#include <cleave/tile_desc.h>

enum {
    TILE_ROW_ALIGNMENT = 128
};

/* Nothing but words, so that it can be compared as bytes. */
struct tile_layout {
    int64_t before[3], after[3]; /* the halo */
    int64_t edges[3];            /* each a cleave_edge */
    int64_t star;
    int64_t parts[3];
    /* For each axis in turn, parts + 1 positions. A staggered array has those of its model. */
    int64_t cuts[];
};

size_t tiles_bytes(const int64_t parts[3]);
int64_t *tiles_cuts(const tile_layout *tiles, int axis);
bool tiles_cut_alike(const tile_layout *a, const tile_layout *b);

/* Whether the partition has a tile. A staggered array's may have no cells, and still a halo. */
bool tile_box(const array_layout *layout, uint32_t partition, cell_box *box);
region tile_region(arena *memory, const array_layout *layout, uint32_t partition);

/* Along one axis: the place in the grid of the tile that owns a cell, and where that tile ends. */
typedef struct tile_slot {
    int64_t index, low, high;
} tile_slot;

tile_slot tile_slot_of(const array_layout *layout, int axis, int64_t cell);

/* Holds at least where a partition's halo draws on a tile of partitions first to end - 1, or one of
 * their halos on its tile. */
bool tile_is_near(const array_layout *layout, uint32_t partition, uint32_t first, uint32_t end);

/* Whether this process's steps can depend on what a partition does with its tile. */
bool tile_matters(const array_layout *layout, const partition_shares *shares, uint32_t partition);

/* One partition's memory: its tile with the halo, then a constant element for each axis. */
typedef struct tile_storage {
    cell_box stored;
    frame place; /* of the first stored cell */
    uint64_t constants;
    uint64_t bytes; /* 0 if it has no tile */
} tile_storage;

tile_storage tile_storage_of(const array_layout *layout, uint32_t partition);

/* A box with the cells that a stencil of this reach reads round it. */
region tile_with_halo(arena *memory, const array_layout *layout, cell_box box,
                      const int64_t before[3], const int64_t after[3]);

#endif
