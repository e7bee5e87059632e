#include "model.h"
#include "trial.h"

#include <math.h>
#include <stdlib.h>

static const problem BOX = {EQUATION_WAVE, 3, {13, 9, 11}, true, .spacing = 10};
static const double SPEED = 2000;

static double steady_speed(const problem *posed, grid_cell cell)
{
    (void)posed;
    (void)cell;
    return SPEED;
}

static problem absorbing(problem posed, uint64_t sponge_cells)
{
    for (int axis = 0; axis < 3; axis++)
        posed.edges[axis].kind = EDGE_ABSORBING;
    posed.wave.sponge_cells = sponge_cells;
    return posed;
}

static void assert_follows_the_model(problem posed)
{
    posed.wave.time_step = 2;
    double *field = new_noise(&posed, 1, 0), *before = new_noise(&posed, 1, 0);
    double *speeds = new_noise(&posed, 2, 1);
    double *found =
        trial_result(&(trial){.posed = posed, .field = field, .given = speeds, .steps = 3});
    for (int step = 0; step < 3; step++) {
        double *sums = model_laplacian(&posed, field);
        for (size_t i = 0; i < cell_count(&posed); i++) {
            double pull = pow(speeds[i] * posed.wave.time_step / posed.spacing, 2) * sums[i];
            double next = step ? 2 * field[i] - before[i] + pull : field[i] + pull / 2;
            before[i] = field[i];
            field[i] = next;
        }
        free(sums);
    }
    assert_near(largest_difference(&posed, found, field), 0, posed.is_double ? 1e-13 : 5e-6);
    free(found);
    free(speeds);
    free(before);
    free(field);
}

static void steps_follow_the_definition_at_every_edge(void **state)
{
    (void)state;
    for (int i = 0; i < 2 * EDGE_TURNS; i++) {
        problem posed = BOX;
        posed.is_double = i % 2;
        set_edges(&posed, i / 2, 1);
        assert_follows_the_model(posed);
    }
}

static void blocks_join_up_and_tiny_grids_work(void **state)
{
    (void)state;
    const uint64_t shapes[][3] = {{131, 6, 53}, {1, 2, 3}, {3, 1, 1}};
    for (size_t i = 0; i < 2 * COUNT(shapes); i++) {
        problem posed = BOX;
        posed.is_double = i % 2;
        memcpy(posed.shape, shapes[i / 2], sizeof posed.shape);
        set_edges(&posed, (int)i + 1, 1);
        assert_follows_the_model(posed);
    }
}

static void any_cut_gives_the_same_bytes(void **state)
{
    (void)state;
    for (int i = 0; i < 3; i++) {
        trial tried = {.posed = absorbing(BOX, 3), .steps = 6};
        tried.posed.is_double = i % 2;
        tried.posed.wave.has_source = true;
        tried.posed.wave.source = (grid_cell){{7, 4, 5}};
        if (i)
            set_edges(&tried.posed, 3 * i, 1);
        assert_any_cut_gives_the_same_bytes(tried);
        assert_hiding_the_exchange_changes_nothing(tried);
    }
}

static double mode_error(uint64_t length, double time_step, uint64_t steps)
{
    problem posed = BOX;
    posed.edges[0].kind = EDGE_PERIODIC;
    posed.edges[1].kind = EDGE_MIRROR;
    posed.edges[2].kind = EDGE_REFLECT;
    model_set_length(&posed, length);
    posed.spacing = SPEED / (double)length;
    posed.wave.time_step = time_step;
    double *mode = new_field(&posed, model_mode), *speeds = new_field(&posed, steady_speed);
    double *found =
        trial_result(&(trial){.posed = posed, .field = mode, .given = speeds, .steps = steps});
    double angle = sqrt(model_mode_rate(&posed)) * (double)length * time_step * (double)steps;
    /* At each length, as a share of the mode's highest cell. */
    double error = model_mode_error(&posed, found, cos(angle)) / model_mode_error(&posed, mode, 0);
    free(found);
    free(speeds);
    free(mode);
    return error;
}

static void a_standing_wave_is_of_eighth_order_in_space_and_second_in_time(void **state)
{
    (void)state;
    assert_near(log2(mode_error(8, 2e-5, 30) / mode_error(16, 2e-5, 30)), 8, 0.2);
    assert_near(log2(mode_error(16, 0.02, 6) / mode_error(16, 0.01, 12)), 2, 0.05);
}

/* How far the trace is from that in an endless medium, as a share of its peak. */
static double point_source_error(problem posed, int64_t cells_away, uint64_t steps)
{
    const double frequency = 25, time_step = 0.0012, distance = (double)cells_away * posed.spacing;
    const int64_t middle = (int64_t)posed.shape[0] / 2;
    const grid_cell receiver = {{middle + cells_away, middle, middle}};
    posed.is_double = false;
    posed.wave = (wave_terms){
        time_step, frequency, true, {{middle, middle, middle}}, posed.wave.sponge_cells,
        false,     &receiver, 1};
    double *speeds = new_field(&posed, steady_speed), error = 0;
    simulation *run =
        trial_run(&(trial){.posed = posed, .partitions = 2, .given = speeds, .steps = steps});
    const void *traces = NULL;
    assert_succeeds(simulation_traces(run, &traces));
    for (uint64_t step = 0; step < steps; step++) {
        double since = (double)(step + 1) * time_step - distance / SPEED - 1.5 / frequency;
        double square = pow(M_PI * frequency * since, 2);
        double found = ((const float *)traces)[step] * 4 * M_PI * distance;
        assert_true(isfinite(found));
        error = fmax(error, fabs(found - (1 - 2 * square) * exp(-square)));
    }
    simulation_destroy(run);
    free(speeds);
    return error;
}

