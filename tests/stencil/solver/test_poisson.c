#include "model.h"
#include "trial.h"

#include <math.h>
#include <stdlib.h>

static const problem GRIDS[] = {
    {EQUATION_POISSON, 2, {11, 8, 1}, true, .spacing = 0.5, .tolerance = 1e-9},
    {EQUATION_POISSON, 3, {7, 5, 6}, true, .spacing = 0.5, .tolerance = 1e-9},
};

enum {
    AMPLE_STEPS = 2000
};

static void assert_solves(problem posed, double within)
{
    double *guess = new_noise(&posed, 1, 0), *given = new_noise(&posed, 2, 0);
    simulation *run =
        trial_run(&(trial){.posed = posed, .field = guess, .given = given, .steps = AMPLE_STEPS});
    simulation_status status = simulation_status_of(run);
    assert_true(status.has_converged && status.residual <= posed.tolerance);
    double *found = download(run, simulation_field(run));
    double *sums = model_laplacian(&posed, found), *of_guess = model_laplacian(&posed, guess);
    for (size_t i = 0; i < cell_count(&posed); i++) {
        bool is_fixed = of_guess[i] == 0;
        if (is_fixed)
            assert_true(found[i] == guess[i]);
        else
            assert_near(-sums[i] / pow(posed.spacing, 2), given[i] - status.removed_mean, within);
    }
    simulation_destroy(run);
    free(of_guess);
    free(sums);
    free(found);
    free(given);
    free(guess);
}

static void the_result_solves_the_equations_at_every_edge(void **state)
{
    (void)state;
    for (int i = 0; i < 2 * EDGE_TURNS; i++) {
        problem posed = GRIDS[i % 2];
        set_edges(&posed, i / 2, i % 2);
        assert_solves(posed, 1e-6);
    }
}

static void float32_solves_them_too_with_nothing_to_hold_the_level(void **state)
{
    (void)state;
    problem posed = GRIDS[0];
    posed.is_double = false;
    posed.tolerance = 5e-6;
    set_edges(&posed, EDGE_REFLECT, 3);
    assert_solves(posed, 3e-4);
}

static void any_cut_gives_the_same_bytes(void **state)
{
    (void)state;
    for (int i = 0; i < 4; i++) {
        trial tried = {.posed = GRIDS[i / 2], .steps = 4};
        tried.posed.is_double = i % 2;
        set_edges(&tried.posed, i, 1);
        assert_any_cut_gives_the_same_bytes(tried);
        assert_hiding_the_exchange_changes_nothing(tried);
    }
}

static double zero(const problem *posed, grid_cell cell)
{
    (void)posed;
    (void)cell;
    return 0;
}

/* Not an eigenfunction, so it takes many iterations. The cells outside lie on its zeros. */
static double bump(const problem *posed, grid_cell cell)
{
    double value = 1;
    for (int axis = 0; axis < posed->rank; axis++) {
        double x = (double)(cell.at[axis] + 1) * posed->spacing;
        value *= x * (1 - x) * exp(x);
    }
    return value;
}

static double source_of_bump(const problem *posed, grid_cell cell)
{
    double share = 0;
    for (int axis = 0; axis < posed->rank; axis++) {
        double x = (double)(cell.at[axis] + 1) * posed->spacing;
        share += (3 + x) / (1 - x);
    }
    return share * bump(posed, cell);
}

static double error_at_length(problem posed, uint64_t length)
{
    for (int axis = 0; axis < 3; axis++)
        posed.edges[axis].kind = EDGE_CONSTANT;
    model_set_length(&posed, length);
    posed.spacing = 1 / (double)length;
    posed.tolerance = 1e-5;
    double *exact = new_field(&posed, bump), *given = new_field(&posed, source_of_bump);
    double *found = trial_result(&(trial){.posed = posed, .given = given, .steps = AMPLE_STEPS});
    double error = largest_difference(&posed, found, exact);
    free(found);
    free(given);
    free(exact);
    return error;
}

static void the_error_is_of_second_order(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(GRIDS); i++)
        assert_near(log2(error_at_length(GRIDS[i], 8) / error_at_length(GRIDS[i], 16)), 2, 0.1);
}

static void a_solved_problem_takes_no_iteration(void **state)
{
    (void)state;
    double *nothing = new_field(GRIDS, zero);
    simulation *run = trial_run(&(trial){.posed = GRIDS[0], .given = nothing, .steps = 5});
    assert_true(simulation_status_of(run).has_converged);
    assert_int_equal(simulation_status_of(run).steps_done, 0);
    simulation_destroy(run);
    free(nothing);
}

static void a_residual_that_underflows_is_not_taken_for_a_solution(void **state)
{
    (void)state;
    const problem narrow = {EQUATION_POISSON, 2, {11, 8, 1}, .spacing = 1e-12, .tolerance = 0.1};
    double *given = new_field(GRIDS, zero);
    for (int i = 0; i < 2; i++) {
        given[40] = i ? 1e-25 : -1e-170;
        simulation *run = trial_prepare(&(trial){.posed = i ? narrow : GRIDS[0], .given = given});
        assert_refused(simulation_start(run), "scale the problem up");
        simulation_destroy(run);
    }
    free(given);
}

static void a_tolerance_beyond_rounding_ends_with_the_true_residual(void **state)
{
    (void)state;
    problem posed = {EQUATION_POISSON, 2, {9, 8, 1}, .spacing = 1, .tolerance = 1e-30};
    set_edges(&posed, EDGE_PERIODIC, 0);
    simulation *run = trial_run(&(trial){.posed = posed, .steps = AMPLE_STEPS});
    simulation_status status = simulation_status_of(run);
    assert_true(status.has_ended && !status.has_converged && status.steps_done < 50);
    assert_near(log10(status.residual), -6.5, 1);
    assert_succeeds(simulation_paint_field(run) && simulation_paint_given(run) &&
                    simulation_start(run) && simulation_advance(run, 1));
    assert_int_equal(simulation_status_of(run).steps_done, status.steps_done + 1);
    simulation_destroy(run);
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_result_solves_the_equations_at_every_edge),
        cmocka_unit_test(float32_solves_them_too_with_nothing_to_hold_the_level),
        cmocka_unit_test(any_cut_gives_the_same_bytes),
        cmocka_unit_test(the_error_is_of_second_order),
        cmocka_unit_test(a_solved_problem_takes_no_iteration),
        cmocka_unit_test(a_residual_that_underflows_is_not_taken_for_a_solution),
        cmocka_unit_test(a_tolerance_beyond_rounding_ends_with_the_true_residual),
    };
    return cmocka_run_group_tests(tests, NULL, trial_close_contexts);
}
