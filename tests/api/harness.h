/* What the tests of the public API share. With the argument "gpu" a program's partitions share the
 * GPU. With "sim", under the simulated library, each has a GPU of the machine, or they share one
 * where there are too few. Otherwise they are CPU devices. */
#ifndef TESTS_API_HARNESS_H
#define TESTS_API_HARNESS_H

#include "support/testing.h"

#include <cleave/cleave.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define OK(...) test_assert_status((__VA_ARGS__), CLEAVE_OK, NULL, __FILE__, __LINE__)
#define FAILS(status, words, ...) \
    test_assert_status((__VA_ARGS__), (status), (words), __FILE__, __LINE__)
void test_assert_status(cleave_status found, cleave_status wanted, const char *words,
                        const char *file, int line);

/* Exits as skipped if the arguments ask for a GPU and there is none. A second argument, with * and
 * ? as wildcards, picks the tests to run. */
void test_choose_devices(int argc, char **argv);
/* For a program that runs only one way: "gpu" or "sim". */
void test_use_devices(const char *way);
bool test_on_gpu(void);
/* On the GPU or the simulator. */
bool test_on_cuda(void);
/* What to call in place of the program's own cudart, or NULL off the simulator. */
const struct cuda_table *test_simulated_cuda(void);

/* The descriptor's other fields are kept. */
cleave_context *test_context_with(unsigned partitions, cleave_context_desc desc);
cleave_context *test_context(unsigned partitions);
cleave_partition_info test_partition(cleave_context *context, size_t index);
uint64_t test_page_bytes(void);

cleave_module *test_module(cleave_context *context, const char *ptx);
cleave_kernel *test_kernel(cleave_module *module, const char *name);

/* Uploads `contents`, unless it is NULL. */
cleave_array *test_array(cleave_context *context, cleave_array_desc desc, const void *contents);
void *test_address(const cleave_array *array);
/* The caller frees it. */
void *test_download(cleave_array *array);
void assert_array_holds(cleave_array *array, const void *expected);
cleave_stats test_stats(cleave_context *context);
/* Between partitions. Asserts that all took the route, though simulated GPUs may not be peers. */
uint64_t test_bytes_moved(cleave_context *context, cleave_route route);

/* The caller frees them. Floats are from 0 to 1. */
void *test_new_bytes(uint64_t seed, size_t count);
float *test_new_floats(uint64_t seed, size_t count);

static inline uint32_t test_blocks(int64_t cells, int64_t block)
{
    return (uint32_t)((cells + block - 1) / block);
}

/* Runs the kernel of programs/heat2d.cu, and returns the plate. The caller frees it. */
float *test_diffuse(cleave_context *context, const float *plate, int nx, int ny, int steps);

#endif
