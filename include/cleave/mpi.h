/* One context across the ranks of an MPI job. Link cleave::mpi.
 *
 *     cleave_context_create(&(cleave_context_desc){.ranks = cleave_mpi(MPI_COMM_WORLD)}, &context);
 *
 * Every rank then makes the same calls in the same order. */
#ifndef CLEAVE_MPI_H
#define CLEAVE_MPI_H

#include <cleave/cleave.h>

#include <mpi.h>

/* If the program has not started MPI, creating the context does, and MPI ends with the process.
 *
 * A program that starts it needs MPI_THREAD_SERIALIZED, and may then call MPI only while no work is
 * in flight, as after cleave_context_wait. With MPI_THREAD_MULTIPLE it may at any time. */
CLEAVE_API cleave_ranks cleave_mpi(MPI_Comm communicator);

#endif
