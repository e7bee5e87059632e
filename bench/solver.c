#include "solver.h"

#include "company.h"
#include "inputs.h"

#include <math.h>

/* The baseline sums in double precision, where cleave is exact. */
static const double SUM_TOLERANCE = 1e-11;

void solver_destroy(solver *made)
{
    if (made->steps.work)
        made->release(made->steps.work);
    *made = (solver){0};
}

static bool solve(const solver *side, const field *plate, int steps, field *result, double *total)
{
    const bool is_here = side->steps.work != NULL;
    if (!company_succeeds(!is_here || field_create(2, plate->shape, result)))
        return false;
    if (is_here)
        memcpy(result->values, plate->values, field_count(plate) * sizeof(float));
    return company_succeeds(side->steps.run(side->steps.work, steps)) &&
           company_succeeds(!is_here || side->read(side->steps.work, result->values, total));
}

static bool compare(const field plates[2], const double totals[2], const char *devices)
{
    return (fields_equal(&plates[0], &plates[1]) ||
            FAILURE("the result on %s is wrong, so it is not timed", devices)) &&
           (fabs(totals[1] - totals[0]) <= SUM_TOLERANCE * fabs(totals[0]) ||
            FAILURE("the sums on %s add up to %.17g, not %.17g, so they are not timed", devices,
                    totals[1], totals[0]));
}

bool solvers_agree(const solver *expected, const solver *found, const field *plate, int steps)
{
    field plates[2] = {0};
    double totals[2] = {0};
    const char *devices =
        found->context ? cleave_context_description(found->context) : "the baseline";
    bool agree = solve(expected, plate, steps, &plates[0], &totals[0]) &&
                 solve(found, plate, steps, &plates[1], &totals[1]) &&
                 company_succeeds(!plates[0].values || !plates[1].values ||
                                  compare(plates, totals, devices));
    field_destroy(&plates[0]);
    field_destroy(&plates[1]);
    return agree;
}
