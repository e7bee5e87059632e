/* A folder of snapshots, named as heat2d_00000100.vti, with an index for ParaView, heat2d.pvd. The
 * index holds only these names, so nothing in it needs escaping and the folder can be moved. */
#ifndef STENCIL_FILES_SERIES_H
#define STENCIL_FILES_SERIES_H

#include "stencil/files/colours.h"
#include "stencil/solver/problem.h"

#include <cleave/cleave.h>

typedef enum series_format {
    SERIES_PNG,
    SERIES_VTI,
    SERIES_NPY,
    SERIES_FORMATS
} series_format;

extern const char *const series_format_names[SERIES_FORMATS];

/* Set the first two fields and zero the rest. */
typedef struct series {
    const char *folder;
    bool formats[SERIES_FORMATS];
    bool made_folder;
    uint64_t *indexed_steps;
    size_t indexed_count;
} series;

/* Makes the folder if need be, and checks that the snapshots can be written in it. This and the
 * next are for the first rank alone, which keeps the index. */
bool series_open(series *shots, const problem *posed);

/* Keeps in the index what an earlier run listed before this step. */
bool series_continue(series *shots, const problem *posed, uint64_t step);

/* Whether all ranks can write there. They all call it. */
bool series_check_shared(cleave_context *context, const series *shots, const problem *posed);

/* Steps must rise. `range` is as for sections_draw. All ranks call it. */
bool series_add(cleave_context *context, series *shots, const problem *posed, uint64_t step,
                cleave_array *array, const value_range *range);

/* Removes a folder that was made for nothing. */
void series_close(series *shots);

/* Whether a snapshot or the index might replace this file. */
bool series_claims(const series *shots, const problem *posed, const char *path);

/* The most room that this many snapshots need, beyond the files that they would replace. */
double series_bytes(const series *shots, const problem *posed, double count);

#endif
