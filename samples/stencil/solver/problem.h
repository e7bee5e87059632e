/* What is solved. A problem alone decides the result's bytes; a layout only decides the speed. */
#ifndef STENCIL_SOLVER_PROBLEM_H
#define STENCIL_SOLVER_PROBLEM_H

#include "cli/failure.h"

#include <stddef.h>
#include <stdint.h>

enum {
    PROBLEM_MAX_SIDE = 1 << 30,
    PROBLEM_MAX_ROWS_OF_A_CUBE = 250000,
    PROBLEM_MAX_RECEIVERS = 1 << 20,
};

typedef enum equation {
    EQUATION_HEAT,    /* u += alpha * L u, where L is the Laplacian for a spacing of 1 */
    EQUATION_WAVE,    /* u_tt = v^2 (laplacian u + source), from rest */
    EQUATION_POISSON, /* -laplacian u = f, by conjugate gradients */
} equation;

typedef enum edge_kind {
    EDGE_FIXED,     /* the outermost cells keep their values */
    EDGE_CONSTANT,  /* k k | a b c d */
    EDGE_PERIODIC,  /* c d | a b c d */
    EDGE_CLAMP,     /* a a | a b c d */
    EDGE_MIRROR,    /* b a | a b c d */
    EDGE_REFLECT,   /* c b | a b c d */
    EDGE_ABSORBING, /* waves only: the outermost cells damp what enters them */
} edge_kind;

typedef struct edge_rule {
    edge_kind kind;
    double constant;
} edge_rule;

typedef struct grid_cell {
    int64_t at[3];
} grid_cell;

typedef struct heat_terms {
    double alpha;
    bool has_corners; /* 27 points in place of 7 */
} heat_terms;

typedef struct wave_terms {
    double time_step; /* in seconds. 0 has simulation_start choose it */
    double frequency; /* of the Ricker wavelet's peak. 0 has simulation_start choose it */
    bool has_source;
    grid_cell source;
    uint64_t sponge_cells; /* the thickness of an absorbing edge */
    bool has_free_surface; /* the side at z = 0 absorbs nothing */
    const grid_cell *receivers;
    size_t receiver_count;
} wave_terms;

typedef struct problem {
    equation equation;
    int rank;          /* 2 or 3; 3 for waves */
    uint64_t shape[3]; /* x, y, z, with 1 on an axis that it lacks */
    bool is_double;
    edge_rule edges[3];
    double spacing;   /* between cells, for waves and Poisson's equation */
    double tolerance; /* Poisson's: the residual's norm at which it stops, over its first one */
    heat_terms heat;
    wave_terms wave;
} problem;

/* How a single step of 7 points goes through a cube. */
typedef enum sweep_order {
    SWEEP_BY_CACHE,
    SWEEP_MARCHING,
    SWEEP_IN_LAYERS,
} sweep_order;

typedef struct layout {
    uint32_t parts[3]; /* as in cleave_tile_desc */
    uint32_t depth;    /* the most steps in a pass. 0 has it chosen */
    sweep_order sweep;
} layout;

/* Refuses all that can be refused without data: an unstable alpha, a side beyond the limit, a
 * source outside the grid, and so on. The sentence names the value and what it must be. */
bool problem_check(const problem *posed);

/* Of an input, so that no step overflows. Its inverse is the least that may set a problem's scale.
 */
double problem_largest_value(const problem *posed);

static inline size_t problem_value_bytes(const problem *posed)
{
    return posed->is_double ? sizeof(double) : sizeof(float);
}

/* For a problem whose arrays exist, so that it does not overflow. */
static inline uint64_t problem_field_bytes(const problem *posed)
{
    return posed->shape[0] * posed->shape[1] * posed->shape[2] * problem_value_bytes(posed);
}

/* A double, since no shape overflows that. */
static inline double problem_cells(const problem *posed)
{
    return (double)posed->shape[0] * (double)posed->shape[1] * (double)posed->shape[2];
}

#endif
