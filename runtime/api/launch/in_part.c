/* A launch from inside cleave_each, straight onto the partition's stream. */
#include "api/launch/launch.h"

#include <string.h>

static cleave_status allow_all(void *user, const interpreter_access *access,
                               interpreter_window *window)
{
    (void)user;
    (void)access;
    *window = (interpreter_window){0, UINT64_MAX};
    return CLEAVE_OK;
}

static cleave_status launch_here(launch_job *job, const cleave_part *part, size_t arg_size)
{
    const cleave_kernel *kernel = job->kernel;
    const cleave_launch_desc *desc = &job->desc;
    const engine *core = &job->call.context->core;
    const lane *queue = callback_lane();
    if (part->partition >= core->partition_count ||
        queue != &core->partitions[part->partition].lanes[LANE_COMPUTE])
        return FAIL(CLEAVE_ERROR_ARGUMENT, "cleave_part_launch must be called by the function that "
                                           "was given the part, in the kernel's context");
    TRY(launch_read(job, arg_size));
    bool has_arrays = desc->footprint_count > 0;
    for (size_t i = 0; i < desc->arg_count; i++)
        has_arrays = has_arrays || desc->args[i].kind == CLEAVE_ARG_ARRAY;
    if (has_arrays || desc->ticket || desc->report)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "cleave_part_launch takes values and views, but no "
                                           "arrays, footprints, ticket or report");

    backend_launch launch = {.kernel = kernel->handles[part->partition],
                             .shared_bytes = (uint32_t)desc->shared_bytes,
                             .cooperative = kernel->traits.needs_cooperative_launch,
                             .parameters = job->parameters,
                             .parameter_bytes = kernel->parameter_bytes,
                             .parameter_offsets = kernel->parameter_offsets,
                             .parameter_count = kernel->parameter_count,
                             .guard = {allow_all, NULL},
                             .cancel = &core->trouble.happened};
    memcpy(launch.grid, desc->grid, sizeof launch.grid);
    memcpy(launch.block, desc->block, sizeof launch.block);
    memcpy(launch.cluster, desc->cluster, sizeof launch.cluster);
    if (kernel->shifted)
        launch_set_shift(&launch, desc->grid);
    return queue->ops->launch(queue->port, queue->stream, &launch);
}

cleave_status cleave_part_launch_sized(const cleave_part *part, cleave_kernel *kernel,
                                       const cleave_launch_desc *desc, size_t desc_size,
                                       size_t arg_size)
{
    REQUIRE(part);
    REQUIRE(kernel);
    REQUIRE(desc);
    launch_job job = {.kernel = kernel, .call.context = kernel->module->context};
    TRY_READ_DESC(cleave_launch_desc, &job.desc, desc, desc_size);
    cleave_status status = launch_here(&job, part, arg_size);
    arena_release(&job.call.scratch);
    return name_refusal(job.call.context, status, "kernel ", kernel->name.text);
}
