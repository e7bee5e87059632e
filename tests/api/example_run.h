/* An example's arrays in one context, and its launch with no footprint declared. */
#ifndef TESTS_API_EXAMPLE_RUN_H
#define TESTS_API_EXAMPLE_RUN_H

#include "api/harness.h"
#include "infer/styles/example_set.h"

typedef struct example_run {
    example launch;
    cleave_kernel *kernel;
    cleave_array *arrays[EXAMPLE_ARGUMENTS]; /* by argument; NULL for those that own none */
} example_run;

example_run example_run_begin(cleave_context *context, cleave_module *module,
                              const example *launch);
cleave_launch_report example_run_launch(const example_run *run);
void example_run_end(example_run *run);

#endif
