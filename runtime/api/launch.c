#include "api/launch.h"

#include "base/log.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_ARGUMENTS = 1 << 15
};

static cleave_status read_list(launch_job *job, const cleave_arg **list, size_t count,
                               size_t arg_size, const char *name)
{
    if (count && !*list)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "its count of %s is %zu, but their list is NULL", name,
                    count);
    if (count > MOST_ARGUMENTS)
        return FAIL(CLEAVE_ERROR_LIMIT, "it has %zu %s, but may have at most %d", count, name,
                    MOST_ARGUMENTS);
    if (arg_size == sizeof(cleave_arg))
        return CLEAVE_OK;
    cleave_arg *ours = ARENA_NEW(&job->scratch, cleave_arg, count);
    if (!ours)
        return FAIL_NO_HOST_MEMORY();
    for (size_t i = 0; i < count; i++)
        TRY(read_sized(&ours[i], sizeof *ours, (const char *)*list + i * arg_size, arg_size,
                       "cleave_arg"));
    *list = ours;
    return CLEAVE_OK;
}

static cleave_status plan_launch(launch_job *job, planned *decided)
{
    plan_array *arrays = ARENA_NEW(&job->scratch, plan_array, job->arrays.count);
    for (size_t i = 0; arrays && i < job->arrays.count; i++)
        arrays[i] = array_for_planner(job->arrays.items[i]);
    launch_request request = {
        .arrays = arrays, .array_count = (uint32_t)job->arrays.count, .placement = job->placement};
    memcpy(request.grid, job->desc.grid, sizeof request.grid);
    launch_describe_footprints(job, &request);
    if (job->scratch.failed)
        return FAIL_NO_HOST_MEMORY();
    return planner_launch(job->context->core.plans, &request, decided);
}

static void explain(const launch_job *job, const plan *steps, cleave_launch_report *report)
{
    const plan_cut *cut = &steps->cut;
    report->pieces = cut->piece_count;
    report->axis = cut->axis;
    report->bytes_moved = steps->moved_bytes;
    char *why = report->why_not_split;
    size_t room = sizeof report->why_not_split;
    why[0] = '\0';
    if (cut->obstacle == SPLIT_FORBIDDEN)
        snprintf(why, room, "%s", job->why_not_split);
    else if (cut->obstacle == SPLIT_ONE_BLOCK)
        snprintf(why, room, "it has too few blocks");
    else if (cut->obstacle == SPLIT_WRITES_MEET)
        snprintf(why, room, "its pieces' writes to `%s` may meet",
                 job->arrays.items[cut->contested_array]->label);
}

static cleave_status submit(launch_job *job, planned decided)
{
    const cleave_kernel *kernel = job->kernel;
    kernel_call launch = {.name = kernel->name.text,
                          .kernels = kernel->handles,
                          .parameter_offsets = kernel->parameter_offsets,
                          .parameter_count = kernel->parameter_count,
                          .parameters = job->parameters,
                          .parameter_bytes = kernel->parameter_bytes,
                          .relocations = job->relocations.items,
                          .relocation_count = job->relocations.count,
                          .shifted = kernel->shifted,
                          .shared_bytes = (uint32_t)job->desc.shared_bytes,
                          .cooperative = kernel->traits.needs_cooperative_launch,
                          .host_buffers = job->host_buffers.items,
                          .host_buffer_count = job->host_buffers.count};
    memcpy(launch.grid, job->desc.grid, sizeof launch.grid);
    memcpy(launch.block, job->desc.block, sizeof launch.block);
    exec_call call = {.decided = decided, .arrays = job->arrays.items, .kernel = &launch};
    /* Nothing tracks memory outside the arrays, so such a launch overlaps with nothing. */
    engine *core = &job->context->core;
    if (job->synchronous)
        TRY(engine_drain(core));
    TRY(submit_call(job->context, &call, job->desc.ticket));
    core->stats.launches++;
    return job->synchronous ? engine_drain(core) : CLEAVE_OK;
}

static cleave_status launch(launch_job *job, size_t arg_size)
{
    cleave_launch_desc *desc = &job->desc;
    TRY(read_list(job, &desc->args, desc->arg_count, arg_size, "arguments"));
    TRY(read_list(job, &desc->footprints, desc->footprint_count, arg_size, "footprints"));
    TRY(launch_check_shape(job));
    TRY(launch_pack_arguments(job));
    TRY(launch_find_arrays(job));
    planned decided;
    TRY(plan_launch(job, &decided));

    cleave_launch_report report;
    explain(job, decided.steps, &report);
    cleave_status status = submit(job, decided);
    if (status == CLEAVE_ERROR_MEMORY && report.why_not_split[0])
        return FAIL(status, "it runs on one partition because %s, and there is %s",
                    report.why_not_split, error_message());
    TRY(status);
    if (report.why_not_split[0] && !job->kernel->told_why_not_split) {
        log_line(job->misdeclared ? LOG_WARNING : LOG_INFO, "kernel %s is not split: %s",
                 job->kernel->name.text, report.why_not_split);
        job->kernel->told_why_not_split = true;
    }
    if (desc->report)
        *desc->report = report;
    return CLEAVE_OK;
}

cleave_status cleave_launch_sized(cleave_kernel *kernel, const cleave_launch_desc *desc,
                                  size_t desc_size, size_t arg_size)
{
    REQUIRE(kernel);
    REQUIRE(desc);
    launch_job job = {.kernel = kernel, .context = kernel->module->context};
    const failure *trouble = &job.context->core.trouble;
    TRY(read_sized(&job.desc, sizeof job.desc, desc, desc_size, "cleave_launch_desc"));
    TRY(context_enter(job.context));
    cleave_status status = context_leave(job.context, launch(&job, arg_size));
    arena_release(&job.scratch);
    if (status == CLEAVE_OK)
        return CLEAVE_OK;
    /* An earlier failure is not this kernel's. */
    TRY(failure_status(trouble));
    return FAIL(status, "kernel %s: %s", kernel->name.text, error_message());
}
