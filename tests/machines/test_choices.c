/* Every simulated machine gets the right GPUs, the right cores and one device's bytes. */
#include "api/harness.h"
#include "simulator/simulator.h"

#include <hwloc.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum {
    NX = 48,
    NY = 16 * 16, /* a row of blocks for each of 16 GPUs */
    STEPS = 3,
    MOST_SOCKETS = 2
};

/* Where GPUs belong, for those before `end` that no earlier socket has. */
typedef struct socket_gpus {
    int end;
    const char *cpus;
    int numa_node; /* -1 if the machine doesn't say */
} socket_gpus;

typedef struct machine {
    const char *name;
    const char *chosen;                /* CUDA indices, as an hwloc list */
    socket_gpus sockets[MOST_SOCKETS]; /* none where the host is the real one */
    int cores;                         /* how many different ones the workers get */
} machine;

static const char POWER8_FIRST[] = "0-1,8-9,16-17,24-25";
static const char POWER8_SECOND[] = "80-81,88-89,96-97,104-105";
static const char EVEN_CPUS[] = "0,2,4,6,8,10,12,14,16,18,20,22";
static const char ODD_CPUS[] = "1,3,5,7,9,11,13,15,17,19,21,23";

static machine machines[] = {
    {.name = "display-first", "1"},
    {.name = "display-second", "0"},
    {.name = "weak-and-strong", "1"},
    {.name = "two-equal", "0-1"},
    {.name = "laptop", "0"},
    {.name = "wsl2", "0"},
    {.name = "unequal-limits", "0-1"},
    {.name = "cube-mesh", "0-7"},
    {.name = "no-peers", "0-3"},
    {.name = "peer-limit", "0-15"},
    {.name = "link-drops", "0-1"},
    {.name = "peers-enabled", "0-1"},
    {.name = "zero-byte-uuid", "0"},
    {.name = "exclusive-taken", "1"},
    {.name = "mig", "0-1"},
    {"peer-islands", "0-3", {{2, "0-3", 0}, {4, "4-7", 1}}, 4},
    {"no-numa-node", "0-1", {{2, "0-7", -1}}, 2},
    {"foreign-cpuset", "0-1", {{1, "0-3", 0}, {2, "0-3", 1}}, 2},
    {"more-gpus-than-cores", "0-11", {{2, "0-3", 0}, {12, "0-7", -1}}, 8},
    {"dgx2", "0-15", {{8, "0-1", 0}, {16, "24-25", 1}}, 4},
    {"power8", "0-3", {{2, POWER8_FIRST, 0}, {4, POWER8_SECOND, 1}}, 4},
    {"alternating-cpus", "0-2", {{1, EVEN_CPUS, 0}, {3, ODD_CPUS, 1}}, 3},
    {"lassen", "0-3", {{2, "8-87", 0}, {4, "96-175", 8}}, 4},
    {"g4dn-metal", "0-7", {{4, "0-23,48-71", 0}, {8, "24-47,72-95", 1}}, 8},
};

static float *plate, *one_devices_result;

static void load(const char *name)
{
    cleave_sim_loaded loaded = cleave_sim_load(name);
    if (loaded == CLEAVE_SIM_HOST_ABSENT)
        skip();
    assert_int_equal(loaded, CLEAVE_SIM_LOADED);
}

static bool is_listed(const char *list, int number)
{
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    bool found = number >= 0 && hwloc_bitmap_list_sscanf(set, list) == 0 &&
                 hwloc_bitmap_isset(set, (unsigned)number);
    hwloc_bitmap_free(set);
    return found;
}

static const socket_gpus *socket_of(const machine *expected, int gpu)
{
    for (int i = 0; i < MOST_SOCKETS; i++)
        if (gpu < expected->sockets[i].end)
            return &expected->sockets[i];
    return NULL;
}

static cleave_devices_info check_listing(const machine *expected)
{
    cleave_devices *devices = NULL;
    cleave_devices_info summary;
    OK(cleave_devices_create(NULL, &devices));
    OK(cleave_devices_summary(devices, &summary));
    for (int i = 0; i < (int)summary.gpu_count; i++) {
        cleave_gpu_info gpu;
        OK(cleave_devices_gpu(devices, i, &gpu));
        assert_int_equal(gpu.order >= 0, is_listed(expected->chosen, i));
        assert_true(gpu.order >= 0 || !cleave_sim_has_context(i));
        const socket_gpus *home = socket_of(expected, i);
        if (home) {
            assert_string_equal(gpu.cpus, home->cpus);
            assert_int_equal(gpu.numa_node, home->numa_node);
        }
    }
    cleave_devices_destroy(devices);
    return (cleave_devices_info){.gpu_count = summary.gpu_count,
                                 .chosen_count = summary.chosen_count};
}

