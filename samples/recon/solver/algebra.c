/* No footprint is declared here: cleave infers them, with the halos of the smoothing. */
#include "recon/solver/algebra.h"

#include "tomography/algebra.h"

static cell_counts cells_of(const cleave_array *array)
{
    cleave_array_info info = {0};
    cleave_array_describe(array, &info);
    return (cell_counts){(int)info.shape[0], (int)info.shape[1], (int)info.shape[2]};
}

static bool launch_over(rig *on, kernel_name name, cell_counts size, cleave_launch_desc desc)
{
    desc.grid[0] = blocks_for(size.x, CELL_BLOCK_X);
    desc.grid[1] = blocks_for(size.y, CELL_BLOCK_Y);
    desc.grid[2] = (uint32_t)size.z;
    desc.block[0] = CELL_BLOCK_X;
    desc.block[1] = CELL_BLOCK_Y;
    return rig_launch(on, name, &desc);
}

bool combine(rig *on, cleave_array *to, double kept, cleave_array *from, double added, float least)
{
    cell_counts size = cells_of(to);
    return launch_over(
        on, KERNEL_COMBINE, size,
        (cleave_launch_desc){CLEAVE_ARGS(CLEAVE_ARRAY(to), CLEAVE_ARRAY(from), CLEAVE_VALUE(size),
                                         CLEAVE_VALUE((float)kept), CLEAVE_VALUE((float)added),
                                         CLEAVE_VALUE(least))});
}

bool add_correction(rig *on, cleave_array *volume, cleave_array *correction, cleave_array *coverage,
                    float least)
{
    cell_counts size = cells_of(volume);
    return launch_over(on, KERNEL_ADD_CORRECTION, size,
                       (cleave_launch_desc){CLEAVE_ARGS(
                           CLEAVE_ARRAY(volume), CLEAVE_ARRAY(correction), CLEAVE_ARRAY(coverage),
                           CLEAVE_VALUE(size), CLEAVE_VALUE(least))});
}

static bool reduce(cleave_array *array, cleave_reduction operation, cleave_array *other,
                   double *value)
{
    cleave_reduce_desc desc = {.operation = operation, .type = CLEAVE_FLOAT32, .other = other};
    cleave_result result = {0};
    bool is_done = SUCCEEDS(cleave_array_reduce(array, &desc, &result));
    *value = result.value;
    return is_done;
}

bool dot(cleave_array *a, cleave_array *b, double *product)
{
    return reduce(a, CLEAVE_REDUCE_DOT, b, product);
}

bool sum(cleave_array *values, double *total)
{
    return reduce(values, CLEAVE_REDUCE_SUM, NULL, total);
}

static bool apply_flow(rig *on, cleave_array *volume, const smoothing *by, cell_counts size)
{
    return launch_over(
        on, KERNEL_APPLY_FLOW, size,
        (cleave_launch_desc){CLEAVE_ARGS(CLEAVE_ARRAY(by->scratch), CLEAVE_ARRAY(volume),
                                         CLEAVE_ARRAY(by->flow), CLEAVE_VALUE(size))});
}

static bool improve_flow(rig *on, const smoothing *by, cell_counts size)
{
    /* It converges with steps under 1 over a voxel's count of neighbours. */
    float step = 0.95f / (size.z > 1 ? 6.0f : 4.0f);
    return launch_over(on, KERNEL_IMPROVE_FLOW, size,
                       (cleave_launch_desc){CLEAVE_ARGS(
                           CLEAVE_ARRAY(by->flow), CLEAVE_ARRAY(by->scratch), CLEAVE_VALUE(size),
                           CLEAVE_VALUE(step), CLEAVE_VALUE((float)by->strength))});
}

bool lower_variation(rig *on, cleave_array *volume, const smoothing *by, int rounds, float least)
{
    cell_counts size = cells_of(volume);
    for (int round = 0; round < rounds; round++)
        if (!apply_flow(on, volume, by, size) || !improve_flow(on, by, size))
            return false;
    return apply_flow(on, volume, by, size) && combine(on, volume, 0, by->scratch, 1, least);
}
