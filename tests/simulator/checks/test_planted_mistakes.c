/* Each mistake is caught under every seed, and the same code without it raises no alarm. */
#include "simulator/checks/bench.h"
#include "simulator/simulator.h"

#include "base/numbers.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SEEDS = 12
};

/* Two peers, each with a stream, an event and ints. GPU 0 is current. */
static cudaLibrary_t library;
static cudaKernel_t adder;
static cudaStream_t streams[2];
static cudaEvent_t events[2];
static int *ints[2];

static void start(const char *machine, uint64_t seed)
{
    assert_int_equal(cleave_sim_load(machine), CLEAVE_SIM_LOADED);
    cleave_sim_seed(seed);
    for (int gpu = 1; gpu >= 0; gpu--) {
        WORKS(calls->cudaSetDevice(gpu));
        streams[gpu] = new_stream();
        events[gpu] = new_event();
        ints[gpu] = new_device_ints();
        set_ints(ints[gpu], 10 * gpu, streams[gpu]);
    }
    library = load_kernels();
    adder = kernel_in(library, "add_one");
}

static void finish(void)
{
    calls->cudaStreamSynchronize(streams[1]);
    calls->cudaStreamSynchronize(streams[0]);
}

static void follow(int follower, int leader)
{
    WORKS(calls->cudaEventRecord(events[leader], streams[leader]));
    WORKS(calls->cudaStreamWaitEvent(streams[follower], events[leader], 0));
}

static void dropped_wait(bool planted)
{
    WORKS(add_one(adder, ints[0], ints[0], 1, streams[0]));
    if (!planted)
        follow(1, 0);
    WORKS(copy_ints(ints[1], ints[0], streams[1]));
}

static void overwriting_what_a_peer_reads(bool planted)
{
    WORKS(calls->cudaDeviceEnablePeerAccess(1, 0));
    WORKS(add_one(adder, ints[0], ints[1], 1, streams[0]));
    if (!planted)
        follow(1, 0);
    WORKS(copy_ints(ints[1], new_pinned_ints(), streams[1]));
}

static void waiting_for_a_stale_record(bool planted)
{
    WORKS(calls->cudaEventRecord(events[0], streams[0]));
    WORKS(add_one(adder, ints[0], ints[0], 1, streams[0]));
    if (!planted)
        WORKS(calls->cudaEventRecord(events[0], streams[0]));
    WORKS(calls->cudaStreamWaitEvent(streams[1], events[0], 0));
    WORKS(calls->cudaEventRecord(events[0], streams[0]));
    WORKS(copy_ints(ints[1], ints[0], streams[1]));
}

static void one_byte_in_common(bool planted)
{
    WORKS(add_one(adder, ints[0], ints[0], 2, streams[0]));
    WORKS(calls->cudaMemcpy2DAsync(ints[0] + 1, 8, ints[1], 8, planted ? 5 : 4, INTS / 2 - 1,
                                   cudaMemcpyDefault, streams[1]));
}

static void atomics_beside_a_read(bool planted)
{
    cudaKernel_t counter = kernel_in(library, "count_threads");
    const dim3 one = {1, 1, 1};
    WORKS(calls->cudaLaunchKernel(counter, one, one, (void *[]){ints}, 0, streams[0]));
    WORKS(calls->cudaLaunchKernel(counter, one, one, (void *[]){ints}, 0, NULL));
    if (!planted)
        WORKS(calls->cudaDeviceSynchronize());
    WORKS(copy_ints(ints[1], ints[0], streams[1]));
    WORKS(calls->cudaDeviceSynchronize());
}

static void overtaking_the_default_stream(bool planted)
{
    WORKS(calls->cudaStreamCreateWithPriority(&streams[0], planted ? cudaStreamNonBlocking : 0, 0));
    WORKS(copy_ints(ints[0], ints[1], NULL));
    WORKS(add_one(adder, ints[0], ints[0], 1, streams[0]));
    WORKS(calls->cudaDeviceSynchronize());
}

static void graph_without_an_edge(bool planted)
{
    CUgraphExec graph = add_two(adder, ints[0], new_device_ints(), ints[0], !planted);
    for (int launch = 0; launch < 3; launch++)
        WORKS(calls->cuGraphLaunch(graph, streams[0]));
    if (!planted)
        GIVES(6, last_int(ints[0], streams[0]));
}

static void wait_before_record(bool planted)
{
    if (!planted)
        WORKS(calls->cudaEventRecord(events[0], streams[0]));
    WORKS(calls->cudaStreamWaitEvent(streams[1], events[0], 0));
    WORKS(calls->cudaEventRecord(events[0], streams[0]));
}

static void wrong_current_device(bool planted)
{
    WORKS(calls->cudaSetDevice(planted ? 0 : 1));
    GIVES(planted ? cudaErrorInvalidResourceHandle : 0,
          add_one(adder, ints[1], ints[1], 1, streams[1]));
}

static void event_of_another_device(bool planted)
{
    GIVES(planted ? cudaErrorInvalidResourceHandle : 0,
          calls->cudaEventRecord(events[planted], streams[0]));
}

static void read_on_gpu_0(const int *source, bool faults)
{
    WORKS(add_one(adder, ints[0], source, INTS, streams[0]));
    GIVES(faults ? cudaErrorIllegalAddress : 0, calls->cudaStreamSynchronize(streams[0]));
}

static void peer_access_the_wrong_way(bool planted)
{
    WORKS(calls->cudaSetDevice(planted));
    WORKS(calls->cudaDeviceEnablePeerAccess(!planted, 0));
    WORKS(calls->cudaSetDevice(0));
    read_on_gpu_0(ints[1], planted);
}

