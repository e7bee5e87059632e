/* Samples of a field at some cells, after every step. */
#ifndef STENCIL_SOLVER_RECEIVERS_H
#define STENCIL_SOLVER_RECEIVERS_H

#include "stencil/solver/grid.h"

typedef struct receivers receivers;

/* For those of the grid's problem, of which there are some. `module` is that of the waves. */
bool receivers_create(const grid *cells, cleave_module *module, receivers **made);

/* Accepts NULL. */
void receivers_destroy(receivers *set);

/* Takes the samples of earlier steps. */
bool receivers_restore(receivers *set, const void *traces, uint64_t steps);

bool receivers_record(receivers *set, cleave_array *field);

/* A row for each step so far. */
bool receivers_traces(receivers *set, const void **traces);

#endif
