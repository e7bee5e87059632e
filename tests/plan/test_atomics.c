/* Which atomics the planner combines, and which stop a split. */
#include "plates.h"

#include "base/numbers.h"

static const atomic_use ADDS = {{ATOMIC_ADD, ATOMIC_U32}, 0, 1};

static kernel scatter(uint64_t reach)
{
    kernel code = stencil(reach, 4);
    code.uses[0].reads = false;
    code.uses[0].atomics[0] = ADDS;
    return code;
}

static uint64_t bytes_of_steps(const plan *steps, step_kind kind)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < steps->step_count; i++)
        for (size_t m = 0; steps->steps[i].kind == kind && m < steps->steps[i].moves.count; m++)
            bytes += steps->steps[i].moves.items[m].bytes;
    return bytes;
}

static void atomics_of_one_partition_are_plain_accesses(void **state)
{
    (void)state;
    model machine;
    create_plates(&machine, 4);
    kernel code = scatter(0);
    code.uses[0].reads = code.uses[0].writes = true;
    code.uses[0].atomics[1] = (atomic_use){{ATOMIC_MAX, ATOMIC_S64}, 0, 1};
    const plan *steps = launch(&machine, &code, IN_ORDER, PLACE_SPLIT);
    assert_int_equal(steps->cut.piece_count, 4);
    assert_int_equal(steps->step_count, 4);
    code = scatter(NY);
    steps = launch(&machine, &code, IN_ORDER, PLACE_ANYWHERE);
    assert_int_equal(steps->step_count, 2);
    assert_int_equal(steps->moved_bytes, bytes_of_steps(steps, STEP_GATHER));
    model_finish(&machine);
}

static void a_scatter_combines_only_its_edges_and_stops_planning(void **state)
{
    (void)state;
    model machine;
    create_plates(&machine, 4);
    kernel code = scatter(1);
    uint64_t built = 0;
    for (int step = 0; step < 12; step++) {
        const plan *steps = launch(&machine, &code, IN_ORDER, PLACE_SPLIT);
        assert_int_equal(steps->cut.axis, 1);
        assert_int_equal(steps->moved_bytes, 6 * ROW);
        assert_int_equal(bytes_of_steps(steps, STEP_IDENTITY), 6 * ROW);
        assert_int_equal(bytes_of_steps(steps, STEP_FOLD), 6 * ROW);
        if (step == 3)
            built = planner_plans_built(machine.plans);
    }
    assert_int_equal(planner_plans_built(machine.plans), built);
    model_finish(&machine);
}

static void the_axis_with_nothing_to_combine_is_preferred(void **state)
{
    (void)state;
    model machine;
    const array_layout plate = {.shape = {NX, NY, 1}, .element_size = 4};
    model_create(&machine, 1, 5, true, (array_layout[]){plate, plate, plate});
    kernel code = scatter(0);
    code.uses[0].rule.cells_per_block[1] = 0;
    const plan *steps = launch(&machine, &code, IN_ORDER, PLACE_SPLIT);
    assert_int_equal(steps->cut.axis, 0);
    assert_int_equal(steps->moved_bytes, 0);
    model_finish(&machine);
}

static void mixed_atomics_stop_the_split(void **state)
{
    (void)state;
    model machine;
    create_plates(&machine, 2);
    for (int mixture = 0; mixture < 5; mixture++) {
        kernel code = scatter(2);
        use *how = &code.uses[0];
        how->reads = mixture == 0;
        how->writes = mixture == 1;
        if (mixture == 2)
            how->atomics[1] = (atomic_use){{ATOMIC_OR, ATOMIC_U32}, 0, 1};
        if (mixture == 3)
            how->atomics[1] = (atomic_use){{ATOMIC_ADD, ATOMIC_U64}, 0, 1};
        assert_int_equal(launch(&machine, &code, IN_ORDER, PLACE_SPLIT)->cut.obstacle,
                         mixture < 4 ? SPLIT_ATOMICS_MIXED : SPLIT_NO_OBSTACLE);
    }
    model_finish(&machine);
}

static cleave_status update_everything(void *user, arena *memory, const block_range *blocks,
                                       footprint *prints)
{
    (void)memory;
    (void)blocks;
    prints[0] = (footprint){.updates = user, .update_count = 1};
    return CLEAVE_OK;
}

/* Too large for the model, so only the plans are looked at. */
static void a_large_scatter_is_folded_by_all_partitions(void **state)
{
    (void)state;
    const uint64_t bytes = 40 * GIB + 8;
    const uint64_t weights[] = {1, 1, 1, 1, 1, 1, 1};
    const array_layout layout = {.shape = {bytes, 1, 1}, .element_size = 1};
    planner *plans = NULL;
    plan_array array = {&layout, NULL};
    assert_int_equal(planner_create(&(partition_shares){.count = 7, .weights = weights}, &plans),
                     CLEAVE_OK);
    assert_int_equal(planner_first_state(plans, &layout, 1, &array.state), CLEAVE_OK);
    arena memory = {0};
    atomic_update update = {ATOMIC_ADD, ATOMIC_F64, region_of_span(&memory, 0, bytes)};
    launch_request request = {.arrays = &array,
                              .array_count = 1,
                              .grid = {700, 1, 1},
                              .footprints = update_everything,
                              .user = &update,
                              .footprints_may_vary = true};
    planned result;
    for (int step = 0; step < 8; step++) {
        assert_int_equal(planner_launch(plans, &request, &result), CLEAVE_OK);
        assert_int_equal(bytes_of_steps(result.steps, STEP_FOLD), 6 * bytes);
        assert_true(step == 0 || result.steps->moved_bytes == 6 * bytes);
        state_retain(result.after[0]);
        planner_release_state(plans, array.state);
        array.state = result.after[0];
        for (int p = 0; p < 7; p++) {
            assert_in_range(region_bytes(array.state->contents.held[p]), bytes / 7 - 8,
                            bytes / 7 + 8);
            assert_true(region_is_aligned(array.state->contents.held[p], 8));
        }
    }
    assert_in_range(planner_plans_built(plans), 2, 4);

    update.bytes = region_of_span(&memory, 4, bytes - 4);
    assert_int_equal(planner_launch(plans, &request, &result), CLEAVE_OK);
    assert_int_equal(result.steps->cut.obstacle, SPLIT_ATOMICS_MIXED);
    arena_release(&memory);
    planner_release_state(plans, array.state);
    planner_destroy(plans);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(atomics_of_one_partition_are_plain_accesses),
        cmocka_unit_test(a_scatter_combines_only_its_edges_and_stops_planning),
        cmocka_unit_test(the_axis_with_nothing_to_combine_is_preferred),
        cmocka_unit_test(mixed_atomics_stop_the_split),
        cmocka_unit_test(a_large_scatter_is_folded_by_all_partitions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
