#include "recon/solver/phantom.h"

#include "tomography/phantom.h"

enum {
    MOST_IMAGES_A_LAUNCH = 4096
};

static const double BATCH_BYTES = 64 << 20;

/* Kak and Slaney's ellipsoids, as parts of the radius, moved along z so that the mid-plane cuts
 * most of them. The contrast is raised, with water's attenuation in the brain. */
static const struct {
    double centre[3], radius[3], degrees, attenuation;
} head[] = {
    {{0, 0, 0}, {0.69, 0.92, 0.9}, 0, 0.1},
    {{0, -0.0184, 0}, {0.6624, 0.874, 0.88}, 0, -0.08},
    {{-0.22, 0, 0}, {0.41, 0.16, 0.21}, 108, -0.02},
    {{0.22, 0, 0}, {0.31, 0.11, 0.22}, 72, -0.02},
    {{0, 0.35, 0}, {0.21, 0.25, 0.5}, 0, 0.01},
    {{0, 0.1, 0}, {0.046, 0.046, 0.046}, 0, 0.01},
    {{-0.08, -0.65, 0}, {0.046, 0.023, 0.02}, 0, 0.01},
    {{0.06, -0.65, 0}, {0.046, 0.023, 0.02}, 90, 0.01},
    {{0.06, -0.105, 0.625}, {0.056, 0.04, 0.1}, 90, 0.01},
    {{0, 0.1, 0.625}, {0.056, 0.056, 0.1}, 0, -0.01},
};

enum {
    ELLIPSOIDS = sizeof head / sizeof *head
};

double phantom_radius(const geometry *shape)
{
    double reach = geometry_long_side(shape) * shape->column_pitch;
    return reach / hypot(1, reach * shape->convergence);
}

static bool upload_head(rig *on, double radius, cleave_array **shapes)
{
    ellipsoid scaled[ELLIPSOIDS];
    for (int i = 0; i < ELLIPSOIDS; i++) {
        scaled[i] = (ellipsoid){.cosine = (float)cos(head[i].degrees * DEGREE),
                                .sine = (float)sin(head[i].degrees * DEGREE),
                                .attenuation = (float)head[i].attenuation};
        for (int axis = 0; axis < 3; axis++) {
            scaled[i].centre[axis] = (float)(head[i].centre[axis] * radius);
            scaled[i].inverse_radius[axis] = (float)(1 / (head[i].radius[axis] * radius));
        }
    }
    return rig_table(on, "ellipsoids", scaled, sizeof *scaled, ELLIPSOIDS, 1, shapes);
}

typedef struct drawing {
    rig *on;
    phantom_images job;
    int images;
    cleave_array *shapes, *directions; /* slices have no directions */
    const double *angles;
    double radius;
    destination to;
} drawing;

static bool draw_batch(const drawing *work, int count, cleave_array *batch)
{
    const cleave_arg shapes = CLEAVE_READS(work->shapes, .all = true);
    const cleave_arg images = CLEAVE_WRITES(batch, .cells_per_block = {PHANTOM_THREADS, 1, 1});
    const cleave_arg job = CLEAVE_VALUE(work->job);
    const cleave_arg of_views[] = {shapes, CLEAVE_READS(work->directions, .all = true), images,
                                   job};
    const cleave_arg of_slices[] = {shapes, images, job};
    cleave_launch_desc desc = {
        .grid = {blocks_for(work->job.columns, PHANTOM_THREADS), (uint32_t)work->job.rows,
                 (uint32_t)count},
        .block = {PHANTOM_THREADS},
        .args = work->directions ? of_views : of_slices,
        .arg_count = work->directions ? 4 : 3,
    };
    return rig_launch(work->on, work->directions ? KERNEL_PHANTOM_VIEWS : KERNEL_PHANTOM_SLICES,
                      &desc);
}

static bool draw_own_images(void *user, progress *bar)
{
    drawing *work = user;
    row_span own = job_share(work->on->ranks, work->images, 1);
    if (!rows_in(own))
        return true;
    phantom_images *job = &work->job;
    job->first_image = own.first;
    job->ellipsoid_count = ELLIPSOIDS;
    double fitting = BATCH_BYTES / ((double)job->columns * job->rows * sizeof(float));
    int most = smaller((int)fmax(fmin(fitting, MOST_IMAGES_A_LAUNCH), 1), rows_in(own));
    cleave_array *batches[2] = {NULL, NULL};
    writer out = {work->to, bar, .units_a_slice = 1};
    bool is_drawn = destination_start_at(work->to, own.first) &&
                    (!work->angles ||
                     rig_directions(work->on, work->angles, work->images, &work->directions)) &&
                    upload_head(work->on, work->radius, &work->shapes);
    for (int i = 0; is_drawn && i < 2; i++)
        is_drawn = rig_array(work->on, "phantom", sizeof(float), job->columns, job->rows, most,
                             &batches[i]);
    for (; is_drawn && job->first_image < own.end; job->first_image += most) {
        int count = smaller(most, own.end - job->first_image);
        cleave_array *batch = batches[job->first_image / most % 2];
        is_drawn = job_goes_on(work->on->ranks) && draw_batch(work, count, batch) &&
                   writer_take(&out, batch, (cleave_box){.size = {job->columns, job->rows, count}});
    }
    is_drawn = writer_wait(&out) && is_drawn;
    cleave_array_destroy(batches[0]);
    cleave_array_destroy(batches[1]);
    cleave_array_destroy(work->shapes);
    cleave_array_destroy(work->directions);
    return is_drawn;
}

static bool draw(drawing *work, const char *label)
{
    if (work->job.rows > MOST_BLOCKS)
        return FAILURE("a phantom's views and slices have up to %d rows, not %d", MOST_BLOCKS,
                       work->job.rows);
    progress *bar = rig_progress(work->on, label, (uint64_t)work->images);
    bool is_drawn = job_work_apart(work->on->ranks, draw_own_images, work, bar);
    progress_finish(bar);
    return is_drawn;
}

bool phantom_views(rig *on, const geometry *shape, const double *angles, double air, destination to)
{
    double cosine = cos(shape->tilt), sine = sin(shape->tilt);
    double left = -shape->axis * shape->column_pitch, top = -shape->centre_row * shape->row_pitch;
    drawing work = {
        on,
        {.columns = shape->columns,
         .rows = shape->rows,
         .first = {(float)(left * cosine - top * sine), (float)(left * sine + top * cosine)},
         .per_column = {(float)(shape->column_pitch * cosine), (float)(shape->column_pitch * sine)},
         .per_row = {(float)(-shape->row_pitch * sine), (float)(shape->row_pitch * cosine)},
         .convergence = (float)shape->convergence,
         .air = (float)air},
        .images = shape->views,
        .angles = angles,
        .radius = phantom_radius(shape),
        .to = to};
    return draw(&work, "Projecting");
}

bool phantom_slices(rig *on, const geometry *shape, const voxel_grid *grid, destination to)
{
    float voxel = (float)grid->voxel;
    drawing work = {on,
                    {.columns = grid->size[0],
                     .rows = grid->size[1],
                     .first = {(float)grid->origin[0] * voxel, (float)grid->origin[1] * voxel},
                     .per_column = {voxel, 0},
                     .per_row = {0, -voxel},
                     .first_z = (float)grid->origin[2] * voxel,
                     .per_slice = voxel},
                    .images = grid->size[2],
                    .radius = phantom_radius(shape),
                    .to = to};
    return draw(&work, "Drawing");
}
