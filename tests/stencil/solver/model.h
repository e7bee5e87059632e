/* The stencils as their definitions have them, on the host, in double precision. */
#ifndef TESTS_STENCIL_MODEL_H
#define TESTS_STENCIL_MODEL_H

#include "stencil/solver/problem.h"

/* The problem's Laplacian of all cells, for a spacing of 1, and 0 where a cell is fixed. The caller
 * frees it. */
double *model_laplacian(const problem *posed, const double *field);

/* An eigenfunction of the exact Laplacian that suits the edges, which are not clamped and whose
 * constants are 0. It has about one wave along each axis. */
double model_mode(const problem *posed, grid_cell cell);

/* Minus its eigenvalue, for a spacing of 1. */
double model_mode_rate(const problem *posed);

/* How far a field is from the mode at that height. */
double model_mode_error(const problem *posed, const double *field, double height);

/* Shapes the grid to have that many spacings from wall to wall on each axis. */
void model_set_length(problem *posed, uint64_t length);

#endif
