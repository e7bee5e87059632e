/* SIRT and CGLS. */

#include "recon/solver/algebra.h"
#include "recon/solver/backprojector.h"
#include "recon/solver/problem.h"
#include "recon/solver/projector.h"
#include "recon/solver/rings.h"
#include "recon/solver/spread.h"

enum {
    SMOOTHING_ROUNDS = 5, /* for each iteration */
    /* Smoothing and clipping spoil CGLS's directions, so it starts anew after so many. */
    STEPS_BETWEEN_RESTARTS = 5,
    /* Where the rows end, CGLS starts a ripple from slice to slice, which more slices thin out. */
    SPARE_SLICES = 12
};

typedef struct solver {
    rig *on;             /* with the devices of all ranks */
    line_source *source; /* on those of this one */
    uint64_t promised;   /* the host memory that writing will take */
    pace speed;
    const settings *asked;
    row_span rows; /* of the detector. The projectors know of no others */
    projector forward;
    backprojector backward;
    smoothing tv;
    float least;
    progress *bar;
    /* Like the views. Only CGLS has the last. */
    cleave_array *measured, *residual, *step_views;
    /* Like the volume. Only SIRT has a coverage, and only CGLS a direction. */
    cleave_array *volume, *gradient, *coverage, *direction;
} solver;

static bool back_project(const solver *s, cleave_array *views, cleave_array *volume)
{
    const projector *forward = &s->forward;
    line_band band = {views,
                      {forward->shape.columns, forward->shape.views, 0},
                      forward->shape.rows,
                      0,
                      forward->shape.views};
    return backprojector_add(&s->backward, &band, (slab){volume, {0, forward->grid.size[2]}});
}

static bool finish_iteration(const solver *s)
{
    if ((s->bar || s->on->ranks) && !SUCCEEDS(cleave_context_wait(s->on->context)))
        return false;
    progress_advance(s->bar, 1);
    return true;
}

static bool run_sirt(const solver *s)
{
    if (!SUCCEEDS(cleave_array_fill(s->residual, &(float){1})) ||
        !back_project(s, s->residual, s->coverage))
        return false;
    for (uint32_t i = 0; i < s->asked->iterations; i++)
        if (!projector_apply(&s->forward, s->volume, s->measured, s->residual) ||
            !back_project(s, s->residual, s->gradient) ||
            !add_correction(s->on, s->volume, s->gradient, s->coverage, s->least) ||
            (s->tv.flow &&
             !lower_variation(s->on, s->volume, &s->tv, SMOOTHING_ROUNDS, s->least)) ||
            !finish_iteration(s))
            return false;
    return true;
}

/* The back-projector is only nearly the projector's transpose. So each step goes to the least
 * residual along its direction, which the textbook's length would miss and in the end diverge. */
static bool take_cgls_steps(const solver *s, uint32_t steps)
{
    const float any = -INFINITY;
    double earlier_norm = 0;
    for (uint32_t step = 0; step < steps; step++) {
        double norm, gain, size;
        if (!back_project(s, s->residual, s->gradient) || !dot(s->gradient, s->gradient, &norm) ||
            !combine(s->on, s->direction, earlier_norm > 0 ? norm / earlier_norm : 0, s->gradient,
                     1, any) ||
            !projector_apply(&s->forward, s->direction, NULL, s->step_views) ||
            !dot(s->residual, s->step_views, &gain) || !dot(s->step_views, s->step_views, &size))
            return false;
        double length = size > 0 ? gain / size : 0;
        if (!combine(s->on, s->volume, 1, s->direction, length, any) ||
            !combine(s->on, s->residual, 1, s->step_views, -length, any) || !finish_iteration(s))
            return false;
        earlier_norm = norm;
    }
    return true;
}

static bool run_cgls(const solver *s)
{
    uint32_t all = s->asked->iterations;
    uint32_t run = s->tv.flow || s->asked->is_nonnegative ? STEPS_BETWEEN_RESTARTS : all;
    if (!SUCCEEDS(cleave_array_copy(s->residual, s->measured)))
        return false;
    for (uint32_t done = 0; done < all; done += run) {
        if (done > 0 && !(projector_apply(&s->forward, s->volume, NULL, s->residual) &&
                          combine(s->on, s->residual, -1, s->measured, 1, -INFINITY)))
            return false;
        if (!take_cgls_steps(s, all - done < run ? all - done : run) ||
            !(s->tv.flow ? lower_variation(s->on, s->volume, &s->tv,
                                           SMOOTHING_ROUNDS * STEPS_BETWEEN_RESTARTS, s->least)
                         : combine(s->on, s->volume, 1, s->gradient, 0, s->least)))
            return false;
    }
    return true;
}

