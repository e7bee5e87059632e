#include "stencil/solver/problem.h"

#include "stencil/terms.h"

#include <inttypes.h>
#include <math.h>

double problem_largest_value(const problem *posed)
{
    return posed->is_double ? 1e100 : 1e30;
}

static bool check_axis(const problem *posed, int axis)
{
    const char name = (char)('x' + axis);
    const edge_rule *rule = &posed->edges[axis];
    const int most = axis == 1 && posed->rank == 3 ? PROBLEM_MAX_ROWS_OF_A_CUBE : PROBLEM_MAX_SIDE;
    if (posed->shape[axis] < 1 || posed->shape[axis] > (uint64_t)most)
        return FAILURE("the grid has %" PRIu64 " cells along %c, but must have from 1 to %d",
                       posed->shape[axis], name, most);
    if (rule->kind == EDGE_ABSORBING && posed->equation != EQUATION_WAVE)
        return FAILURE("the edges along %c are absorbing, which only those of a wave can be", name);
    if (!(fabs(rule->constant) <= problem_largest_value(posed)))
        return FAILURE("the edges along %c are %g, but must be within %g of zero", name,
                       rule->constant, problem_largest_value(posed));
    return true;
}

static bool check_spacing(const problem *posed)
{
    return (posed->spacing >= 1e-12 && posed->spacing <= 1e12) ||
           FAILURE("the spacing is %g, but must be from 1e-12 to 1e+12", posed->spacing);
}

/* Two over the Laplacian's largest eigenvalue, which is that of a chequerboard. */
static bool check_heat(const problem *posed)
{
    if (posed->heat.has_corners && posed->rank != 3)
        return FAILURE("only a cube has a 27-point stencil");
    double most = posed->heat.has_corners ? 2.0 * CORNER_SCALE / 184 : 2.0 / (4 * posed->rank);
    return (posed->heat.alpha >= 0 && posed->heat.alpha <= most) ||
           FAILURE("alpha is %.9g, but the steps are stable only from 0 to %.5g", posed->heat.alpha,
                   floor(most * 1e5) / 1e5);
}

static bool is_inside(const problem *posed, grid_cell cell)
{
    for (int axis = 0; axis < 3; axis++)
        if (cell.at[axis] < 0 || (uint64_t)cell.at[axis] >= posed->shape[axis])
            return FAILURE("cell %" PRId64 " along %c, but the grid has cells 0 to %" PRIu64,
                           cell.at[axis], 'x' + axis, posed->shape[axis] - 1);
    return true;
}

static bool check_wave(const problem *posed)
{
    const wave_terms *wave = &posed->wave;
    if (!(wave->time_step >= 0 && isfinite(wave->time_step)))
        return FAILURE("the time step is %g, but must be positive", wave->time_step);
    if (!(wave->frequency >= 0 && isfinite(wave->frequency)))
        return FAILURE("the frequency is %g, but must be positive", wave->frequency);
    for (int axis = 0; axis < 3; axis++) {
        uint64_t sides = axis == 2 && wave->has_free_surface ? 1 : 2;
        uint64_t most = (posed->shape[axis] - 1) / sides;
        if (posed->edges[axis].kind == EDGE_ABSORBING && wave->sponge_cells > most)
            return FAILURE("the sponge is %" PRIu64 " cells thick, but more than %" PRIu64
                           " fill the grid along %c",
                           wave->sponge_cells, most, 'x' + axis);
    }
    if (wave->has_source && !is_inside(posed, wave->source))
        return FAILURE("the source is at %s", failure_message());
    if (wave->receiver_count > PROBLEM_MAX_RECEIVERS)
        return FAILURE("there are %zu receivers, but may be at most %d", wave->receiver_count,
                       PROBLEM_MAX_RECEIVERS);
    for (size_t i = 0; i < wave->receiver_count; i++)
        if (!is_inside(posed, wave->receivers[i]))
            return FAILURE("receiver %zu is at %s", i + 1, failure_message());
    return check_spacing(posed);
}

static bool check_poisson(const problem *posed)
{
    if (!(posed->tolerance > 0 && posed->tolerance < 1))
        return FAILURE("the tolerance is %g, but must be above 0 and below 1", posed->tolerance);
    return check_spacing(posed);
}

bool problem_check(const problem *posed)
{
    bool may_be_flat = posed->equation != EQUATION_WAVE && posed->shape[2] == 1;
    if (posed->rank != 3 && !(posed->rank == 2 && may_be_flat))
        return FAILURE("this equation cannot be solved on a grid of %d axes", posed->rank);
    for (int axis = 0; axis < posed->rank; axis++)
        if (!check_axis(posed, axis))
            return false;
    return posed->equation == EQUATION_HEAT   ? check_heat(posed)
           : posed->equation == EQUATION_WAVE ? check_wave(posed)
                                              : check_poisson(posed);
}
