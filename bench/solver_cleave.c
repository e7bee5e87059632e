#include "solver.h"

#include "company.h"
#include "heat2d_ptx.h"
#include "lattice_ptx.h"

#include <stdlib.h>

typedef struct stepper {
    solver_desc desc;
    int nx, ny;
    cleave_context *context;
    cleave_kernel *kernel;
    cleave_array *in, *out;
    uint64_t step;

    /* Two of each, for even and odd steps. */
    cleave_result sums[2];
    cleave_ticket *summed[2];
    double total;
} stepper;

static bool start_step(stepper *run)
{
    cleave_arg last = run->desc.turns ? CLEAVE_VALUE(run->desc.turns)
                                      : CLEAVE_VALUE(plate_coefficient(run->desc.loop, run->step));
    cleave_launch_desc launch = {.grid = {(uint32_t)(run->nx + PLATE_BLOCK - 1) / PLATE_BLOCK,
                                          (uint32_t)(run->ny + PLATE_BLOCK - 1) / PLATE_BLOCK},
                                 .block = {PLATE_BLOCK, PLATE_BLOCK},
                                 CLEAVE_ARGS(CLEAVE_ARRAY(run->in), CLEAVE_ARRAY(run->out),
                                             CLEAVE_VALUE(run->nx), CLEAVE_VALUE(run->ny), last)};
    if (!SUCCEEDS(cleave_launch(run->kernel, &launch)))
        return false;
    run->step++;
    if (run->desc.loop != LOOP_UNSWAPPED) {
        cleave_array *written = run->out;
        run->out = run->in;
        run->in = written;
    }
    return true;
}

static bool start_sum(stepper *run)
{
    size_t slot = run->step % 2;
    cleave_reduce_desc sum = {
        .operation = CLEAVE_REDUCE_SUM, .type = CLEAVE_FLOAT32, .ticket = &run->summed[slot]};
    return SUCCEEDS(cleave_array_reduce(run->in, &sum, &run->sums[slot]));
}

static bool read_sum(stepper *run, uint64_t step)
{
    size_t slot = step % 2;
    if (!run->summed[slot])
        return true;
    if (!SUCCEEDS(cleave_ticket_wait(run->summed[slot])))
        return false;
    run->total += run->sums[slot].value;
    cleave_ticket_destroy(run->summed[slot]);
    run->summed[slot] = NULL;
    return true;
}

static bool run_steps(void *work, int steps)
{
    stepper *run = work;
    plate_loop loop = run->desc.loop;
    for (int i = 0; i < steps; i++)
        if (!start_step(run) ||
            (loop == LOOP_SUM && !(start_sum(run) && read_sum(run, run->step - 1))) ||
            (loop == LOOP_WAITING && !SUCCEEDS(cleave_context_wait(run->context))))
            return false;
    return read_sum(run, run->step) && SUCCEEDS(cleave_context_wait(run->context));
}

static bool read_plate(void *work, float *cells, double *total)
{
    stepper *run = work;
    *total = run->total;
    /* So that a download that leaves bytes out cannot pass. */
    memset(cells, 0xFF, (size_t)run->nx * (size_t)run->ny * sizeof *cells);
    return SUCCEEDS(cleave_array_download(run->in, cells)) &&
           SUCCEEDS(cleave_context_wait(run->context));
}

static void release(void *work)
{
    stepper *run = work;
    cleave_context_destroy(run->context);
    free(run);
}

static bool set_up(const field *plate, const fleet *devices, solver_desc desc, solver *made)
{
    stepper *run = malloc(sizeof *run);
    if (!run)
        return FAILURE("out of memory");
    *run = (stepper){.desc = desc, .nx = (int)plate->shape[0], .ny = (int)plate->shape[1]};
    *made = (solver){{run_steps, run}, read_plate, release, NULL};
    cleave_context_desc ways = {
        .transfers = desc.transfers, .overlap = desc.overlap, .replay = desc.replay};
    if (!fleet_open(devices, ways, &run->context))
        return false;
    made->context = run->context;
    cleave_module *module = NULL;
    cleave_module_desc code = {.ptx = desc.turns ? lattice_ptx : heat2d_ptx};
    cleave_array_desc cells = {.shape = {plate->shape[0], plate->shape[1]},
                               .element_size = sizeof(float)};
    return SUCCEEDS(cleave_module_create(run->context, &code, &module)) &&
           SUCCEEDS(
               cleave_module_kernel(module, desc.turns ? "lattice" : "diffuse", &run->kernel)) &&
           SUCCEEDS(cleave_array_create(run->context, &cells, &run->in)) &&
           SUCCEEDS(cleave_array_create(run->context, &cells, &run->out)) &&
           SUCCEEDS(cleave_array_upload(run->in, plate->values)) &&
           SUCCEEDS(cleave_array_copy(run->out, run->in)) &&
           SUCCEEDS(cleave_context_wait(run->context));
}

bool solver_on_cleave(const field *plate, const fleet *devices, solver_desc desc, solver *made)
{
    *made = (solver){.steps = ELSEWHERE};
    return company_succeeds(!fleet_is_here(devices) || set_up(plate, devices, desc, made));
}

bool solver_start_step(const solver *on_cleave)
{
    return start_step(on_cleave->steps.work);
}

bool solver_note_ways(const solver *on_cleave, row *line)
{
    cleave_stats stats;
    if (!SUCCEEDS(cleave_context_stats(on_cleave->context, &stats)))
        return false;
    double percent = 100 / (double)stats.launches;
    const stepper *run = on_cleave->steps.work;
    double calls_a_step = run->desc.loop == LOOP_SUM ? 2 : 1;
    SET_TEXT(line->note, "%.0f%% overlapped, %.0f%% replayed",
             percent * (double)stats.overlapped_launches,
             percent * (double)stats.replayed_calls / calls_a_step);
    return true;
}
