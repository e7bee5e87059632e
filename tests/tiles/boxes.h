/* Boxes, and views of them in any memory. All coordinates are the array's. */
#ifndef TESTS_TILES_BOXES_H
#define TESTS_TILES_BOXES_H

#include "api/harness.h"
#include "tiles/cells.h"

int64_t box_cells(cleave_box box);
/* Counted with x fastest. */
point box_cell(cleave_box box, int64_t index);
int box_axes_outside(cleave_box box, point at);
bool box_holds(cleave_box outer, cleave_box inner);
bool boxes_equal(cleave_box a, cleave_box b);
cleave_box box_with_margins(cleave_box box, const margins *around);
/* Whether the cell is in the box or its margins, which as a star have no edges and corners. */
bool box_reaches(cleave_box box, const margins *around, point at);
/* Never empty, and often all of an axis. */
cleave_box box_random(test_rng *rng, const int64_t shape[3]);
void assert_boxes_cover_once(const cleave_box *boxes, size_t count, cleave_box all);

cleave_view view_packed(void *data, cleave_box box, size_t element_size);
cleave_box view_box(const cleave_view *view);
margins view_margins(const cleave_view *view);
uint8_t *view_cell(const cleave_view *view, point at);
/* A view whose cell at p is the original's at p + by. */
cleave_view view_shifted(cleave_view view, point by);

/* On the part's stream if it has one, else at once. `part` may be NULL. */
cleave_status view_copy(const cleave_part *part, const cleave_view *to, const cleave_view *from,
                        cleave_box box);

#endif
