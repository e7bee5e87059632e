/* cuFFT on each partition's rows, with a plan that it keeps. Try CLEAVE_DEVICES=share:4. */
#include <cleave/cuda.h>
#include <cufft.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct row_plan {
    cufftHandle handle;
    bool made;
} row_plan;

static cleave_status transform_rows(const cleave_part *part, __attribute__((unused)) void *user)
{
    if (part->device->cuda_device < 0)
        return cleave_fail("this sample needs a GPU");
    const cleave_view *view = &part->views[0];
    row_plan *plan = part->state; /* zeros at first */
    int n = (int)view->size[0], rows = (int)view->size[1], pitch = (int)view->row;
    plan->made = plan->made || cufftPlanMany(&plan->handle, 1, &n, &pitch, 1, pitch, &pitch, 1,
                                             pitch, CUFFT_C2C, rows) == CUFFT_SUCCESS;
    if (!plan->made || cufftSetStream(plan->handle, cleave_part_stream(part)) ||
        cufftExecC2C(plan->handle, view->data, view->data, CUFFT_FORWARD))
        return cleave_fail("cuFFT cannot transform %d rows of %d", rows, n);
    return CLEAVE_OK;
}

static void destroy_plan(void *plan)
{
    if (((row_plan *)plan)->made)
        cufftDestroy(((row_plan *)plan)->handle);
}

static void check(cleave_status status)
{
    if (status != CLEAVE_OK) {
        fprintf(stderr, "sample-fft: %s\n", cleave_error_message());
        exit(1);
    }
}

int main(void)
{
    cleave_context *context;
    cleave_array *u;
    cleave_state *plans;
    cleave_array_desc desc = {.shape = {256, 1000}, .element_size = sizeof(cufftComplex)};
    desc.tiles = &(cleave_tile_desc){.parts = {1, 0}}; /* a tile has whole rows */
    check(cleave_context_create(NULL, &context));
    check(cleave_array_create(context, &desc, &u));
    check(cleave_array_fill(u, &(cufftComplex){1, 0}));
    check(cleave_state_create(context, sizeof(row_plan), destroy_plan, &plans));
    cleave_each_desc fft = {transform_rows, CLEAVE_ARGS(CLEAVE_UPDATES(u)), .state = plans};
    for (int pass = 0; pass < 2; pass++) /* two transforms multiply a constant row by its length */
        check(cleave_each(context, &fft));
    cleave_result sum;
    check(cleave_array_reduce(u, &(cleave_reduce_desc){CLEAVE_REDUCE_SUM, .type = CLEAVE_FLOAT32},
                              &sum));
    printf("the mean is %.2f on %s\n", sum.value / (256 * 1000),
           cleave_context_description(context));
    cleave_context_destroy(context); /* and the plans, each on its own GPU */
}
