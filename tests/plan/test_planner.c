/* The planner on invented machines: random programs against a byte-by-byte model, and what moves
 * in the usual ones. */
#include "machine_model.h"

#include "base/numbers.h"
#include "plan/reach.h"

static const uint32_t IN_ORDER[MODEL_ARRAYS] = {0, 1, 2};
static const uint32_t SWAPPED[MODEL_ARRAYS] = {1, 0, 2};

/* Atomics on every `members`-th 8 bytes that are within a use's reach. */
typedef struct atomic_use {
    atomic_kind kind;
    uint64_t member, members; /* 0 members for no atomics */
} atomic_use;

/* A kernel's use of one array. */
typedef struct use {
    bool reads, writes;
    bool transposed;   /* the grid's x and y axes are the array's y and x */
    bool grid_stride;  /* blocks take turns along all of the array */
    uint64_t sparsity; /* above 1, it writes only every so many cells */
    reach_rule rule;
    atomic_use atomics[2];
} use;

typedef struct kernel {
    array_layout layouts[MODEL_ARRAYS];
    use uses[MODEL_ARRAYS];
    uint32_t grid[3];
    uint64_t overlap_from_bytes;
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

/* Runs of `run` bytes, one in each `period`, as far as they lie wholly in the array. */
static region comb(arena *memory, const array_layout *layout, uint64_t start, uint64_t run,
                   uint64_t period)
{
    uint64_t count = (layout_bytes(layout) + period - start - run) / period;
    return region_of_set(
        memory,
        &(strided_set){.start = start, .run = run, .stride = {period}, .count = {count, 1, 1}});
}

static void add_updates(arena *memory, const kernel *code, int array, block_range blocks,
                        footprint *print)
{
    const use *how = &code->uses[array];
    atomic_update *updates = ARENA_NEW(memory, atomic_update, COUNT_OF(how->atomics));
    print->updates = updates;
    for (size_t i = 0; i < COUNT_OF(how->atomics) && how->atomics[i].members; i++) {
        const atomic_use *atomics = &how->atomics[i];
        region reached =
            region_snapped(memory, used_region(memory, code, array, &how->rule, blocks),
                           atomic_type_bytes(atomics->kind.type));
        region members =
            comb(memory, &code->layouts[array], 8 * atomics->member, 8, 8 * atomics->members);
        updates[print->update_count++] =
            (atomic_update){atomics->kind.operation, atomics->kind.type,
                            region_intersect(memory, reached, members)};
    }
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
        uint64_t cell = code->layouts[i].element_size;
        if (code->uses[i].sparsity > 1)
            prints[i].writes = region_intersect(
                memory, prints[i].writes,
                comb(memory, &code->layouts[i], 0, cell, cell * code->uses[i].sparsity));
        add_updates(memory, code, i, *blocks, &prints[i]);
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
                                         .overlap_from_bytes = code->overlap_from_bytes,
                                         .footprints = kernel_footprints,
                                         .user = code,
                                         .footprints_may_vary = true},
                        order);
}

/* Mostly such as can be combined. */
static void add_random_atomics(test_rng *rng, use *how)
{
    how->reads = test_random(rng) % 8 == 0;
    how->writes = test_random(rng) % 8 == 0;
    uint64_t members = (uint64_t)test_random_between(rng, 1, 3);
    uint64_t kinds = test_random(rng) % 4 < members ? 2 : 1;
    uint64_t operation = test_random(rng) % 6;
    for (uint64_t i = 0; i < kinds; i++, operation = (operation + 1) % 6) {
        bool is_signed =
            (operation == ATOMIC_MIN || operation == ATOMIC_MAX) && test_random(rng) % 2;
        atomic_type type = test_random(rng) % 2 ? (is_signed ? ATOMIC_S32 : ATOMIC_U32)
                                                : (is_signed ? ATOMIC_S64 : ATOMIC_U64);
        how->atomics[i] = (atomic_use){{(atomic_operation)operation, type}, i % members, members};
    }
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
                     .grid_stride = test_random(rng) % 8 == 0,
                     .sparsity = test_random(rng) % 4 ? 1 : 3};
        if (test_random(rng) % 4 == 0)
            add_random_atomics(rng, how);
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

