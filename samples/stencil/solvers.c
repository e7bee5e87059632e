#include "stencil/solvers.h"

#include <string.h>

const solver solvers[] = {
    {"heat2d",
     HEAT2D,
     "heat diffusion on a plate",
     "Each step does u += alpha * (sum of the 4 neighbours - 4u).",
     {.equation = EQUATION_HEAT, .rank = 2, .shape = {640, 400, 1}, .heat = {.alpha = 0.2}}},
    {"heat3d",
     HEAT3D,
     "heat diffusion in a block",
     "Each step does u += alpha * L u, where L is the Laplacian of 7 or 27 points.",
     {.equation = EQUATION_HEAT, .rank = 3, .shape = {48, 48, 48}, .heat = {.alpha = 0.15}}},
    {"wave3d",
     WAVE3D,
     "acoustic waves from a source, recorded by receivers",
     "Solves u_tt = v^2 (laplacian u + source), to eighth order in space. z is the depth.",
     {.equation = EQUATION_WAVE,
      .rank = 3,
      .shape = {48, 48, 48},
      .edges = {{EDGE_ABSORBING, 0}, {EDGE_ABSORBING, 0}, {EDGE_ABSORBING, 0}},
      .spacing = 10}},
    {"poisson",
     POISSON,
     "Poisson's equation on a plate or in a block, to a tolerance",
     "Solves -laplacian u = f by conjugate gradients, in 2D or 3D.",
     {.equation = EQUATION_POISSON, .rank = 2, .shape = {64, 64, 1}, .is_double = true}},
    {0},
};

const solver *solver_find(const char *name)
{
    for (const solver *each = solvers; name && each->name; each++)
        if (strcmp(each->name, name) == 0)
            return each;
    return NULL;
}
