#include "api/example_run.h"

#include <stdlib.h>

example_run example_run_begin(cleave_context *context, cleave_module *module, const example *launch)
{
    example_run run = {.launch = *launch, .kernel = test_kernel(module, launch->kernel)};
    for (size_t i = 0; i < EXAMPLE_ARGUMENTS; i++) {
        if (launch->arguments[i].kind != ARGUMENT_ARRAY)
            continue;
        uint64_t bytes = (uint64_t)launch->arguments[i].bytes;
        void *contents = malloc(bytes);
        assert_non_null(contents);
        example_fill(launch, i, contents);
        run.arrays[i] = test_array(context, (cleave_array_desc){.shape = {bytes}}, contents);
        free(contents);
    }
    for (size_t i = 0; i < EXAMPLE_CONSTANTS && launch->constants[i].name; i++) {
        cleave_array *variable = NULL;
        OK(cleave_module_variable(module, launch->constants[i].name, &variable));
        OK(cleave_array_upload(variable, launch->constants[i].words));
    }
    return run;
}

/* The parameter that the arguments from `first` up to `end` make. */
static cleave_arg parameter_of(const example_run *run, const packed_arguments *packed, size_t first,
                               size_t end)
{
    const argument *given = &run->launch.arguments[first];
    const unsigned char *value = packed->bytes + packed->offsets[first];
    if (end > first + 1) {
        /* Each of these structs has a pointer, so it ends on a multiple of 8 bytes. */
        uint32_t last = packed->offsets[end - 1] - packed->offsets[first];
        return cleave_arg_value(CLEAVE_ARG_BYTES, value, last / 8 * 8 + 8);
    }
    switch (given->kind) {
    case ARGUMENT_ARRAY:
    case ARGUMENT_ALIAS:
        return CLEAVE_ARRAY(run->arrays[example_owner(&run->launch, first)],
                            .byte_offset = (uint64_t)given->offset);
    case ARGUMENT_INT:
        return CLEAVE_VALUE((int32_t)given->integer);
    case ARGUMENT_LONG:
        return CLEAVE_VALUE(given->integer);
    case ARGUMENT_FLOAT:
        return CLEAVE_VALUE((float)given->real);
    case ARGUMENT_DOUBLE:
        return CLEAVE_VALUE(given->real);
    default:
        return CLEAVE_VALUE((void *)NULL);
    }
}

cleave_launch_report example_run_launch(const example_run *run)
{
    const example *launch = &run->launch;
    uint64_t addresses[EXAMPLE_ARGUMENTS] = {0};
    for (size_t i = 0; i < EXAMPLE_ARGUMENTS; i++)
        if (run->arrays[i])
            addresses[i] = (uintptr_t)test_address(run->arrays[i]);
    packed_arguments packed = example_pack(launch, addresses);

    cleave_arg args[EXAMPLE_ARGUMENTS];
    cleave_launch_report report;
    cleave_launch_desc desc = {
        .shared_bytes = (uint64_t)launch->shared_bytes, .args = args, .report = &report};
    for (int axis = 0; axis < 3; axis++) {
        desc.grid[axis] = (uint32_t)launch->grid[axis];
        desc.block[axis] = (uint32_t)launch->block[axis];
    }
    size_t count = example_argument_count(launch);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && launch->arguments[end].continues_struct)
            end++;
        args[desc.arg_count++] = parameter_of(run, &packed, first, end);
    }
    OK(cleave_launch(run->kernel, &desc));
    return report;
}

void example_run_end(example_run *run)
{
    for (size_t i = 0; i < EXAMPLE_ARGUMENTS; i++)
        cleave_array_destroy(run->arrays[i]);
}
