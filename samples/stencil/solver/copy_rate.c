/* The speed that no single step can pass. */
#include "stencil/solver/method.h"
#include "stencil/solver/stopwatch.h"

static const double MEASURED_SECONDS = 0.02;

typedef struct copying {
    const grid *cells;
    cleave_kernel *kernel;
} copying;

static bool copy_once(const void *user)
{
    const copying *job = user;
    return GRID_LAUNCH(job->cells, job->kernel, grid_shape(job->cells, SWEEP_THREADS, 1, 1),
                       READS_TILE(job->cells->arrays[0]), WRITES_TILE(job->cells->arrays[1]));
}

bool simulation_measure_copy(simulation *run, double *bytes_per_second)
{
    const grid *cells = &run->cells;
    copying job = {.cells = cells};
    double seconds = 0;
    if (!SUCCEEDS(cleave_module_kernel(run->field_module, "copy", &job.kernel)) ||
        !stopwatch_time(cells->context, copy_once, &job,
                        grid_is_on_gpus(cells) ? MEASURED_SECONDS : 0, &seconds))
        return false;
    *bytes_per_second =
        2 * problem_cells(&cells->posed) * (double)problem_value_bytes(&cells->posed) / seconds;
    return true;
}
