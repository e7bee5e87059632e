/* What replay asks of CUDA, and what it does when CUDA refuses. */
#include "machines/sim_support.h"

#include "api/loop_rig.h"
#include "loops_ptx.h"

#include <sched.h>
#include <stdlib.h>

static const cleave_context_desc EAGER = {.devices = "all", .replay = CLEAVE_WHEN_ALWAYS};

static void open_on(rig *plate, const char *amendment, cleave_context_desc desc)
{
    assert_int_equal(cleave_sim_load("two-equal"), CLEAVE_SIM_LOADED);
    assert_int_equal(cleave_sim_amend(amendment), CLEAVE_SIM_LOADED);
    cleave_context *context = NULL;
    OK(cleave_context_create(&desc, &context));
    rig_open(plate, context, NULL);
}

static void close_after(rig *plate, const unsigned *runs, size_t run_count)
{
    rig reference;
    rig_open_reference(&reference, NULL);
    for (size_t i = 0; i < run_count; i++)
        rig_stir_often(&reference, runs[i]);
    assert_rigs_agree(plate, &reference);
    rig_close(&reference);
    rig_close(plate);
    assert_left_clean();
}

#define CLOSE_AFTER(plate, ...) \
    close_after(plate, (unsigned[]){__VA_ARGS__}, COUNT(((unsigned[]){__VA_ARGS__})))

static void run_held(rig *plate, unsigned steps)
{
    rig_hold(plate);
    for (unsigned step = 0; step < steps; step++)
        OK(rig_stir(plate, 0));
    rig_release(plate);
    OK(cleave_context_wait(plate->context));
}

static void a_settled_loop_takes_one_call_for_many_steps_and_builds_no_more(void **state)
{
    (void)state;
    rig plate;
    open_on(&plate, "", (cleave_context_desc){.devices = "all"});
    rig_stir_often(&plate, 40);
    run_held(&plate, 640);
    cleave_stats before = test_stats(plate.context);
    size_t graphs = cleave_sim_live_objects().graphs;
    uint64_t calls = cleave_sim_call_count();
    run_held(&plate, 320);
    assert_in_range(cleave_sim_call_count() - calls, 10, 30);
    assert_int_equal(test_stats(plate.context).graphs_built, before.graphs_built);
    assert_int_equal(cleave_sim_live_objects().graphs, graphs);
    rig_close(&plate);
    assert_left_clean();
}

static void a_program_that_goes_quiet_has_nothing_held_back(void **state)
{
    (void)state;
    rig plate;
    open_on(&plate, "", EAGER);
    rig_stir_often(&plate, 8);
    OK(cleave_context_wait(plate.context));
    uint64_t graphs = test_stats(plate.context).graphs_built;
    rig_hold(&plate);
    rig_stir_often(&plate, 37);
    rig_release(&plate);
    /* The graph of 32 steps is built only to be launched, and asking for counts prompts nothing. */
    while (test_stats(plate.context).graphs_built == graphs)
        sched_yield();
    CLOSE_AFTER(&plate, 8, 37);
}

static void a_driver_without_graphs_runs_on_streams(void **state)
{
    (void)state;
    rig plate;
    open_on(&plate, "[machine]\nmissing_call = cuGraphCreate\n", EAGER);
    rig_stir_often(&plate, 6);
    assert_int_equal(test_stats(plate.context).replayed_calls, 0);
    CLOSE_AFTER(&plate, 6);
}

static void slices_and_staged_edges_are_replayed(void **state)
{
    (void)state;
    rig plate;
    open_on(&plate, "",
            (cleave_context_desc){.devices = "slices:3",
                                  .transfers = CLEAVE_ROUTE_STAGED,
                                  .overlap = CLEAVE_WHEN_ALWAYS,
                                  .replay = CLEAVE_WHEN_ALWAYS});
    rig_hold(&plate);
    rig_stir_often(&plate, 20);
    rig_release(&plate);
    assert_int_equal(test_stats(plate.context).replayed_calls, 20);
    CLOSE_AFTER(&plate, 20);
}

/* More are in flight than their ring has room for. */
static void queued_reductions_each_keep_their_result(void **state)
{
    (void)state;
    enum {
        ROUNDS = 150
    };
    static cleave_result sums[ROUNDS];
    rig plate;
    open_on(&plate, "", EAGER);
    cleave_ticket *ticket = NULL;
    cleave_reduce_desc desc = {
        .operation = CLEAVE_REDUCE_SUM, .type = CLEAVE_UINT32, .ticket = &ticket};
    rig_stir_often(&plate, 2);
    rig_hold(&plate);
    for (int i = 0; i < ROUNDS; i++) {
        OK(cleave_array_fill_with(plate.in, &i, &(cleave_transfer_desc){.ticket = &ticket}));
        OK(cleave_array_reduce(plate.in, &desc, &sums[i]));
    }
    rig_release(&plate);
    OK(cleave_context_wait(plate.context));
    for (int i = 0; i < ROUNDS; i++)
        assert_int_equal(sums[i].integer, i * RIG_CELLS);
    assert_int_equal(test_stats(plate.context).replayed_calls, 2 + ROUNDS - 1);
    rig_close(&plate);
    assert_left_clean();
}

