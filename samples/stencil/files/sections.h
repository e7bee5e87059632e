/* A field as a PNG picture: a plate, or the three central slices of a volume side by side. */
#ifndef STENCIL_FILES_SECTIONS_H
#define STENCIL_FILES_SECTIONS_H

#include "stencil/files/colours.h"
#include "stencil/solver/problem.h"

#include <cleave/cleave.h>

/* The field is enlarged or averaged down by a whole factor to bring its longest side near these. */
enum {
    SECTIONS_LEAST_SIDE = 256,
    SECTIONS_MOST_SIDE = 2048,
    SECTIONS_GAP = 8,
};

/* With no `range`, the colours span what is drawn. The file appears whole or not at all. All ranks
 * call it, and the first draws. */
bool sections_draw(cleave_context *context, const char *path, const problem *posed,
                   cleave_array *array, const value_range *range);

/* No picture's file is larger. */
double sections_most_bytes(const problem *posed);

#endif