static void check_partitions(const machine *expected, cleave_context *context)
{
    bool is_taken[256] = {0};
    int cores = 0;
    cpu_set_t given;
    assert_int_equal(sched_getaffinity(0, sizeof given, &given), 0);
    for (size_t p = 0; p < cleave_context_partition_count(context); p++) {
        cleave_partition_info part;
        OK(cleave_context_partition(context, p, &part));
        assert_true(is_listed(expected->chosen, part.cuda_device));
        const socket_gpus *home = socket_of(expected, part.cuda_device);
        if (!home) {
            assert_true(part.cpu >= 0 && CPU_ISSET((size_t)part.cpu, &given));
            continue;
        }
        assert_true(is_listed(home->cpus, part.cpu));
        /* With no node of the GPU's own, buffers go beside the worker: four CPUs to a node. */
        assert_int_equal(part.numa_node, home->numa_node >= 0 ? home->numa_node : part.cpu / 4);
        cores += !is_taken[part.cpu];
        is_taken[part.cpu] = true;
    }
    assert_int_equal(cores, expected->cores);
}

static void check_bytes(cleave_context *context)
{
    float *found = test_diffuse(context, plate, NX, NY, STEPS);
    assert_memory_equal(found, one_devices_result, sizeof(float) * NX * NY);
    free(found);
    assert_int_equal(test_stats(context).pieces, STEPS * cleave_context_partition_count(context));
}

static void finish(cleave_context *context)
{
    cleave_context_destroy(context);
    assert_int_equal(cleave_sim_live_objects().total, 0);
    cleave_sim_violation violation;
    if (cleave_sim_take_violations(&violation, 1))
        fail_msg("%s", violation.text);
}

static void check_machine(void **state)
{
    const machine *expected = *state;
    load(expected->name);
    cleave_devices_info counts = check_listing(expected);
    cleave_context *context = NULL;
    OK(cleave_context_create(NULL, &context));
    assert_int_equal(cleave_context_partition_count(context), counts.chosen_count);
    check_partitions(expected, context);
    check_bytes(context);
    for (int i = 0; i < (int)counts.gpu_count; i++)
        assert_int_equal(cleave_sim_has_context(i), is_listed(expected->chosen, i));
    finish(context);
}

static void one_call_makes_the_best_gpu_current(void **state)
{
    (void)state;
    load("display-first");
    int best = -1;
    OK(cleave_set_best_device(NULL, &best));
    assert_int_equal(best, 1);
    assert_int_equal(cleave_sim_current_device(), 1);
    assert_false(cleave_sim_has_context(0));
    FAILS(CLEAVE_ERROR_NO_DEVICE, "which the code needs",
          cleave_set_best_device(&(cleave_devices_desc){.least_architecture = 90}, NULL));
    FAILS(CLEAVE_ERROR_NO_DEVICE, "a GPU is needed",
          cleave_set_best_device(&(cleave_devices_desc){.devices = "cpu"}, NULL));
}

static void a_gpu_too_old_for_the_code_is_left_out_or_named(void **state)
{
    (void)state;
    static const char ptx[] = ".version 8.0\n.target sm_80\n.address_size 64\n"
                              ".visible .entry nothing() { ret; }\n";
    load("two-equal");
    assert_int_equal(cleave_sim_amend("[gpu 0]\ncapability = 7.5\n"), CLEAVE_SIM_LOADED);
    cleave_context *context = NULL;
    OK(cleave_context_create(&(cleave_context_desc){.least_architecture = 80}, &context));
    test_module(context, ptx);
    assert_false(cleave_sim_has_context(0));
    finish(context);
    cleave_module *module = NULL;
    OK(cleave_context_create(NULL, &context));
    FAILS(CLEAVE_ERROR_UNSUPPORTED, "-arch=compute_75",
          cleave_module_create(context, &(cleave_module_desc){.ptx = ptx}, &module));
    finish(context);
}

static void assert_explained(const char *name, const char *amendment, const char *words)
{
    load(name);
    assert_int_equal(cleave_sim_amend(amendment), CLEAVE_SIM_LOADED);
    cleave_context *context = NULL;
    FAILS(CLEAVE_ERROR_NO_DEVICE, words,
          cleave_context_create(&(cleave_context_desc){.devices = "0"}, &context));
}

static void a_gpu_that_cannot_be_had_comes_with_advice(void **state)
{
    (void)state;
    assert_explained("no-driver", "", "install one");
    assert_explained("old-driver", "", "for CUDA 11.8");
    assert_explained("exclusive-taken", "", "wait for that to end");
    assert_explained("exclusive-taken", "[machine]\nnvml = missing\n", "wait for that to end");
    assert_explained("two-equal", "[gpu 0]\nmode = prohibited\n", "nvidia-smi -c DEFAULT");
    assert_explained("two-equal", "[machine]\nstart_error = 34\n", "stubs folder");
    assert_explained("two-equal", "[machine]\nstart_error = 802\n", "nvidia-fabricmanager");
    assert_explained("two-equal", "[machine]\nstart_error = 803\n", "reboot");
    assert_explained("two-equal", "[machine]\nmissing_call = cuMemMap\n", "lacks cuMemMap");
}

