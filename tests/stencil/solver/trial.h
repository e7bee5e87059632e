/* Runs of the stencil solvers from and to values on the host, which are doubles at any precision.
 */
#ifndef TESTS_STENCIL_TRIAL_H
#define TESTS_STENCIL_TRIAL_H

#include "api/harness.h"
#include "stencil/outcomes.h"
#include "stencil/solver/simulation.h"

typedef struct trial {
    problem posed;
    unsigned partitions; /* 0 for one */
    layout wanted;
    const double *field, *given; /* NULL for the built-in problem's */
    uint64_t steps;
} trial;

size_t cell_count(const problem *posed);

/* Every pointer to values that these give is the caller's to free. */

/* From `least` to `least + 1`, and exact in float32. */
double *new_noise(const problem *posed, uint64_t seed, double least);
double *new_field(const problem *posed, double (*value)(const problem *posed, grid_cell cell));
double *download(const simulation *run, cleave_array *array);
void upload(const simulation *run, cleave_array *array, const double *values);

/* Contexts are kept from one trial to the next. */
cleave_context *trial_context(unsigned partitions);

/* With its inputs, and not yet started. */
simulation *trial_prepare(const trial *tried);
simulation *trial_run(const trial *tried);
double *trial_result(const trial *tried);

/* A group's teardown. */
int trial_close_contexts(void **state);

double largest_difference(const problem *posed, const double *a, const double *b);

/* The same result as on one partition in single steps, for slabs, pencils and blocks. */
void assert_any_cut_gives_the_same_bytes(trial tried);
/* On slabs that are thick enough to run their ends apart, and are cut anew for the last step. */
void assert_hiding_the_exchange_changes_nothing(trial tried);

/* Every rule but the absorbing one comes on every axis in this many turns. */
enum {
    EDGE_TURNS = EDGE_REFLECT + 1
};

void set_edges(problem *posed, int turn, int step_between_axes);

#endif
