/* An array's geometry: how its cells map to global offsets, in which all regions are kept, and to
 * offsets in a partition's storage. */
#ifndef PLAN_LAYOUT_H
#define PLAN_LAYOUT_H

#include "plan/frame.h"

/* Cells from `low` up to `high`, which is left out. */
typedef struct cell_box {
    int64_t low[3], high[3];
} cell_box;

typedef struct array_layout {
    uint64_t shape[3];
    uint64_t element_size;
} array_layout;

uint64_t layout_bytes(const array_layout *layout);
cell_box layout_domain(const array_layout *layout);

cell_box box_intersect(cell_box a, cell_box b);
bool box_is_empty(cell_box box);

/* The global frame of boxes that begin at this cell. */
frame layout_frame(const array_layout *layout, const int64_t cell[3]);
frame_extent layout_extent(const array_layout *layout, cell_box box);
/* The bytes of a box that lies inside the array. */
region layout_region(arena *memory, const array_layout *layout, cell_box box);

/* The cell that holds a global offset. */
void layout_cell_at(const array_layout *layout, uint64_t offset, int64_t cell[3]);

/* The partitions, and the share of the work and of the data that each should get. */
typedef struct partition_shares {
    uint32_t count;
    const uint64_t *weights;
} partition_shares;

/* Cuts `total` items by weight: partition p gets those from cuts[p] up to cuts[p + 1]. */
void shares_cut(const partition_shares *shares, uint64_t total, uint64_t *cuts);

/* For each partition, the bytes that go to it when nobody holds them yet. */
region *layout_homes(arena *memory, const array_layout *layout, const partition_shares *shares);

#endif
