#include "solver.h"

#include "baselines/plain_heat2d.h"
#include "baselines/threaded_jacobi.h"
#include "company.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>

typedef struct baseline {
    plain_heat2d *plain;
    plate_loop loop;
    threaded_jacobi *threaded;
    bool edges_first;
} baseline;

bool baseline_works(const char *error)
{
    return !error || FAILURE("the baseline failed: %s", error);
}

static bool run_steps(void *work, int steps)
{
    baseline *run = work;
    return baseline_works(run->plain ? plain_heat2d_run(run->plain, run->loop, steps)
                                     : threaded_jacobi_run(run->threaded, run->edges_first, steps));
}

static bool read_plate(void *work, float *cells, double *total)
{
    baseline *run = work;
    *total = run->plain ? plain_heat2d_total(run->plain) : 0;
    return baseline_works(run->plain ? plain_heat2d_download(run->plain, cells)
                                     : threaded_jacobi_download(run->threaded, cells));
}

static void release(void *work)
{
    baseline *run = work;
    plain_heat2d_destroy(run->plain);
    threaded_jacobi_destroy(run->threaded);
    free(run);
}

static baseline *begin(solver *made)
{
    *made = (solver){{run_steps, calloc(1, sizeof(baseline))}, read_plate, release, NULL};
    return made->steps.work;
}

static bool set_up_plain(const field *plate, const fleet *devices, plate_loop loop, solver *made)
{
    baseline *run = begin(made);
    if (!run)
        return FAILURE("out of memory");
    run->loop = loop;
    cudaError_t chosen = cudaSetDevice(devices->members[0].gpu);
    return baseline_works(chosen != cudaSuccess
                              ? cudaGetErrorString(chosen)
                              : plain_heat2d_create(plate->values, (int)plate->shape[0],
                                                    (int)plate->shape[1], &run->plain));
}

bool solver_plain(const field *plate, const fleet *devices, plate_loop loop, solver *made)
{
    *made = (solver){.steps = ELSEWHERE};
    return company_succeeds(!fleet_is_here(devices) || set_up_plain(plate, devices, loop, made));
}

bool solver_threaded(const field *plate, const fleet *devices, solver *made)
{
    baseline *run = begin(made);
    if (!run)
        return FAILURE("out of memory");
    run->edges_first = true;
    int gpus[CLEAVE_MAX_PARTITIONS];
    for (size_t i = 0; i < devices->count; i++)
        gpus[i] = devices->members[i].gpu;
    return baseline_works(threaded_jacobi_create(plate->values, (int)plate->shape[0],
                                                 (int)plate->shape[1], gpus, (int)devices->count,
                                                 &run->threaded));
}

void solver_set_edges_first(const solver *threaded, bool edges_first)
{
    ((baseline *)threaded->steps.work)->edges_first = edges_first;
}
