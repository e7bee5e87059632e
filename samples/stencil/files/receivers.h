/* Places in metres, and text files that list them. */
#ifndef STENCIL_FILES_RECEIVERS_H
#define STENCIL_FILES_RECEIVERS_H

#include "stencil/solver/problem.h"

/* Cell (0, 0, 0) is at the origin. Refuses a place whose nearest cell is outside the grid. */
bool nearest_cell(const problem *posed, const double metres[3], grid_cell *cell);

/* One place a line, as people and spreadsheets write them. The caller frees the cells. */
bool receivers_read(const char *path, const problem *posed, grid_cell **cells, size_t *count);

#endif
