/* A problem on the devices. The calls come in this order:
 *
 *     create, [measure_copy], set the inputs, start,  advance...
 *     create, [measure_copy], load the state, resume, advance...
 *
 * An iteration that has ended may be given inputs and started again.
 */
#ifndef STENCIL_SOLVER_SIMULATION_H
#define STENCIL_SOLVER_SIMULATION_H

#include "stencil/solver/problem.h"

#include <cleave/cleave.h>

enum {
    SIMULATION_MAX_ARRAYS = 4
};

typedef struct simulation simulation;

/* Copies the problem, with its receivers, and checks it. */
bool simulation_create(cleave_context *context, const problem *posed, const layout *wanted,
                       simulation **made);

/* Accepts NULL. */
void simulation_destroy(simulation *run);

cleave_context *simulation_context(const simulation *run);

/* The problem, with what simulation_start chose. */
const problem *simulation_problem(const simulation *run);

/* The bytes a second, read plus written, at which the partitions together copy an array of the
 * field's size. It overwrites the arrays. */
bool simulation_measure_copy(simulation *run, double *bytes_per_second);

/* The solution, with the problem's shape and precision. Which array that is changes as it steps. */
cleave_array *simulation_field(const simulation *run);

/* Until the start, where the velocities of a wave or Poisson's f go. NULL for heat. */
cleave_array *simulation_given(const simulation *run);

/* The built-in problem's inputs, which look the same at every size. */
bool simulation_paint_field(simulation *run);
bool simulation_paint_given(simulation *run);

/* Refuses inputs that are not finite, velocities that are not positive, a time step that is
 * unstable for them or too long for the frequency, and scales so small that they would underflow.
 */
bool simulation_start(simulation *run);

/* All that a run needs to go on, beside its problem and its traces. */
typedef struct simulation_state {
    uint64_t steps_done;
    double first_residual; /* Poisson's, or 0 */
    size_t array_count;
    struct {
        const char *name;
        cleave_array *array; /* of the problem's shape and precision */
    } arrays[SIMULATION_MAX_ARRAYS];
} simulation_state;

simulation_state simulation_state_of(const simulation *run);

/* Its array_count, for asking before the devices start. */
size_t simulation_array_count(const problem *posed);

/* After the arrays of simulation_state_of were loaded. The traces are copied, and may be NULL if
 * there are none. */
bool simulation_resume(simulation *run, uint64_t steps_done, double first_residual,
                       const void *traces);

/* Takes that many more steps, or fewer if the iteration ends. It need not wait for them. How
 * the steps are shared among calls changes no result, but multiples of the depth are fastest. */
bool simulation_advance(simulation *run, uint64_t steps);

/* The receivers' samples, in the problem's precision: a row of receiver_count for each step done,
 * taken after that step. They last until the next call. NULL if there are none. */
bool simulation_traces(simulation *run, const void **traces);

typedef struct simulation_status {
    uint64_t steps_done;
    uint32_t depth;        /* the steps in a full pass */
    double bytes_per_cell; /* that a step must read and write, if it is not fused */
    /* For Poisson's equation: */
    bool has_converged;
    bool has_ended;      /* by converging, or because rounding keeps it from the tolerance */
    double residual;     /* over the first; until the end, as the iteration carries it */
    double removed_mean; /* taken off f where no edge is fixed or constant; 0 after a resume */
} simulation_status;

simulation_status simulation_status_of(const simulation *run);

#endif
