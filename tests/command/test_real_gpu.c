/* The choice, the cleave program and slices, against the real driver and nvidia-smi. */
#include "api/harness.h"
#include "command/shell.h"

#include "sm_ids_ptx.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_SLICES = 8,
    MOST_SM_IDS = 1024,
    NX = 1000,
    NY = 1500
};

/* By the driver, since asking the runtime could create one. */
static bool has_context(int device, bool *is_current)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    __typeof__(cuDevicePrimaryCtxGetState) *get_state = NULL;
    __typeof__(cuCtxGetCurrent) *get_current = NULL;
    *(void **)&get_state = dlsym(driver, "cuDevicePrimaryCtxGetState");
    *(void **)&get_current = dlsym(driver, "cuCtxGetCurrent");
    unsigned flags = 0;
    int active = 0;
    CUcontext context = NULL;
    assert_int_equal(get_state(device, &flags, &active), CUDA_SUCCESS);
    assert_int_equal(get_current(&context), CUDA_SUCCESS);
    dlclose(driver);
    *is_current = context != NULL;
    return active;
}

static void only_the_best_gpu_gets_a_context_and_our_runtime_follows(void **state)
{
    (void)state;
    cleave_devices *devices = NULL;
    cleave_devices_info summary;
    OK(cleave_devices_create(&(cleave_devices_desc){.devices = "auto"}, &devices));
    OK(cleave_devices_summary(devices, &summary));
    bool is_current = false;
    for (int i = 0; i < (int)summary.gpu_count; i++)
        assert_false(has_context(i, &is_current));

    int best = -1;
    OK(cleave_set_best_device(&(cleave_devices_desc){.devices = "auto"}, &best));
    assert_int_equal(best, summary.chosen[0]);
    for (int i = 0; i < (int)summary.gpu_count; i++)
        assert_int_equal(has_context(i, &is_current), i == best);
    assert_true(is_current);
    cleave_devices_destroy(devices);

    void *memory = NULL;
    struct cudaPointerAttributes where;
    assert_int_equal(cudaMalloc(&memory, 16), cudaSuccess);
    assert_int_equal(cudaPointerGetAttributes(&where, memory), cudaSuccess);
    assert_int_equal(where.device, best);
    assert_int_equal(cudaFree(memory), cudaSuccess);
}

static void the_list_agrees_with_nvidia_smi(void **state)
{
    (void)state;
    json_t *root = shell_json("cleave devices --json");
    const char *uuid = json_string_value(gpu_field(root, 0, "uuid"));
    if (uuid[0] == 'M' || shell("nvidia-smi --query-gpu=index,uuid,name,compute_cap,pci.bus_id "
                                "--format=csv,noheader") != 0) {
        json_decref(root);
        skip();
    }
    char line[512];
    snprintf(line, sizeof line, "%d, %s, %s, %s, 0000%s",
             (int)json_integer_value(gpu_field(root, 0, "smi_index")), uuid,
             json_string_value(gpu_field(root, 0, "name")),
             json_string_value(gpu_field(root, 0, "compute_capability")),
             json_string_value(gpu_field(root, 0, "pci_address")));
    if (!strcasestr(shell_output, line))
        fail_msg("nvidia-smi has no line '%s':\n%s", line, shell_output);
    assert_true(json_is_integer(gpu_field(root, 0, "smi_index")));
    assert_true(json_integer_value(gpu_field(root, 0, "free_bytes")) > 0);
    json_decref(root);
}

static void a_started_program_sees_the_chosen_gpu(void **state)
{
    (void)state;
    assert_int_equal(shell("cleave devices --devices best:1 --list uuids"), 0);
    char uuid[64];
    snprintf(uuid, sizeof uuid, "%.63s", shell_output);
    assert_prints("cleave use --devices best:1 -- cleave devices --list uuids", uuid);
    assert_prints("cleave use --devices best:1 --each -- cleave devices --list uuids", uuid);
}

