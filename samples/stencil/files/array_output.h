/* Results as .npy and .vti files, which appear whole or not at all. */
#ifndef STENCIL_FILES_ARRAY_OUTPUT_H
#define STENCIL_FILES_ARRAY_OUTPUT_H

#include "stencil/solver/problem.h"

#include <cleave/cleave.h>

/* VTK ImageData if the path ends in .vti, and otherwise .npy. All ranks call it, and each writes a
 * share. */
bool array_output_write(cleave_context *context, const char *path, const problem *posed,
                        cleave_array *array);

/* As .npy, with a row for each step and a column for each receiver. For one rank. */
bool array_output_write_traces(const char *path, const problem *posed, uint64_t steps,
                               const void *traces);

#endif
