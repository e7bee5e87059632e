/* Launches of kernels that take views. Each piece is a launch of its own, over its box. */
#include "api/boxes.h"
#include "api/launch/launch.h"

#include "base/numbers.h"

#include <inttypes.h>

bool launch_takes_view(const launch_job *job, uint32_t parameter)
{
    return !job->desc.raw_args && parameter < job->desc.arg_count &&
           job->desc.args[parameter].kind == CLEAVE_ARG_ARRAY &&
           job->kernel->function->params[parameter].size == sizeof(cleave_view);
}

static uint64_t cells_of_a_block(const launch_job *job, int axis)
{
    uint64_t cells = 0;
    for (size_t i = 0; !cells && i < job->desc.arg_count; i++)
        cells = job->desc.args[i].cells_per_block[axis];
    return cells ? cells : job->desc.block[axis];
}

static uint64_t blocks_along(const launch_job *job, cell_box box, int axis)
{
    if (job->desc.grid[axis])
        return job->desc.grid[axis];
    return divide_up((uint64_t)(box.high[axis] - box.low[axis]), cells_of_a_block(job, axis));
}

static cleave_status check_grids(void *user, arena *memory, const plan_cut *cut)
{
    (void)memory;
    const launch_job *job = user;
    for (uint32_t i = 0; i < cut->piece_count; i++) {
        cell_box box = boxes_hull(&job->call, &cut->pieces[i].blocks);
        for (int axis = 0; axis < 3; axis++)
            if (blocks_along(job, box, axis) > LARGEST_GRID[axis])
                return FAIL(CLEAVE_ERROR_LIMIT,
                            "partition %u needs %" PRIu64
                            " blocks along %c, but a grid may have %u: "
                            "give each block more cells",
                            cut->pieces[i].partition, blocks_along(job, box, axis), axis_name(axis),
                            LARGEST_GRID[axis]);
    }
    return CLEAVE_OK;
}

void launch_watch_view_grids(launch_job *job)
{
    array_call *call = &job->call;
    for (size_t i = 0; i < call->arrays.count; i++) {
        const cell_box all = layout_domain(&call->arrays.items[i]->layout);
        for (int axis = 0; axis < 3; axis++) {
            if (blocks_along(job, all, axis) <= LARGEST_GRID[axis])
                continue;
            call->check_cut = check_grids;
            call->check_key[axis] = cells_of_a_block(job, axis);
        }
    }
}

static void adapt_piece(void *user, const plan_piece *piece, backend_launch *launch)
{
    const launch_job *job = user;
    cell_box box = boxes_hull(&job->call, &piece->blocks);
    for (int axis = 0; axis < 3; axis++) {
        launch->first_block[axis] = 0;
        launch->grid[axis] = (uint32_t)blocks_along(job, box, axis);
    }
    for (size_t i = 0; i < job->views.count; i++) {
        const view_argument *argument = &job->views.items[i];
        cleave_view view =
            boxes_view(&job->call, &job->call.uses.items[argument->use], piece->partition, box);
        memcpy(launch->parameters + argument->offset, &view, sizeof view);
    }
}

void launch_adapt_to_views(launch_job *job, kernel_call *launch)
{
    launch->adapt = adapt_piece;
    launch->user = job;
    uint64_t *key = ARENA_NEW(&job->call.scratch, uint64_t, 3 + job->views.count);
    for (int axis = 0; key && axis < 3; axis++)
        key[launch->adapt_key_words++] = cells_of_a_block(job, axis);
    for (size_t i = 0; key && i < job->views.count; i++)
        key[launch->adapt_key_words++] =
            (uint64_t)job->views.items[i].use << 32 | job->views.items[i].offset;
    launch->adapt_key = key;
}