typedef struct tally {
    size_t folds, mixtures;
} tally;

static void count_atomics(tally *seen, const plan *steps)
{
    seen->mixtures += steps->cut.obstacle == SPLIT_ATOMICS_MIXED;
    seen->folds += steps->step_count && steps->steps[steps->step_count - 1].kind == STEP_FOLD;
}

static size_t wrong_bytes_of_random_program(uint64_t seed, bool ignores_edges, tally *seen)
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
    kernels[0].overlap_from_bytes = 1;
    for (int call = 0; call < 24; call++) {
        if (test_random(&rng) % 2)
            random_transfer(&machine);
        else
            count_atomics(seen, launch(&machine, &kernels[test_random(&rng) % 2],
                                       test_random(&rng) % 2 ? IN_ORDER : SWAPPED,
                                       test_random(&rng) % 6 ? PLACE_SPLIT
                                                             : (launch_placement)(1 + call % 2)));
    }
    model_drain(&machine);
    size_t wrong = machine.wrong_bytes;
    model_destroy(&machine);
    return wrong;
}

static void random_programs_give_one_memorys_bytes(void **state)
{
    (void)state;
    tally seen = {0};
    for (uint64_t seed = 0; seed < 600; seed++)
        if (wrong_bytes_of_random_program(seed, false, &seen))
            fail_msg("seed %llu gives wrong bytes", (unsigned long long)seed);
    assert_true(seen.folds > 500 && seen.mixtures > 100);
}

static void the_model_notices_missing_edges(void **state)
{
    (void)state;
    int noticed = 0;
    for (uint64_t seed = 0; seed < 20; seed++)
        noticed += wrong_bytes_of_random_program(seed, true, &(tally){0}) > 0;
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
    finish(&machine);
}