static bool make_zeros(const solver *s, const char *label, size_t floats, const int size[3],
                       cleave_array **array)
{
    const float zeros[3] = {0};
    return rig_array(s->on, label, floats * sizeof(float), size[0], size[1], size[2], array) &&
           SUCCEEDS(cleave_array_fill(*array, zeros));
}

static bool make_arrays(solver *s, const problem *task)
{
    const geometry *shape = &s->forward.shape;
    const int views[3] = {shape->columns, shape->views, shape->rows};
    const int *voxels = s->forward.grid.size;
    bool is_cgls = s->asked->method == METHOD_CGLS;
    bool are_made =
        projector_open(&s->forward) &&
        backprojector_open(&s->backward, views[2], s->backward.batch_views) &&
        rig_directions(s->on, task->angles, shape->views, &s->forward.directions) &&
        make_zeros(s, "measured views", 1, views, &s->measured) &&
        make_zeros(s, "residual", 1, views, &s->residual) &&
        (!is_cgls || make_zeros(s, "views of the direction", 1, views, &s->step_views)) &&
        make_zeros(s, "volume", 1, voxels, &s->volume) &&
        make_zeros(s, "gradient", 1, voxels, &s->gradient) &&
        (is_cgls ? make_zeros(s, "direction", 1, voxels, &s->direction)
                 : make_zeros(s, "coverage", 1, voxels, &s->coverage)) &&
        (!(s->asked->tv > 0) || make_zeros(s, "flow", 3, voxels, &s->tv.flow));
    s->backward.directions = s->forward.directions;
    s->tv.scratch = s->gradient;
    return are_made;
}

static void destroy_arrays(solver *s)
{
    projector_close(&s->forward);
    backprojector_close(&s->backward);
    cleave_array *arrays[] = {s->forward.directions, s->measured,  s->residual,
                              s->step_views,         s->volume,    s->gradient,
                              s->coverage,           s->direction, s->tv.flow};
    for (size_t i = 0; i < sizeof arrays / sizeof(cleave_array *); i++)
        cleave_array_destroy(arrays[i]);
}

static bytes array_bytes(const solver *s, const room *space)
{
    const projector *forward = &s->forward;
    const geometry *shape = &forward->shape;
    bytes views = {0, (double)shape->columns * shape->views * shape->rows * sizeof(float)};
    bytes volume = {0, grid_slice_bytes(&forward->grid) * forward->grid.size[2]};
    bytes all =
        bytes_plus(projector_bytes(forward, space), s->asked->method == METHOD_CGLS ? 3 : 2, views);
    all = bytes_plus(all, s->asked->tv > 0 ? 4 : 1, volume);
    all.device +=
        2 * room_slab_bytes(space, grid_slice_bytes(&forward->grid), forward->grid.size[2]);
    return all;
}

static bool plan(solver *s)
{
    const line_source *source = s->source;
    const job_ranks *ranks = s->on->ranks;
    room space = room_left(source->on, s->promised), of_all = space;
    of_all.partitions = (int)cleave_context_partition_count(s->on->context);
    double part = ranks ? ranks->part[1] - ranks->part[0] : 1;
    bytes fixed = bytes_plus(lines_table_bytes(source, &space), part, array_bytes(s, &of_all));
    bytes each_view = bytes_plus(ranks ? spread_view_bytes(source, s->rows) : (bytes){0}, part,
                                 backprojector_bytes(&s->backward, rows_in(s->rows), &of_all));
    fixed.host += ranks ? room_message_bytes(&space, fixed.device) : 0;
    row_span rows = spread_rows(ranks, s->rows);
    return lines_pace(source, (sweep_list){&rows, 1}, &space, fixed, each_view,
                      "an iterative method holds all views and the whole volume, so it", &s->speed);
}

static bool plan_and_measure_rings(void *user, progress *bar)
{
    (void)bar;
    solver *s = user;
    int width = (int)s->asked->ring_width;
    row_span rows = spread_rows(s->on->ranks, s->rows);
    return plan(s) && (!width || (rings_measure(s->source, rows, width, s->promised) && plan(s)));
}