static void arrays_and_modules_may_go_while_their_calls_are_queued(void **state)
{
    (void)state;
    rig plate;
    open_on(&plate, "", EAGER);
    for (int round = 0; round < 3; round++) {
        rig_stir_often(&plate, 10);
        cleave_array *heir = test_array(
            plate.context, (cleave_array_desc){.shape = {RIG_WIDTH, RIG_ROWS}, .element_size = 4},
            NULL);
        OK(cleave_array_copy(heir, plate.in));
        OK(rig_stir(&plate, 0));
        (round % 2 ? cleave_array_destroy : cleave_array_recycle)(plate.out);
        plate.out = heir;
        OK(rig_stir(&plate, 0));
        cleave_module_destroy(plate.module);
        assert_int_equal(cleave_sim_live_objects().graphs, 0);
        plate.module = test_module(plate.context, loops_ptx);
    }
    CLOSE_AFTER(&plate, 10, 2, 10, 2, 10, 2);
}

static void shares_may_change_while_graphs_exist(void **state)
{
    (void)state;
    static const double shares[][2] = {{1, 1}, {1, 3}, {3, 1}, {1, 1}};
    const cleave_tile_desc *layouts[] = {NULL,
                                         &(cleave_tile_desc){.halo = {0, 1}, .parts = {1, 0}}};
    for (size_t layout = 0; layout < COUNT(layouts); layout++) {
        rig plate;
        rig reference;
        cleave_context *context = NULL;
        assert_int_equal(cleave_sim_load("two-equal"), CLEAVE_SIM_LOADED);
        OK(cleave_context_create(&EAGER, &context));
        rig_open(&plate, context, layouts[layout]);
        rig_open_reference(&reference, layouts[layout]);
        for (size_t i = 0; i < COUNT(shares); i++) {
            OK(cleave_context_set_shares(context,
                                         &(cleave_shares_desc){.shares = shares[i], .count = 2}));
            uint64_t replayed = test_stats(context).replayed_calls;
            rig_stir_often(&plate, 7);
            assert_int_equal(test_stats(context).replayed_calls - replayed, 7);
            rig_stir_often(&reference, 7);
        }
        assert_rigs_agree(&plate, &reference);
        rig_close(&reference);
        rig_close(&plate);
        assert_left_clean();
    }
}

/* No two are the same call. */
static void fill_in_a_new_way(const rig *plate, uint64_t call)
{
    cleave_memory_desc fill = {.to.address = test_address(plate->out),
                               .size = {1 + call / 256},
                               .value = (uint8_t)call,
                               .deferred = true};
    OK(cleave_memory_fill(plate->context, &fill));
}

static void a_program_of_endless_variety_keeps_a_bounded_number_of_graphs(void **state)
{
    (void)state;
    rig plate;
    open_on(&plate, "", EAGER);
    uint64_t built_when_full = 0;
    for (uint64_t call = 0; call < 3000; call++) {
        fill_in_a_new_way(&plate, call);
        if (call != 1000)
            continue;
        OK(cleave_context_wait(plate.context));
        built_when_full = test_stats(plate.context).graphs_built;
    }
    assert_true(test_stats(plate.context).graphs_built > built_when_full + 400);
    OK(cleave_context_wait(plate.context));
    /* Each has a source and a runnable form. */
    assert_in_range(cleave_sim_live_objects().graphs, 1, 2 * 512 * 4);
    rig_close(&plate);
    assert_left_clean();
}

/* A call that waited for the devices would never return. Of the graphs that are out of use, half
 * are still to run. */
static void old_graphs_make_room_while_the_devices_are_held(void **state)
{
    (void)state;
    rig plate;
    open_on(&plate, "", EAGER);
    uint64_t call = 0;
    while (call < 256)
        fill_in_a_new_way(&plate, call++);
    OK(cleave_context_wait(plate.context));
    rig_hold(&plate);
    while (call < 2700)
        fill_in_a_new_way(&plate, call++);
    assert_int_equal(test_stats(plate.context).replayed_calls, 512 + 256);
    rig_release(&plate);
    OK(cleave_context_wait(plate.context));
    rig_close(&plate);
    assert_left_clean();
}

/* Each size of shared memory makes another call, whose graphs have a kernel for every row. */
static uint64_t graphs_built_for_a_loop(rig *plate, uint64_t shared_bytes)
{
    uint64_t before = test_stats(plate->context).graphs_built;
    rig_hold(plate);
    for (int step = 0; step < 32; step++)
        OK(cleave_launch(test_kernel(plate->module, "add_bins"),
                         &(cleave_launch_desc){
                             .grid = {RIG_ROWS},
                             .block = {1},
                             .shared_bytes = shared_bytes,
                             CLEAVE_ARGS(CLEAVE_ARRAY(plate->in), CLEAVE_ARRAY(plate->bins))}));
    rig_release(plate);
    OK(cleave_context_wait(plate->context));
    return test_stats(plate->context).graphs_built - before;
}

