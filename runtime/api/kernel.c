#include "api/module.h"

#include "base/numbers.h"

#include <string.h>

typedef struct find_errand {
    cleave_kernel *kernel;
    kernel_limits *limits; /* for each partition */
} find_errand;

static cleave_status find_on(partition *part, void *user)
{
    const find_errand *errand = user;
    cleave_kernel *kernel = errand->kernel;
    return part->ops->module_kernel(part->port, kernel->module->loaded[part->index],
                                    kernel->function->name, &kernel->handles[part->index],
                                    &errand->limits[part->index]);
}

static void take_most_used(kernel_limits *most, const kernel_limits *one)
{
    most->static_shared_bytes = max_u64(most->static_shared_bytes, one->static_shared_bytes);
    most->constant_bytes = max_u64(most->constant_bytes, one->constant_bytes);
    most->local_bytes = max_u64(most->local_bytes, one->local_bytes);
    most->registers = (uint32_t)max_u64(most->registers, one->registers);
}

static cleave_status find_on_all(cleave_kernel *kernel)
{
    engine *core = &kernel->module->context->core;
    kernel_limits limits[CLEAVE_MAX_PARTITIONS];
    TRY(team_agree(core->ranks,
                   (collective){"find kernel", kernel->name.text, hash_text(0, kernel->name.text)},
                   engine_on_all(core, find_on, &(find_errand){kernel, limits})));
    engine_share_table(core, "compare the kernel's limits", limits, sizeof *limits);
    const uint32_t *most = kernel->function->max_threads;
    uint64_t threads = most[0] ? (uint64_t)most[0] * most[1] * most[2] : UINT32_MAX;
    uint64_t shared_bytes = UINT64_MAX;
    for (uint32_t p = 0; p < core->partition_count; p++) {
        threads = min_u64(threads, limits[p].block_threads);
        shared_bytes = min_u64(shared_bytes, limits[p].shared_bytes);
        take_most_used(&kernel->limits, &limits[p]);
    }
    kernel->limits.block_threads = (uint32_t)threads;
    kernel->limits.shared_bytes = shared_bytes;
    return CLEAVE_OK;
}

/* A kernel that CPU devices can't run may still be described and explained. */
static cleave_status find_or_put_off(cleave_kernel *kernel)
{
    cleave_module *module = kernel->module;
    cleave_status status = find_on_all(kernel);
    if (status != CLEAVE_ERROR_UNSUPPORTED ||
        device_is_gpu(module->context->core.partitions[0].device))
        return status;
    kernel->why_not_runnable =
        arena_text(&module->memory, error_message(), strlen(error_message()));
    kernel->limits = (kernel_limits){.block_threads = INTERPRETER_BLOCK_THREADS,
                                     .shared_bytes = INTERPRETER_SHARED_BYTES};
    return kernel->why_not_runnable ? CLEAVE_OK : FAIL_NO_HOST_MEMORY();
}

static void lay_out_parameters(cleave_kernel *kernel)
{
    const ptx_function *function = kernel->function;
    kernel->parameter_bytes = function->param_bytes;
    for (; kernel->parameter_count < function->param_count; kernel->parameter_count++)
        kernel->parameter_offsets[kernel->parameter_count] =
            function->params[kernel->parameter_count].offset;
    for (uint32_t i = 0; kernel->shifted && i < PTX_SHIFT_PARAMS; i++) {
        uint32_t offset = ptx_shift_offset(function) + i * (uint32_t)sizeof(uint32_t);
        kernel->parameter_offsets[kernel->parameter_count++] = offset;
        kernel->parameter_bytes = offset + sizeof(uint32_t);
    }
}

static cleave_status create(cleave_module *module, size_t index)
{
    const ptx_function *function = &module->parsed->functions[index];
    arena *memory = &module->memory;
    cleave_kernel kernel = {
        .module = module,
        .function = function,
        .weight = ptx_kernel_weight(module->parsed, function),
        .name = ptx_display_name(function->name),
        .handles = ARENA_NEW(memory, backend_kernel *, module->context->core.partition_count),
        .why_not_shifted = module->shifted ? module->shifted->why_not[index] : NULL,
        .view_element_bytes = ARENA_NEW(memory, uint8_t, function->param_count),
        .parameter_offsets = ARENA_NEW(memory, uint32_t, function->param_count + PTX_SHIFT_PARAMS)};
    kernel.shifted = module->shifted && !kernel.why_not_shifted;
    for (size_t i = 0; i < REMEMBERED_MASKS; i++)
        kernel.masks[i] = ARENA_NEW(memory, uint64_t, kernel_mask_words(&kernel));
    if (memory->failed)
        return FAIL_NO_HOST_MEMORY();
    lay_out_parameters(&kernel);
    kernel_note_view_types(&kernel);
    TRY(ptx_kernel_traits(module->parsed, function, &kernel.traits));
    TRY(find_or_put_off(&kernel));
    module->kernels[index] = arena_copy(memory, &kernel, 1, sizeof kernel);
    return module->kernels[index] ? CLEAVE_OK : FAIL_NO_HOST_MEMORY();
}

cleave_status cleave_module_kernel(cleave_module *module, const char *name, cleave_kernel **kernel)
{
    REQUIRE(module);
    REQUIRE(name);
    REQUIRE(kernel);
    const ptx_function *function = NULL;
    TRY(ptx_find_kernel(module->parsed, name, &function));
    size_t index = (size_t)(function - module->parsed->functions);
    OBSERVE_CALL(&module->context->core, "find kernel", name);
    TRY(context_enter(module->context));
    cleave_status status = module->kernels[index] ? CLEAVE_OK : create(module, index);
    if (status == CLEAVE_OK)
        *kernel = module->kernels[index];
    return context_leave(module->context, status);
}

cleave_status kernel_pointers(cleave_kernel *kernel, const uint64_t *mask,
                              const ptx_pointers **pointers)
{
    size_t mask_bytes = kernel_mask_words(kernel) * sizeof *mask;
    size_t slot = 0;
    while (slot < REMEMBERED_MASKS &&
           !(kernel->pointers[slot] && memcmp(kernel->masks[slot], mask, mask_bytes) == 0))
        slot++;
    if (slot == REMEMBERED_MASKS) {
        ptx_pointers *found = NULL;
        TRY(ptx_pointers_analyse(kernel->module->parsed, kernel->function, mask, &found));
        slot = kernel->next_mask++ % REMEMBERED_MASKS;
        ptx_pointers_destroy(kernel->pointers[slot]);
        kernel->pointers[slot] = found;
        memcpy(kernel->masks[slot], mask, mask_bytes);
    }
    *pointers = kernel->pointers[slot];
    return CLEAVE_OK;
}

void kernel_release(cleave_kernel *kernel)
{
    for (size_t i = 0; i < REMEMBERED_MASKS; i++)
        ptx_pointers_destroy(kernel->pointers[i]);
    for (size_t i = 0; i < LAUNCH_SIZES; i++)
        payoff_release(kernel->histories[i]);
    ptx_pointers_destroy(kernel->variable_uses);
    infer_memo_destroy(kernel->memo);
    infer_program_destroy(kernel->program);
}
