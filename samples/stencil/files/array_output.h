/* Results as .npy and .vti files, which appear whole or not at all. */
#ifndef STENCIL_FILES_ARRAY_OUTPUT_H
#define STENCIL_FILES_ARRAY_OUTPUT_H

#include "stencil/solver/problem.h"

#include <cleave/cleave.h>

/* VTK ImageData if the path ends in .vti, and otherwise .npy. */
bool array_output_write(const char *path, const problem *posed, cleave_array *array);

/* As .npy, with a row for each step and a column for each receiver. */
bool array_output_write_traces(const char *path, const problem *posed, uint64_t steps,
                               const void *traces);

#endif
