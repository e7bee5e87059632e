#include "tiles/fixture.h"

#include "tiles/plain_kernels.h"
#include "view_kernels_ptx.h"

#include <cleave/cuda.h>

#include <time.h>

static fixture fixtures[MOST_PARTITIONS + 1][2];

const fixture *fixture_of(unsigned partitions, cleave_route route)
{
    assert_in_range(partitions, 1, MOST_PARTITIONS);
    fixture *shared = &fixtures[partitions][route == CLEAVE_ROUTE_STAGED];
    if (!shared->context) {
        shared->context = test_context_with(partitions, (cleave_context_desc){.transfers = route});
        shared->module = test_module(shared->context, view_kernels_ptx);
        shared->paint = test_kernel(shared->module, "paint");
    }
    return shared;
}

cleave_context *fixture_context(unsigned partitions)
{
    return fixture_of(partitions, CLEAVE_ROUTE_AUTO)->context;
}

int fixtures_destroy(void **state)
{
    (void)state;
    for (size_t i = 0; i < 2 * COUNT(fixtures); i++)
        cleave_context_destroy(fixtures[i / 2][i % 2].context);
    return 0;
}

void delay_stream(void *stream)
{
    if (test_on_gpu())
        plain_spin(stream);
    else
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
}

/* Partitions take unequal times, so that waiting for only the first is not enough. */
static cleave_status delay_part(const cleave_part *part, void *user)
{
    (void)user;
    for (uint32_t turn = 0; turn <= part->partition % 2; turn++)
        delay_stream(part->stream);
    return test_on_gpu() ? cleave_cuda_status(cudaGetLastError()) : CLEAVE_OK;
}

void delay_array(cleave_context *context, cleave_array *array)
{
    /* Without bytes to copy, the call would wait for the functions. */
    char unused = 0;
    OK(cleave_each(context, &(cleave_each_desc){.function = delay_part,
                                                .user = &unused,
                                                .user_size = sizeof unused,
                                                CLEAVE_ARGS(CLEAVE_WRITES(array))}));
}
