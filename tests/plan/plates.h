/* A model machine whose arrays are small plates, and a stencil on them. */
#ifndef TESTS_PLAN_PLATES_H
#define TESTS_PLAN_PLATES_H

#include "invented_kernel.h"

enum {
    NX = 40,
    NY = 64,
    ROW = NX * 4
};

static const cell_box PLATE = {.high = {NX, NY, 1}};

/* The first two arrays are uploaded, and the third is unwritten. */
void create_plates(model *machine, uint32_t partitions);
/* Reads the first array and writes the second. */
kernel stencil(uint64_t reach, uint32_t block_rows);

#endif
