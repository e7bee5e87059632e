#include "model.h"

#include "trial.h"

#include <math.h>
#include <stdlib.h>

static double value_at(const problem *posed, const double *field, grid_cell cell)
{
    int64_t index = 0;
    for (int axis = 2; axis >= 0; axis--) {
        const int64_t n = (int64_t)posed->shape[axis];
        int64_t at = cell.at[axis];
        while (at < 0 || at >= n) {
            edge_kind kind = posed->edges[axis].kind;
            if (kind == EDGE_PERIODIC)
                at += at < 0 ? n : -n;
            else if (kind == EDGE_MIRROR)
                at = at < 0 ? -1 - at : 2 * n - 1 - at;
            else if (kind == EDGE_REFLECT && n > 1)
                at = at < 0 ? -at : 2 * n - 2 - at;
            else if (kind == EDGE_REFLECT || kind == EDGE_CLAMP)
                at = at < 0 ? 0 : n - 1;
            else
                return posed->edges[axis].constant;
        }
        index = index * n + at;
    }
    return field[index];
}

static double with_corners(const problem *posed, const double *field, grid_cell cell)
{
    static const double WEIGHTS[] = {-128, 14, 3, 1};
    double sum = 0;
    for (int i = 0; i < 27; i++) {
        int x = i % 3 - 1, y = i / 3 % 3 - 1, z = i / 9 - 1;
        grid_cell other = {{cell.at[0] + x, cell.at[1] + y, cell.at[2] + z}};
        sum += WEIGHTS[abs(x) + abs(y) + abs(z)] * value_at(posed, field, other);
    }
    return sum / 30;
}

static double along_axes(const problem *posed, const double *field, grid_cell cell)
{
    static const double SECOND[] = {-2, 1};
    static const double EIGHTH[] = {-14350 / 5040.0, 8064 / 5040.0, -1008 / 5040.0, 128 / 5040.0,
                                    -9 / 5040.0};
    const int reach = posed->equation == EQUATION_WAVE ? 4 : 1;
    double sum = 0;
    for (int axis = 0; axis < posed->rank; axis++) {
        for (int far = -reach; far <= reach; far++) {
            grid_cell other = cell;
            other.at[axis] += far;
            sum += (reach == 1 ? SECOND : EIGHTH)[abs(far)] * value_at(posed, field, other);
        }
    }
    return sum;
}

static double is_free(const problem *posed, grid_cell cell)
{
    for (int axis = 0; axis < posed->rank; axis++)
        if (posed->edges[axis].kind == EDGE_FIXED &&
            (cell.at[axis] == 0 || cell.at[axis] == (int64_t)posed->shape[axis] - 1))
            return 0;
    return 1;
}

double *model_laplacian(const problem *posed, const double *field)
{
    double *sums = new_field(posed, is_free);
    const int64_t nx = (int64_t)posed->shape[0], ny = (int64_t)posed->shape[1];
    for (int64_t i = 0; i < (int64_t)cell_count(posed); i++)
        sums[i] *= (posed->heat.has_corners ? with_corners : along_axes)(
            posed, field, (grid_cell){{i % nx, i / nx % ny, i / nx / ny}});
    return sums;
}

/* In cells: from one wall to the other, each being where its rule puts it. */
static double length_along(const problem *posed, int axis)
{
    edge_kind kind = posed->edges[axis].kind;
    return (double)posed->shape[axis] + (kind == EDGE_CONSTANT) -
           (kind == EDGE_FIXED || kind == EDGE_REFLECT);
}

double model_mode(const problem *posed, grid_cell cell)
{
    double value = 1;
    for (int axis = 0; axis < posed->rank; axis++) {
        edge_kind kind = posed->edges[axis].kind;
        double from_wall = (double)cell.at[axis] + (kind == EDGE_CONSTANT ? 1
                                                    : kind == EDGE_MIRROR ? 0.5
                                                                          : 0);
        double angle = 2 * M_PI * from_wall / length_along(posed, axis);
        value *= kind == EDGE_MIRROR || kind == EDGE_REFLECT ? cos(angle) : sin(angle);
    }
    return value;
}

double model_mode_rate(const problem *posed)
{
    double rate = 0;
    for (int axis = 0; axis < posed->rank; axis++)
        rate += pow(2 * M_PI / length_along(posed, axis), 2);
    return rate;
}

void model_set_length(problem *posed, uint64_t length)
{
    for (int axis = 0; axis < 3; axis++) {
        edge_kind kind = posed->edges[axis].kind;
        posed->shape[axis] = axis >= posed->rank ? 1
                                                 : length - (kind == EDGE_CONSTANT) +
                                                       (kind == EDGE_FIXED || kind == EDGE_REFLECT);
    }
}

double model_mode_error(const problem *posed, const double *field, double height)
{
    double *exact = new_field(posed, model_mode);
    for (size_t i = 0; i < cell_count(posed); i++)
        exact[i] *= height;
    double error = largest_difference(posed, field, exact);
    free(exact);
    return error;
}
