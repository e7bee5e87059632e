/* An array's geometry: how its cells map to global offsets, in which all regions are kept, and to
 * offsets in a partition's storage. */
#ifndef PLAN_LAYOUT_H
#define PLAN_LAYOUT_H

#include "plan/frame.h"

/* Cells from `low` up to `high`, which is left out. */
typedef struct cell_box {
    int64_t low[3], high[3];
} cell_box;

typedef struct tile_layout tile_layout;

typedef struct array_layout {
    uint64_t shape[3];
    uint64_t element_size;
    const tile_layout
        *tiles; /* NULL in the whole layout, where local offsets are the global ones */
} array_layout;

uint64_t layout_bytes(const array_layout *layout);
uint64_t layout_hash(const array_layout *layout);
cell_box layout_domain(const array_layout *layout);
/* The cells that have global offsets: the array's, and any ghosts round them. */
cell_box layout_space(const array_layout *layout);

cell_box box_intersect(cell_box a, cell_box b);
cell_box box_widened(cell_box box, const int64_t before[3], const int64_t after[3]);
bool box_is_empty(cell_box box);

/* The global frame of boxes that begin at this cell. */
frame layout_frame(const array_layout *layout, const int64_t cell[3]);
/* The frame of boxes that begin at `cell`, where `first` is that of those that begin at `origin`.
 */
frame layout_frame_from(const array_layout *layout, frame first, const int64_t origin[3],
                        const int64_t cell[3]);
frame_extent layout_extent(const array_layout *layout, cell_box box);
/* The bytes of a box that lies inside the array's space. */
region layout_region(arena *memory, const array_layout *layout, cell_box box);

/* The smallest box round some bytes. */
cell_box layout_bounds(arena *memory, const array_layout *layout, region bytes);

/* Where a box of the global frame lies in a partition's storage. */
frame layout_local(const array_layout *layout, uint32_t partition, frame global);

/* The cell that holds a global offset. */
void layout_cell_at(const array_layout *layout, uint64_t offset, int64_t cell[3]);

/* The same for messages, such as "row 3, column 17". */
typedef struct cell_words {
    char text[96];
} cell_words;

cell_words layout_cell_in_words(const array_layout *layout, uint64_t offset);

/* The partitions, and the share of the work and of the data that each should get. */
typedef struct partition_shares {
    uint32_t count;
    const uint64_t *weights;
    /* Those of this process, for which alone it plans steps. Zeros for all. */
    uint32_t first_own, end_own;
} partition_shares;

static inline bool shares_own(const partition_shares *shares, uint32_t index)
{
    return !shares->end_own || (index >= shares->first_own && index < shares->end_own);
}

static const uint64_t LARGEST_WEIGHT = (uint64_t)1 << 40;

/* Moving fewer bytes is worth a busiest partition with this much more to do. */
static const double TOLERATED_IMBALANCE = 1.25;

/* Cuts `total` items by weight: partition p gets those from cuts[p] up to cuts[p + 1]. */
void shares_cut(const partition_shares *shares, uint64_t total, uint64_t *cuts);

/* For each partition, the bytes that go to it when nobody holds them yet. */
region *layout_homes(arena *memory, const array_layout *layout, const partition_shares *shares);

#endif
