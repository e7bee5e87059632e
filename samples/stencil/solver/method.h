/* What a simulation asks of the solver of each equation. */
#ifndef STENCIL_SOLVER_METHOD_H
#define STENCIL_SOLVER_METHOD_H

#include "stencil/solver/grid.h"
#include "stencil/solver/simulation.h"

/* Each solver's own struct begins with this. */
struct simulation {
    const struct method *method;
    grid cells;
    cleave_module *field_module;
    grid_cell *receivers;
    cleave_array *given;
    simulation_state state; /* its first array is the field */
    simulation_status status;
};

typedef struct method {
    size_t size; /* of its struct */
    size_t state_arrays;
    bool (*create)(simulation *run);
    bool (*start)(simulation *run);
    bool (*resume)(simulation *run, const void *traces);
    /* Takes up to `most` steps, and gives how many: none only if it has ended. */
    bool (*advance)(simulation *run, uint64_t most, uint64_t *taken);
    /* These two may be NULL. */
    bool (*traces)(simulation *run, const void **traces);
    void (*release)(simulation *run);
} method;

extern const method heat_method, wave_method, poisson_method;

/* Makes an array that is part of the state. */
bool simulation_add_state(simulation *run, const char *name, halo_needs halo);

/* After a step that wrote the new field into `other`. */
void simulation_swap_field(simulation *run, cleave_array **other);

#endif