static void graphs_of_loops_that_are_over_make_room_for_later_ones(void **state)
{
    (void)state;
/* Filling the room takes some 25,000 kernels. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    skip();
#endif
    rig plate;
    open_on(&plate, "", (cleave_context_desc){.devices = "share:24", .replay = CLEAVE_WHEN_ALWAYS});
    graphs_built_for_a_loop(&plate, 0);
    uint64_t loop = 1;
    /* Of 1, 2, 8 and 32 calls. */
    while (graphs_built_for_a_loop(&plate, loop++) == 4)
        assert_true(loop < 100);
    assert_true(loop > 20);
    for (int call = 0; call < 2100; call++)
        fill_in_a_new_way(&plate, 0);
    graphs_built_for_a_loop(&plate, loop++);
    assert_int_equal(graphs_built_for_a_loop(&plate, loop), 4);
    rig_close(&plate);
    assert_left_clean();
}

/* The first exchange probes the link. If that waited for all work, it would never return. */
static void a_loop_may_begin_while_the_devices_are_held(void **state)
{
    (void)state;
    rig plate;
    open_on(&plate, "", EAGER);
    run_held(&plate, 1);
    rig_stir_often(&plate, 2);
    cleave_stats stats = test_stats(plate.context);
    assert_true(stats.direct_bytes > 0 && stats.staged_bytes == 0);
    CLOSE_AFTER(&plate, 1, 2);
}

/* Returns the call that failed, or NULL. */
static const char *run_with_failure(uint64_t failing, const void *expected)
{
    rig plate;
    cleave_context_desc desc = EAGER;
    desc.transfers = CLEAVE_ROUTE_STAGED;
    open_on(&plate, "", desc);
    cleave_sim_seed(failing);
    rig_stir_often(&plate, 4);
    OK(cleave_context_wait(plate.context));
    cleave_module_destroy(plate.module);
    plate.module = test_module(plate.context, loops_ptx);
    test_kernel(plate.module, "stir");
    rig_hold(&plate);
    cleave_sim_fail_call(cleave_sim_call_count() + failing);
    cleave_status status = CLEAVE_OK;
    for (unsigned step = 0; step < 4 && status == CLEAVE_OK; step++)
        status = rig_stir(&plate, step);
    rig_release(&plate);
    status = status == CLEAVE_OK ? cleave_context_wait(plate.context) : status;
    const char *failed = cleave_sim_failed_call();
    cleave_sim_fail_call(0);
    bool was_building =
        failed && strstr("cuGraphCreate cuGraphAddKernelNode_v2 cudaHostAlloc "
                         "cuGraphKernelNodeSetAttribute cuGraphInstantiateWithFlags",
                         failed);
    if (was_building || !failed)
        OK(status);
    if (status == CLEAVE_OK)
        assert_array_holds(plate.in, expected);
    rig_close(&plate);
    assert_left_clean();
    return failed;
}

static void streams_or_shorter_graphs_carry_on_where_a_graph_cannot_be_built(void **state)
{
    (void)state;
    rig reference;
    rig_open_reference(&reference, NULL);
    rig_stir_often(&reference, 4);
    for (unsigned step = 0; step < 4; step++)
        OK(rig_stir(&reference, step));
    void *expected = test_download(reference.in);
    rig_close(&reference);
    int instantiations = 0;
    uint64_t failing = 1;
    for (const char *failed; (failed = run_with_failure(failing, expected)); failing++)
        instantiations += strcmp(failed, "cuGraphInstantiateWithFlags") == 0;
    /* Of two calls alone, and of both together. */
    assert_true(instantiations >= 3);
    free(expected);
}

int main(void)
{
    setenv("CLEAVE_LOG", "quiet", 1);
    /* A launch that is timed is not replayed. */
    setenv("CLEAVE_BALANCE", "fixed", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_settled_loop_takes_one_call_for_many_steps_and_builds_no_more),
        cmocka_unit_test(a_program_that_goes_quiet_has_nothing_held_back),
        cmocka_unit_test(a_driver_without_graphs_runs_on_streams),
        cmocka_unit_test(slices_and_staged_edges_are_replayed),
        cmocka_unit_test(queued_reductions_each_keep_their_result),
        cmocka_unit_test(arrays_and_modules_may_go_while_their_calls_are_queued),
        cmocka_unit_test(shares_may_change_while_graphs_exist),
        cmocka_unit_test(a_program_of_endless_variety_keeps_a_bounded_number_of_graphs),
        cmocka_unit_test(old_graphs_make_room_while_the_devices_are_held),
        cmocka_unit_test(graphs_of_loops_that_are_over_make_room_for_later_ones),
        cmocka_unit_test(a_loop_may_begin_while_the_devices_are_held),
        cmocka_unit_test(streams_or_shorter_graphs_carry_on_where_a_graph_cannot_be_built),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
