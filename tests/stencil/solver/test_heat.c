#include "model.h"
#include "trial.h"

#include <math.h>
#include <stdlib.h>

static const problem STENCILS[] = {
    {.rank = 2, .shape = {37, 23, 1}, .heat.alpha = 0.21},
    {.rank = 3, .shape = {13, 9, 11}, .heat.alpha = 0.15},
    {.rank = 3, .shape = {13, 9, 11}, .heat = {.alpha = 0.3, .has_corners = true}},
};

/* Enough steps for a pass of every depth. */
static uint64_t steps_for(const problem *posed)
{
    return posed->rank == 2 ? 18 : 7;
}

static void assert_follows_the_model(problem posed)
{
    double *field = new_noise(&posed, 1, 0);
    double *found =
        trial_result(&(trial){.posed = posed, .wanted.depth = 1, .field = field, .steps = 3});
    for (int step = 0; step < 3; step++) {
        double *sums = model_laplacian(&posed, field);
        for (size_t i = 0; i < cell_count(&posed); i++)
            field[i] += posed.heat.alpha * sums[i];
        free(sums);
    }
    assert_near(largest_difference(&posed, found, field), 0, posed.is_double ? 1e-14 : 2e-6);
    free(found);
    free(field);
}

static void single_steps_follow_the_definition_at_every_edge(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(STENCILS) * EDGE_TURNS * 2; i++) {
        problem posed = STENCILS[i % COUNT(STENCILS)];
        size_t turn = i / COUNT(STENCILS);
        posed.is_double = turn % 2;
        set_edges(&posed, (int)turn / 2, posed.is_double);
        assert_follows_the_model(posed);
    }
}

static void assert_fusing_changes_nothing(problem posed, unsigned partitions)
{
    double *field = new_noise(&posed, 2, -0.5);
    trial tried = {.posed = posed, .wanted.depth = 1, .field = field, .steps = steps_for(&posed)};
    double *single = trial_result(&tried);
    tried.wanted.depth = 100;
    tried.partitions = partitions;
    simulation *run = trial_run(&tried);
    assert_true(simulation_status_of(run).depth > 1);
    double *fused = download(run, simulation_field(run));
    assert_memory_equal(fused, single, cell_count(&posed) * sizeof *fused);
    simulation_destroy(run);
    free(fused);
    free(single);
    free(field);
}

static void fused_steps_give_the_same_bytes_at_every_edge(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(STENCILS) * EDGE_TURNS; i++) {
        problem posed = STENCILS[i % COUNT(STENCILS)];
        int turn = (int)(i / COUNT(STENCILS));
        posed.is_double = turn % 2;
        set_edges(&posed, turn, turn % 3);
        assert_fusing_changes_nothing(posed, 1);
    }
}

/* Several blocks along each axis, with some that meet no edge. */
static void fused_blocks_join_up(void **state)
{
    (void)state;
    const uint64_t shapes[2][2][3] = {{{251, 301, 1}, {125, 67, 14}},
                                      {{3001, 2111, 1}, {389, 203, 417}}};
    for (size_t i = 0; i < COUNT(STENCILS) * 2; i++) {
        problem posed = STENCILS[i / 2];
        memcpy(posed.shape, shapes[test_on_gpu()][posed.rank - 2], sizeof posed.shape);
        posed.is_double = i % 2;
        set_edges(&posed, posed.is_double ? EDGE_FIXED : EDGE_PERIODIC, 0);
        assert_fusing_changes_nothing(posed, test_on_gpu() ? 3 : 1);
    }
}

static void grids_smaller_than_the_halo_work(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(STENCILS) * EDGE_TURNS; i++) {
        problem posed = STENCILS[i % COUNT(STENCILS)];
        int turn = (int)(i / COUNT(STENCILS));
        for (int axis = 0; axis < posed.rank; axis++)
            posed.shape[axis] = 1 + (uint64_t)(turn / 2 + axis) % 3;
        set_edges(&posed, turn, 0);
        assert_follows_the_model(posed);
        assert_fusing_changes_nothing(posed, 2);
    }
}

static void a_single_row_may_be_shared(void **state)
{
    (void)state;
    assert_fusing_changes_nothing((problem){.rank = 2, .shape = {259, 1, 1}, .heat.alpha = 0.2}, 2);
}

static void a_plate_may_have_more_rows_than_a_grid_has_blocks(void **state)
{
    (void)state;
    if (!test_on_gpu())
        skip();
    assert_fusing_changes_nothing(
        (problem){
            .rank = 2, .shape = {1, 23000003, 1}, .edges = {{EDGE_CONSTANT, 1}}, .heat.alpha = 0.2},
        1);
}

