/* What is said at the end of a run. */
#ifndef STENCIL_SUMMARY_H
#define STENCIL_SUMMARY_H

#include "stencil/job.h"
#include "stencil/stepper.h"

/* `copy_rate` is in bytes a second. */
void summary_print(const job *work, const stepper *pace, double copy_rate);

/* After a stop signal: where the run is, and how to go on. */
void summary_print_stop(const job *work, const simulation *run);

/* Fails if Poisson's equation had to reach its tolerance and did not. */
bool summary_judge(const job *work, const simulation *run);

#endif
