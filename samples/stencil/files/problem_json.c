#include "stencil/files/problem_json.h"

#include "stencil/files/vocabulary.h"

#include <string.h>

static json_t *terms_to_json(const problem *posed)
{
    if (posed->equation == EQUATION_HEAT)
        return json_pack("{sf sb}", "alpha", posed->heat.alpha, "corners", posed->heat.has_corners);
    if (posed->equation == EQUATION_POISSON)
        return json_pack("{sf sf}", "spacing", posed->spacing, "tolerance", posed->tolerance);
    const wave_terms *wave = &posed->wave;
    const int64_t *at = wave->source.at;
    json_t *source = wave->has_source ? json_pack("[III]", (json_int_t)at[0], (json_int_t)at[1],
                                                  (json_int_t)at[2])
                                      : json_null();
    return json_pack("{sf sf sf so sI sb sI}", "spacing", posed->spacing, "time_step",
                     wave->time_step, "frequency", wave->frequency, "source_cell", source,
                     "sponge_cells", (json_int_t)wave->sponge_cells, "free_surface",
                     wave->has_free_surface, "receiver_count", (json_int_t)wave->receiver_count);
}

json_t *problem_to_json(const problem *posed)
{
    json_t *size = json_array(), *edges = json_array(), *constants = json_array();
    int failures = 0;
    for (int axis = 0; axis < posed->rank; axis++) {
        failures |= json_array_append_new(size, json_integer((json_int_t)posed->shape[axis]));
        failures |= json_array_append_new(edges, json_string(edge_name(posed->edges[axis].kind)));
        failures |= json_array_append_new(constants, json_real(posed->edges[axis].constant));
    }
    json_t *object =
        json_pack("{ss so ss so so}", "solver", solver_name(posed), "size", size, "precision",
                  precision_name(posed->is_double), "edges", edges, "edge_constants", constants);
    if (json_object_update_new(object, terms_to_json(posed)) == 0 && !failures)
        return object;
    json_decref(object);
    return NULL;
}

static bool wave_from_json(json_t *object, problem *posed)
{
    wave_terms *wave = &posed->wave;
    json_t *source = NULL;
    json_int_t sponge = 0, receivers = 0, at[3] = {0};
    int has_free_surface = 0;
    json_error_t error;
    if (json_unpack_ex(object, &error, 0, "{sF sF sF so sI sb sI}", "spacing", &posed->spacing,
                       "time_step", &wave->time_step, "frequency", &wave->frequency, "source_cell",
                       &source, "sponge_cells", &sponge, "free_surface", &has_free_surface,
                       "receiver_count", &receivers) != 0 ||
        (!json_is_null(source) &&
         json_unpack_ex(source, &error, 0, "[III!]", &at[0], &at[1], &at[2]) != 0))
        return FAILURE("%s", error.text);
    if (receivers < 0 || receivers > PROBLEM_MAX_RECEIVERS)
        return FAILURE("it claims %lld receivers, and the limit is %d", (long long)receivers,
                       PROBLEM_MAX_RECEIVERS);
    wave->has_source = !json_is_null(source);
    wave->source = (grid_cell){{at[0], at[1], at[2]}};
    wave->sponge_cells = (uint64_t)sponge;
    wave->has_free_surface = has_free_surface;
    wave->receiver_count = (size_t)receivers;
    return true;
}

static bool terms_from_json(json_t *object, problem *posed)
{
    if (posed->equation == EQUATION_WAVE)
        return wave_from_json(object, posed);
    int has_corners = 0;
    json_error_t error;
    int status = posed->equation == EQUATION_HEAT
                     ? json_unpack_ex(object, &error, 0, "{sF sb}", "alpha", &posed->heat.alpha,
                                      "corners", &has_corners)
                     : json_unpack_ex(object, &error, 0, "{sF sF}", "spacing", &posed->spacing,
                                      "tolerance", &posed->tolerance);
    posed->heat.has_corners = has_corners;
    return status == 0 || FAILURE("%s", error.text);
}

static bool axes_from_json(json_t *size, json_t *edges, json_t *constants, problem *posed)
{
    const size_t rank = json_array_size(size);
    if (rank < 2 || rank > 3 || (posed->rank && (size_t)posed->rank != rank))
        return FAILURE("its size has %zu axes", rank);
    posed->rank = (int)rank;
    for (size_t axis = 0; axis < rank; axis++) {
        json_int_t side = json_integer_value(json_array_get(size, axis));
        if (side < 1 || side > PROBLEM_MAX_SIDE)
            return FAILURE("it claims a side of %lld cells, and the limits are 1 and %d",
                           (long long)side, PROBLEM_MAX_SIDE);
        posed->shape[axis] = (uint64_t)side;
        const char *rule = json_string_value(json_array_get(edges, axis));
        const json_t *constant = json_array_get(constants, axis);
        if (!rule || !edge_from_name(rule, strlen(rule), &posed->edges[axis].kind) ||
            !json_is_number(constant))
            return FAILURE("it has no known edge rule along %c", axis_letter((int)axis));
        posed->edges[axis].constant = json_number_value(constant);
    }
    return true;
}

bool problem_from_json(json_t *object, problem *posed)
{
    *posed = (problem){.shape = {1, 1, 1}};
    const char *solver = "", *precision = "";
    json_t *size = NULL, *edges = NULL, *constants = NULL;
    json_error_t error;
    if (json_unpack_ex(object, &error, 0, "{ss so ss so so}", "solver", &solver, "size", &size,
                       "precision", &precision, "edges", &edges, "edge_constants", &constants) != 0)
        return FAILURE("%s", error.text);
    if (!solver_from_name(solver, posed))
        return FAILURE("there is no solver '%s'", solver);
    if (!precision_from_name(precision, &posed->is_double))
        return FAILURE("there is no precision '%s'", precision);
    return axes_from_json(size, edges, constants, posed) && terms_from_json(object, posed);
}
