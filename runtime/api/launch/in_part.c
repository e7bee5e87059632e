/* A launch from inside cleave_each, straight onto the partition's stream. */
#include "api/each.h"
#include "api/launch/launch.h"
#include "base/numbers.h"

#include <string.h>

static cleave_status allow_all(void *user, const interpreter_access *access,
                               interpreter_window *window)
{
    (void)user;
    (void)access;
    *window = (interpreter_window){0, UINT64_MAX};
    return CLEAVE_OK;
}

/* Workers ask at once, and hold no lock. */
static cleave_status find_variable_uses(launch_job *job)
{
    cleave_kernel *kernel = job->kernel;
    if (kernel->variable_uses)
        return CLEAVE_OK;
    const uint64_t *no_arrays = ARENA_NEW(&job->call.scratch, uint64_t, kernel_mask_words(kernel));
    if (!no_arrays)
        return FAIL_NO_HOST_MEMORY();
    ptx_pointers *found = NULL, *earlier = NULL;
    TRY(ptx_pointers_analyse(kernel->module->parsed, kernel->function, no_arrays, &found));
    if (!atomic_compare_exchange_strong(&kernel->variable_uses, &earlier, found))
        ptx_pointers_destroy(found);
    return CLEAVE_OK;
}

/* One partition would give the right answer anyway, and so hide the mistake. */
static cleave_status check_variable(const cleave_array *variable, unsigned used)
{
    const bool writes = !variable->is_constant && (used & (PTX_WRITES | PTX_ATOMIC));
    const cleave_access allowed = each_variable_access(variable);
    if (used && (!allowed || (writes && allowed == CLEAVE_ACCESS_READ)))
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "it may %s the variable `%s`, so pass that to cleave_each too, with %s",
                    writes ? "write" : "read", variable->base.label,
                    writes ? "CLEAVE_UPDATES" : "CLEAVE_READS(variable, .all = true)");
    return CLEAVE_OK;
}

static cleave_status check_variables(launch_job *job)
{
    const cleave_module *module = job->kernel->module;
    const ptx_module *parsed = module->parsed;
    bool has_any = false;
    for (uint32_t i = 0; i < parsed->variable_count; i++)
        has_any = has_any || parsed->variables[i].space != PTX_SPACE_SHARED;
    if (!has_any)
        return CLEAVE_OK;
    TRY(find_variable_uses(job));
    const uint8_t *uses = job->kernel->variable_uses->variable_access;
    /* A variable that starts with an address may lead to any other. */
    unsigned through_pointers = 0;
    for (uint32_t i = 0; i < parsed->variable_count; i++)
        if (uses[i] && parsed->variables[i].relocation_count)
            through_pointers = PTX_READS;
    for (uint32_t i = 0; i < parsed->variable_count; i++) {
        if (module->variables[i])
            TRY(check_variable(module->variables[i], uses[i] | through_pointers));
        else if (parsed->variables[i].space == PTX_SPACE_GLOBAL &&
                 (uses[i] & (PTX_WRITES | PTX_ATOMIC)))
            return FAIL(CLEAVE_ERROR_UNSUPPORTED, "it writes a variable that the driver hides, "
                                                  "which each partition would keep to itself");
    }
    return CLEAVE_OK;
}

/* The size alone would not tell a view from another struct. */
static bool is_given_a_view(const launch_job *job, const cleave_part *part, uint32_t parameter)
{
    const cleave_launch_desc *desc = &job->desc;
    const void *value = NULL;
    if (desc->raw_args)
        value = desc->raw_args[parameter];
    else if (parameter < desc->arg_count && desc->args[parameter].size == sizeof(cleave_view))
        value = desc->args[parameter].value;
    if (!value || job->kernel->function->params[parameter].size != sizeof(cleave_view))
        return false;
    for (size_t i = 0; i < part->view_count; i++)
        if (memcmp(value, &part->views[i], sizeof(cleave_view)) == 0)
            return true;
    return false;
}

/* As cleave_launch does for a kernel that takes views. */
static void cover_the_box(launch_job *job, const cleave_part *part)
{
    bool takes_view = false;
    for (uint32_t i = 0; i < job->kernel->function->param_count; i++)
        takes_view = takes_view || is_given_a_view(job, part, i);
    for (int axis = 0; takes_view && axis < 3; axis++) {
        const uint64_t blocks =
            divide_up((uint64_t)part->box.size[axis], max_u64(job->desc.block[axis], 1));
        if (!job->desc.grid[axis] && blocks)
            job->desc.grid[axis] = (uint32_t)min_u64(blocks, UINT32_MAX);
    }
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
    TRY(call_read_args(&job->call, &job->desc.args, desc->arg_count, arg_size, "arguments"));
    bool has_arrays = desc->footprint_count > 0;
    for (size_t i = 0; i < desc->arg_count; i++)
        has_arrays = has_arrays || desc->args[i].kind == CLEAVE_ARG_ARRAY;
    if (has_arrays || desc->ticket || desc->report)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "cleave_part_launch takes values and views, but no "
                                           "arrays, footprints, ticket or report");
    cover_the_box(job, part);
    TRY(launch_read(job, sizeof(cleave_arg)));
    TRY(check_variables(job));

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
