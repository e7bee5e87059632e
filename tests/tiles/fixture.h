/* Contexts that the tests of one program share, since on a GPU they are slow to create. */
#ifndef TESTS_TILES_FIXTURE_H
#define TESTS_TILES_FIXTURE_H

#include "tiles/model.h"

typedef struct fixture {
    cleave_context *context;
    cleave_module *module; /* kernels.cu */
    cleave_kernel *paint;
} fixture;

const fixture *fixture_of(unsigned partitions, cleave_route route);
/* With direct transfers. */
cleave_context *fixture_context(unsigned partitions);
/* A group's teardown. */
int fixtures_destroy(void **state);

/* Holds up the stream for some milliseconds, or with no GPU this thread. */
void delay_stream(void *stream);
/* Holds up each partition's next use of the array, so that work which fails to wait for it shows.
 */
void delay_array(cleave_context *context, cleave_array *array);

#endif
