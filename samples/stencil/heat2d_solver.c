#include "stencil/heat2d.h"

#include "heat2d_ptx.h"
#include "stencil/launch_shape.h"

static cleave_status launch_step(cleave_kernel *kernel, const field *plate, cleave_array *in,
                                 cleave_array *out, float alpha)
{
    launch_shape shape = launch_shape_for(plate->shape[0], plate->shape[1]);
    const cleave_launch_desc desc = {
        .grid = {shape.grid[0], shape.grid[1]},
        .block = {shape.block[0], shape.block[1]},
        CLEAVE_ARGS(CLEAVE_ARRAY(in), CLEAVE_ARRAY(out), CLEAVE_VALUE((long long)plate->shape[0]),
                    CLEAVE_VALUE((long long)plate->shape[1]), CLEAVE_VALUE(shape.rows_per_thread),
                    CLEAVE_VALUE(alpha)),
    };
    return cleave_launch(kernel, &desc);
}

static bool load_kernel(cleave_context *context, cleave_kernel **kernel)
{
    cleave_module_desc desc = {.ptx = heat2d_ptx, .label = "heat2d"};
    cleave_module *module = NULL;
    return SUCCEEDS(cleave_module_create(context, &desc, &module)) &&
           SUCCEEDS(cleave_module_kernel(module, "heat2d_step", kernel));
}

static bool upload_plate(cleave_context *context, const field *plate, const char *label,
                         cleave_array **array)
{
    cleave_array_desc desc = {
        .label = label, .shape = {plate->shape[0], plate->shape[1]}, .element_size = sizeof(float)};
    return SUCCEEDS(cleave_array_create(context, &desc, array)) &&
           SUCCEEDS(cleave_array_upload(*array, plate->values));
}

bool heat2d_solve(cleave_context *context, field *plate, uint64_t steps, float alpha,
                  double *seconds)
{
    cleave_kernel *kernel = NULL;
    cleave_array *arrays[2] = {NULL, NULL};
    cleave_ticket *start = NULL, *end = NULL;
    /* Both arrays start as the plate, since the kernel leaves the edges alone. */
    if (!load_kernel(context, &kernel) || !upload_plate(context, plate, "even steps", &arrays[0]) ||
        !upload_plate(context, plate, "odd steps", &arrays[1]) ||
        !SUCCEEDS(cleave_context_mark(context, &start)))
        return false;
    for (uint64_t step = 0; step < steps; step++)
        if (!SUCCEEDS(launch_step(kernel, plate, arrays[step % 2], arrays[1 - step % 2], alpha)))
            return false;
    return SUCCEEDS(cleave_context_mark(context, &end)) &&
           SUCCEEDS(cleave_ticket_seconds_between(start, end, seconds)) &&
           SUCCEEDS(cleave_array_download(arrays[steps % 2], plate->values));
}
