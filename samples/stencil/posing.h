/* From flags to the terms of a problem. */
#ifndef STENCIL_POSING_H
#define STENCIL_POSING_H

#include "stencil/request.h"

/* Sets the term of one flag that was given. Flags that name files set nothing. */
bool pose_option(const request *asked, option which, problem *posed);

/* Sets all the terms, from the flags or else as is usual, once the size is settled. */
bool pose_terms(const request *asked, problem *posed);

/* A row along x at the source's depth. The caller frees the cells. */
bool pose_usual_receivers(const problem *posed, grid_cell **cells, size_t *count);

uint64_t pose_usual_steps(const problem *posed);

bool pose_layout(const request *asked, const problem *posed, layout *cuts);

#endif
