/* How cleave_each calls a function: its thread, device, bytes, state and failures. */
#include "tiles/fixture.h"

#include <cleave/cuda.h>

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

enum {
    PARTITIONS = 6
};

/* It gives up in the end, so that a fault is a failure and not a hang. */
static cleave_status wait_for_count(atomic_uint *count, unsigned wanted)
{
    for (int turn = 0; turn < 60000; turn++) {
        if (atomic_load(count) >= wanted)
            return CLEAVE_OK;
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    return cleave_fail("only %u of %u arrived", atomic_load(count), wanted);
}

typedef struct parcel {
    atomic_uint *arrived;
    int *received;
    int value;
} parcel;

static cleave_status meet_then_unpack(const cleave_part *part, void *user)
{
    const parcel *sent = user;
    atomic_fetch_add(sent->arrived, 1);
    cleave_status status = wait_for_count(sent->arrived, PARTITIONS + 1);
    sent->received[part->partition] = sent->value;
    return status;
}

static void all_partitions_run_at_once_on_a_copy_of_the_bytes(void **state)
{
    (void)state;
    atomic_uint arrived = 0;
    int received[PARTITIONS] = {0};
    parcel sent = {&arrived, received, 42};
    cleave_ticket *ticket = NULL;
    OK(cleave_each(fixture_context(PARTITIONS), &(cleave_each_desc){.function = meet_then_unpack,
                                                                    .user = &sent,
                                                                    .user_size = sizeof sent,
                                                                    .ticket = &ticket}));
    sent.value = 0;
    bool done = true;
    OK(cleave_ticket_query(ticket, &done));
    atomic_fetch_add(&arrived, 1);
    OK(cleave_ticket_wait(ticket));
    cleave_ticket_destroy(ticket);
    assert_false(done);
    for (size_t p = 0; p < PARTITIONS; p++)
        assert_int_equal(received[p], 42);
}

typedef struct counter {
    unsigned calls, partition;
    pthread_t worker;
} counter;

static struct {
    unsigned releases, calls;
    bool on_its_worker;
} released[PARTITIONS];

static cleave_status count_call(const cleave_part *part, void *user)
{
    counter *mine = part->state;
    if (pthread_equal(pthread_self(), *(pthread_t *)user))
        return cleave_fail("it runs on the caller's thread");
    if (mine->calls > 0 && mine->partition != part->partition)
        return cleave_fail("the state is not this partition's");
    *mine = (counter){mine->calls + 1, part->partition, pthread_self()};
    return CLEAVE_OK;
}

static void release_counter(void *bytes)
{
    const counter *mine = bytes;
    released[mine->partition].releases++;
    released[mine->partition].calls = mine->calls;
    released[mine->partition].on_its_worker = pthread_equal(pthread_self(), mine->worker);
}

static void state_lasts_and_is_released_on_its_worker(void **state)
{
    (void)state;
    cleave_context *context = test_context(PARTITIONS);
    pthread_t caller = pthread_self();
    cleave_each_desc count = {.function = count_call, .user = &caller, .user_size = sizeof caller};
    for (unsigned round = 1; round <= 2; round++) {
        OK(cleave_state_create(context, sizeof(counter), release_counter, &count.state));
        for (unsigned call = 0; call < 3 * round; call++)
            OK(cleave_each(context, &count));
        if (round == 1)
            cleave_state_destroy(count.state);
        else
            cleave_context_destroy(context);
        for (size_t p = 0; p < PARTITIONS; p++) {
            assert_int_equal(released[p].releases, round);
            assert_int_equal(released[p].calls, 3 * round);
            assert_true(released[p].on_its_worker);
        }
    }
    cleave_state_destroy(NULL);
}

typedef struct surroundings {
    cleave_device_properties device;
    void *stream, *state;
    int current_device;
} surroundings;

static cleave_status note_surroundings(const cleave_part *part, void *user)
{
    surroundings *mine = (surroundings *)user + part->partition;
    *mine = (surroundings){*part->device, part->stream, part->state, -1};
    return part->stream ? cleave_cuda_status(cudaGetDevice(&mine->current_device)) : CLEAVE_OK;
}

static void assert_properties_are_cudas(const cleave_device_properties *device)
{
    struct cudaDeviceProp cudas;
    assert_int_equal(cudaGetDeviceProperties(&cudas, device->cuda_device), cudaSuccess);
    assert_int_equal(device->architecture, 10 * cudas.major + cudas.minor);
    assert_int_equal(device->multiprocessors, cudas.multiProcessorCount);
    assert_int_equal(device->threads_per_multiprocessor, cudas.maxThreadsPerMultiProcessor);
    assert_int_equal(device->blocks_per_multiprocessor, cudas.maxBlocksPerMultiProcessor);
    assert_int_equal(device->registers_per_multiprocessor, cudas.regsPerMultiprocessor);
    assert_int_equal(device->shared_bytes_per_multiprocessor, cudas.sharedMemPerMultiprocessor);
    assert_int_equal(device->shared_bytes_per_block, cudas.sharedMemPerBlockOptin);
    assert_int_equal(device->l2_bytes, cudas.l2CacheSize);
    assert_int_equal(device->memory_bytes, cudas.totalGlobalMem);
}

static void a_function_knows_its_device(void **state)
{
    (void)state;
    surroundings seen[PARTITIONS] = {0};
    OK(cleave_each(fixture_context(PARTITIONS),
                   &(cleave_each_desc){.function = note_surroundings, .user = seen}));
    for (size_t p = 0; p < PARTITIONS; p++) {
        cleave_partition_info info;
        OK(cleave_context_partition(fixture_context(PARTITIONS), p, &info));
        assert_string_equal(seen[p].device.name, info.device_name);
        assert_int_equal(seen[p].device.cuda_device, info.cuda_device);
        assert_int_equal(seen[p].current_device, info.cuda_device);
        assert_int_equal(seen[p].stream != NULL, test_on_gpu());
        assert_null(seen[p].state);
        if (test_on_gpu()) {
            assert_properties_are_cudas(&seen[p].device);
            assert_true(p == 0 || seen[p].stream != seen[0].stream);
        } else {
            assert_int_equal(seen[p].device.multiprocessors, 1);
            assert_true(seen[p].device.threads_per_multiprocessor > 0);
        }
    }
    dim3 grid = cleave_part_grid(&(cleave_part){.box = {.size = {65, 8, 1}}}, (dim3){32, 8, 4});
    assert_true(grid.x == 3 && grid.y == 1 && grid.z == 1);
}

static cleave_status fail_on_the_last(const cleave_part *part, void *user)
{
    (void)user;
    return part->partition + 1 < part->partition_count ? CLEAVE_OK
                                                       : cleave_fail("only %d%% converged", 40);
}

static void a_failure_reaches_the_caller(void **state)
{
    (void)state;
    for (size_t user_size = 0; user_size < 2; user_size++) {
        cleave_context *context = test_context(3);
        cleave_array *array = test_array(
            context, (cleave_array_desc){.shape = {30}, .tiles = &(cleave_tile_desc){.halo = {1}}},
            NULL);
        char bytes[30] = {0};
        cleave_status status =
            cleave_each(context, &(cleave_each_desc){.function = fail_on_the_last,
                                                     .user = bytes,
                                                     .user_size = user_size,
                                                     CLEAVE_ARGS(CLEAVE_WRITES(array)),
                                                     .label = "solve"});
        if (user_size > 0 && status == CLEAVE_OK)
            status = cleave_array_download(array, bytes);
        FAILS(CLEAVE_ERROR_CALLBACK, "only 40% converged", status);
        assert_contains(cleave_error_message(), "solve");
        assert_contains(cleave_error_message(), "partition 2");
        FAILS(CLEAVE_ERROR_CALLBACK, "only 40% converged", cleave_context_wait(context));
        FAILS(CLEAVE_ERROR_CALLBACK, "only 40% converged", cleave_array_upload(array, bytes));
        cleave_context_destroy(context);
    }
}

typedef struct intrusion {
    cleave_context *context;
    cleave_array *array;
    cleave_status statuses[5];
    bool explained;
} intrusion;

static cleave_status call_cleave(const cleave_part *part, void *user)
{
    intrusion *calls = user;
    if (part->partition != 0)
        return CLEAVE_OK;
    calls->statuses[0] = cleave_context_wait(calls->context);
    calls->explained = strstr(cleave_error_message(), "from inside") != NULL;
    calls->statuses[1] = cleave_array_fill(calls->array, &(int){1});
    calls->statuses[2] = cleave_exchange_begin(&calls->array, 1, NULL);
    calls->statuses[3] =
        cleave_each(calls->context, &(cleave_each_desc){.function = fail_on_the_last});
    calls->statuses[4] = cleave_array_lend(calls->array, CLEAVE_ACCESS_READ, NULL, &(void *){0});
    return CLEAVE_OK;
}

static void calling_cleave_from_inside_is_refused(void **state)
{
    (void)state;
    model array =
        model_of_ints(fixture_context(PARTITIONS), (point){{60}}, &(cleave_tile_desc){.halo = {1}});
    intrusion calls = {.context = fixture_context(PARTITIONS), .array = array.array};
    OK(cleave_each(calls.context, &(cleave_each_desc){.function = call_cleave, .user = &calls}));
    for (size_t i = 0; i < COUNT(calls.statuses); i++)
        assert_int_not_equal(calls.statuses[i], CLEAVE_OK);
    assert_true(calls.explained);
    assert_model_holds(&array);
    model_destroy(&array);
}

typedef struct part_launches {
    cleave_kernel *shift;
    cleave_array *array;
    cleave_part kept;
    cleave_status with_arrays, too_few;
} part_launches;

static cleave_status launch_shift(const cleave_part *part, void *user)
{
    part_launches *calls = user;
    cleave_launch_desc launch = {.grid = {test_blocks(part->box.size[0], 4)},
                                 .block = {4},
                                 CLEAVE_ARGS(CLEAVE_VALUE(part->views[0]),
                                             CLEAVE_VALUE(part->views[1]), CLEAVE_VALUE(1),
                                             CLEAVE_VALUE(0))};
    if (part->partition == 0) {
        cleave_launch_desc wrong = launch;
        wrong.arg_count--;
        calls->too_few = cleave_part_launch(part, calls->shift, &wrong);
        wrong.args = (cleave_arg[]){CLEAVE_READS(calls->array), launch.args[1], launch.args[2],
                                    launch.args[3]};
        wrong.arg_count++;
        calls->with_arrays = cleave_part_launch(part, calls->shift, &wrong);
        calls->kept = *part;
    }
    return cleave_part_launch(part, calls->shift, &launch);
}

static void a_function_can_launch_a_modules_kernel(void **state)
{
    (void)state;
    const fixture *shared = fixture_of(PARTITIONS, CLEAVE_ROUTE_AUTO);
    int values[60];
    int expected[60];
    for (int i = 0; i < 60; i++)
        values[(i + 1) % 60] = expected[i] = 3 * i;
    cleave_array_desc desc = {
        .shape = {60},
        .element_size = sizeof(int),
        .tiles = &(cleave_tile_desc){.halo = {1}, .edges = {CLEAVE_EDGE_PERIODIC}}};
    cleave_array *out = test_array(shared->context, desc, NULL);
    part_launches calls = {.shift = test_kernel(shared->module, "shift"),
                           .array = test_array(shared->context, desc, values)};
    OK(cleave_each(shared->context, &(cleave_each_desc){.function = launch_shift,
                                                        .user = &calls,
                                                        CLEAVE_ARGS(CLEAVE_READS(calls.array),
                                                                    CLEAVE_WRITES(out))}));
    assert_array_holds(out, expected);
    assert_int_equal(calls.too_few, CLEAVE_ERROR_ARGUMENT);
    assert_int_equal(calls.with_arrays, CLEAVE_ERROR_ARGUMENT);
    FAILS(CLEAVE_ERROR_ARGUMENT, "by the function that was given the part",
          cleave_part_launch(&calls.kept, calls.shift, &(cleave_launch_desc){0}));
    cleave_array_destroy(calls.array);
    cleave_array_destroy(out);
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_partitions_run_at_once_on_a_copy_of_the_bytes),
        cmocka_unit_test(state_lasts_and_is_released_on_its_worker),
        cmocka_unit_test(a_function_knows_its_device),
        cmocka_unit_test(a_function_can_launch_a_modules_kernel),
        cmocka_unit_test(a_failure_reaches_the_caller),
        cmocka_unit_test(calling_cleave_from_inside_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, fixtures_destroy);
}
