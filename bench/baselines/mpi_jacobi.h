/* The kernel of the heat2d program, split by hand over MPI ranks: a slab of rows for each, whose
 * edges travel through pinned memory beside the interior. All ranks make each call, which returns
 * NULL, or words for what went wrong on this one. */
#ifndef BENCH_BASELINES_MPI_JACOBI_H
#define BENCH_BASELINES_MPI_JACOBI_H

#include <mpi.h>

typedef struct mpi_jacobi mpi_jacobi;

/* Destroy the result even if this fails. It must not run unless this succeeded on all ranks. */
const char *mpi_jacobi_create(const float *plate, int nx, int ny, int gpu, MPI_Comm ranks,
                              mpi_jacobi **result);

/* Blocks. */
const char *mpi_jacobi_run(mpi_jacobi *run, int steps);
/* Gives every rank all but the plate's first and last rows, which no step changes. */
const char *mpi_jacobi_download(mpi_jacobi *run, float *plate);
/* Accepts NULL. */
void mpi_jacobi_destroy(mpi_jacobi *run);

#endif
