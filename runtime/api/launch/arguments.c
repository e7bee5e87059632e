#include "api/launch/launch.h"

#include "base/numbers.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct phrase {
    char text[64];
} phrase;

static cleave_arg_kind kind_of(const ptx_variable *parameter)
{
    if (parameter->is_array || has_only_a_width(parameter))
        return CLEAVE_ARG_BYTES;
    return ptx_type_is_float(parameter->type) ? CLEAVE_ARG_FLOAT : CLEAVE_ARG_INTEGER;
}

static phrase describe(cleave_arg_kind kind, uint64_t size, bool may_be_pointer)
{
    static const char *const nouns[] = {[CLEAVE_ARG_BYTES] = "a value",
                                        [CLEAVE_ARG_INTEGER] = "an integer",
                                        [CLEAVE_ARG_FLOAT] = "a floating-point number"};
    phrase words = {"an array"};
    if (kind != CLEAVE_ARG_ARRAY)
        snprintf(words.text, sizeof words.text, "%s%s of %" PRIu64 " byte%s", nouns[kind],
                 may_be_pointer && kind == CLEAVE_ARG_INTEGER && size == 8 ? " or pointer" : "",
                 size, plural(size));
    return words;
}

static cleave_status check_type(const cleave_arg *arg, const ptx_variable *parameter, size_t index)
{
    if (arg->kind < CLEAVE_ARG_BYTES || arg->kind > CLEAVE_ARG_ARRAY)
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "argument %zu has the kind %d: make it with CLEAVE_VALUE or CLEAVE_ARRAY",
                    index + 1, (int)arg->kind);
    cleave_arg_kind wanted = kind_of(parameter);
    uint64_t size = arg->kind == CLEAVE_ARG_ARRAY ? sizeof(uint64_t) : arg->size;
    bool typed = wanted != CLEAVE_ARG_BYTES && arg->kind != CLEAVE_ARG_BYTES;
    if (size != parameter->size ||
        (typed && (wanted == CLEAVE_ARG_FLOAT) != (arg->kind == CLEAVE_ARG_FLOAT)))
        return FAIL(CLEAVE_ERROR_ARGUMENT, "argument %zu is %s, but the kernel takes %s", index + 1,
                    describe(arg->kind, size, false).text,
                    describe(wanted, parameter->size, true).text);
    return CLEAVE_OK;
}

static cleave_status check_view(const launch_job *job, size_t index)
{
    const cleave_arg *arg = &job->desc.args[index];
    TRY(call_check_array(&job->call, arg, "argument", index));
    const exec_array *array = &arg->array->base;
    const unsigned wanted = job->kernel->view_element_bytes[index];
    if (wanted && wanted != array->layout.element_size)
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "argument %zu, `%s`, has elements of %" PRIu64
                    " bytes, but the kernel takes a view of numbers of %u",
                    index + 1, array->label, array->layout.element_size, wanted);
    return CLEAVE_OK;
}

static cleave_status pack_typed(launch_job *job, const ptx_variable *parameter, size_t index)
{
    const cleave_arg *arg = &job->desc.args[index];
    if (launch_takes_view(job, (uint32_t)index))
        return check_view(job, index);
    TRY(check_type(arg, parameter, index));
    const void *value = arg->value ? arg->value : &arg->small;
    uint64_t address = 0;
    if (arg->kind == CLEAVE_ARG_ARRAY) {
        TRY(call_check_array(&job->call, arg, "argument", index));
        if (arg->array->base.layout.tiles)
            return FAIL(CLEAVE_ERROR_ARGUMENT,
                        "argument %zu, `%s`, is tiled, so the kernel must take a cleave::view of "
                        "it, not a pointer",
                        index + 1, arg->array->base.label);
        address = array_address(&arg->array->base) + arg->byte_offset;
        value = &address;
    } else if (!arg->value && arg->size > sizeof arg->small) {
        return FAIL(CLEAVE_ERROR_ARGUMENT, "argument %zu has no value", index + 1);
    }
    memcpy(job->parameters + parameter->offset, value, parameter->size);
    return CLEAVE_OK;
}

static cleave_status pack_raw(launch_job *job, const ptx_variable *parameter, size_t index)
{
    const void *value = job->desc.raw_args[index];
    if (!value)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "raw argument %zu is NULL, but must point to its value",
                    index + 1);
    memcpy(job->parameters + parameter->offset, value, parameter->size);
    return CLEAVE_OK;
}

cleave_status launch_pack_arguments(launch_job *job)
{
    const ptx_function *function = job->kernel->function;
    const cleave_launch_desc *desc = &job->desc;
    if (desc->raw_args && desc->arg_count)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "it has both typed and raw arguments");
    if (!desc->raw_args && desc->arg_count != function->param_count)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "it takes %u argument%s, but was given %zu",
                    function->param_count, plural(function->param_count), desc->arg_count);
    job->parameters =
        arena_allocate(&job->call.scratch, round_up(job->kernel->parameter_bytes, 8), 1);
    if (!job->parameters)
        return FAIL_NO_HOST_MEMORY();
    for (size_t i = 0; i < function->param_count; i++)
        TRY((desc->raw_args ? pack_raw : pack_typed)(job, &function->params[i], i));
    for (size_t i = 0; i < desc->footprint_count; i++) {
        TRY(call_check_array(&job->call, &desc->footprints[i], "footprint", i));
        const exec_array *array = &desc->footprints[i].array->base;
        if (array->layout.tiles)
            return FAIL(CLEAVE_ERROR_ARGUMENT,
                        "footprint %zu, `%s`, is tiled, so only a view can reach it", i + 1,
                        array->label);
    }
    return CLEAVE_OK;
}
