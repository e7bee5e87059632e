/* A grid of float32 values in host memory. */
#ifndef COMMON_FIELD_H
#define COMMON_FIELD_H

#include "cli/failure.h"

#include <stdint.h>

enum {
    FIELD_MAX_RANK = 3
};

typedef struct field {
    int rank;
    /* x, y, z, with x varying fastest: the reverse of NumPy's order. 1 on the axes that it lacks.
     */
    uint64_t shape[FIELD_MAX_RANK];
    float *values;
} field;

/* Zeroed. Refuses at once a shape that is empty or larger than the machine's memory. */
bool field_create(int rank, const uint64_t *shape, field *made);
/* Accepts a zeroed field. */
void field_destroy(field *grid);

static inline uint64_t field_count(const field *grid)
{
    return grid->shape[0] * grid->shape[1] * grid->shape[2];
}

#endif
