/* A frame places a box in a space of bytes. Seeing one box through two frames turns a region of an
 * array into the copies that move it to host memory or to another array. */
#ifndef PLAN_FRAME_H
#define PLAN_FRAME_H

#include "plan/region.h"

/* Byte x of row y of plane z lies at start + x + y * row + z * plane. */
typedef struct frame {
    uint64_t start, row, plane;
} frame;

/* The size of a box: bytes in a row, rows, planes. */
typedef struct frame_extent {
    uint64_t size[3];
} frame_extent;

/* Sees every offset as lying in one endless row. */
static const frame LINEAR_FRAME = {0, (uint64_t)1 << 62, (uint64_t)1 << 62};

typedef ARENA_LIST(strided_copy) copy_list;

region frame_region(arena *memory, frame place, frame_extent extent);

/* In these, `part` lies in the box that `own` places, whose plane is a whole number of rows. */

/* Appends the copies that move `part` of the box from one frame to another. */
void frame_copies(arena *memory, region part, frame own, frame to, frame from, copy_list *copies);

/* Takes every step-th cell of a box. */
typedef struct thinning {
    uint64_t step[3];
} thinning;

/* The same for a `part` that lies on those cells, which `to` places side by side. */
void frame_thinned_copies(arena *memory, region part, frame own, frame to, frame from,
                          const thinning *thin, copy_list *copies);

/* The bytes that copies write. */
region copies_region(arena *memory, const copy_list *copies);

/* The columns of bytes, the rows and the planes of the box that `part` lies within. */
void frame_bounds(arena *memory, region part, frame own, span bounds[3]);

/* Where `part` of the box lies in another frame. */
region frame_translate(arena *memory, region part, frame own, frame other);

#endif
