/* Judges from what size a launch's pieces gain by running their edges first. */
#include "api/launch/launch.h"

#include "api/launch/payoff.h"

/* A shorter piece hides less than its two more launches cost. */
static const double SHORTEST_PIECE_SECONDS = 20e-6;

uint64_t launch_overlap_threshold(const launch_job *job)
{
    const engine *core = &job->call.context->core;
    bool is_indivisible = job->call.by_boxes && !job->call.sliced_axis;
    if (core->options.overlap == CLEAVE_WHEN_NEVER || core->partition_count == 1 ||
        is_indivisible || job->uses_hidden_variable)
        return 0;
    if (core->options.overlap == CLEAVE_WHEN_ALWAYS)
        return 1;
    /* Where partitions share multiprocessors, the other pieces already hide a halo. */
    const partition *first = core->own;
    if (!device_is_gpu(first->device) || (first->shares_device && first->slice == first->device))
        return 0;
    /* Either its instructions take long enough, or its bytes must. */
    double seconds = job->call.by_boxes
                         ? 0
                         : model_seconds(job, &(cut_bytes){.pieces = 1}) / core->partition_count;
    return seconds >= SHORTEST_PIECE_SECONDS ? 1 : model_bytes_in(job, SHORTEST_PIECE_SECONDS);
}
