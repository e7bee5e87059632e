/* From a .npy file to an array on the devices. */
#ifndef STENCIL_FILES_ARRAY_INPUT_H
#define STENCIL_FILES_ARRAY_INPUT_H

#include "common/npy_file.h"
#include "stencil/solver/problem.h"

#include <cleave/cleave.h>

/* The file and the array have the problem's shape. Refuses a value that is not finite in the
 * problem's precision. All ranks call it, and each reads a share. */
bool array_input_load(cleave_context *context, npy_file *file, const problem *posed,
                      cleave_array *array);

#endif