static void a_source_gives_the_spherical_wave_and_the_sponge_no_echo(void **state)
{
    (void)state;
    problem posed = BOX;
    posed.shape[0] = posed.shape[1] = posed.shape[2] = 40;
    double bare = point_source_error(absorbing(posed, 0), 5, 250);
    double damped = point_source_error(absorbing(posed, 13), 5, 250);
    assert_true(bare > 0.2);
    assert_near(damped, 0, 0.02);
}

static int64_t first_tile_depth(const simulation *run)
{
    cleave_box tile;
    OK(cleave_array_tile(simulation_field(run), 0, &tile));
    return tile.size[2];
}

static void receivers_hear_their_cells_in_the_order_given_as_tiles_move(void **state)
{
    (void)state;
    enum {
        STEPS = 516 /* more than gather on the devices */
    };
    const grid_cell places[] = {{{4, 2, 3}}, {{0, 0, 0}}, {{4, 0, 1}}, {{0, 0, 0}}, {{1, 2, 3}}};
    problem posed = {EQUATION_WAVE, 3,
                     {5, 3, 4},     true,
                     .spacing = 10, .wave = {.receivers = places, .receiver_count = COUNT(places)}};
    set_edges(&posed, EDGE_PERIODIC, 0);
    double *field = new_noise(&posed, 4, 0);
    simulation *run = trial_run(
        &(trial){.posed = posed, .partitions = 4, .wanted.parts = {2, 1, 2}, .field = field});
    const uint64_t stops[] = {1, 2, STEPS};
    for (size_t stop = 0; stop < COUNT(stops); stop++) {
        const void *traces = NULL;
        assert_succeeds(
            simulation_advance(run, stops[stop] - simulation_status_of(run).steps_done));
        assert_succeeds(simulation_traces(run, &traces));
        const double *last = (const double *)traces + (stops[stop] - 1) * COUNT(places);
        double *now = download(run, simulation_field(run));
        for (size_t i = 0; i < COUNT(places); i++)
            assert_true(last[i] ==
                        now[places[i].at[0] + 5 * (places[i].at[1] + 3 * places[i].at[2])]);
        free(now);
        /* The tiles follow when the samples are next fetched. */
        assert_int_equal(first_tile_depth(run), stop ? 1 : 2);
        OK(cleave_context_set_shares(
            trial_context(4), &(cleave_shares_desc){.shares = (double[]){1, 1, 3, 3}, .count = 4}));
    }
    simulation_destroy(run);
    free(field);
}

static void the_longest_time_step_is_stable_and_a_longer_one_refused(void **state)
{
    (void)state;
    problem posed = {EQUATION_WAVE, 3, {6, 6, 6}, true, .spacing = 10, .wave.time_step = 0.002264};
    double *field = new_noise(&posed, 5, -0.5), *speeds = new_field(&posed, steady_speed);
    trial tried = {.posed = posed, .field = field, .given = speeds, .steps = 300};
    for (int kind = EDGE_PERIODIC; kind <= EDGE_ABSORBING; kind++) {
        set_edges(&tried.posed, kind, 0);
        if (kind == EDGE_ABSORBING)
            tried.posed = absorbing(posed, 2);
        double *found = trial_result(&tried);
        assert_near(largest_difference(&posed, found, field), 0, 3);
        free(found);
    }
    tried.posed.wave.time_step = 0.002265;
    simulation *run = trial_prepare(&tried);
    assert_refused(simulation_start(run), "stable only up to 0.002263 s");
    speeds[17] = 0;
    upload(run, simulation_given(run), speeds);
    assert_refused(simulation_start(run), "all must be positive");
    speeds[17] = 1e-320;
    upload(run, simulation_given(run), speeds);
    assert_refused(simulation_start(run), "at least 1e-100");
    simulation_destroy(run);
    speeds[17] = speeds[0];
    tried.posed.wave = (wave_terms){.time_step = 0.001, .frequency = 501, .has_source = true};
    run = trial_prepare(&tried);
    assert_refused(simulation_start(run), "only up to 500 Hz");
    simulation_destroy(run);
    free(speeds);
    free(field);
}

static void places_outside_the_grid_are_refused(void **state)
{
    (void)state;
    problem posed = absorbing(BOX, 5);
    assert_refused(problem_check(&posed), "more than 4 fill the grid along y");
    posed.wave = (wave_terms){.has_source = true, .source = {{0, 0, 11}}};
    assert_refused(problem_check(&posed), "the source is at cell 11 along z");
    posed.wave = (wave_terms){.receivers = (grid_cell[]){{{0}}, {{-1}}}, .receiver_count = 2};
    assert_refused(problem_check(&posed), "receiver 2 is at cell -1 along x");
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steps_follow_the_definition_at_every_edge),
        cmocka_unit_test(blocks_join_up_and_tiny_grids_work),
        cmocka_unit_test(any_cut_gives_the_same_bytes),
        cmocka_unit_test(a_standing_wave_is_of_eighth_order_in_space_and_second_in_time),
        cmocka_unit_test(a_source_gives_the_spherical_wave_and_the_sponge_no_echo),
        cmocka_unit_test(receivers_hear_their_cells_in_the_order_given_as_tiles_move),
        cmocka_unit_test(the_longest_time_step_is_stable_and_a_longer_one_refused),
        cmocka_unit_test(places_outside_the_grid_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, trial_close_contexts);
}
