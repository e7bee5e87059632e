/* How an array is cut into tiles, and what their halos hold. */
#ifndef CLEAVE_TILE_DESC_H
#define CLEAVE_TILE_DESC_H

#include <cleave/status.h>

#define CLEAVE_MAX_HALO 65536
#define CLEAVE_MAX_STAGGER 4

/* What the halo holds outside the array, shown before the cells a b c d. Where several axes are
 * outside, each applies its rule, and of several constants that of the last axis wins. */
typedef enum cleave_edge {
    CLEAVE_EDGE_CONSTANT = 0, /* k k | a b c d */
    CLEAVE_EDGE_PERIODIC = 1, /* c d | a b c d */
    CLEAVE_EDGE_CLAMP = 2,    /* a a | a b c d */
    CLEAVE_EDGE_MIRROR = 3,   /* b a | a b c d, about the array's face */
    CLEAVE_EDGE_REFLECT = 4,  /* c b | a b c d, about its outermost cell */
} cleave_edge;

typedef struct cleave_tile_desc {
    /* In cells, on both sides. A halo may be wider than the neighbours, or than the array. */
    uint32_t halo[3];
    /* Widens one side: each has the larger of this and `halo`. */
    uint32_t halo_before[3], halo_after[3];
    cleave_edge edges[3];
    /* For each axis with constant edges, one element. Default: zero bytes. */
    const void *constants[3];

    /* The tiles along each axis, numbered with x fastest; tile i is on partition i. Axes left 0
     * are chosen so that few bytes move: in 3D, {1, 1, 0} gives slabs and {1, 0, 0} pencils.
     * Partitions beyond the product stay empty. Arrays of one shape that ask for no cuts all get
     * the same. */
    uint32_t parts[3];
    /* Only the halo's faces are kept current, not its edges and corners. */
    bool star;
    uint8_t reserved[3];
    /* A share for each partition; 0 leaves it empty where the grid of tiles allows. Default: the
     * context's shares, which the cuts then follow: see balance.h. */
    const double *weights;
    /* Or, for an axis whose `parts` is given, the cells of each tile along it. */
    const uint64_t *sizes[3];
    /* Or the cuts of another tiled array, so that the two can be used in one call. The shapes may
     * differ by up to CLEAVE_MAX_STAGGER on each axis, which the last tiles take up. Its halos
     * and edges are not taken. */
    const struct cleave_array *cut_like;
} cleave_tile_desc;

#endif
