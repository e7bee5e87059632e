#include "stencil/posing.h"

#include "stencil/files/receivers.h"
#include "stencil/files/vocabulary.h"

#include <stdlib.h>

enum {
    USUAL_STEPS = 100,
    USUAL_WAVE_STEPS = 200, /* by then the usual wavelet has left its source */
    /* Conjugate gradients need under 10 for a tolerance of 1e-8. */
    ITERATIONS_PER_CELL_OF_A_SIDE = 50,
    USUAL_SPONGE_CELLS = 30,
    MOST_USUAL_RECEIVERS = 1024,
};

static const double usual_tolerance_float64 = 1e-8, usual_tolerance_float32 = 1e-5;

static bool check_axes(const request *asked, option which, int count, int rank)
{
    return count <= 1 || count == rank ||
           FAILURE("%s is '%s', which is for %d axes, but the problem has %d", option_name(which),
                   asked->given[which], count, rank);
}

static bool pose_size(const request *asked, problem *posed)
{
    const size_value *size = &asked->size;
    if (posed->equation == EQUATION_POISSON)
        posed->rank = size->count == 3 ? 3 : 2;
    for (int axis = 0; axis < 3; axis++)
        posed->shape[axis] = axis < posed->rank ? size->sides[size->count == 1 ? 0 : axis] : 1;
    return check_axes(asked, OPTION_SIZE, size->count, posed->rank);
}

static bool pose_edges(const request *asked, problem *posed)
{
    for (int axis = 0; axis < posed->rank; axis++)
        posed->edges[axis] = asked->edges.rules[asked->edges.count == 1 ? 0 : axis];
    return check_axes(asked, OPTION_EDGES, asked->edges.count, posed->rank);
}

static bool pose_source(const request *asked, problem *posed)
{
    posed->wave.has_source = asked->source.exists;
    return !asked->source.exists ||
           nearest_cell(posed, asked->source.metres, &posed->wave.source) ||
           FAILURE("--source is outside the grid: %s", failure_message());
}

bool pose_option(const request *asked, option which, problem *posed)
{
    switch (which) {
    case OPTION_SIZE:
        return pose_size(asked, posed);
    case OPTION_EDGES:
        return pose_edges(asked, posed);
    case OPTION_SOURCE:
        return pose_source(asked, posed);
    case OPTION_PRECISION:
        posed->is_double = asked->is_double;
        break;
    case OPTION_ALPHA:
        posed->heat.alpha = asked->alpha;
        break;
    case OPTION_POINTS:
        posed->heat.has_corners = asked->has_corners;
        break;
    case OPTION_SPACING:
        posed->spacing = asked->spacing;
        break;
    case OPTION_TOLERANCE:
        posed->tolerance = asked->tolerance;
        break;
    case OPTION_DT:
        posed->wave.time_step = asked->time_step;
        break;
    case OPTION_FREQUENCY:
        posed->wave.frequency = asked->frequency;
        break;
    case OPTION_SPONGE:
        posed->wave.sponge_cells = asked->sponge_cells;
        break;
    case OPTION_FREE_SURFACE:
        posed->wave.has_free_surface = asked->has_free_surface;
        break;
    default:
        break;
    }
    return true;
}

static uint64_t longest_side(const problem *posed)
{
    uint64_t longest = 1;
    for (int axis = 0; axis < posed->rank; axis++)
        longest = posed->shape[axis] > longest ? posed->shape[axis] : longest;
    return longest;
}

static grid_cell usual_source(const problem *posed)
{
    const uint64_t *shape = posed->shape;
    return (grid_cell){{(int64_t)(shape[0] / 2), (int64_t)(shape[1] / 2), (int64_t)(shape[2] / 4)}};
}

static uint64_t usual_sponge(const problem *posed)
{
    uint64_t cells = USUAL_SPONGE_CELLS;
    for (int axis = 0; axis < 3; axis++)
        if (posed->edges[axis].kind == EDGE_ABSORBING && posed->shape[axis] / 4 < cells)
            cells = posed->shape[axis] / 4;
    return cells;
}

bool pose_terms(const request *asked, problem *posed)
{
    const bool is_wave = posed->equation == EQUATION_WAVE,
               is_poisson = posed->equation == EQUATION_POISSON;
    if (is_wave) {
        posed->wave.has_source = !asked->given[OPTION_INPUT];
        posed->wave.source = usual_source(posed);
    }
    if (is_poisson)
        posed->spacing = longest_side(posed) > 1 ? 1 / (double)(longest_side(posed) - 1) : 1;

    for (option which = OPTION_SIZE + 1; which < PROBLEM_OPTION_COUNT; which++)
        if (asked->given[which] && !pose_option(asked, which, posed))
            return false;

    const edge_kind top = posed->edges[2].kind;
    if (posed->wave.has_free_surface && top != EDGE_ABSORBING)
        return FAILURE("--free-surface needs absorbing edges along z, but they are %s",
                       edge_name(top));
    if (is_wave && !asked->given[OPTION_SPONGE])
        posed->wave.sponge_cells = usual_sponge(posed);
    if (is_poisson && !asked->given[OPTION_TOLERANCE])
        posed->tolerance = posed->is_double ? usual_tolerance_float64 : usual_tolerance_float32;
    return true;
}

bool pose_usual_receivers(const problem *posed, grid_cell **cells, size_t *count)
{
    const uint64_t stride = (posed->shape[0] - 1) / MOST_USUAL_RECEIVERS + 1;
    *count = (posed->shape[0] - 1) / stride + 1;
    *cells = calloc(*count, sizeof **cells);
    if (!*cells)
        return FAILURE("there is no memory for the receivers");
    for (size_t i = 0; i < *count; i++) {
        (*cells)[i] = posed->wave.source;
        (*cells)[i].at[0] = (int64_t)(i * stride);
    }
    return true;
}

uint64_t pose_usual_steps(const problem *posed)
{
    if (posed->equation == EQUATION_WAVE)
        return USUAL_WAVE_STEPS;
    const bool iterates = posed->equation == EQUATION_POISSON;
    return USUAL_STEPS + (iterates ? ITERATIONS_PER_CELL_OF_A_SIDE * longest_side(posed) : 0);
}

bool pose_layout(const request *asked, const problem *posed, layout *cuts)
{
    const parts_value *parts = &asked->parts;
    *cuts = (layout){.depth = asked->depth};
    for (int axis = 0; axis < posed->rank; axis++)
        cuts->parts[axis] =
            parts->cut_axes ? axis < posed->rank - parts->cut_axes : parts->parts[axis];
    return check_axes(asked, OPTION_PARTS, parts->count, posed->rank);
}
