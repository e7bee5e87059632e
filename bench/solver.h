/* Ways to step a plate: on cleave, or by one of the baselines. */
#ifndef BENCH_SOLVER_H
#define BENCH_SOLVER_H

#include "common/field.h"
#include "contest.h"
#include "fleet.h"
#include "plate_loop.h"

typedef struct solver {
    contestant steps;
    /* `cells` comes holding the first plate. `total` is of the sums that LOOP_SUM has read. */
    bool (*read)(void *work, float *cells, double *total);
    void (*release)(void *work);
    cleave_context *context; /* NULL for a baseline */
} solver;

typedef struct solver_desc {
    plate_loop loop;
    int turns; /* of the compute-bound kernel, or 0 for the 5-point kernel */
    cleave_route transfers;
    cleave_when overlap, replay;
} solver_desc;

/* The caller destroys these, even after a failure. All the company calls them, but a rank that has
 * none of the devices gets a solver that does nothing. */
bool solver_on_cleave(const field *plate, const fleet *devices, solver_desc desc, solver *made);
bool solver_plain(const field *plate, const fleet *devices, plate_loop loop, solver *made);
bool solver_threaded(const field *plate, const fleet *devices, solver *made);
void solver_destroy(solver *made);

/* Takes what a call of a baseline returns. */
bool baseline_works(const char *error);

/* On cleave: starts one step, and does not wait for it. */
bool solver_start_step(const solver *on_cleave);
/* On cleave: says in the row's note how much was overlapped and replayed. */
bool solver_note_ways(const solver *on_cleave, row *line);
/* The threaded baseline begins with edges first. */
void solver_set_edges_first(const solver *threaded, bool edges_first);

/* Steps both, which have taken equally many steps so far, and fails unless their bytes agree. */
bool solvers_agree(const solver *expected, const solver *found, const field *plate, int steps);

#endif
