/* Where the planner cuts a stencil, what it moves, and what waits for what. */
#include "plates.h"

static void a_step_loop_moves_only_halos_and_stops_planning(void **state)
{
    (void)state;
    model machine;
    create_plates(&machine, 4);
    kernel code = stencil(1, 4);
    uint64_t built = 0;
    for (int step = 0; step < 20; step++) {
        const plan *steps = launch(&machine, &code, step % 2 ? SWAPPED : IN_ORDER, PLACE_SPLIT);
        assert_int_equal(steps->cut.axis, 1);
        assert_int_equal(steps->cut.piece_count, 4);
        assert_int_equal(steps->moved_bytes, 6 * ROW);
        if (step == 5)
            built = planner_plans_built(machine.plans);
    }
    assert_int_equal(planner_plans_built(machine.plans), built);
    model_finish(&machine);
}

static bool waits_for_a_fetch(const plan *steps, const plan_step *step)
{
    for (size_t i = 0; i < step->edges.count; i++)
        if (step->edges.items[i].after.array == PLAN_NO_ARRAY)
            return steps->steps[step->edges.items[i].after.index].kind == STEP_GATHER;
    return false;
}

static void edges_run_first_and_the_interior_waits_for_no_halo(void **state)
{
    (void)state;
    model machine;
    create_plates(&machine, 2);
    kernel code = stencil(3, 2);
    code.overlap_from_bytes = 1;
    uint64_t built = 0;
    for (int step = 0; step < 20; step++) {
        const plan *steps = launch(&machine, &code, step % 2 ? SWAPPED : IN_ORDER, PLACE_SPLIT);
        /* Two fetches, an edge of two blocks on either side of the cut, and two interiors. */
        assert_int_equal(steps->step_count, 6);
        assert_int_equal(steps->moved_bytes, 6 * ROW);
        const uint32_t blocks[][2] = {{14, 2}, {16, 2}, {0, 14}, {18, 14}};
        for (size_t i = 0; i < 6; i++)
            assert_int_equal(steps->steps[i].lane, i < 4 ? LANE_EDGE : LANE_COMPUTE);
        for (size_t i = 0; i < 4; i++) {
            assert_int_equal(steps->steps[i + 2].piece->blocks.first[1], blocks[i][0]);
            assert_int_equal(steps->steps[i + 2].piece->blocks.count[1], blocks[i][1]);
            assert_false(waits_for_a_fetch(steps, &steps->steps[i + 2]) && i >= 2);
        }
        if (step == 9)
            built = planner_plans_built(machine.plans);
    }
    assert_int_equal(planner_plans_built(machine.plans), built);
    code.overlap_from_bytes = 2 * (uint64_t)NY * ROW;
    assert_false(launch(&machine, &code, IN_ORDER, PLACE_SPLIT)->runs_edges_first);
    model_finish(&machine);
}

static void a_current_halo_does_not_move_again(void **state)
{
    (void)state;
    model machine;
    create_plates(&machine, 4);
    kernel code = stencil(20, 4);
    assert_int_equal(launch(&machine, &code, IN_ORDER, PLACE_SPLIT)->moved_bytes,
                     (20 + 36 + 36 + 20) * ROW);
    assert_int_equal(launch(&machine, &code, IN_ORDER, PLACE_SPLIT)->moved_bytes, 0);
    model_finish(&machine);
}

static void cuts_follow_the_data(void **state)
{
    (void)state;
    model machine;
    create_plates(&machine, 2);
    kernel coarse = stencil(0, 12);
    kernel fine = stencil(0, 1);
    assert_int_equal(launch(&machine, &coarse, IN_ORDER, PLACE_SPLIT)->moved_bytes, 2 * 4 * ROW);
    const plan *steps = launch(&machine, &fine, SWAPPED, PLACE_SPLIT);
    assert_int_equal(steps->cut.pieces[1].blocks.first[1], 36);
    assert_int_equal(steps->moved_bytes, 0);
    model_finish(&machine);
}

static void writes_that_meet_change_the_axis_or_stop_the_split(void **state)
{
    (void)state;
    model machine;
    create_plates(&machine, 2);
    kernel code = stencil(0, 4);
    code.uses[1].rule.cells_per_block[1] = 0;
    assert_int_equal(launch(&machine, &code, IN_ORDER, PLACE_SPLIT)->cut.axis, 0);
    code.uses[1].rule.cells_per_block[0] = 0;
    const plan_cut *cut = &launch(&machine, &code, IN_ORDER, PLACE_SPLIT)->cut;
    assert_int_equal(cut->piece_count, 1);
    assert_int_equal(cut->obstacle, SPLIT_WRITES_MEET);
    assert_int_equal(cut->contested_array, 1);
    model_finish(&machine);
}

