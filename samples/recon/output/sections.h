/* A picture of a volume's three middle sections, gathered as its slices go by. */
#ifndef RECON_OUTPUT_SECTIONS_H
#define RECON_OUTPUT_SECTIONS_H

#include "cli/atomic_file.h"

enum {
    SECTION_MAX_SIDE = 1024,
    SECTION_GAP = 8
};

typedef struct sections {
    uint32_t shape[3];
    uint32_t factor;  /* the side of the square of voxels that a pixel averages */
    uint32_t side[3]; /* the shape in pixels */
    uint32_t width, height;
    float *means;
    uint64_t held_bytes;
} sections;

bool sections_create(const uint32_t shape[3], sections *made);
/* Accepts zeroed sections. */
void sections_destroy(sections *gathered);

void sections_take(sections *gathered, uint32_t slice, const float *values);

/* A slice's middle row and middle column. */
typedef struct cross {
    const float *row, *column;
    size_t stride; /* of the column */
} cross;

cross sections_cross(const uint32_t shape[3], const float *slice);

/* In place of whole slices: the rows of the middle one, and the cross of each. */
void sections_take_row(sections *gathered, uint32_t row, const float *values);
void sections_take_cross(sections *gathered, uint32_t slice, cross middle);

/* From left to right: the middle slice, the middle row of each slice and the middle column of each,
 * with the first slice at the bottom. One slice is drawn alone. */
bool sections_draw(const sections *gathered, atomic_file *file);

#endif
