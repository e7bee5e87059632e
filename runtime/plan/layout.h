/* An array's geometry: how its cells map to global offsets, in which all regions are kept, and to
 * offsets in a partition's storage. */
#ifndef PLAN_LAYOUT_H
#define PLAN_LAYOUT_H

#include "plan/frame.h"
#include "plan/weights.h"

/* Cells from `low` up to `high`, which is left out. */
typedef struct cell_box {
    int64_t low[3], high[3];
} cell_box;

typedef struct tile_layout tile_layout;

typedef struct array_layout {
    uint64_t shape[3];
    uint64_t element_size;
    /* NULL in the whole layout, where local offsets are the global ones. */
    const tile_layout *tiles;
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

/* For each partition, the bytes that go to it when nobody holds them yet. */
region *layout_homes(arena *memory, const array_layout *layout, const partition_shares *shares);

#endif
