/* Moves a box of an array in slabs that follow each other in a file with x fastest, so that no
 * whole field need fit in host memory. A slab is whole planes, or whole rows, or part of one row.
 * Each rank takes a run of the slabs, in order. */
#ifndef STENCIL_FILES_SLABS_H
#define STENCIL_FILES_SLABS_H

#include "stencil/solver/problem.h"

#include <cleave/cleave.h>

/* The most cells in a slab. It changes no file's bytes. */
extern int64_t slab_cell_limit;

typedef struct slab {
    cleave_box box;
    uint64_t first_cell; /* counted through the walk's box */
    size_t cells, value_bytes;
    void *values;
} slab;

typedef struct slab_walk {
    cleave_context *context;
    cleave_array *array;
    cleave_box whole;
    size_t value_bytes;
    bool is_for_first_rank; /* which then takes every slab */
} slab_walk;

cleave_box box_of_problem(const problem *posed);
slab_walk slab_walk_of_field(cleave_context *context, const problem *posed, cleave_array *array);

typedef bool (*slab_visitor)(slab *part, void *user);

/* All ranks call these, and get the same answer: the failure of the earliest slab, if any. `fill`
 * may change the box to which the values go. */
bool slabs_download(slab_walk walk, slab_visitor take, void *user);
bool slabs_upload(slab_walk walk, slab_visitor fill, void *user);

static inline int64_t divide_up(int64_t value, int64_t divisor)
{
    return (value + divisor - 1) / divisor;
}

static inline bool holds_doubles(const slab *part)
{
    return part->value_bytes == sizeof(double);
}

static inline double slab_value(const slab *part, size_t index)
{
    return holds_doubles(part) ? ((const double *)part->values)[index]
                               : ((const float *)part->values)[index];
}

#endif