static cleave_status note_share(const cleave_part *part, void *user)
{
    int64_t(*shares)[2] = user;
    shares[part->partition][0] = part->device->multiprocessors;
    shares[part->partition][1] = part->box.size[0];
    return CLEAVE_OK;
}

static void slices_get_work_in_proportion_to_their_size(void **state)
{
    (void)state;
    load("one-gpu");
    cleave_context *context = NULL;
    OK(cleave_context_create(&(cleave_context_desc){.devices = "slices:16+96"}, &context));
    assert_string_equal(cleave_context_description(context),
                        "(simulated) 2 slices of one NVIDIA H100 80GB HBM3, with 16+96 SMs");
    assert_int_equal(cleave_sim_live_objects().green_contexts, 2);
    check_bytes(context);
    cleave_array *cells =
        test_array(context, (cleave_array_desc){.shape = {7000}, .element_size = 4}, NULL);
    int64_t shares[2][2] = {{0}};
    OK(cleave_each(context, &(cleave_each_desc){.function = note_share,
                                                .user = shares,
                                                CLEAVE_ARGS(CLEAVE_WRITES(cells))}));
    assert_memory_equal(shares, ((int64_t[2][2]){{16, 1000}, {96, 6000}}), sizeof shares);
    finish(context);
}

static void slices_that_cannot_be_had_are_refused(void **state)
{
    (void)state;
    load("one-gpu");
    cleave_context *context = NULL;
    FAILS(CLEAVE_ERROR_UNSUPPORTED, "groups of 8",
          cleave_context_create(&(cleave_context_desc){.devices = "slices:12+20"}, &context));
    FAILS(CLEAVE_ERROR_UNSUPPORTED, "cannot be cut",
          cleave_context_create(&(cleave_context_desc){.devices = "slices:200"}, &context));
    assert_int_equal(cleave_sim_amend("[machine]\nmissing_call = cuGreenCtxCreate\n"),
                     CLEAVE_SIM_LOADED);
    FAILS(CLEAVE_ERROR_UNSUPPORTED, "use share:N",
          cleave_context_create(&(cleave_context_desc){.devices = "slices:2"}, &context));
    OK(cleave_context_create(&(cleave_context_desc){.devices = "share:2"}, &context));
    finish(context);
}

static void any_call_may_fail_while_slices_are_made(void **state)
{
    (void)state;
    load("one-gpu");
    assert_int_equal(cleave_sim_amend("[gpu 0]\nmode = exclusive\n"), CLEAVE_SIM_LOADED);
    uint64_t ordinal = 0;
    do {
        cleave_sim_reset();
        cleave_sim_fail_call(++ordinal);
        cleave_context *context = NULL;
        if (cleave_context_create(&(cleave_context_desc){.devices = "slices:16+96"}, &context) ==
            CLEAVE_OK)
            assert_contains(cleave_context_description(context), "2 slices");
        finish(context);
    } while (cleave_sim_failed_call());
    assert_true(ordinal > 20);
}

static int run_on_one_device(void **state)
{
    (void)state;
    cleave_context *context = test_context(1);
    plate = test_new_floats(1, (size_t)NX * NY);
    one_devices_result = test_diffuse(context, plate, NX, NY, STEPS);
    cleave_context_destroy(context);
    return 0;
}

static int free_plates(void **state)
{
    (void)state;
    free(plate);
    free(one_devices_result);
    return 0;
}

int main(void)
{
    unsetenv("CLEAVE_DEVICES");
    unsetenv("CUDA_VISIBLE_DEVICES");
    unsetenv("CUDA_DEVICE_ORDER");
    const struct CMUnitTest others[] = {
        cmocka_unit_test(one_call_makes_the_best_gpu_current),
        cmocka_unit_test(a_gpu_too_old_for_the_code_is_left_out_or_named),
        cmocka_unit_test(a_gpu_that_cannot_be_had_comes_with_advice),
        cmocka_unit_test(slices_get_work_in_proportion_to_their_size),
        cmocka_unit_test(slices_that_cannot_be_had_are_refused),
        cmocka_unit_test(any_call_may_fail_while_slices_are_made),
    };
    struct CMUnitTest tests[COUNT(machines) + COUNT(others)];
    for (size_t i = 0; i < COUNT(machines); i++)
        tests[i] = (struct CMUnitTest){
            .name = machines[i].name, .test_func = check_machine, .initial_state = &machines[i]};
    memcpy(tests + COUNT(machines), others, sizeof others);
    return cmocka_run_group_tests(tests, run_on_one_device, free_plates);
}