static void missing_grant(bool planted)
{
    int *mapped = new_mapped_ints(1);
    WORKS(calls->cudaDeviceEnablePeerAccess(1, 0));
    if (!planted)
        WORKS(grant(address_of(mapped), page_bytes(), 0));
    read_on_gpu_0(mapped, planted);
}

static void variable_of_another_device(bool planted)
{
    void *counter = NULL;
    WORKS(calls->cudaSetDevice(planted));
    WORKS(calls->cudaLibraryGetGlobal(&counter, NULL, library, "counter"));
    WORKS(calls->cudaSetDevice(0));
    read_on_gpu_0(counter, planted);
}

static void unmapping_too_early(bool planted)
{
    int *mapped = new_mapped_ints(0);
    WORKS(add_one(adder, ints[0], mapped, 1, streams[0]));
    if (!planted)
        finish();
    WORKS(calls->cuMemUnmap(address_of(mapped), page_bytes()));
}

static void freeing_what_a_peer_reads(bool planted)
{
    WORKS(calls->cudaDeviceEnablePeerAccess(1, 0));
    WORKS(add_one(adder, ints[0], ints[1], 1, streams[0]));
    WORKS(calls->cudaFree(ints[planted]));
}

static void unloading_too_early(bool planted)
{
    WORKS(add_one(adder, ints[0], ints[0], 1, streams[0]));
    if (!planted)
        finish();
    WORKS(calls->cudaLibraryUnload(library));
}

static void destroyed_event(bool planted)
{
    WORKS(calls->cudaEventDestroy(events[!planted]));
    GIVES(planted ? cudaErrorInvalidResourceHandle : 0, calls->cuEventQuery(events[0]));
}

typedef struct mistake {
    void (*make)(bool planted);
    cleave_sim_rule rule;
} mistake;

static void is_caught(void **state)
{
    const mistake *case_ = *state;
    for (uint64_t round = 0; round < 2 * SEEDS; round++) {
        bool planted = round % 2;
        cleave_sim_violation first;
        start("two-equal", round / 2);
        case_->make(planted);
        finish();
        assert_int_equal(cleave_sim_take_violations(&first, 1) > 0, planted);
        if (planted)
            assert_int_equal(first.rule, case_->rule);
    }
}

static void a_missing_wait_on_the_host_gives_stale_bytes(void **state)
{
    (void)state;
    int stale = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        start("two-equal", seed);
        int *pinned = new_pinned_ints();
        WORKS(copy_ints(pinned, ints[1], streams[1]));
        assert_true(seed > 0 || pinned[0] != 10);
        stale += pinned[0] != 10;
        WORKS(calls->cudaEventRecord(events[1], streams[1]));
        while (calls->cuEventQuery(events[1]) == CUDA_ERROR_NOT_READY)
            continue;
        assert_int_equal(pinned[0], 10);
    }
    assert_in_range(stale, 2, SEEDS - 1);
}

static int status_of_child(void (*body)(void))
{
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        signal(SIGSEGV, SIG_DFL);
        start("two-equal", 0);
        body();
        exit(EXIT_SUCCESS);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static void read_device_memory(void)
{
    printf("%d\n", *ints[0]);
}

static void ignore_a_violation(void)
{
    wait_before_record(true);
    cleave_sim_reset();
}

static void device_memory_is_poisoned_and_hidden(void **state)
{
    (void)state;
    start("two-equal", 0);
    assert_int_equal((unsigned)last_int(new_device_ints(), streams[0]), 0xcdcdcdcd);
    assert_int_equal((unsigned)last_int(new_mapped_ints(0), streams[0]), 0xcdcdcdcd);
    assert_int_equal(WTERMSIG(status_of_child(read_device_memory)), SIGSEGV);
}

static void an_ignored_violation_fails_the_program(void **state)
{
    (void)state;
    assert_int_equal(WEXITSTATUS(status_of_child(ignore_a_violation)), CLEAVE_SIM_EXIT_STATUS);
}

#define MISTAKE(name, rule)                                    \
    {                                                          \
#name, is_caught, NULL, results_were_right, &(mistake) \
        {                                                      \
            name, CLEAVE_SIM_##rule                            \
        }                                                      \
    }

int main(void)
{
    find_calls();
    const struct CMUnitTest tests[] = {
        MISTAKE(dropped_wait, RACE),
        MISTAKE(overwriting_what_a_peer_reads, RACE),
        MISTAKE(waiting_for_a_stale_record, RACE),
        MISTAKE(one_byte_in_common, RACE),
        MISTAKE(atomics_beside_a_read, RACE),
        MISTAKE(overtaking_the_default_stream, RACE),
        MISTAKE(graph_without_an_edge, RACE),
        MISTAKE(wait_before_record, WAIT_BEFORE_RECORD),
        MISTAKE(wrong_current_device, WRONG_DEVICE),
        MISTAKE(event_of_another_device, WRONG_DEVICE),
        MISTAKE(peer_access_the_wrong_way, NO_ACCESS),
        MISTAKE(missing_grant, NO_ACCESS),
        MISTAKE(variable_of_another_device, NO_ACCESS),
        MISTAKE(unmapping_too_early, IN_USE),
        MISTAKE(freeing_what_a_peer_reads, IN_USE),
        MISTAKE(unloading_too_early, IN_USE),
        MISTAKE(destroyed_event, BAD_HANDLE),
        cmocka_unit_test_teardown(a_missing_wait_on_the_host_gives_stale_bytes, results_were_right),
        cmocka_unit_test_teardown(device_memory_is_poisoned_and_hidden, results_were_right),
        cmocka_unit_test_teardown(an_ignored_violation_fails_the_program, results_were_right),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
