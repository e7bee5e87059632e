/* A view: where one partition finds a box of an array. Kernels take it through view.cuh. */
#ifndef CLEAVE_VIEW_H
#define CLEAVE_VIEW_H

/* It lasts for one call. Cell (x, y, z), counted from the box's first, is element
 * x + y * row + z * plane of `data`; the halo has coordinates below 0 and from `size` on. In a
 * tiled array, each row of a tile starts on a multiple of 128 bytes. */
typedef struct cleave_view {
    void *data;
    long long row, plane; /* in elements */
    long long origin[3];  /* of the box, in the array */
    long long size[3];    /* of the box */
    long long shape[3];   /* of the array */
    long long element_size;
    int halo_before[3], halo_after[3]; /* how far outside the box the cells are current */
} cleave_view;

#endif
