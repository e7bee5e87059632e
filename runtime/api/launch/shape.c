#include "api/launch/launch.h"

#include <inttypes.h>
#include <string.h>

static const uint32_t LARGEST_BLOCK[3] = {1024, 1024, 64};

static cleave_status check_extent(const char *what, uint32_t size[3], const uint32_t largest[3])
{
    for (int axis = 0; axis < 3; axis++) {
        if (axis > 0 && size[axis] == 0)
            size[axis] = 1;
        if (size[axis] == 0 || size[axis] > largest[axis])
            return FAIL(CLEAVE_ERROR_ARGUMENT, "its %s is %u along %c, but must be from 1 to %u",
                        what, size[axis], axis_name(axis), largest[axis]);
    }
    return CLEAVE_OK;
}

static cleave_status check_cluster(launch_job *job)
{
    static const uint32_t LARGEST_CLUSTER[3] = {16, 16, 16};
    uint32_t *cluster = job->desc.cluster;
    const uint32_t *required = job->kernel->function->required_cluster;
    if (!cluster[0] && !cluster[1] && !cluster[2])
        return CLEAVE_OK;
    TRY(check_extent("cluster", cluster, LARGEST_CLUSTER));
    if (launch_volume(cluster) > LARGEST_CLUSTER[0])
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "its cluster has %" PRIu64 " blocks, but may have at most %u",
                    launch_volume(cluster), LARGEST_CLUSTER[0]);
    if (required[0] && memcmp(required, cluster, sizeof job->desc.cluster) != 0)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "it was compiled for clusters of %u x %u x %u only",
                    required[0], required[1], required[2]);
    if (job->call.by_boxes)
        return FAIL(CLEAVE_ERROR_UNSUPPORTED,
                    "it takes views, but uses clusters: launch it from cleave_each");
    const selection *chosen = &job->call.context->core.chosen;
    for (uint32_t i = 0; i < chosen->device_count; i++)
        if (chosen->devices[i].architecture < 90)
            return FAIL(CLEAVE_ERROR_UNSUPPORTED, "it is launched in clusters, which %s lacks",
                        chosen->devices[i].name);
    return CLEAVE_OK;
}

static cleave_status check_directives(const launch_job *job)
{
    const uint32_t *required = job->kernel->function->required_threads;
    const uint32_t *cluster =
        job->desc.cluster[0] ? job->desc.cluster : job->kernel->function->required_cluster;
    const uint32_t *grid = job->desc.grid;
    if (required[0] && memcmp(required, job->desc.block, sizeof job->desc.block) != 0)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "it was compiled for blocks of %u x %u x %u only",
                    required[0], required[1], required[2]);
    for (int axis = 0; axis < 3; axis++)
        if (cluster[axis] && grid[axis] % cluster[axis])
            return FAIL(CLEAVE_ERROR_ARGUMENT,
                        "its grid is %u along %c, which is no multiple of its cluster's %u",
                        grid[axis], axis_name(axis), cluster[axis]);
    return CLEAVE_OK;
}

static cleave_status check_residency(partition *part, void *user)
{
    const launch_job *job = user;
    uint64_t most = 0;
    TRY(part->ops->resident_blocks(part->port, job->kernel->handles[part->index],
                                   (uint32_t)launch_volume(job->desc.block),
                                   (uint32_t)job->desc.shared_bytes, &most));
    if (launch_volume(job->desc.grid) > most)
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "it synchronises its grid of %" PRIu64 " blocks, but %s runs only %" PRIu64
                    " at once",
                    launch_volume(job->desc.grid), part->device->name, most);
    return CLEAVE_OK;
}

cleave_status launch_check_shape(launch_job *job)
{
    const cleave_kernel *kernel = job->kernel;
    cleave_launch_desc *desc = &job->desc;
    for (uint32_t p = 0; p < kernel->function->param_count; p++)
        job->call.by_boxes |= launch_takes_view(job, p);
    if (!job->call.by_boxes)
        TRY(check_extent("grid", desc->grid, LARGEST_GRID));
    TRY(check_extent("block", desc->block, LARGEST_BLOCK));
    memcpy(job->call.grid, desc->grid, sizeof desc->grid);
    memcpy(job->call.block, desc->block, sizeof desc->block);
    if (launch_volume(desc->block) > kernel->limits.block_threads)
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "its block has %" PRIu64 " threads, but it can run with at most %u",
                    launch_volume(desc->block), kernel->limits.block_threads);
    uint64_t most = kernel->limits.shared_bytes;
    uint64_t fixed = kernel->traits.static_shared_bytes;
    if (desc->shared_bytes > (most > fixed ? most - fixed : 0))
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "it asks for %" PRIu64 " bytes of shared memory beside its own %" PRIu64
                    ", but a block may have %" PRIu64,
                    desc->shared_bytes, fixed, most);
    if (job->call.by_boxes &&
        (kernel->traits.needs_cooperative_launch || kernel->function->has_cluster_directive))
        return FAIL(CLEAVE_ERROR_UNSUPPORTED, "it takes views, but %s: launch it from cleave_each",
                    kernel->traits.why_never_split);
    TRY(check_cluster(job));
    TRY(check_directives(job));
    /* Inside cleave_each this is the worker, and the driver's own refusal will do. */
    if (kernel->traits.needs_cooperative_launch && !callback_lane())
        TRY(engine_on_any(&job->call.context->core, check_residency, job));
    return CLEAVE_OK;
}
