/* The command that runs one piece of a launch. */
#include "exec/guard.h"
#include "exec/submission.h"
#include "ptx/shift.h"

#include <string.h>

typedef struct piece_data {
    backend_launch launch;
    const char *name;
    plan *steps;
} piece_data;

static cleave_status run_piece(void *data, lane *queue)
{
    const piece_data *piece = data;
    cleave_status status = queue->ops->launch(queue->port, queue->stream, &piece->launch);
    return status == CLEAVE_OK ? status
                               : FAIL(status, "kernel %s, %s", piece->name, error_message());
}

static void release_piece(void *data)
{
    plan_release(((piece_data *)data)->steps);
}

void launch_set_shift(const backend_launch *launch, const uint32_t whole_grid[3])
{
    unsigned char *shift =
        launch->parameters + launch->parameter_offsets[launch->parameter_count - PTX_SHIFT_PARAMS];
    ptx_shift_values(launch->first_block, whole_grid, launch->block, shift);
}

static void localise_parameters(const exec_call *call, const plan_piece *piece,
                                backend_launch *launch)
{
    const kernel_call *kernel = call->kernel;
    unsigned char *parameters = launch->parameters;
    for (size_t i = 0; i < kernel->relocation_count; i++) {
        const exec_array *array = call->arrays[kernel->relocations[i].array];
        unsigned char *word = parameters + kernel->relocations[i].offset;
        uint64_t address = 0;
        memcpy(&address, word, sizeof address);
        address += array->stores[piece->partition].address - array_address(array);
        memcpy(word, &address, sizeof address);
    }
    if (kernel->adapt)
        kernel->adapt(kernel->user, piece, launch);
    /* An adapted piece is a launch of its own. */
    if (kernel->shifted)
        launch_set_shift(launch, kernel->adapt ? launch->grid : kernel->grid);
}

void piece_describe(const submission *job, const plan_piece *piece, arena *memory,
                    backend_launch *launch)
{
    const kernel_call *kernel = job->call->kernel;
    *launch = (backend_launch){
        .kernel = kernel->kernels[piece->partition],
        .shared_bytes = kernel->shared_bytes,
        .cooperative = kernel->cooperative,
        .parameters = arena_copy(memory, kernel->parameters, kernel->parameter_bytes, 1),
        .parameter_bytes = kernel->parameter_bytes,
        .parameter_offsets = kernel->parameter_offsets,
        .parameter_count = kernel->parameter_count,
        .cancel = &job->core->trouble.happened};
    memcpy(launch->grid, piece->blocks.count, sizeof launch->grid);
    memcpy(launch->first_block, piece->blocks.first, sizeof launch->first_block);
    memcpy(launch->block, kernel->block, sizeof launch->block);
    memcpy(launch->cluster, kernel->cluster, sizeof launch->cluster);
    if (launch->parameters)
        localise_parameters(job->call, piece, launch);
    if (job->core->partitions[piece->partition].traits.checks_accesses)
        launch->guard = guard_create(memory, job->call, piece);
}

static void make_launch(submission *job, const plan_piece *piece, command *work)
{
    piece_data *data = ARENA_NEW(&work->memory, piece_data, 1);
    if (!data)
        return;
    data->name = job->call->kernel->name;
    data->steps = plan_retain(job->steps);
    piece_describe(job, piece, &work->memory, &data->launch);
    work->run = run_piece;
    work->release = release_piece;
    work->data = data;
}

/* Marching blocks find their neighbours' cells in the cache only while they keep in step, as a
 * plain launch's do. So pieces that compete for one GPU's multiprocessors start together. */
bool pieces_start_together(const submission *job)
{
    const partition *first = job->core->own;
    return job->call->kernel && job->call->kernel->marches && job->core->chosen.device_count == 1 &&
           first->slice == first->device && device_is_gpu(first->device);
}

static void start_together(submission *job, command *work)
{
    const plan_step *end = job->steps->steps + job->steps->step_count;
    for (const plan_step *step = job->steps->steps; !job->has_begun_pieces && step < end; step++)
        if (step->kind == STEP_PIECE)
            mark_list_add(&job->scratch, &job->before_pieces,
                          lane_latest(&job->core->partitions[step->partition].lanes[LANE_COMPUTE]));
    job->has_begun_pieces = true;
    for (size_t i = 0; i < job->before_pieces.count; i++)
        mark_list_add(&work->memory, &work->waits, job->before_pieces.items[i]);
}

cleave_status piece_enqueue(submission *job, const plan_step *step)
{
    const plan_piece *piece = step->piece;
    command *work = command_create();
    if (work && job->call->kernel)
        make_launch(job, piece, work);
    else if (work)
        job->call->make_piece(job->call->user, piece, work);
    if (work && step->lane == LANE_COMPUTE && pieces_start_together(job))
        start_together(job, work);
    if (work && job->call->watch)
        stopwatch_wrap(job->call->watch, &job->core->partitions[step->partition], work);
    submission_add_edges(job, step, step->partition, work);
    return submission_enqueue(job, &job->core->partitions[step->partition], (int)step->lane, work);
}