static void any_cut_gives_the_same_bytes(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(STENCILS) * 2; i++) {
        trial tried = {.posed = STENCILS[i / 2], .wanted.depth = i % 2 ? 100 : 1};
        tried.posed.is_double = i % 4 == 1;
        tried.steps = steps_for(&tried.posed);
        set_edges(&tried.posed, (int)i, 1);
        assert_any_cut_gives_the_same_bytes(tried);
        assert_hiding_the_exchange_changes_nothing(tried);
    }
}

/* The time is the same at each length, since the time step goes with the spacing's square. */
static double error_at_length(problem posed, uint64_t length)
{
    model_set_length(&posed, length);
    double *mode = new_field(&posed, model_mode);
    uint64_t steps = length * length / 36;
    double *found = trial_result(&(trial){.posed = posed, .field = mode, .steps = steps});
    double height = exp(-posed.heat.alpha * (double)steps * model_mode_rate(&posed));
    double error = model_mode_error(&posed, found, height);
    free(found);
    free(mode);
    return error;
}

static void a_mode_decays_with_an_error_of_second_order(void **state)
{
    (void)state;
    static const edge_kind EDGES[][3] = {{EDGE_FIXED, EDGE_MIRROR},
                                         {EDGE_PERIODIC, EDGE_REFLECT, EDGE_CONSTANT},
                                         {EDGE_CONSTANT, EDGE_FIXED, EDGE_REFLECT}};
    for (size_t i = 0; i < COUNT(STENCILS); i++) {
        problem posed = STENCILS[i];
        posed.is_double = true;
        posed.heat.alpha = 0.11;
        for (int axis = 0; axis < 3; axis++)
            posed.edges[axis].kind = EDGES[i][axis];
        double coarse = error_at_length(posed, 12), fine = error_at_length(posed, 24);
        assert_near(log2(coarse / fine), 2, 0.1);
    }
}

static double chequerboard(const problem *posed, grid_cell cell)
{
    (void)posed;
    return (cell.at[0] + cell.at[1] + cell.at[2]) % 2 ? 1 : -1;
}

static void the_limit_on_alpha_is_where_a_chequerboard_stops_decaying(void **state)
{
    (void)state;
    const double limits[] = {0.25, 0.16666, 0.32608};
    for (size_t i = 0; i < COUNT(STENCILS); i++) {
        problem posed = STENCILS[i];
        set_edges(&posed, EDGE_REFLECT, 0);
        posed.heat.alpha = limits[i];
        double *board = new_field(&posed, chequerboard);
        double *found = trial_result(&(trial){.posed = posed, .field = board, .steps = 2});
        assert_near(largest_difference(&posed, found, board), 0, 2e-4);
        posed.heat.alpha += 1e-5;
        assert_refused(problem_check(&posed), "stable only from 0 to");
        free(found);
        free(board);
    }
}

static void impossible_problems_are_refused(void **state)
{
    (void)state;
    problem posed = STENCILS[1];
    posed.shape[1] = PROBLEM_MAX_ROWS_OF_A_CUBE + 1;
    assert_refused(problem_check(&posed), "250001 cells along y");
    posed = STENCILS[0];
    posed.edges[1].kind = EDGE_ABSORBING;
    assert_refused(problem_check(&posed), "only those of a wave");
    posed.edges[1] = (edge_rule){EDGE_CONSTANT, 1e35};
    assert_refused(problem_check(&posed), "within 1e+30 of zero");

    const double unusable[] = {NAN, -INFINITY, 3e38};
    double *field = new_noise(STENCILS, 3, 0);
    for (size_t i = 0; i < COUNT(unusable); i++) {
        field[100] = unusable[i];
        simulation *run = trial_prepare(&(trial){.posed = STENCILS[0], .field = field});
        assert_refused(simulation_start(run), "must be finite and within");
        simulation_destroy(run);
    }
    free(field);
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(single_steps_follow_the_definition_at_every_edge),
        cmocka_unit_test(fused_steps_give_the_same_bytes_at_every_edge),
        cmocka_unit_test(fused_blocks_join_up),
        cmocka_unit_test(grids_smaller_than_the_halo_work),
        cmocka_unit_test(a_single_row_may_be_shared),
        cmocka_unit_test(a_plate_may_have_more_rows_than_a_grid_has_blocks),
        cmocka_unit_test(any_cut_gives_the_same_bytes),
        cmocka_unit_test(a_mode_decays_with_an_error_of_second_order),
        cmocka_unit_test(the_limit_on_alpha_is_where_a_chequerboard_stops_decaying),
        cmocka_unit_test(impossible_problems_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, trial_close_contexts);
}
