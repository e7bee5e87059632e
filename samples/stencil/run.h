/* A job on the devices, from its first step to its outputs. */
#ifndef STENCIL_RUN_H
#define STENCIL_RUN_H

#include "stencil/job.h"

/* After a stop signal it returns with only the checkpoint written. `shots` has no folder if no
 * snapshots are wanted. */
bool run_job(job *work, series *shots);

#endif