typedef struct census {
    cleave_kernel *kernel;
    unsigned char (*seen)[MOST_SM_IDS]; /* pinned, for each partition */
    uint32_t multiprocessors[MOST_SLICES];
} census;

static cleave_status take_census(const cleave_part *part, void *user)
{
    census *work = user;
    work->multiprocessors[part->partition] = part->device->multiprocessors;
    unsigned char *seen = work->seen[part->partition];
    return cleave_part_launch(
        part, work->kernel,
        &(cleave_launch_desc){.grid = {4096}, .block = {1024}, CLEAVE_ARGS(CLEAVE_VALUE(seen))});
}

static void assert_slices_are_apart(cleave_context *context, census *work)
{
    work->kernel = test_kernel(test_module(context, sm_ids_ptx), "mark_multiprocessor");
    void *pinned = NULL;
    OK(cleave_host_allocate(context, MOST_SLICES * MOST_SM_IDS, &pinned));
    work->seen = memset(pinned, 0, MOST_SLICES * MOST_SM_IDS);
    OK(cleave_each(context, &(cleave_each_desc){.function = take_census, .user = work}));
    OK(cleave_context_wait(context));
    unsigned owners[MOST_SM_IDS] = {0};
    for (size_t p = 0; p < cleave_context_partition_count(context); p++) {
        uint32_t used = 0;
        for (int id = 0; id < MOST_SM_IDS; id++) {
            used += work->seen[p][id];
            owners[id] += work->seen[p][id];
            assert_in_range(owners[id], 0, 1);
        }
        assert_int_equal(used, work->multiprocessors[p]);
    }
}

static census check_slices(const char *selector)
{
    cleave_context *context = NULL;
    cleave_status status =
        cleave_context_create(&(cleave_context_desc){.devices = selector}, &context);
    if (status == CLEAVE_ERROR_UNSUPPORTED) {
        print_message("%s\n", cleave_error_message());
        skip();
    }
    OK(status);
    print_message("%s\n", cleave_context_description(context));
    assert_contains(cleave_context_description(context), " of one ");
    census work = {0};
    assert_slices_are_apart(context, &work);

    cleave_context *whole = NULL;
    OK(cleave_context_create(&(cleave_context_desc){.devices = "best:1"}, &whole));
    float *plate = test_new_floats(1, (size_t)NX * NY);
    float *expected = test_diffuse(whole, plate, NX, NY, 50);
    float *found = test_diffuse(context, plate, NX, NY, 50);
    assert_memory_equal(found, expected, sizeof(float) * NX * NY);
    assert_true(test_stats(context).pieces >= 50 * cleave_context_partition_count(context));
    free(plate);
    free(expected);
    free(found);
    cleave_context_destroy(whole);
    cleave_context_destroy(context);
    return work;
}

static void equal_slices_keep_to_their_multiprocessors(void **state)
{
    (void)state;
    census work = check_slices("slices:4");
    assert_int_equal(work.multiprocessors[0], work.multiprocessors[3]);
    assert_int_not_equal(check_slices("slices:1").multiprocessors[0], 0);
}

static void unequal_slices_have_the_sizes_asked_for(void **state)
{
    (void)state;
    census work = check_slices("slices:16+96");
    assert_int_equal(work.multiprocessors[0], 16);
    assert_int_equal(work.multiprocessors[1], 96);
}

int main(void)
{
    /* In another process, since the first test needs this one to have no context yet. */
    if (shell("cleave devices --list indices") != 0) {
        printf("skipped: %s", shell_errors);
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_best_gpu_gets_a_context_and_our_runtime_follows),
        cmocka_unit_test(the_list_agrees_with_nvidia_smi),
        cmocka_unit_test(a_started_program_sees_the_chosen_gpu),
        cmocka_unit_test(equal_slices_keep_to_their_multiprocessors),
        cmocka_unit_test(unequal_slices_have_the_sizes_asked_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
