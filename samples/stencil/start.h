/* Brings a new simulation to its job's first step. */
#ifndef STENCIL_START_H
#define STENCIL_START_H

#include "stencil/job.h"

/* From the job's checkpoint, or else from its files and the built-in problem. */
bool start_simulation(job *work, simulation *run);

#endif
