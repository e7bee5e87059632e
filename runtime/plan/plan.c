#include "plan/plan.h"

#include <stdlib.h>

plan *plan_retain(plan *steps)
{
    atomic_fetch_add(&steps->references, 1);
    return steps;
}

void plan_release(plan *steps)
{
    if (!steps || atomic_fetch_sub(&steps->references, 1) != 1)
        return;
    arena_release(&steps->memory);
    free(steps);
}
