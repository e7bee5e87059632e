/* Advances a simulation in batches, one ahead of the devices: they never idle, yet a signal is
 * seen promptly and the progress bar shows work that is done. All ranks take the same batches. */
#ifndef STENCIL_STEPPER_H
#define STENCIL_STEPPER_H

#include "common/progress.h"
#include "stencil/solver/simulation.h"

typedef struct stepper {
    cleave_context *context;
    simulation *run;
    uint64_t first_step, last_step;
    uint64_t batch_steps;
    double seconds; /* of this rank's steps alone */
    bool is_late;   /* on any rank, the latest advance passed its deadline */
    progress *bar;
    uint64_t shown;
} stepper;

stepper stepper_start(cleave_context *context, simulation *run, uint64_t last_step);

/* Goes on to step `until`, but stops early at convergence, at a stop signal, or after the first
 * batch that passes `deadline` on wall_seconds. The steps are done when it returns. */
bool stepper_advance(stepper *pace, uint64_t until, double deadline);

/* Wipes the bar. */
void stepper_finish(stepper *pace);

#endif
