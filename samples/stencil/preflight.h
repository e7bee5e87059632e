/* Checks on the files, made before the long work. */
#ifndef STENCIL_PREFLIGHT_H
#define STENCIL_PREFLIGHT_H

#include "stencil/job.h"

/* Refuses pipes and devices if there are several ranks. It opens none, which could wait for ever.
 */
bool preflight_check_kinds(const request *asked, uint32_t rank_count);

/* Refuses outputs that would replace each other or an input. Here and below, `shots` has no folder
 * if no snapshots are wanted. */
bool preflight_check_names(const job *work, const series *shots);

/* Refuses outputs that cannot be written or have no room, and a checkpoint that would replace that
 * of another unfinished run. */
bool preflight_check_disks(const job *work, const series *shots);

/* Refuses outputs that the ranks write together, unless all see them. All ranks call it. */
bool preflight_check_sharing(cleave_context *meeting, const job *work, const series *shots);

#endif
