/* Checks on the outputs, made before the long work. */
#ifndef STENCIL_PREFLIGHT_H
#define STENCIL_PREFLIGHT_H

#include "stencil/job.h"

/* Refuses outputs that would replace each other or an input. Here and below, `shots` has no folder
 * if no snapshots are wanted. */
bool preflight_check_names(const job *work, const series *shots);

/* Refuses outputs that cannot be written or have no room, and a checkpoint that would replace that
 * of another unfinished run. */
bool preflight_check_disks(const job *work, const series *shots);

#endif
