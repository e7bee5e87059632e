/* Calls whose pieces are boxes of cells, and whose arrays are seen through views. */
#ifndef API_BOXES_H
#define API_BOXES_H

#include "api/uses.h"

enum {
    MOST_BOXES_OF_A_PIECE = 6
};

/* Once the uses are in: finds the array that gives the boxes, and checks that the rest fit it. */
cleave_status boxes_arrange(array_call *call, tile_parting parting);

/* Of a call that is fixed. */
void boxes_list_pieces(const array_call *call, arena *memory, fixed_list *pieces);

/* The box that holds all of a piece's cells. */
cell_box boxes_hull(const array_call *call, const block_range *blocks);

/* The disjoint boxes that a piece works on. Returns their number. */
size_t boxes_of_piece(const array_call *call, const block_range *blocks,
                      cell_box boxes[MOST_BOXES_OF_A_PIECE], cleave_phase *phase);

/* The cells of an array in the whole layout that go with a box. */
cell_box boxes_own_cells(const array_layout *layout, cell_box box);

/* Adds nothing for a tile that is too far from this rank's to matter. */
void boxes_tile_footprint(const array_call *call, const array_use *use, arena *memory,
                          const block_range *blocks, footprint *print);

/* Only once the plan's memory is in place. */
cleave_view boxes_view(const array_call *call, const array_use *use, uint32_t partition_index,
                       cell_box box);

/* Refuses a plan whose pieces had to stay where they are, although their writes meet. */
cleave_status boxes_check_plan(const array_call *call, const plan *steps);

#endif
