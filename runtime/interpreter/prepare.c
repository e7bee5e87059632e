/* Finds all that a kernel may call, has it decoded, and lays out what they share. */
#include "base/error.h"
#include "base/numbers.h"
#include "interpreter/decoder.h"

#include <stdlib.h>

#define DECODED_BYTES_LIMIT (2 * GIB)

const routine *reach_function(decoder *d, uint32_t index)
{
    const routine **known = &d->kernel->routines[index];
    if (*known)
        return *known;
    const ptx_function *function = &d->source->functions[index];
    if (function->alias_of != PTX_NONE) {
        if (d->source->functions[function->alias_of].is_defined && !function->is_defined)
            *known = reach_function(d, function->alias_of);
        return *known;
    }
    const library_function *library =
        function->is_defined ? NULL : library_function_named(function->name);
    if (!function->is_defined && !library)
        return NULL;
    routine *added = ARENA_NEW(&d->kernel->memory, routine, 1);
    if (!added)
        return NULL;
    *added = (routine){.source = function, .library = library};
    if (!library)
        ARENA_PUSH(&d->scratch, &d->reached, added);
    *known = added;
    return added;
}

static bool is_healthy(decoder *d)
{
    if (d->scratch.failed || d->kernel->memory.failed)
        d->status = FAIL(CLEAVE_ERROR_MEMORY, "out of host memory while decoding the kernel");
    return d->status == CLEAVE_OK;
}

static void decode_reached(decoder *d, size_t from)
{
    for (size_t i = from; i < d->reached.count && is_healthy(d); i++)
        decode_routine(d, d->reached.items[i]);
}

/* A pointer may come from memory that another kernel wrote, so any of these may be the callee. */
static void reach_functions_with_addresses(decoder *d)
{
    for (uint32_t i = 0; i < d->source->function_count; i++)
        if (d->source->functions[i].is_address_taken && !d->source->functions[i].is_entry)
            reach_function(d, i);
}

static void spread_constants(decoder *d)
{
    row *rows = ARENA_NEW(&d->kernel->memory, row, d->constants.count);
    for (size_t i = 0; rows && i < d->constants.count; i++)
        fill_lanes(&rows[i], ALL_LANES, d->constants.items[i]);
    d->kernel->constants = rows;
}

static cleave_status decode_kernel(decoder *d, uint32_t index)
{
    interpreter_kernel *kernel = d->kernel;
    kernel->routines = ARENA_NEW(&kernel->memory, const routine *, d->source->function_count);
    d->shared_addresses = ARENA_NEW(&d->scratch, uint32_t, d->source->variable_count);
    ARENA_PUSH(&d->scratch, &d->constants, 0); /* ROW_ZERO */
    ARENA_PUSH(&d->scratch, &d->constants, 0); /* ROW_DYNAMIC_SHARED */
    if (!is_healthy(d))
        return d->status;

    kernel->entry = reach_function(d, index);
    decode_reached(d, 0);
    if (d->calls_indirectly) {
        size_t done = d->reached.count;
        reach_functions_with_addresses(d);
        decode_reached(d, done);
    }
    if (!is_healthy(d))
        return d->status;

    uint64_t dynamic_start = round_up(d->shared_end, d->dynamic_alignment);
    kernel->static_shared_bytes = (uint32_t)(dynamic_start - SHARED_START);
    d->constants.items[~ROW_DYNAMIC_SHARED] = dynamic_start;
    spread_constants(d);
    return is_healthy(d) ? CLEAVE_OK : d->status;
}

static cleave_status prepare_new(interpreter_module *module, uint32_t index)
{
    const ptx_function *function = &module->source->functions[index];
    if (function->has_cluster_directive)
        return FAIL(CLEAVE_ERROR_UNSUPPORTED,
                    "the interpreter does not support clusters (line %u of the PTX)",
                    function->line);

    interpreter_kernel kernel = {.module = module, .memory.limit = DECODED_BYTES_LIMIT};
    decoder d = {
        .kernel = &kernel,
        .source = module->source,
        .scratch.limit = DECODED_BYTES_LIMIT,
        .shared_end = SHARED_START,
        .dynamic_alignment = 1,
    };
    cleave_status status = decode_kernel(&d, index);
    arena_release(&d.scratch);
    if (status == CLEAVE_OK) {
        module->kernels[index] = arena_copy(&module->memory, &kernel, 1, sizeof kernel);
        if (module->kernels[index])
            return CLEAVE_OK;
        status = FAIL_NO_HOST_MEMORY();
    }
    arena_release(&kernel.memory);
    return status;
}

cleave_status interpreter_prepare(interpreter_module *module, const char *name,
                                  interpreter_kernel **out)
{
    const ptx_module *source = module->source;
    for (uint32_t i = 0; i < source->function_count; i++) {
        const ptx_function *function = &source->functions[i];
        if (!function->is_entry || !function->is_defined || strcmp(function->name, name) != 0)
            continue;
        if (!module->kernels[i])
            TRY(prepare_new(module, i));
        *out = module->kernels[i];
        return CLEAVE_OK;
    }
    return FAIL(CLEAVE_ERROR_NOT_FOUND, "%s defines no kernel '%s'", source->label, name);
}
