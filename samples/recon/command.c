#include "recon/command.h"

#include "common/memory_limit.h"

#include <stdlib.h>

rig command_rig(job_ranks *ranks)
{
    return (rig){.remarks = job_is_first_rank(ranks) ? stderr : NULL, .ranks = ranks};
}

bool command_start_devices(const settings *asked, rig *on)
{
    /* A job is killed at its limit, and other processes count towards that too. */
    uint64_t usual = memory_limit() / 10 * 9 / (on->ranks ? on->ranks->ranks_on_node : 1);
    on->memory_limit = asked->memory ? asked->memory : usual;
    on->shows_progress = !asked->is_quiet && job_is_first_rank(on->ranks);
    return job_start_devices(on->ranks, asked->devices, &on->context);
}

void command_stop_devices(rig *on)
{
    rig_unload(on);
    cleave_context_destroy(on->context);
}

sink_desc command_volume_desc(const rig *on, const char *path, const voxel_grid *grid, bool is_flat)
{
    sink_desc desc = {
        .path = path, .is_flat = is_flat, .voxel = grid->voxel, .ranks = job_talk(on->ranks)};
    for (int axis = 0; axis < 3; axis++) {
        desc.shape[axis] = (uint32_t)grid->size[axis];
        desc.origin[axis] = grid->origin[axis] * grid->voxel;
    }
    return desc;
}

static bool attach_settings(sink *to, const settings *used)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (stream)
        settings_write(used, stream);
    bool is_attached = stream && fclose(stream) == 0 ? sink_set_parameters(to, text)
                                                     : FAILURE("out of memory for the settings");
    free(text);
    return is_attached;
}

bool command_finish(const rig *on, sink *to, bool succeeded, const settings *used)
{
    if (job_agree(on->ranks, succeeded && (!used || attach_settings(to, used))))
        return to->commit(to);
    if (to)
        to->discard(to);
    return false;
}
