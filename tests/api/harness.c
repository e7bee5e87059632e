#include "api/harness.h"

#include "heat2d_ptx.h"
#include "simulator/simulator.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool on_gpu, on_simulator;

void test_assert_status(cleave_status found, cleave_status wanted, const char *words,
                        const char *file, int line)
{
    if (found != wanted) {
        print_error("%s, not %s: %s\n", cleave_status_name(found), cleave_status_name(wanted),
                    found == CLEAVE_OK ? "" : cleave_error_message());
        _fail(file, line);
    }
    if (words)
        test_assert_contains(cleave_error_message(), words, file, line);
}

/* Found at run time, since the programs are linked with the ordinary library. */
#define SIMULATORS(name) (__extension__(__typeof__(name) *) dlsym(RTLD_DEFAULT, #name))

static void fail_on_leaks(void)
{
    size_t live = SIMULATORS(cleave_sim_live_objects)().total;
    if (live == 0)
        return;
    fprintf(stderr, "%zu of CUDA's objects were never released\n", live);
    _exit(EXIT_FAILURE);
}

void test_use_devices(const char *way)
{
    on_simulator = strcmp(way, "sim") == 0;
    if (on_simulator && !SIMULATORS(cleave_sim_table)) {
        fputs("name the folder of the simulated library in LD_LIBRARY_PATH\n", stderr);
        exit(EXIT_FAILURE);
    }
    if (on_simulator)
        atexit(fail_on_leaks);
    on_gpu = strcmp(way, "gpu") == 0;
    if (!on_gpu)
        return;
    cleave_context *context = NULL;
    if (cleave_context_create(&(cleave_context_desc){.devices = "share:1"}, &context) ==
        CLEAVE_ERROR_NO_DEVICE) {
        printf("skipped: %s\n", cleave_error_message());
        exit(TEST_SKIPPED);
    }
    cleave_context_destroy(context);
}

void test_choose_devices(int argc, char **argv)
{
    test_use_devices(argc > 1 ? argv[1] : "");
    if (argc > 2)
        cmocka_set_test_filter(argv[2]);
}

bool test_on_gpu(void)
{
    return on_gpu;
}

bool test_on_cuda(void)
{
    return on_gpu || on_simulator;
}

const struct cuda_table *test_simulated_cuda(void)
{
    return on_simulator ? SIMULATORS(cleave_sim_table)() : NULL;
}

/* NULL where the machine has too few. */
static cleave_context *context_on_first_gpus(unsigned partitions, cleave_context_desc desc)
{
    char indices[256] = "0";
    for (unsigned i = 1; i < partitions; i++)
        snprintf(strchr(indices, '\0'), sizeof indices - strlen(indices), ",%u", i);
    desc.devices = indices;
    cleave_context *context = NULL;
    cleave_status status = cleave_context_create(&desc, &context);
    if (status != CLEAVE_ERROR_NO_DEVICE)
        OK(status);
    return context;
}

cleave_context *test_context_with(unsigned partitions, cleave_context_desc desc)
{
    cleave_context *context = on_simulator ? context_on_first_gpus(partitions, desc) : NULL;
    if (context)
        return context;
    char devices[32];
    snprintf(devices, sizeof devices, "%s:%u", test_on_cuda() ? "share" : "cpu", partitions);
    desc.devices = devices;
    OK(cleave_context_create(&desc, &context));
    return context;
}

cleave_context *test_context(unsigned partitions)
{
    return test_context_with(partitions, (cleave_context_desc){0});
}

cleave_partition_info test_partition(cleave_context *context, size_t index)
{
    cleave_partition_info info;
    OK(cleave_context_partition(context, index, &info));
    return info;
}

uint64_t test_page_bytes(void)
{
    cleave_context *context = test_context(1);
    uint64_t bytes = test_partition(context, 0).page_bytes;
    cleave_context_destroy(context);
    return bytes;
}

cleave_module *test_module(cleave_context *context, const char *ptx)
{
    cleave_module *module = NULL;
    OK(cleave_module_create(context, &(cleave_module_desc){.ptx = ptx}, &module));
    return module;
}

cleave_kernel *test_kernel(cleave_module *module, const char *name)
{
    cleave_kernel *kernel = NULL;
    OK(cleave_module_kernel(module, name, &kernel));
    return kernel;
}

cleave_array *test_array(cleave_context *context, cleave_array_desc desc, const void *contents)
{
    cleave_array *array = NULL;
    OK(cleave_array_create(context, &desc, &array));
    if (contents)
        OK(cleave_array_upload(array, contents));
    return array;
}

static cleave_array_info info_of(const cleave_array *array)
{
    cleave_array_info info;
    OK(cleave_array_describe(array, &info));
    return info;
}

void *test_address(const cleave_array *array)
{
    return info_of(array).address;
}

void *test_download(cleave_array *array)
{
    void *contents = malloc(info_of(array).bytes);
    assert_non_null(contents);
    OK(cleave_array_download(array, contents));
    return contents;
}

void assert_array_holds(cleave_array *array, const void *expected)
{
    cleave_array_info info = info_of(array);
    unsigned char *found = test_download(array);
    size_t at = memcmp(found, expected, info.bytes) == 0 ? info.bytes : 0;
    while (at < info.bytes && found[at] == ((const unsigned char *)expected)[at])
        at++;
    free(found);
    if (at < info.bytes)
        fail_msg("`%s` differs at element %zu", info.label, at / info.element_size);
}

cleave_stats test_stats(cleave_context *context)
{
    cleave_stats stats;
    OK(cleave_context_stats(context, &stats));
    return stats;
}

uint64_t test_bytes_moved(cleave_context *context, cleave_route route)
{
    cleave_stats stats = test_stats(context);
    if (route == CLEAVE_ROUTE_STAGED)
        assert_int_equal(stats.direct_bytes, 0);
    else if (!on_simulator)
        assert_int_equal(stats.staged_bytes, 0);
    return stats.direct_bytes + stats.staged_bytes;
}

void *test_new_bytes(uint64_t seed, size_t count)
{
    void *bytes = malloc(count);
    assert_non_null(bytes);
    test_random_bytes(&(test_rng){seed}, bytes, count);
    return bytes;
}

float *test_new_floats(uint64_t seed, size_t count)
{
    float *values = malloc(count * sizeof *values);
    assert_non_null(values);
    test_rng rng = {seed};
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(test_random(&rng) >> 40) * 0x1p-24F;
    return values;
}

float *test_diffuse(cleave_context *context, const float *plate, int nx, int ny, int steps)
{
    cleave_module *module = test_module(context, heat2d_ptx);
    cleave_kernel *diffuse = test_kernel(module, "diffuse");
    cleave_array_desc desc = {.shape = {(uint64_t)nx, (uint64_t)ny}, .element_size = sizeof(float)};
    cleave_array *plates[2] = {test_array(context, desc, plate), test_array(context, desc, plate)};
    for (int step = 0; step < steps; step++)
        OK(cleave_launch(
            diffuse,
            &(cleave_launch_desc){.grid = {test_blocks(nx, 16), test_blocks(ny, 16)},
                                  .block = {16, 16},
                                  CLEAVE_ARGS(CLEAVE_READS(plates[step % 2], .reach = {1, 1}),
                                              CLEAVE_WRITES(plates[1 - step % 2]), CLEAVE_VALUE(nx),
                                              CLEAVE_VALUE(ny), CLEAVE_VALUE(0.2F))}));
    float *result = test_download(plates[steps % 2]);
    cleave_array_destroy(plates[0]);
    cleave_array_destroy(plates[1]);
    cleave_module_destroy(module);
    return result;
}
