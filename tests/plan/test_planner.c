/* The planner on invented machines: random programs against a byte-by-byte model, and what moves
 * in the usual ones. */
#include "machine_model.h"

#include "base/numbers.h"
#include "plan/reach.h"

static const uint32_t IN_ORDER[MODEL_ARRAYS] = {0, 1, 2};
static const uint32_t SWAPPED[MODEL_ARRAYS] = {1, 0, 2};

/* A kernel's use of one array. */
typedef struct use {
    bool reads, writes;
    bool transposed;  /* the grid's x and y axes are the array's y and x */
    bool grid_stride; /* blocks take turns along all of the array */
    reach_rule rule;
} use;

typedef struct kernel {
    array_layout layouts[MODEL_ARRAYS];
    use uses[MODEL_ARRAYS];
    uint32_t grid[3];
} kernel;

static region used_region(arena *memory, const kernel *code, int array, const reach_rule *rule,
                          block_range blocks)
{
    const array_layout *layout = &code->layouts[array];
    if (code->uses[array].transposed)
        blocks = (block_range){{blocks.first[1], blocks.first[0], blocks.first[2]},
                               {blocks.count[1], blocks.count[0], blocks.count[2]}};
    if (!code->uses[array].grid_stride)
        return reach_region(memory, layout, rule, &blocks);
    strided_set turns = {.start = 3 * (uint64_t)blocks.first[0],
                         .run = 3 * (uint64_t)blocks.count[0],
                         .stride = {3 * (uint64_t)code->grid[0]},
                         .count = {layout_bytes(layout), 1, 1}};
    return region_intersect(memory, region_of_set(memory, &turns),
                            region_of_span(memory, 0, layout_bytes(layout)));
}

static cleave_status kernel_footprints(void *user, arena *memory, const block_range *blocks,
                                       footprint *prints)
{
    const kernel *code = user;
    for (int i = 0; i < MODEL_ARRAYS; i++) {
        reach_rule own = code->uses[i].rule;
        own.reach[0] = own.reach[1] = own.reach[2] = 0;
        if (code->uses[i].reads)
            prints[i].reads = used_region(memory, code, i, &code->uses[i].rule, *blocks);
        if (code->uses[i].writes)
            prints[i].writes = used_region(memory, code, i, &own, *blocks);
    }
    return CLEAVE_OK;
}

/* Every kernel has the same key, so the cache must notice by itself when footprints differ. */
static const plan *launch(model *machine, kernel *code, const uint32_t *order,
                          launch_placement placement)
{
    for (int i = 0; i < MODEL_ARRAYS; i++)
        code->layouts[i] = machine->arrays[order[i]].layout;
    return model_launch(machine,
                        (launch_request){.grid = {code->grid[0], code->grid[1], code->grid[2]},
                                         .placement = placement,
                                         .footprints = kernel_footprints,
                                         .user = code,
                                         .footprints_may_vary = true},
                        order);
}

static kernel random_kernel(test_rng *rng, const array_layout *layout)
{
    kernel code = {0};
    uint64_t cells[3];
    for (int axis = 0; axis < 3; axis++) {
        cells[axis] = (uint64_t)test_random_between(rng, 1, 4);
        code.grid[axis] = (uint32_t)divide_up(layout->shape[axis], cells[axis]);
    }
    for (int i = 0; i < MODEL_ARRAYS; i++) {
        use *how = &code.uses[i];
        *how = (use){.reads = test_random(rng) % 3 != 0,
                     .writes = test_random(rng) % 2,
                     .transposed = test_random(rng) % 8 == 0,
                     .grid_stride = test_random(rng) % 8 == 0};
        for (int axis = 0; axis < 3; axis++) {
            how->rule.cells_per_block[axis] = test_random(rng) % 10 ? cells[axis] : 0;
            how->rule.origin[axis] = test_random(rng) % 6 == 0;
            how->rule.reach[axis] = test_random(rng) % 8 ? test_random(rng) % 2 : 5;
            how->rule.periodic[axis] = test_random(rng) % 3 == 0;
        }
    }
    return code;
}

