#include "trial.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_PARTITIONS = 8
};

static cleave_context *contexts[MOST_PARTITIONS + 1];

size_t cell_count(const problem *posed)
{
    return posed->shape[0] * posed->shape[1] * posed->shape[2];
}

static double *new_values(const problem *posed)
{
    double *values = calloc(cell_count(posed), sizeof *values);
    assert_non_null(values);
    return values;
}

double *new_noise(const problem *posed, uint64_t seed, double least)
{
    double *values = new_values(posed);
    float *noise = test_new_floats(seed, cell_count(posed));
    for (size_t i = 0; i < cell_count(posed); i++)
        values[i] = (float)(least + noise[i]);
    free(noise);
    return values;
}

double *new_field(const problem *posed, double (*value)(const problem *posed, grid_cell cell))
{
    double *values = new_values(posed);
    const int64_t nx = (int64_t)posed->shape[0], ny = (int64_t)posed->shape[1];
    for (int64_t i = 0; i < (int64_t)cell_count(posed); i++)
        values[i] = value(posed, (grid_cell){{i % nx, i / nx % ny, i / nx / ny}});
    return values;
}

double *download(const simulation *run, cleave_array *array)
{
    const problem *posed = simulation_problem(run);
    void *stored = test_download(array);
    if (posed->is_double)
        return stored;
    double *values = new_values(posed);
    for (size_t i = 0; i < cell_count(posed); i++)
        values[i] = ((const float *)stored)[i];
    free(stored);
    return values;
}

void upload(const simulation *run, cleave_array *array, const double *values)
{
    const problem *posed = simulation_problem(run);
    float *narrow = (float *)new_values(posed);
    for (size_t i = 0; i < cell_count(posed); i++)
        narrow[i] = (float)values[i];
    OK(cleave_array_upload(array, posed->is_double ? (const void *)values : narrow));
    free(narrow);
}

cleave_context *trial_context(unsigned partitions)
{
    if (!contexts[partitions])
        contexts[partitions] =
            test_context_with(partitions, (cleave_context_desc){.overlap = CLEAVE_WHEN_ALWAYS});
    return contexts[partitions];
}

simulation *trial_prepare(const trial *tried)
{
    simulation *run = NULL;
    assert_succeeds(simulation_create(trial_context(tried->partitions ? tried->partitions : 1),
                                      &tried->posed, &tried->wanted, &run));
    if (tried->field)
        upload(run, simulation_field(run), tried->field);
    else
        assert_succeeds(simulation_paint_field(run));
    if (tried->given)
        upload(run, simulation_given(run), tried->given);
    else
        assert_succeeds(simulation_paint_given(run));
    return run;
}

simulation *trial_run(const trial *tried)
{
    simulation *run = trial_prepare(tried);
    assert_succeeds(simulation_start(run) && simulation_advance(run, tried->steps));
    return run;
}

double *trial_result(const trial *tried)
{
    simulation *run = trial_run(tried);
    double *result = download(run, simulation_field(run));
    simulation_destroy(run);
    return result;
}

int trial_close_contexts(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(contexts); i++)
        cleave_context_destroy(contexts[i]);
    return 0;
}

double largest_difference(const problem *posed, const double *a, const double *b)
{
    double largest = 0;
    for (size_t i = 0; i < cell_count(posed); i++) {
        double difference = fabs(a[i] - b[i]);
        largest = isnan(difference) ? INFINITY : fmax(largest, difference);
    }
    return largest;
}

void assert_any_cut_gives_the_same_bytes(trial tried)
{
    static const uint32_t CUTS[2][3][3] = {{{1, 3, 1}, {2, 1, 1}, {3, 2, 1}},
                                           {{1, 1, 3}, {1, 2, 3}, {2, 2, 2}}};
    trial plain = tried;
    plain.wanted.depth = 1;
    plain.wanted.sweep = SWEEP_MARCHING;
    double *expected = trial_result(&plain);
    for (int cut = 0; cut < 3; cut++) {
        const uint32_t *parts = CUTS[tried.posed.rank - 2][cut];
        memcpy(tried.wanted.parts, parts, sizeof tried.wanted.parts);
        tried.partitions = parts[0] * parts[1] * parts[2];
        tried.wanted.sweep = cut == 1 ? SWEEP_MARCHING : SWEEP_IN_LAYERS;
        double *found = trial_result(&tried);
        assert_memory_equal(found, expected, cell_count(&tried.posed) * sizeof *found);
        free(found);
    }
    free(expected);
}

static void share_three_ways(double first)
{
    OK(cleave_context_set_shares(
        contexts[3], &(cleave_shares_desc){.shares = (double[]){first, 1, 1}, .count = 3}));
}

void assert_hiding_the_exchange_changes_nothing(trial tried)
{
    const int last = tried.posed.rank - 1;
    tried.posed.shape[last] = last == 1 ? 210 : 81;
    double *expected = trial_result(&tried);
    tried.partitions = 3;
    tried.wanted.parts[0] = tried.wanted.parts[last - 1] = 1;
    simulation *run = trial_prepare(&tried);
    uint64_t before = test_stats(contexts[3]).overlapped_launches;
    assert_succeeds(simulation_start(run) && simulation_advance(run, tried.steps - 1));
    assert_true(test_stats(contexts[3]).overlapped_launches > before);
    share_three_ways(3);
    assert_succeeds(simulation_advance(run, 1));
    cleave_box tile;
    OK(cleave_array_tile(simulation_field(run), 0, &tile));
    assert_true((uint64_t)tile.size[last] > tried.posed.shape[last] / 2);
    double *found = download(run, simulation_field(run));
    assert_memory_equal(found, expected, cell_count(&tried.posed) * sizeof *found);
    simulation_destroy(run);
    share_three_ways(1);
    free(found);
    free(expected);
}

void set_edges(problem *posed, int turn, int step_between_axes)
{
    for (int axis = 0; axis < posed->rank; axis++) {
        edge_kind kind = (edge_kind)((turn + axis * step_between_axes) % EDGE_TURNS);
        posed->edges[axis] = (edge_rule){kind, kind == EDGE_CONSTANT ? 0.25 * (axis + 1) : 0};
    }
}
