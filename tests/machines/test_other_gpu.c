/* The program's own memory and streams on a GPU that the context doesn't use. */
#include "machines/sim_support.h"

#include "driver/cuda_table.h"

#include <stdlib.h>

enum {
    NX = 301,
    NY = 200,
    STEP = 3,
    COLUMNS = (NX + STEP - 1) / STEP,
    ROWS = (NY + STEP - 1) / STEP,
    PITCH = COLUMNS + 7
};

#define CUDA(call) assert_int_equal(cleave_sim_table()->call, cudaSuccess)

static void assert_frame_shows(const void *frame, const int *cells)
{
    static int seen[ROWS][PITCH];
    CUDA(cudaMemcpyAsync(seen, frame, sizeof seen, cudaMemcpyDefault, NULL));
    CUDA(cudaDeviceSynchronize());
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            assert_int_equal(seen[y][x], cells[y * STEP * NX + x * STEP]);
}

static void snapshots_reach_a_gpu_with_no_peer_access(void **state)
{
    (void)state;
    assert_int_equal(cleave_sim_load("no-peers"), CLEAVE_SIM_LOADED);
    void *frame = NULL;
    cleave_context *context = NULL;
    CUDA(cudaMalloc(&frame, sizeof(int[ROWS][PITCH])));
    OK(cleave_context_create(&(cleave_context_desc){.devices = "all,!0"}, &context));
    assert_true(cleave_context_partition_count(context) > 1);
    for (uint64_t tiled = 0; tiled < 2; tiled++) {
        int *cells = test_new_bytes(tiled, sizeof(int[NY][NX]));
        cleave_array *array = test_array(
            context,
            (cleave_array_desc){.shape = {NX, NY},
                                .element_size = sizeof(int),
                                .tiles = tiled ? &(cleave_tile_desc){.halo = {1, 1}} : NULL},
            cells);
        cleave_ticket *ticket = NULL;
        OK(cleave_array_snapshot(array, &(cleave_snapshot_desc){.destination = frame,
                                                                .row_bytes = sizeof(int[PITCH]),
                                                                .step = {STEP, STEP},
                                                                .ticket = &ticket}));
        OK(cleave_array_fill(array, &(int){0}));
        OK(cleave_ticket_wait(ticket));
        assert_frame_shows(frame, cells);
        FAILS(CLEAVE_ERROR_ARGUMENT, "the buffer given for it has",
              cleave_array_snapshot(array, &(cleave_snapshot_desc){.destination = frame}));

        void *lent = NULL;
        FAILS(CLEAVE_ERROR_ARGUMENT,
              "stream of GPU 0, which the context does not use: call cudaSetDevice(1)",
              cleave_array_lend(array, CLEAVE_ACCESS_READ, NULL, &lent));
        free(cells);
    }
    assert_int_equal(cleave_sim_current_device(), 0);
    cleave_context_destroy(context);
    CUDA(cudaFree(frame));
    assert_left_clean();
}

static void a_loan_is_made_on_the_gpu_of_its_stream(void **state)
{
    (void)state;
    assert_int_equal(cleave_sim_load("two-equal"), CLEAVE_SIM_LOADED);
    cleave_context *context = NULL;
    OK(cleave_context_create(NULL, &context));
    int *cells = test_new_bytes(1, sizeof(int[NY][NX]));
    cleave_array *array = test_array(
        context, (cleave_array_desc){.shape = {NX, NY}, .element_size = sizeof(int)}, cells);
    assert_int_equal(cleave_sim_current_device(), -1);

    int *lent = NULL;
    CUDA(cudaSetDevice(1));
    OK(cleave_array_lend(array, CLEAVE_ACCESS_UPDATE, NULL, (void **)&lent));
    assert_ptr_not_equal(lent, test_address(array));
    CUDA(cudaMemcpyAsync(lent + (NY - 1) * NX, lent, sizeof(int[NX]), cudaMemcpyDefault, NULL));
    OK(cleave_array_return(array));
    memcpy(cells + (NY - 1) * NX, cells, sizeof(int[NX]));
    assert_array_holds(array, cells);
    free(cells);
    cleave_context_destroy(context);
    assert_left_clean();
}

static void cpu_devices_refuse_a_gpus_memory(void **state)
{
    (void)state;
    assert_int_equal(cleave_sim_load("two-equal"), CLEAVE_SIM_LOADED);
    void *memory = NULL;
    cleave_context *context = NULL;
    CUDA(cudaMalloc(&memory, NX));
    OK(cleave_context_create(&(cleave_context_desc){.devices = "cpu:2"}, &context));
    FAILS(
        CLEAVE_ERROR_UNSUPPORTED, "in GPU 0's memory",
        cleave_array_upload(test_array(context, (cleave_array_desc){.shape = {NX}}, NULL), memory));
    cleave_context_destroy(context);
    CUDA(cudaFree(memory));
}

/* Whichever call fails, the program's write is kept or the context says that it has failed. */
static void a_refused_return_can_be_tried_again(void **state)
{
    (void)state;
    int cells[64];
    int retried = 0;
    assert_int_equal(cleave_sim_load("no-peers"), CLEAVE_SIM_LOADED);
    for (uint64_t failing = 1; failing <= 12; failing++) {
        cleave_sim_reset();
        cleave_context *context = NULL;
        OK(cleave_context_create(&(cleave_context_desc){.devices = "0,1"}, &context));
        cleave_array *array = test_array(
            context,
            (cleave_array_desc){
                .shape = {64}, .element_size = 4, .tiles = &(cleave_tile_desc){.halo = {1}}},
            NULL);
        void *lent = NULL;
        OK(cleave_array_fill(array, &(int){0}));
        OK(cleave_array_lend(array, CLEAVE_ACCESS_UPDATE, NULL, &lent));
        test_random_bytes(&(test_rng){failing}, cells, sizeof cells);
        CUDA(cudaMemcpyAsync(lent, cells, sizeof cells, cudaMemcpyDefault, NULL));
        CUDA(cudaDeviceSynchronize());
        OK(cleave_context_wait(context));
        cleave_sim_fail_call(cleave_sim_call_count() + failing);
        if (cleave_array_return(array) != CLEAVE_OK)
            retried += cleave_array_return(array) == CLEAVE_OK;
        int found[64];
        if (cleave_array_download(array, found) == CLEAVE_OK)
            assert_memory_equal(found, cells, sizeof cells);
        cleave_context_destroy(context);
        assert_left_clean();
    }
    assert_true(retried > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(snapshots_reach_a_gpu_with_no_peer_access),
        cmocka_unit_test(a_loan_is_made_on_the_gpu_of_its_stream),
        cmocka_unit_test(cpu_devices_refuse_a_gpus_memory),
        cmocka_unit_test(a_refused_return_can_be_tried_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
