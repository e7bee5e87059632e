#include "baselines/mpi_jacobi.h"

#include "baselines/slab_kernels.h"

#include <stdint.h>
#include <stdlib.h>

enum {
    ABOVE,
    BELOW,
    SIDES,
    /* For each side: one that leaves, and two that arrive in turns. */
    STAGED_ROWS = 3 * SIDES,
    ROW_TAG = 0
};

struct mpi_jacobi {
    MPI_Comm ranks;
    int rank, rank_count;
    int neighbours[SIDES]; /* or MPI_PROC_NULL */
    int gpu, nx, ny;
    int rows; /* its own, from 1, between two ghost rows */
    float *cells[2], *staged;
    cudaStream_t interior, edges;
    cudaEvent_t interior_done;
    uint64_t step;
    const char *error;
};

/* A rank goes on sending after an error, or its neighbours would wait for ever. */
static void note(mpi_jacobi *run, cudaError_t result)
{
    if (result != cudaSuccess && !run->error)
        run->error = cudaGetErrorString(result);
}

static int first_row_of(const mpi_jacobi *run, int rank)
{
    return 1 + (int)((int64_t)(run->ny - 2) * rank / run->rank_count);
}

static size_t cells_in(const mpi_jacobi *run, int rows)
{
    return (size_t)rows * (size_t)run->nx;
}

static size_t bytes_in(const mpi_jacobi *run, int rows)
{
    return cells_in(run, rows) * sizeof(float);
}

static float *leaving(const mpi_jacobi *run, int side)
{
    return run->staged + cells_in(run, side);
}

/* The row that came in the step before may still be on its way to the GPU. */
static float *arriving(const mpi_jacobi *run, int side)
{
    return run->staged + cells_in(run, SIDES * (1 + (int)(run->step % 2)) + side);
}

/* The host has waited for the edges of the step before, so the interior need not. */
static void issue_kernels(mpi_jacobi *run, const float *in, float *out)
{
    note(run, cudaStreamWaitEvent(run->edges, run->interior_done, 0));
    slab_launch_edges(in, out, run->nx, run->rows, run->edges);
    for (int side = 0; side < SIDES; side++)
        if (run->neighbours[side] != MPI_PROC_NULL)
            note(run, cudaMemcpyAsync(leaving(run, side),
                                      out + cells_in(run, side == ABOVE ? 1 : run->rows),
                                      bytes_in(run, 1), cudaMemcpyDeviceToHost, run->edges));
    slab_launch_rows(in, out, run->nx, run->rows, 1, run->interior);
    note(run, cudaEventRecord(run->interior_done, run->interior));
}

static void take_step(mpi_jacobi *run)
{
    float *out = run->cells[(run->step + 1) % 2];
    MPI_Request requests[2 * SIDES];
    for (int side = 0; side < SIDES; side++)
        MPI_Irecv(arriving(run, side), run->nx, MPI_FLOAT, run->neighbours[side], ROW_TAG,
                  run->ranks, &requests[side]);
    issue_kernels(run, run->cells[run->step % 2], out);
    note(run, cudaStreamSynchronize(run->edges));
    for (int side = 0; side < SIDES; side++)
        MPI_Isend(leaving(run, side), run->nx, MPI_FLOAT, run->neighbours[side], ROW_TAG,
                  run->ranks, &requests[SIDES + side]);
    MPI_Status statuses[2 * SIDES];
    MPI_Waitall(2 * SIDES, requests, statuses);
    for (int side = 0; side < SIDES; side++)
        if (run->neighbours[side] != MPI_PROC_NULL)
            note(run, cudaMemcpyAsync(out + cells_in(run, side == ABOVE ? 0 : run->rows + 1),
                                      arriving(run, side), bytes_in(run, 1), cudaMemcpyHostToDevice,
                                      run->edges));
    run->step++;
}

static void set_up_gpu(mpi_jacobi *run, const float *plate)
{
    int lowest = 0, highest = 0;
    note(run, cudaSetDevice(run->gpu));
    note(run, cudaDeviceGetStreamPriorityRange(&lowest, &highest));
    note(run, cudaStreamCreateWithPriority(&run->interior, cudaStreamNonBlocking, lowest));
    note(run, cudaStreamCreateWithPriority(&run->edges, cudaStreamNonBlocking, highest));
    note(run, cudaEventCreateWithFlags(&run->interior_done, cudaEventDisableTiming));
    note(run, cudaMallocHost((void **)&run->staged, bytes_in(run, STAGED_ROWS)));
    const size_t bytes = bytes_in(run, run->rows + 2);
    for (int i = 0; i < 2; i++)
        note(run, cudaMalloc((void **)&run->cells[i], bytes));
    if (run->error)
        return;
    note(run, cudaMemcpy(run->cells[0], plate + cells_in(run, first_row_of(run, run->rank) - 1),
                         bytes, cudaMemcpyHostToDevice));
    note(run, cudaMemcpy(run->cells[1], run->cells[0], bytes, cudaMemcpyDeviceToDevice));
    note(run, cudaEventRecord(run->interior_done, run->interior));
    note(run, cudaDeviceSynchronize());
}

const char *mpi_jacobi_create(const float *plate, int nx, int ny, int gpu, MPI_Comm ranks,
                              mpi_jacobi **result)
{
    mpi_jacobi *run = *result = malloc(sizeof *run);
    if (!run)
        return "out of memory";
    *run = (mpi_jacobi){.ranks = ranks, .gpu = gpu, .nx = nx, .ny = ny};
    MPI_Comm_rank(ranks, &run->rank);
    MPI_Comm_size(ranks, &run->rank_count);
    if (ny - 2 < 2 * run->rank_count)
        return "the plate has fewer than two rows for each rank";
    run->rows = first_row_of(run, run->rank + 1) - first_row_of(run, run->rank);
    run->neighbours[ABOVE] = run->rank > 0 ? run->rank - 1 : MPI_PROC_NULL;
    run->neighbours[BELOW] = run->rank + 1 < run->rank_count ? run->rank + 1 : MPI_PROC_NULL;
    set_up_gpu(run, plate);
    return run->error;
}

const char *mpi_jacobi_run(mpi_jacobi *run, int steps)
{
    note(run, cudaSetDevice(run->gpu));
    for (int i = 0; i < steps; i++)
        take_step(run);
    note(run, cudaStreamSynchronize(run->edges));
    note(run, cudaStreamSynchronize(run->interior));
    note(run, cudaGetLastError());
    return run->error;
}

const char *mpi_jacobi_download(mpi_jacobi *run, float *plate)
{
    note(run, cudaMemcpy(plate + cells_in(run, first_row_of(run, run->rank)),
                         run->cells[run->step % 2] + run->nx, bytes_in(run, run->rows),
                         cudaMemcpyDeviceToHost));
    for (int rank = 0; rank < run->rank_count; rank++) {
        const int first = first_row_of(run, rank), rows = first_row_of(run, rank + 1) - first;
        MPI_Bcast(plate + cells_in(run, first), rows * run->nx, MPI_FLOAT, rank, run->ranks);
    }
    return run->error;
}

void mpi_jacobi_destroy(mpi_jacobi *run)
{
    if (!run)
        return;
    cudaFree(run->cells[0]);
    cudaFree(run->cells[1]);
    cudaFreeHost(run->staged);
    if (run->interior_done)
        cudaEventDestroy(run->interior_done);
    if (run->interior)
        cudaStreamDestroy(run->interior);
    if (run->edges)
        cudaStreamDestroy(run->edges);
    free(run);
}