enum {
    CROWD = 96
};

/* A square with a row, or a column, of blocks for each partition. */
static kernel square_for_a_crowd(model *machine, bool is_uploaded, const uint64_t reach[2])
{
    const array_layout square = {.shape = {CROWD, CROWD, 1}, .element_size = 4};
    model_create(machine, 1, CROWD, true, (array_layout[]){square, square, square});
    if (is_uploaded)
        model_transfer(machine, TRANSFER_UPLOAD, 0, (cell_box){.high = {CROWD, CROWD, 1}}, 0, NULL);
    const reach_rule rule = {.cells_per_block = {1, 1}, .reach = {reach[0], reach[1]}};
    return (kernel){.uses = {{.reads = true, .rule = rule}, {.writes = true, .rule = rule}},
                    .grid = {CROWD, CROWD, 1}};
}

static void among_many_a_worse_axis_is_only_sampled(void **state)
{
    (void)state;
    model machine;
    kernel code = square_for_a_crowd(&machine, true, (uint64_t[]){0, 0});
    const plan_cut *cut = &launch(&machine, &code, IN_ORDER, PLACE_SPLIT)->cut;
    assert_int_equal(cut->axis, 1);
    assert_int_equal(cut->piece_count, CROWD);
    /* The model machine asks once more about each piece, to check it. */
    assert_in_range(code.times_asked - CROWD, CROWD, CROWD + CROWD / 4);
    model_finish(&machine);
}

static void among_many_a_better_axis_still_wins(void **state)
{
    (void)state;
    model machine;
    kernel code = square_for_a_crowd(&machine, false, (uint64_t[]){0, 2});
    assert_int_equal(launch(&machine, &code, IN_ORDER, PLACE_SPLIT)->cut.axis, 0);
    model_finish(&machine);

    code = square_for_a_crowd(&machine, true, (uint64_t[]){0, 0});
    code.uses[0].transposed = code.uses[1].transposed = true;
    const plan *steps = launch(&machine, &code, IN_ORDER, PLACE_SPLIT);
    assert_int_equal(steps->cut.axis, 0);
    assert_int_equal(steps->moved_bytes, 0);
    model_finish(&machine);
}

static void one_block_runs_where_its_data_is(void **state)
{
    (void)state;
    model machine;
    create_plates(&machine, 4);
    kernel code = {.uses = {{.writes = true, .rule = {{1, 1}, .origin = {3, 40}}}},
                   .grid = {1, 1, 1}};
    const plan *steps = launch(&machine, &code, IN_ORDER, PLACE_SPLIT);
    assert_int_equal(steps->cut.obstacle, SPLIT_ONE_BLOCK);
    assert_int_equal(steps->cut.pieces[0].partition, 2);
    assert_int_equal(steps->moved_bytes, 0);
    assert_int_equal(launch(&machine, &code, IN_ORDER, PLACE_ON_THE_FIRST)->moved_bytes, 4);
    model_finish(&machine);
}

static void calls_on_other_bytes_do_not_wait_for_each_other(void **state)
{
    (void)state;
    model machine;
    create_plates(&machine, 1);
    kernel code = stencil(0, 4);
    code.grid[1] /= 2;
    launch(&machine, &code, IN_ORDER, PLACE_SPLIT);
    cell_box half = PLATE;
    half.low[1] = NY / 2;
    assert_int_equal(
        model_transfer(&machine, TRANSFER_UPLOAD, 0, half, 0, NULL)->steps->edges.count, 0);
    half.low[1]--;
    assert_int_equal(
        model_transfer(&machine, TRANSFER_UPLOAD, 0, half, 0, NULL)->steps->edges.count, 1);
    model_finish(&machine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_loop_moves_only_halos_and_stops_planning),
        cmocka_unit_test(edges_run_first_and_the_interior_waits_for_no_halo),
        cmocka_unit_test(a_current_halo_does_not_move_again),
        cmocka_unit_test(cuts_follow_the_data),
        cmocka_unit_test(writes_that_meet_change_the_axis_or_stop_the_split),
        cmocka_unit_test(among_many_a_worse_axis_is_only_sampled),
        cmocka_unit_test(among_many_a_better_axis_still_wins),
        cmocka_unit_test(one_block_runs_where_its_data_is),
        cmocka_unit_test(calls_on_other_bytes_do_not_wait_for_each_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
