/* A problem as a JSON object. The receivers are counted in it, but not listed. */
#ifndef STENCIL_FILES_PROBLEM_JSON_H
#define STENCIL_FILES_PROBLEM_JSON_H

#include "stencil/solver/problem.h"

#include <jansson.h>

/* It has only the terms that the equation uses. NULL if there is no memory. */
json_t *problem_to_json(const problem *posed);

/* Refuses sizes beyond the limits, and leaves the rest to problem_check. */
bool problem_from_json(json_t *object, problem *posed);

#endif
