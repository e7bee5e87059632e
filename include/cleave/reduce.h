/* Sums, extremes and dot products. They are exact until one final rounding, so their bits don't
 * depend on the partitions, the layout or the devices. */
#ifndef CLEAVE_REDUCE_H
#define CLEAVE_REDUCE_H

#include <cleave/array.h>

typedef enum cleave_reduction {
    CLEAVE_REDUCE_SUM = 1,
    CLEAVE_REDUCE_MIN = 2,
    CLEAVE_REDUCE_MAX = 3,
    CLEAVE_REDUCE_DOT = 4,
} cleave_reduction;

typedef enum cleave_number {
    CLEAVE_FLOAT32 = 1,
    CLEAVE_FLOAT64 = 2,
    CLEAVE_INT32 = 3,
    CLEAVE_INT64 = 4,
    CLEAVE_UINT32 = 5,
    CLEAVE_UINT64 = 6,
} cleave_number;

typedef struct cleave_reduce_desc {
    cleave_reduction operation;
    /* An element may hold several, as a float3 does; all of them count. */
    cleave_number type;
    /* For CLEAVE_REDUCE_DOT: an array of the same shape and element size, or the same array. If
     * both are tiled they must be cut alike. */
    cleave_array *other;
    const cleave_box *box; /* default: all */
    /* With a ticket the call returns at once, and the result is written before the ticket is done.
     * Default: the call blocks. */
    cleave_ticket **ticket;
} cleave_reduce_desc;

/* A NaN anywhere gives NaN, as does the sum of both infinities, or infinity times zero. -0 is less
 * than +0, and a sum that is exactly zero is +0. Over no cells, a sum is 0, the least is the type's
 * largest value (infinity for floats) and the greatest its smallest. */
typedef struct cleave_result {
    double value;    /* the exact result, rounded to the nearest double */
    int64_t integer; /* for integer types, its low 64 bits; otherwise 0 */
    uint64_t reserved[4];
} cleave_result;

CLEAVE_API cleave_status cleave_array_reduce_sized(cleave_array *array,
                                                   const cleave_reduce_desc *desc, size_t desc_size,
                                                   cleave_result *result);

static inline cleave_status cleave_array_reduce(cleave_array *array, const cleave_reduce_desc *desc,
                                                cleave_result *result)
{
    return cleave_array_reduce_sized(array, desc, sizeof *desc, result);
}

#endif