/* The batches in which views are loaded are also those in which they are back-projected. */
static bool get_ready(solver *s)
{

    if (!rig_load(s->on, KERNEL_PROJECT) || !rig_load(s->on, KERNEL_BACKPROJECT) ||
        !rig_load(s->on, KERNEL_COMBINE) ||
        !job_work_apart(s->on->ranks, plan_and_measure_rings, s, NULL))
        return false;
    double batch = s->speed.batch_views;
    if (!ranks_least(job_talk(s->on->ranks), &batch))
        return false;
    s->backward.batch_views = s->speed.batch_views = (int)batch;
    return true;
}

static bool keep_band(const line_band *band, const void *user)
{
    const solver *s = user;
    cleave_box box = {.size = {band->layout.columns, band->views, band->rows}};
    cleave_transfer_desc part = {.box = &box, .destination_origin = {0, band->first_view, 0}};
    return SUCCEEDS(cleave_array_copy_with(s->measured, band->array, &part));
}

static bool load_views(const solver *s)
{
    const line_source *source = s->source;
    progress *bar = rig_progress(s->on, "Reading", (uint64_t)source->shape.views);
    bool is_loaded = s->on->ranks ? spread_load(source, s->rows, s->speed, s->measured, bar)
                                  : lines_sweep(source, s->rows, s->speed, keep_band, s, bar, 1);
    progress_finish(bar);
    return is_loaded;
}

/* --tv is a part of the object's typical attenuation, so that one weight suits most scans. */
static bool scale_smoothing(solver *s)
{
    double total, squares;
    if (!sum(s->measured, &total) || !dot(s->measured, s->measured, &squares))
        return false;
    double width = 2 * geometry_long_side(&s->forward.shape) * s->forward.shape.column_pitch;
    s->tv.strength = total > 0 ? s->asked->tv * squares / total / width : 0;
    return true;
}

static bool iterate(solver *s)
{
    s->bar = rig_progress(s->on, "Iterating", s->asked->iterations);
    bool is_done = s->asked->method == METHOD_CGLS ? run_cgls(s) : run_sirt(s);
    progress_finish(s->bar);
    return is_done;
}

static bool write_region(const solver *s, cleave_box region, destination to)
{
    writer out = {to, rig_progress(s->on, "Writing", (uint64_t)region.size[2]), .units_a_slice = 1};
    bool is_written = s->on->ranks ? spread_write(s->on->ranks, s->volume, region, to.file, out.bar)
                                   : writer_take(&out, s->volume, region) && writer_wait(&out);
    progress_finish(out.bar);
    return is_written;
}

/* Whatever a ray crosses outside the grid would be heaped into it. So the grid gains slices for the
 * rows that reach the volume, and other rows are left out. Returns the region to write. */
static cleave_box lay_out(solver *s, const problem *task)
{
    geometry shape = task->source.shape;
    s->rows = backprojector_rows(&(backprojector){.shape = shape, .grid = task->whole},
                                 (row_span){-SPARE_SLICES, task->whole.size[2] + SPARE_SLICES});
    cleave_box around = grid_around_rays(&task->whole, &shape, s->rows);
    voxel_grid grid = grid_part(&task->whole, around);
    shape.rows = rows_in(s->rows);
    shape.centre_row -= s->rows.first;
    s->forward = (projector){.on = s->on, .shape = shape, .grid = grid};
    s->backward = (backprojector){.on = s->on, .shape = shape, .grid = grid};
    cleave_box region = task->region;
    region.origin[2] -= around.origin[2];
    return region;
}

bool solve_by_iteration(problem *task, destination to)
{
    line_source *source = &task->source;
    rig *own = source->on;
    rig of_all = {own->ranks ? own->ranks->devices : NULL, .shows_progress = own->shows_progress,
                  .ranks = own->ranks};
    voxel_grid written = grid_part(&task->whole, task->region);
    solver s = {.on = own->ranks ? &of_all : own,
                .source = source,
                .promised = destination_bytes(own, to, grid_slice_bytes(&written)),
                .asked = task->asked,
                .least = task->asked->is_nonnegative ? 0 : -INFINITY};
    cleave_box region = lay_out(&s, task);
    if (!grid_spans_view(&task->whole, &source->shape, task->has_offset_detector))
        rig_remark(own, "the slices are narrower than the view, and iterating heaps into them "
                        "what lies outside. For a part of the object, use --roi and not --size");
    bool is_done = get_ready(&s) && make_arrays(&s, task) && load_views(&s) &&
                   (!s.tv.flow || scale_smoothing(&s)) && iterate(&s) &&
                   write_region(&s, region, to);
    /* A rank that has failed alone must not leave the others waiting in a call that it skipped. */
    is_done = all_ranks_succeed(s.on->context, is_done);
    destroy_arrays(&s);
    rig_unload(&of_all);
    return is_done;
}
