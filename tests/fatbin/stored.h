#ifndef TESTS_FATBIN_STORED_H
#define TESTS_FATBIN_STORED_H

#include "api/harness.h"

#include <cleave/fatbin.h>

/* Runs one thread of a kernel whose parameter points to an int, and returns that. */
static inline int stored_by(cleave_context *context, cleave_kernel *kernel)
{
    int value = -1;
    cleave_array *cell = test_array(
        context, (cleave_array_desc){.shape = {1}, .element_size = sizeof value}, &value);
    OK(cleave_launch(
        kernel, &(cleave_launch_desc){.grid = {1}, .block = {1}, CLEAVE_ARGS(CLEAVE_ARRAY(cell))}));
    OK(cleave_array_download(cell, &value));
    cleave_array_destroy(cell);
    return value;
}

static inline uint32_t registers_of(const cleave_kernel *kernel)
{
    cleave_needs_info needs;
    OK(cleave_kernel_needs(kernel, &needs));
    return needs.registers;
}

#endif