static void random_stencils_overlap_and_give_one_memorys_bytes(void **state)
{
    (void)state;
    int overlapped = 0;
    for (uint64_t seed = 0; seed < 40; seed++) {
        test_rng rng = {seed};
        model machine;
        create_plates(&machine, (uint32_t)test_random_between(&rng, 2, 5));
        machine.rng = (test_rng){~seed};
        kernel code = stencil((uint64_t)test_random_between(&rng, 1, 3), 1 + seed % 2);
        code.uses[0].rule.periodic[1] = test_random(&rng) % 2;
        code.uses[1].sparsity = test_random(&rng) % 4;
        code.uses[1].reads = test_random(&rng) % 3 == 0;
        for (int call = 0; call < 12; call++) {
            code.overlap_from_bytes = test_random(&rng) % 6 != 0;
            if (test_random(&rng) % 5 == 0)
                random_transfer(&machine);
            overlapped += launch(&machine, &code, call % 2 ? SWAPPED : IN_ORDER, PLACE_SPLIT)
                              ->runs_edges_first;
        }
        finish(&machine);
    }
    assert_true(overlapped > 250);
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
    finish(&machine);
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
    finish(&machine);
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
    finish(&machine);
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
    finish(&machine);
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

static void assert_holds_one_run(const model *machine, uint32_t array, uint32_t partition)
{
    region held = machine->arrays[array].state->contents.held[partition];
    assert_false(region_is_empty(held) || region_has_gap_over(held, 0));
}

static void sparse_writes_keep_holdings_in_one_run(void **state)
{
    (void)state;
    model machine;
    create_plates(&machine, 2);
    /* The cut falls four rows from where the data is cut, and the third array is unwritten. */
    kernel code = stencil(0, 12);
    code.uses[1].sparsity = 7;
    code.uses[2] = code.uses[1];
    launch(&machine, &code, IN_ORDER, PLACE_SPLIT);
    for (uint32_t p = 0; p < 2; p++) {
        assert_holds_one_run(&machine, 1, p);
        assert_holds_one_run(&machine, 2, p);
    }
    assert_int_equal(launch(&machine, &code, IN_ORDER, PLACE_SPLIT)->moved_bytes, 0);
    finish(&machine);
}

static void sparse_writes_leave_others_their_bytes(void **state)
{
    (void)state;
    model machine;
    create_plates(&machine, 2);
    kernel code = stencil(1, 4);
    code.uses[1].sparsity = 4;
    code.uses[1].reads = true;
    launch(&machine, &code, IN_ORDER, PLACE_SPLIT);
    assert_int_equal(launch(&machine, &code, IN_ORDER, PLACE_SPLIT)->moved_bytes, 2 * ROW / 4);

    kernel all_on_one = {.uses = {{.writes = true}}, .grid = {1, 1, 1}};
    launch(&machine, &all_on_one, IN_ORDER, PLACE_ON_THE_FIRST);
    code = stencil(0, 4);
    code.uses[0] = (use){0};
    code.uses[1].rule.cells_per_block[0] = 0;
    code.uses[1].sparsity = 4;
    assert_int_equal(launch(&machine, &code, SWAPPED, PLACE_SPLIT)->moved_bytes, NY / 2 * ROW / 4);
    finish(&machine);
}

static void scatter_small_writes(model *machine, transfer_kind kind)
{
    for (int i = 0; i < 400; i++) {
        int64_t start = test_random_between(&machine->rng, 0,
                                            (int64_t)layout_bytes(&machine->arrays[0].layout) - 9);
        cell_box box = {{start}, {start + test_random_between(&machine->rng, 1, 9), 1, 1}};
        model_transfer(machine, kind, 0, box, 1, (int64_t[3]){start / 2});
        for (uint32_t p = 0; p < machine->shares.count; p++)
            assert_in_range(machine->arrays[0].state->contents.held[p].count, 0, 40);
    }
}

static void scattered_writes_leave_few_fragments(void **state)
{
    (void)state;
    const array_layout line = {.shape = {60000, 1, 1}, .element_size = 1};
    const transfer_kind kinds[] = {TRANSFER_UPLOAD, TRANSFER_FILL, TRANSFER_COPY};
    for (size_t i = 0; i < 2 * COUNT_OF(kinds); i++) {
        model machine;
        model_create(&machine, i, 3, true, (array_layout[]){line, line, line});
        model_transfer(&machine, TRANSFER_UPLOAD, 1, layout_domain(&line), 1, NULL);
        /* Into an array that is new, and into one of which every partition has a copy. */
        if (i % 2) {
            model_transfer(&machine, TRANSFER_UPLOAD, 0, layout_domain(&line), 0, NULL);
            kernel reads_all = {
                .uses = {{.reads = true, .rule = {.cells_per_block = {1, 1, 1}, .reach = {60000}}}},
                .grid = {3, 1, 1}};
            launch(&machine, &reads_all, IN_ORDER, PLACE_SPLIT);
            assert_int_equal(region_bytes(machine.arrays[0].state->contents.held[2]), 60000);
        }
        scatter_small_writes(&machine, kinds[i / 2]);
        finish(&machine);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_programs_give_one_memorys_bytes),
        cmocka_unit_test(the_model_notices_missing_edges),
        cmocka_unit_test(a_step_loop_moves_only_halos_and_stops_planning),
        cmocka_unit_test(edges_run_first_and_the_interior_waits_for_no_halo),
        cmocka_unit_test(random_stencils_overlap_and_give_one_memorys_bytes),
        cmocka_unit_test(a_current_halo_does_not_move_again),
        cmocka_unit_test(cuts_follow_the_data),
        cmocka_unit_test(writes_that_meet_change_the_axis_or_stop_the_split),
        cmocka_unit_test(one_block_runs_where_its_data_is),
        cmocka_unit_test(calls_on_other_bytes_do_not_wait_for_each_other),
        cmocka_unit_test(atomics_of_one_partition_are_plain_accesses),
        cmocka_unit_test(a_scatter_combines_only_its_edges_and_stops_planning),
        cmocka_unit_test(the_axis_with_nothing_to_combine_is_preferred),
        cmocka_unit_test(mixed_atomics_stop_the_split),
        cmocka_unit_test(a_large_scatter_is_folded_by_all_partitions),
        cmocka_unit_test(sparse_writes_keep_holdings_in_one_run),
        cmocka_unit_test(sparse_writes_leave_others_their_bytes),
        cmocka_unit_test(scattered_writes_leave_few_fragments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
