#include "common/field.h"

#include <stdlib.h>
#include <unistd.h>

bool field_create(int rank, const uint64_t *shape, field *made)
{
    const double gib = 1 << 30;
    field grid = {.rank = rank, .shape = {1, 1, 1}};
    double bytes = sizeof(float); /* a double, so that no shape overflows it */
    for (int axis = 0; axis < rank; axis++) {
        grid.shape[axis] = shape[axis];
        bytes *= (double)shape[axis];
    }
    if (bytes == 0)
        return FAILURE("the field has no cells");
    double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (bytes > memory)
        return FAILURE("the field needs %.4g GiB, and this machine has %.4g GiB of memory",
                       bytes / gib, memory / gib);
    grid.values = calloc(field_count(&grid), sizeof(float));
    if (!grid.values)
        return FAILURE("there is no memory for a field of %.4g GiB", bytes / gib);
    *made = grid;
    return true;
}

void field_destroy(field *grid)
{
    free(grid->values);
    *grid = (field){0};
}
