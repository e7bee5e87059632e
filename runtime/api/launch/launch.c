#include "api/launch/launch.h"

#include "api/balance/balance.h"
#include "api/boxes.h"
#include "api/resting.h"
#include "base/log.h"
#include "base/numbers.h"

#include <string.h>

enum {
    MARCHING_TURNS = 16
};

static uint64_t shape_of(const launch_job *job)
{
    uint64_t hash = hash_text(call_hash_uses(&job->call), job->kernel->function->name);
    for (int axis = 0; axis < 3; axis++)
        hash = hash_word(hash, (uint64_t)job->desc.grid[axis] << 32 | job->desc.block[axis]);
    return hash;
}

/* Whether an analysis is found again depends on addresses, which differ between ranks. */
static void recall_axis_across_ranks(launch_job *job)
{
    job->shape = shape_of(job);
    job->call.proven_axis =
        job->shape == job->kernel->latest_shape ? (uint32_t)(job->kernel->latest_axis + 1) : 0;
}

/* Pointers and structs may differ between ranks that make the same call. */
static uint64_t details_of(const launch_job *job)
{
    const cleave_launch_desc *desc = &job->desc;
    uint64_t hash = job->shape;
    for (size_t i = 0; i < desc->arg_count; i++)
        if (desc->args[i].kind == CLEAVE_ARG_INTEGER || desc->args[i].kind == CLEAVE_ARG_FLOAT)
            hash = hash_word(hash, desc->args[i].small);
    return hash;
}

static cleave_status submit(launch_job *job, planned decided, call_ticket *stub)
{
    const cleave_kernel *kernel = job->kernel;
    const infer_summary *summary = job->call.analysis.summary;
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
                          .marches = summary && infer_most_turns(summary) >= MARCHING_TURNS,
                          .host_buffers = job->host_buffers.items,
                          .host_buffer_count = job->host_buffers.count};
    if (job->call.by_boxes)
        launch_adapt_to_views(job, &launch);
    if (job->call.scratch.failed)
        return FAIL_NO_HOST_MEMORY();
    memcpy(launch.grid, job->desc.grid, sizeof launch.grid);
    memcpy(launch.block, job->desc.block, sizeof launch.block);
    memcpy(launch.cluster, job->desc.cluster, sizeof launch.cluster);
    exec_call call = {.decided = decided,
                      .arrays = job->call.arrays.items,
                      .kernel = &launch,
                      .action = "launch",
                      .subject = kernel->name.text};
    if (job->call.context->core.ranks)
        call.details = details_of(job);
    /* Nothing tracks memory outside the arrays, so such a launch overlaps with nothing. */
    engine *core = &job->call.context->core;
    if (job->synchronous) {
        engine_wait(core);
        TRY(engine_settle(core, 0, 1));
    }
    call.watch = balance_time_launch(&job->call, (uintptr_t)kernel, decided.steps);
    call.stub = stub->wanted ? NULL : payoff_timing(job, decided.steps);
    TRY((job->lets_arrays_rest ? resting_submit : submit_call)(job->call.context, &call, stub));
    core->stats.launches++;
    core->stats.pieces += decided.steps->cut.piece_count;
    core->stats.overlapped_launches += decided.steps->runs_edges_first;
    job->kernel->latest_analysis = job->call.analysis.serial;
    job->kernel->latest_shape = job->shape;
    job->kernel->latest_axis = decided.steps->cut.axis;
    return job->synchronous ? engine_drain(core) : CLEAVE_OK;
}

cleave_status launch_read(launch_job *job, size_t arg_size)
{
    cleave_launch_desc *desc = &job->desc;
    if (job->kernel->why_not_runnable && !job->is_explained)
        return FAIL(CLEAVE_ERROR_UNSUPPORTED, "%s", job->kernel->why_not_runnable);
    TRY(call_read_args(&job->call, &desc->args, desc->arg_count, arg_size, "arguments"));
    TRY(call_read_args(&job->call, &desc->footprints, desc->footprint_count, arg_size,
                       "footprints"));
    TRY(launch_check_shape(job));
    return launch_pack_arguments(job);
}

static cleave_status infer_unless_trusted(launch_job *job)
{
    bool is_needed = !job->desc.trusts_declarations || job->is_explained;
    for (size_t i = 0; !is_needed && i < job->call.uses.count; i++)
        is_needed = job->call.uses.items[i].is_inferred;
    return is_needed ? launch_infer(job) : CLEAVE_OK;
}

cleave_status launch_plan(launch_job *job, size_t arg_size, planned *decided)
{
    TRY(launch_read(job, arg_size));
    TRY(launch_find_arrays(job));
    TRY(payoff_plan_unanalysed(job, decided));
    if (decided->steps)
        return CLEAVE_OK;
    TRY(infer_unless_trusted(job));
    TRY(payoff_plan_uncut(job, decided));
    if (decided->steps)
        return CLEAVE_OK;
    job->call.overlap_from_bytes = launch_overlap_threshold(job);
    if (job->call.context->core.ranks)
        recall_axis_across_ranks(job);
    if (job->call.by_boxes)
        launch_watch_view_grids(job);
    TRY(call_plan(&job->call, job->placement, decided));
    TRY(payoff_weigh(job, decided));
    return boxes_check_plan(&job->call, decided->steps);
}

static cleave_status launch(launch_job *job, size_t arg_size, call_ticket *stub)
{
    cleave_launch_desc *desc = &job->desc;
    planned decided;
    TRY(balance_before_launch(job->call.context));
    TRY(launch_plan(job, arg_size, &decided));
    cleave_status status = submit(job, decided, stub);
    if (job->call.context->core.ranks)
        TRY(status);
    if (status == CLEAVE_ERROR_MEMORY && job->is_whole_by_choice) {
        TRY(infer_unless_trusted(job));
        TRY(call_plan(&job->call, job->placement, &decided));
        status = submit(job, decided, stub);
    }
    if (status == CLEAVE_ERROR_MEMORY && decided.steps->cut.axis >= 0) {
        TRY(balance_retreat(job->call.context));
        TRY(call_plan(&job->call, PLACE_SPLIT, &decided));
        status = submit(job, decided, stub);
        if (status == CLEAVE_OK)
            balance_keep_retreat(job->call.context);
    }
    cleave_launch_report report;
    report.why_not_split[0] = '\0';
    if (desc->report || status == CLEAVE_ERROR_MEMORY || !job->kernel->told_why_not_split)
        launch_write_report(job, decided.steps, &report);
    if (status == CLEAVE_ERROR_MEMORY && report.why_not_split[0])
        return FAIL(status, "it runs on one partition because %s, and there is %s",
                    report.why_not_split, error_message());
    TRY(status);
    if (report.why_not_split[0] && !job->kernel->told_why_not_split) {
        log_line(LOG_INFO, "kernel %s is not split: %s", job->kernel->name.text,
                 report.why_not_split);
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
    cleave_context *context = kernel->module->context;
    OBSERVE_CALL(&context->core, "launch", kernel->name.text);
    launch_job job = {.kernel = kernel, .call.context = context};
    TRY_READ_DESC(cleave_launch_desc, &job.desc, desc, desc_size);
    call_ticket stub = {.wanted = job.desc.ticket};
    TRY(context_enter(context));
    cleave_status status = context_leave(context, launch(&job, arg_size, &stub));
    arena_release(&job.call.scratch);
    return finish_call(&stub, name_refusal(context, status, "kernel ", kernel->name.text));
}
