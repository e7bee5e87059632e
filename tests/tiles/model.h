/* An array beside what it should hold: packed on the host, with the edge rules applied cell by
 * cell. */
#ifndef TESTS_TILES_MODEL_H
#define TESTS_TILES_MODEL_H

#include "tiles/boxes.h"

enum {
    MOST_PARTITIONS = 16
};

typedef struct model {
    cleave_array *array;
    cleave_array_info info;
    cleave_box all;
    cleave_view truth;

    /* Zeros for a whole array. */
    margins halo;
    cleave_edge edges[3];
    uint8_t *constants; /* an element for each axis */
    size_t partitions;
    cleave_box tiles[MOST_PARTITIONS];
} model;

/* With random contents. */
model model_create(cleave_context *context, cleave_array_desc desc, uint64_t seed);
/* Each with other contents. `tiles` may be NULL. */
model model_of_ints(cleave_context *context, point shape, const cleave_tile_desc *tiles);
void model_destroy(model *array);

/* Moves a cell from outside the array to the one that it repeats. If it holds a constant instead,
 * returns the axis of that, and otherwise -1. */
int model_resolve(const model *array, point *at);
/* Inside the array or outside. */
uint8_t *model_cell(const model *array, point at);

/* Launches the kernel `paint`, and does the same to the truth. */
void model_paint(model *array, cleave_kernel *paint, uint32_t key);
void model_paint_array(const model *array, cleave_kernel *paint, uint32_t key);
void model_paint_truth(model *array, uint32_t key, int64_t first_column);
/* Each cell gets the one that is `by` further on in `from`. */
void model_shift_truth(model *to, const model *from, point by);

void assert_model_holds(const model *array);

#endif
