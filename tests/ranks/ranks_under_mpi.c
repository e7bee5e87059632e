/* Runs trials as one of a job's ranks: DEVICES PATTERN [halves]. With the last word the even and
 * the odd ranks each have a context. */
#include "ranks/trial.h"

#include <cleave/mpi.h>

int main(int argc, char **argv)
{
    int granted = 0, rank = 0;
    MPI_Comm ranks = MPI_COMM_NULL;
    CHECK(argc >= 3);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &granted);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, argc > 3 ? rank % 2 : 0, rank, &ranks);
    MPI_Comm_rank(ranks, &rank);
    CHECK(trials_run(cleave_mpi(ranks), (uint32_t)rank, argv[1], argv[2]) > 0);
    MPI_Comm_free(&ranks);
    MPI_Finalize();
    return 0;
}
