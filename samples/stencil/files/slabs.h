/* A walk over a box in slabs that follow each other in a file with x fastest, so that no whole
 * field need fit in host memory. A slab is whole planes, or whole rows, or part of one row. */
#ifndef STENCIL_FILES_SLABS_H
#define STENCIL_FILES_SLABS_H

#include "stencil/solver/problem.h"

#include <cleave/cleave.h>

/* The most cells in a slab. It changes no file's bytes. */
extern int64_t slab_cell_limit;

typedef struct slab_walk {
    cleave_box whole;
    int64_t full_size[3];
    bool is_double;
    /* The present slab: */
    cleave_box box;
    size_t cells, bytes;
    void *values;
} slab_walk;

cleave_box box_of_problem(const problem *posed);

/* End the walk even if this fails. */
bool slab_walk_start(cleave_box whole, bool is_double, slab_walk *walk);
/* Moves to the first slab or the next, if there is one. */
bool slab_walk_next(slab_walk *walk);
void slab_walk_end(slab_walk *walk);

bool slab_download(slab_walk *walk, cleave_array *array);
bool slab_upload(const slab_walk *walk, cleave_array *array);

static inline double slab_value(const slab_walk *walk, size_t index)
{
    return walk->is_double ? ((const double *)walk->values)[index]
                           : ((const float *)walk->values)[index];
}

#endif
