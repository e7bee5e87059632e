/* A simulated machine behaves as its file says. */
#include "simulator/checks/bench.h"
#include "simulator/simulator.h"

#include "base/numbers.h"

#include <glob.h>
#include <stdlib.h>

static void load(const char *machine, const char *more_lines)
{
    assert_int_equal(cleave_sim_load(machine), CLEAVE_SIM_LOADED);
    assert_int_equal(cleave_sim_amend(more_lines), CLEAVE_SIM_LOADED);
}

static void every_file_loads_and_wrong_lines_do_not(void **state)
{
    (void)state;
    glob_t files;
    assert_int_equal(glob(test_source_path("tests/simulator/machines/*.ini"), 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++)
        assert_int_not_equal(cleave_sim_load(files.gl_pathv[i]), CLEAVE_SIM_BAD_FILE);
    globfree(&files);

    static const char *const wrong[] = {
        "[gpu 0]\ncolour = red",      "[gpu 0]\nsms = 0",       "[gpu 2-1]\nsms = 2",
        "[gpu 32]\nsms = 2",          "[gpu 0]\nuuid = GPU-ab", "[gpu 0]\npci = 3b:00",
        "[link 0 : 7]\nspeed = 1",    "[link 0 1]\nspeed = 1",  "[gpu 0]\npage = 100",
        "[machine]\nhost = none.xml", "[machines]\nnvml = yes"};
    load("peer-islands", "");
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_int_equal(cleave_sim_amend(wrong[i]), CLEAVE_SIM_BAD_FILE);
    assert_int_equal(cleave_sim_load("absent"), CLEAVE_SIM_BAD_FILE);
    assert_contains(getenv("HWLOC_XMLFILE"), "four-gpus.xml");
    load("two-equal", "");
    assert_null(getenv("HWLOC_XMLFILE"));
    assert_int_equal(cleave_sim_amend("[machine]\nshared_host = none.xml"), CLEAVE_SIM_HOST_ABSENT);
}

/* The last hex digit of each visible GPU's bus, in CUDA's order. */
static void assert_visible(const char *list, cudaError_t result, const char *buses)
{
    setenv("CUDA_VISIBLE_DEVICES", list, 1);
    cleave_sim_reset();
    char found[8] = "";
    int count = 0;
    GIVES(result, calls->cudaGetDeviceCount(&count));
    for (int i = 0; i < count; i++) {
        int bus = 0;
        WORKS(calls->cudaDeviceGetAttribute(&bus, cudaDevAttrPciBusId, i));
        found[i] = (char)('0' + bus % 16);
    }
    unsetenv("CUDA_VISIBLE_DEVICES");
    assert_string_equal(found, buses);
}

static void cudas_variables_choose_and_order(void **state)
{
    (void)state;
    load("zero-byte-uuid", "[gpu 2]\npci = 0000:03:00.0");
    assert_visible("2,0", 0, "32");
    assert_visible("0,2,-1,1", 0, "23");
    assert_visible("1gpu2,2ampere", 0, "13");
    assert_visible("0-2", 0, "2");
    assert_visible("GPU-ab00f,GPU-ab00c,2", 0, "12");
    assert_visible("GPU-ab00", cudaErrorNoDevice, "");
    assert_visible("", cudaErrorNoDevice, "");
    assert_visible("0,0", cudaErrorInvalidDevice, "");
    setenv("CUDA_DEVICE_ORDER", "PCI_BUS_ID", 1);
    assert_visible("0,1", 0, "12");
    unsetenv("CUDA_DEVICE_ORDER");

    nvml_device *device = NULL;
    unsigned index = 0;
    GIVES(1, calls->nvmlDeviceGetHandleByPciBusId_v2("00000000:03:00.0", &device));
    WORKS(calls->nvmlInit_v2());
    WORKS(calls->nvmlDeviceGetHandleByPciBusId_v2("00000000:03:00.0", &device));
    WORKS(calls->nvmlDeviceGetIndex(device, &index));
    assert_int_equal(index, 2);
}

static void starting_and_contexts(void **state)
{
    (void)state;
    int count = -1;
    load("no-driver", "");
    GIVES(cudaErrorInsufficientDriver, calls->cudaGetDeviceCount(&count));
    GIVES(cudaErrorInsufficientDriver, calls->cudaGetLastError());
    GIVES(cudaErrorInsufficientDriver, calls->cudaGetLastError());
    assert_int_equal(count, -1);
    assert_true(calls->missing_driver_call && calls->missing_nvml_call && !calls->cuMemMap);
    load("two-equal", "[machine]\nstart_error = 802\nmissing_call = cuGreenCtxCreate");
    GIVES(cudaErrorSystemNotReady, calls->cudaSetDevice(0));
    assert_string_equal(calls->missing_green_context_call, "cuGreenCtxCreate");

    load("exclusive-taken", "");
    GIVES(cudaErrorDevicesUnavailable, calls->cudaSetDevice(0));
    WORKS(calls->cudaSetDevice(1));
    assert_int_equal(cleave_sim_current_device(), 1);
    load("two-equal", "");
    WORKS(calls->cudaDeviceCanAccessPeer(&count, 0, 1));
    assert_false(cleave_sim_has_context(0));
    new_event();
    assert_true(cleave_sim_has_context(0) && !cleave_sim_has_context(1));
}

static void peers_have_a_direction_and_a_limit(void **state)
{
    (void)state;
    load("peer-limit", "");
    for (int peer = 1; peer <= 8; peer++)
        WORKS(calls->cudaDeviceEnablePeerAccess(peer, 0));
    assert_true(cleave_sim_peer_enabled(0, 1) && !cleave_sim_peer_enabled(1, 0));
    GIVES(cudaErrorPeerAccessAlreadyEnabled, calls->cudaDeviceEnablePeerAccess(1, 0));
    GIVES(cudaErrorTooManyPeers, calls->cudaDeviceEnablePeerAccess(9, 0));
    WORKS(calls->cudaDeviceDisablePeerAccess(1));
    WORKS(calls->cudaDeviceEnablePeerAccess(9, 0));
    load("cube-mesh", "");
    GIVES(cudaErrorPeerAccessUnsupported, calls->cudaDeviceEnablePeerAccess(7, 0));
    load("peers-enabled", "");
    GIVES(cudaErrorPeerAccessAlreadyEnabled, calls->cudaDeviceEnablePeerAccess(1, 0));
    load("link-enable-fails", "");
    GIVES(cudaErrorMapBufferObjectFailed, calls->cudaDeviceEnablePeerAccess(1, 0));
}

static void a_link_drops_data_only_while_it_is_enabled(void **state)
{
    (void)state;
    load("link-drops", "");
    int *near = new_device_ints();
    WORKS(calls->cudaSetDevice(1));
    int *far = new_device_ints();
    WORKS(calls->cudaSetDevice(0));
    cudaKernel_t adder = kernel_in(load_kernels(), "add_one");
    set_ints(far, 5, NULL);
    set_ints(near, 3, NULL);
    WORKS(calls->cudaDeviceEnablePeerAccess(1, 0));
    WORKS(copy_ints(near, far, NULL));
    assert_int_equal(last_int(near, NULL), 3);
    WORKS(add_one(adder, far, near, 1, NULL));
    WORKS(add_one(adder, near, far, 1, NULL));
    assert_int_equal(last_int(near, NULL), 1);
    WORKS(calls->cudaDeviceDisablePeerAccess(1));
    assert_int_equal(last_int(far, NULL), 5);
}

/* Leaves a copy from GPU 1 to GPU 0, or the other way, between two events. */
static void start_copy(int reader, size_t bytes, cudaEvent_t events[2])
{
    void *near = NULL;
    void *far = NULL;
    WORKS(calls->cudaSetDevice(1 - reader));
    WORKS(calls->cudaMalloc(&far, bytes));
    WORKS(calls->cudaSetDevice(reader));
    WORKS(calls->cudaMalloc(&near, bytes));
    WORKS(calls->cudaDeviceEnablePeerAccess(1 - reader, 0));
    WORKS(calls->cudaEventRecord(events[0] = new_event(), NULL));
    WORKS(calls->cudaMemcpyAsync(near, far, bytes, cudaMemcpyDefault, NULL));
    WORKS(calls->cudaEventRecord(events[1] = new_event(), NULL));
}

static void times_follow_the_link_and_a_hang_never_ends(void **state)
{
    (void)state;
    cudaEvent_t events[2];
    load("link-slow", "");
    for (int reader = 0; reader < 2; reader++) {
        float milliseconds = 0;
        start_copy(reader, 2400000, events);
        WORKS(calls->cudaDeviceSynchronize());
        WORKS(calls->cuEventElapsedTime(&milliseconds, events[0], events[1]));
        assert_near(milliseconds, reader ? 1.202F : 0.102F, 1e-5F);
    }
    load("link-hangs", "");
    start_copy(0, BYTES, events);
    for (int poll = 0; poll < 100; poll++)
        GIVES(CUDA_ERROR_NOT_READY, calls->cuEventQuery(events[1]));
    cleave_sim_violation found;
    assert_int_not_equal(calls->cudaDeviceSynchronize(), cudaSuccess);
    assert_int_equal(cleave_sim_take_violations(&found, 1), 1);
    assert_int_equal(found.rule, CLEAVE_SIM_BLOCKS_FOR_EVER);
}

static void calls_and_kernels_fail_where_asked(void **state)
{
    (void)state;
    void *memory = NULL;
    load("watchdog-timeout", "[gpu 0]\nmemory = 3M\nused = 1M");
    cleave_sim_fail_call(2);
    int *ints = new_device_ints();
    assert_null(cleave_sim_failed_call());
    GIVES(cudaErrorMemoryAllocation, calls->cudaMalloc(&memory, BYTES));
    assert_string_equal(cleave_sim_failed_call(), "cudaMalloc");
    GIVES(cudaErrorMemoryAllocation, calls->cudaMalloc(&memory, 2 * MIB));
    assert_int_equal(cleave_sim_call_count(), 3);
    assert_int_equal(cleave_sim_peak_bytes(0), BYTES);

    cudaKernel_t adder = kernel_in(load_kernels(), "add_one");
    for (int launch = 1; launch <= 5; launch++) {
        WORKS(add_one(adder, ints, ints, 1, NULL));
        GIVES(launch == 5 ? cudaErrorLaunchTimeout : 0, calls->cudaDeviceSynchronize());
    }
    assert_int_equal(cleave_sim_live_objects().total, 2);
    GIVES(cudaErrorLaunchTimeout, calls->cudaFree(ints));
    assert_int_equal(cleave_sim_live_objects().allocations, 0);
}

int main(void)
{
    find_calls();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(every_file_loads_and_wrong_lines_do_not, results_were_right),
        cmocka_unit_test_teardown(cudas_variables_choose_and_order, results_were_right),
        cmocka_unit_test_teardown(starting_and_contexts, results_were_right),
        cmocka_unit_test_teardown(peers_have_a_direction_and_a_limit, results_were_right),
        cmocka_unit_test_teardown(a_link_drops_data_only_while_it_is_enabled, results_were_right),
        cmocka_unit_test_teardown(times_follow_the_link_and_a_hang_never_ends, results_were_right),
        cmocka_unit_test_teardown(calls_and_kernels_fail_where_asked, results_were_right),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
