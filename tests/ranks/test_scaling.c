/* How the planner's work grows with the partitions, counted in the memory that it works in. */
#include "ranks/trial.h"

#include "api/objects.h"

enum {
    FEW = 64,
    MANY = 1024,
    MOST_SETTLING_STEPS = 24
};

typedef struct loop {
    trial run;
    cleave_array *pair[2];
} loop;

typedef struct cost {
    uint64_t first, repeated, summed;
} cost;

static loop open_loop(uint32_t ranks, cleave_array_desc desc)
{
    loop made = {.run = trial_open(&(cleave_context_desc){
                     .devices = "cpu:1", .ranks = cleave_dry_run(ranks / 3, ranks)})};
    desc.element_size = sizeof(uint32_t);
    for (int i = 0; i < 2; i++) {
        DO(cleave_array_create(made.run.context, &desc, &made.pair[i]));
        DO(cleave_array_fill(made.pair[i], &(uint32_t){1}));
    }
    return made;
}

static uint64_t bytes_of(loop *steps, void (*call)(loop *steps))
{
    const planner *plans = steps->run.context->core.plans;
    const uint64_t before = planner_bytes_worked_in(plans);
    call(steps);
    return planner_bytes_worked_in(plans) - before;
}

static void sum(loop *steps)
{
    cleave_result result;
    DO(cleave_array_reduce(
        steps->pair[0],
        &(cleave_reduce_desc){.operation = CLEAVE_REDUCE_SUM, .type = CLEAVE_UINT32}, &result));
}

static cost cost_of(loop steps, void (*step)(loop *steps))
{
    const planner *plans = steps.run.context->core.plans;
    cost found = {.first = bytes_of(&steps, step)};
    for (int i = 0; i < MOST_SETTLING_STEPS; i++)
        step(&steps);
    const uint64_t built = planner_plans_built(plans);
    found.repeated = bytes_of(&steps, step) + bytes_of(&steps, step);
    assert_int_equal(planner_plans_built(plans), built);
    for (int i = 0; i < 4; i++)
        found.summed = bytes_of(&steps, sum);
    trial_close(&steps.run);
    return found;
}

static void assert_scales(cost few, cost many, uint64_t most_growth)
{
    assert_in_range(many.first, few.first, most_growth * few.first);
    assert_int_equal(many.repeated, few.repeated);
    assert_int_equal(many.summed, few.summed);
}

static void mix_tiles(loop *steps)
{
    trial_mix_tiles(&steps->run, steps->pair, 1);
}

static cost cost_of_tiles(uint32_t x, uint32_t y, uint32_t z)
{
    const cleave_edge ring = CLEAVE_EDGE_PERIODIC;
    const cleave_tile_desc tiles = {
        .halo = {1, 1, 1}, .edges = {ring, ring, ring}, .parts = {x, y, z}};
    const cleave_array_desc desc = {.shape = {4ULL * x, 4ULL * y, 4ULL * z}, .tiles = &tiles};
    return cost_of(open_loop(x * y * z, desc), mix_tiles);
}

static void far_tiles_cost_next_to_nothing(void **state)
{
    (void)state;
    assert_scales(cost_of_tiles(1, 1, FEW), cost_of_tiles(1, 1, MANY), 8);
    assert_scales(cost_of_tiles(4, 4, 4), cost_of_tiles(8, 8, 16), 2);
}

static void mix_rows(loop *steps)
{
    trial_launch_flat(&steps->run, "mix_cross", steps->pair);
}

/* It has as many blocks across as down, so both cuts are tried. */
static cost cost_of_plate(uint32_t ranks)
{
    return cost_of(open_loop(ranks, (cleave_array_desc){.shape = {16ULL * ranks, 2ULL * ranks}}),
                   mix_rows);
}

static void a_cut_grid_costs_no_more_than_its_pieces(void **state)
{
    (void)state;
    assert_scales(cost_of_plate(FEW), cost_of_plate(MANY), 2 * MANY / FEW);
}

static size_t cells_and_margin(const cleave_piece *piece, void *user, cleave_box *boxes,
                               size_t capacity)
{
    (void)capacity;
    const int64_t margin = *(const int64_t *)user;
    *boxes = (cleave_box){{0, 4 * (int64_t)piece->first_block[1] - margin},
                          {32, 4 * (int64_t)piece->block_count[1] + 2 * margin, 1}};
    return 1;
}

static uint64_t plans_after_launch(loop *steps, int64_t margin)
{
    DO(cleave_launch(
        trial_kernel(&steps->run, "mix_cross"),
        &(cleave_launch_desc){
            .grid = {8, 8},
            .block = {4, 4},
            CLEAVE_ARGS(CLEAVE_READS(steps->pair[0], .boxes = cells_and_margin, .user = &margin),
                        CLEAVE_WRITES(steps->pair[1]), CLEAVE_VALUE(32), CLEAVE_VALUE(32))}));
    return planner_plans_built(steps->run.context->core.plans);
}

static void plans_are_kept_while_a_footprint_function_agrees(void **state)
{
    (void)state;
    loop steps = open_loop(4, (cleave_array_desc){.shape = {32, 32}});
    uint64_t built = 0;
    for (int i = 0; i < 6; i++)
        built = plans_after_launch(&steps, 1);
    assert_int_equal(plans_after_launch(&steps, 1), built);
    assert_int_equal(plans_after_launch(&steps, 2), built + 1);
    trial_close(&steps.run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(far_tiles_cost_next_to_nothing),
        cmocka_unit_test(a_cut_grid_costs_no_more_than_its_pieces),
        cmocka_unit_test(plans_are_kept_while_a_footprint_function_agrees)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