static void random_transfer(model *machine)
{
    test_rng *rng = &machine->rng;
    transfer_kind kind = (transfer_kind)(test_random(rng) % 4);
    uint32_t array = (uint32_t)(test_random(rng) % MODEL_ARRAYS);
    uint32_t other = kind == TRANSFER_COPY ? (uint32_t)(test_random(rng) % MODEL_ARRAYS) : array;
    cell_box box;
    cell_box source;
    for (int axis = 0; axis < 3; axis++) {
        int64_t one = (int64_t)machine->arrays[array].layout.shape[axis];
        int64_t two = (int64_t)machine->arrays[other].layout.shape[axis];
        int64_t size = min_i64(one, two);
        if (test_random(rng) % 2)
            size = test_random_between(rng, 1, size);
        box.low[axis] = test_random_between(rng, 0, one - size);
        box.high[axis] = box.low[axis] + size;
        source.low[axis] = test_random_between(rng, 0, two - size);
        source.high[axis] = source.low[axis] + size;
    }
    if (kind != TRANSFER_COPY || array != other || box_is_empty(box_intersect(box, source)))
        model_transfer(machine, kind, array, box, other, source.low);
}

static size_t wrong_bytes_of_random_program(uint64_t seed, bool ignores_edges)
{
    test_rng rng = {~seed};
    array_layout layouts[MODEL_ARRAYS] = {0};
    static const int64_t longest[3][3] = {{900, 1, 1}, {30, 30, 1}, {10, 10, 10}};
    uint64_t element_size = (uint64_t)test_random_between(&rng, 1, 12);
    for (int i = 0; i < MODEL_ARRAYS; i++) {
        layouts[i].element_size = element_size;
        for (int axis = 0; axis < 3; axis++)
            layouts[i].shape[axis] =
                (uint64_t)test_random_between(&rng, 1, longest[seed % 3][axis]);
    }
    layouts[1] = layouts[0];

    model machine;
    model_create(&machine, seed, (uint32_t)test_random_between(&rng, 1, 9), seed % 2, layouts);
    machine.ignores_edges = ignores_edges;
    kernel kernels[2] = {random_kernel(&rng, &layouts[0]), random_kernel(&rng, &layouts[0])};
    for (int call = 0; call < 24; call++) {
        if (test_random(&rng) % 2)
            random_transfer(&machine);
        else
            launch(&machine, &kernels[test_random(&rng) % 2],
                   test_random(&rng) % 2 ? IN_ORDER : SWAPPED,
                   test_random(&rng) % 6 ? PLACE_SPLIT : (launch_placement)(1 + call % 2));
    }
    model_drain(&machine);
    size_t wrong = machine.wrong_bytes;
    model_destroy(&machine);
    return wrong;
}

static void random_programs_give_one_memorys_bytes(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 600; seed++)
        if (wrong_bytes_of_random_program(seed, false))
            fail_msg("seed %llu gives wrong bytes", (unsigned long long)seed);
}

static void the_model_notices_missing_edges(void **state)
{
    (void)state;
    int noticed = 0;
    for (uint64_t seed = 0; seed < 20; seed++)
        noticed += wrong_bytes_of_random_program(seed, true) > 0;
    assert_in_range(noticed, 10, 20);
}

enum {
    NX = 40,
    NY = 64,
    ROW = NX * 4
};

static const cell_box PLATE = {.high = {NX, NY, 1}};

static void create_plates(model *machine, uint32_t partitions)
{
    const array_layout plate = {.shape = {NX, NY, 1}, .element_size = 4};
    model_create(machine, 1, partitions, true, (array_layout[]){plate, plate, plate});
    for (uint32_t i = 0; i < 2; i++)
        model_transfer(machine, TRANSFER_UPLOAD, i, PLATE, i, NULL);
}

static void finish(model *machine)
{
    model_drain(machine);
    assert_int_equal(machine->wrong_bytes, 0);
    model_destroy(machine);
}

static kernel stencil(uint64_t reach, uint32_t block_rows)
{
    reach_rule rule = {.cells_per_block = {8, block_rows}, .reach = {reach, reach}};
    return (kernel){.uses = {{.reads = true, .rule = rule}, {.writes = true, .rule = rule}},
                    .grid = {NX / 8, (uint32_t)divide_up(NY, block_rows), 1}};
}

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
    finish(&machine);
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
    finish(&machine);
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
    finish(&machine);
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
    finish(&machine);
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
    finish(&machine);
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
    finish(&machine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_programs_give_one_memorys_bytes),
        cmocka_unit_test(the_model_notices_missing_edges),
        cmocka_unit_test(a_step_loop_moves_only_halos_and_stops_planning),
        cmocka_unit_test(a_current_halo_does_not_move_again),
        cmocka_unit_test(cuts_follow_the_data),
        cmocka_unit_test(writes_that_meet_change_the_axis_or_stop_the_split),
        cmocka_unit_test(one_block_runs_where_its_data_is),
        cmocka_unit_test(calls_on_other_bytes_do_not_wait_for_each_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
