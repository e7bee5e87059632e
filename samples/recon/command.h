/* The two commands of cleave-recon, and what they share. */
#ifndef RECON_COMMAND_H
#define RECON_COMMAND_H

#include "cli/outcome.h"
#include "recon/output/sink.h"
#include "recon/solver/grid.h"
#include "recon/solver/rig.h"

/* `words` are the arguments, ended by NULL. All ranks come to the same outcome. */
outcome reconstruct_command(char *const *words, job_ranks *ranks);
outcome phantom_command(char *const *words, job_ranks *ranks);

/* With no devices yet. Only rank 0 prints. */
rig command_rig(job_ranks *ranks);

bool command_start_devices(const settings *asked, rig *on);
void command_stop_devices(rig *on);

sink_desc command_volume_desc(const rig *on, const char *path, const voxel_grid *grid,
                              bool is_flat);

/* Commits the sink if its work succeeded, and otherwise discards it. `used` may be NULL. */
bool command_finish(const rig *on, sink *to, bool succeeded, const settings *used);

#endif
