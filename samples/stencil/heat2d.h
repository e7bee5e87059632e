/* Heat diffusion on a plate: u += alpha * (sum of the 4 neighbours - 4u), with the edges fixed. */
#ifndef STENCIL_HEAT2D_H
#define STENCIL_HEAT2D_H

#include "common/field.h"

#include <cleave/cleave.h>

/* The built-in problem, in degrees. It looks the same at every size. */
void heat2d_paint_plate(field *plate);

/* Advances the plate in place, and gives the time of the steps alone. What it makes in the context
 * is freed with the context. */
bool heat2d_solve(cleave_context *context, field *plate, uint64_t steps, float alpha,
                  double *seconds);

#endif
