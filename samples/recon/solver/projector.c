#include "recon/solver/projector.h"

#include "tomography/algebra.h"
#include "tomography/project.h"

enum {
    MARGINS = MARGIN_BEFORE + MARGIN_AFTER
};

static int copy_side(const projector *through)
{
    return larger(through->grid.size[0], through->grid.size[1]) + MARGINS;
}

static int rows_a_thread(const projector *through)
{
    return through->shape.rows >= RAY_ROWS ? RAY_ROWS : 1;
}

/* Of the copy. A ray is followed for up to a stretch beyond the volume. */
static row_span slices_read(const void *user, row_span blocks)
{
    const projector *through = user;
    const voxel_grid *grid = &through->grid;
    const geometry *shape = &through->shape;
    double reach = grid_radius(grid) + M_SQRT2 * (STRETCH_PLANES + MARGINS);
    double nearness = reach * grid->voxel * shape->convergence;
    double scale = shape->row_pitch / grid->voxel, centre = MARGIN_BEFORE - grid->origin[2];
    double first_row = -shape->centre_row;
    double low = (first_row + blocks.first * rows_a_thread(through)) * scale;
    double high = (first_row + blocks.end * rows_a_thread(through) - 1) * scale;
    int slices = grid->size[2] + MARGINS;
    return rows_between(fmin(centre + low - fabs(low) * nearness - 1, slices - 2),
                        fmax(centre + high + fabs(high) * nearness + 1, 1), slices);
}

bytes projector_bytes(const projector *through, const room *space)
{
    int blocks = (int)blocks_for(through->shape.rows, rows_a_thread(through));
    double slices = through->grid.size[2] + MARGINS;
    for (int i = 0; i < space->partitions && space->partitions > 1; i++) {
        int first = i * blocks / space->partitions, end = (i + 1) * blocks / space->partitions;
        slices += rows_in(slices_read(through, (row_span){first, larger(end, first + 1)}));
    }
    slices = fmin(slices, (double)space->partitions * (through->grid.size[2] + MARGINS));
    return (bytes){0, slices * copy_side(through) * copy_side(through) * sizeof(float)};
}

bool projector_open(projector *through)
{
    /* The kernel steps from slice to slice by 32 bits. */
    if ((double)copy_side(through) * copy_side(through) * sizeof(float) > UINT32_MAX)
        return FAILURE("the iterative methods take slices of up to %d voxels a side",
                       (1 << 15) - 1 - MARGINS);
    /* Views lie along y in the grids of the rays, and in those of the sums between projections. */
    const int most_views = MOST_BLOCKS * smaller(RAY_VIEWS, CELL_BLOCK_Y);
    if (through->grid.size[2] + MARGINS > MOST_BLOCKS || through->shape.views > most_views)
        return FAILURE("the iterative methods take up to %d slices and %d views",
                       MOST_BLOCKS - MARGINS, most_views);
    return rig_array(through->on, "volume with a margin", sizeof(float), copy_side(through),
                     copy_side(through), through->grid.size[2] + MARGINS, &through->copy);
}

void projector_close(projector *through)
{
    cleave_array_destroy(through->copy);
    through->copy = NULL;
}

static row_span slices_copied(const void *user, row_span blocks)
{
    (void)user;
    return (row_span){blocks.first - MARGIN_BEFORE, blocks.end - MARGIN_BEFORE};
}

static bool copy_volume(const projector *through, cleave_array *volume, volume_copy job)
{
    plane_rule rule = {slices_copied, NULL, 0};
    cleave_launch_desc desc = {
        .grid = {blocks_for(job.side, COPY_SIDE), blocks_for(job.side, COPY_SIDE),
                 (uint32_t)job.size[2] + MARGINS},
        .block = {COPY_SIDE, COPY_THREAD_ROWS},
        CLEAVE_ARGS(CLEAVE_READS(volume, .boxes = planes_by_rule, .user = &rule),
                    CLEAVE_WRITES(through->copy, .cells_per_block = {COPY_SIDE, COPY_SIDE, 1}),
                    CLEAVE_VALUE(job)),
    };
    return rig_launch(through->on, KERNEL_COPY_WITH_MARGIN, &desc);
}

static bool cast_rays(const projector *through, volume_copy copy, cleave_array *measured,
                      cleave_array *views)
{
    projection job = {.rays = grid_beam(&through->grid, &through->shape),
                      .copy = copy,
                      .band = {through->shape.columns, through->shape.views, 0},
                      .rows = through->shape.rows,
                      .voxel = (float)through->grid.voxel,
                      .gives_residual = measured != NULL};
    int rows = rows_a_thread(through);
    plane_rule rule = {slices_read, through, 0};
    cleave_launch_desc desc = {
        .grid = {blocks_for(job.band.columns, RAY_COLUMNS), blocks_for(job.band.views, RAY_VIEWS),
                 blocks_for(job.rows, rows)},
        .block = {RAY_COLUMNS, RAY_VIEWS},
        CLEAVE_ARGS(
            CLEAVE_READS(through->copy, .boxes = planes_by_rule, .user = &rule),
            CLEAVE_READS(through->directions, .all = true),
            measured ? CLEAVE_READS(measured,
                                    .cells_per_block = {RAY_COLUMNS, RAY_VIEWS, (uint64_t)rows})
                     : NO_ARRAY,
            CLEAVE_WRITES(views, .cells_per_block = {RAY_COLUMNS, RAY_VIEWS, (uint64_t)rows}),
            CLEAVE_VALUE(job)),
    };
    return rig_launch(through->on, rows > 1 ? KERNEL_PROJECT : KERNEL_PROJECT_THIN, &desc);
}

bool projector_apply(const projector *through, cleave_array *volume, cleave_array *measured,
                     cleave_array *views)
{
    const int *size = through->grid.size;
    for (int is_transposed = 0; is_transposed < 2; is_transposed++) {
        volume_copy copy = {{size[0], size[1], size[2]}, copy_side(through), is_transposed};
        if (!copy_volume(through, volume, copy) || !cast_rays(through, copy, measured, views))
            return false;
    }
    return true;
}
