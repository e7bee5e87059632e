/* The subcommands, and what each does when no flag says otherwise. */
#ifndef STENCIL_SOLVERS_H
#define STENCIL_SOLVERS_H

#include "stencil/solver/problem.h"

typedef enum solver_set {
    HEAT2D = 1,
    HEAT3D = 2,
    WAVE3D = 4,
    POISSON = 8,
    HEATS = HEAT2D | HEAT3D,
    EVERY_SOLVER = HEATS | WAVE3D | POISSON,
} solver_set;

typedef struct solver {
    const char *name;
    solver_set member;
    const char *summary;
    const char *description;
    problem usual;
} solver;

/* It ends with a zeroed solver. */
extern const solver solvers[];

/* NULL if there is none. Accepts NULL. */
const solver *solver_find(const char *name);

#endif
