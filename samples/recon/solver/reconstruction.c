#include "recon/solver/reconstruction.h"

#include "recon/solver/air.h"
#include "recon/solver/tilt.h"
#include "recon/solver/weights.h"

#include <stdlib.h>

enum {
    SIRT_ITERATIONS = 100,
    CGLS_ITERATIONS = 20
};

/* In columns. Nearer than this, the search cannot tell an axis from the middle. */
static const double NEGLIGIBLE_SHIFT = 0.25;
/* A longer scan is a whole turn that has lost some views. */
static const double LEAST_OFFSET_ARC = 270 * DEGREE;
/* Of the detector's sides. An axis that is off by less may only be badly aligned. */
static const double FAR_OFFSET_RATIO = 2;

_Static_assert((int)HARDENING_TERMS == (int)MOST_HARDENING_TERMS, "the kernel takes every term");

static bool check_method(settings *asked)
{
    if (asked->method != METHOD_FDK) {
        if (!asked->iterations)
            asked->iterations = asked->method == METHOD_SIRT ? SIRT_ITERATIONS : CGLS_ITERATIONS;
        return true;
    }
    const char *flag = asked->tv > 0 ? "--tv" : asked->is_nonnegative ? "--nonnegative" : NULL;
    return !flag || FAILURE("%s needs --method sirt or --method cgls", flag);
}

static bool check_stated_scan(const settings *asked, const stack *views)
{
    const uint32_t *stated = asked->stated_scan;
    uint32_t columns = asked->has_horizontal_axis ? views->rows : views->columns;
    uint32_t rows = asked->has_horizontal_axis ? views->columns : views->rows;
    if ((stated[0] && stated[0] != columns) || (stated[1] && stated[1] != rows))
        return FAILURE("the .xtekct file is for views of %u x %u pixels, but these have %u x %u",
                       stated[0], stated[1], columns, rows);
    return !stated[2] || views->images == stated[2] || views->images == stated[2] + 1 ||
           FAILURE("the .xtekct file is for %u views, but there are %u", stated[2], views->images);
}

static void take_pixel(settings *asked, const scan *data, const rig *on)
{
    if (!isnan(asked->pixel))
        return;
    if (data->pixel > 0) {
        asked->pixel = data->pixel;
    } else if (asked->is_parallel) {
        asked->pixel = 1;
        rig_remark(on, "with no --pixel, a pixel counts as 1 mm, so values are per pixel");
    }
}

static bool lay_out(problem *task)
{
    const settings *asked = task->asked;
    const stack *views = task->source.views;
    geometry *shape = &task->source.shape;
    if (!geometry_from(asked, views->columns, views->rows, views->images, shape))
        return false;
    bool seems_offset = task->path.length >= LEAST_OFFSET_ARC && geometry_is_offset(shape);
    task->has_offset_detector = asked->offset_detector == CHOICE_YES ||
                                (asked->offset_detector == CHOICE_AUTO && seems_offset);
    return grid_from(asked, shape, task->has_offset_detector, &task->whole);
}

static bool lacks_axis(const settings *asked)
{
    return isnan(asked->axis) && isnan(asked->axis_shift);
}

bool reconstruction_check(settings *asked, const scan *data, rig *on, problem *task)
{
    stack *views = data->views;
    *task = (problem){.asked = asked,
                      .source = {on, views, .has_line_integrals = asked->has_line_integrals}};
    memcpy(task->source.hardening, asked->hardening, sizeof task->source.hardening);
    take_pixel(asked, data, on);
    /* A step that is given wins over angles that came with the views. */
    const double *degrees = asked->angles || isnan(asked->step) ? data->degrees : NULL;
    /* An axis that is still to be found may make the volume wider. */
    bool knows_size = asked->size[0] || !lacks_axis(asked);
    return check_method(asked) && check_stated_scan(asked, views) &&
           geometry_from(asked, views->columns, views->rows, views->images, &task->source.shape) &&
           geometry_angles(asked, degrees, views->images, &task->angles) &&
           orbit_trace(task->angles, (int)views->images, 2 * M_PI, &task->path) && lay_out(task) &&
           (!knows_size || grid_region(asked, &task->whole, &task->region));
}

static bool open_dead_pixels(const settings *asked, const stack *views, stack **dead)
{
    if (!asked->dead_pixels)
        return true;
    if (!stack_open(asked->dead_pixels, NULL, asked->has_horizontal_axis, dead))
        return false;
    return ((*dead)->columns == views->columns && (*dead)->rows == views->rows &&
            (*dead)->images == 1) ||
           FAILURE("%s must be one image of the views' size, to mark dead pixels",
                   asked->dead_pixels);
}

/* Rounds to digits that a person would write. */
static double rounded(double value, double unit)
{
    return round(value / unit) / (1 / unit);
}

static bool estimate_air(problem *task)
{
    double level;
    if (!air_estimate(task->source.views, &level))
        return false;
    task->asked->air = level >= 1000 ? round(level) : level;
    rig_remark(task->source.on, "with no flats and no --air, the air level is taken as %g",
               task->asked->air);
    return true;
}

static bool calibrate_detector(problem *task, const scan *data)
{
    const settings *asked = task->asked;
    line_source *source = &task->source;
    references from = {.air = 1};
    if (!asked->has_line_integrals) {
        /* An air level that is given wins over flats that came with the views. */
        from.flats = asked->flats || isnan(asked->air) ? data->flats : NULL;
        from.darks = data->darks;
        if (!from.flats && isnan(asked->air) && !estimate_air(task))
            return false;
        from.air = asked->air;
    }
    bool is_done = open_dead_pixels(asked, source->views, &from.dead) &&
                   calibrate(source->on, source->views, &from, &source->pixels);
    stack_close(from.dead);
    return is_done;
}

static bool find_axis(problem *task)
{
    settings *asked = task->asked;
    const line_source *source = &task->source;
    axis_match found;
    double tilt = 0;
    if (!(isnan(asked->tilt) ? tilt_search(source, &task->path, &found, &tilt)
                             : axis_search(source, &task->path, &found, NULL)))
        return false;
    if (!found.is_sure && asked->finds_axis)
        return FAILURE("no column stands out as the axis. The search needs an object that is in "
                       "view, and rays that were measured from both ends. Try --axis COLUMN with "
                       "--preview");

    double middle = (source->views->columns - 1) / 2.0;
    double column = rounded(geometry_unbinned_column(&source->shape, found.column), 0.01);
    bool is_off_middle = found.is_sure && fabs(column - middle) > NEGLIGIBLE_SHIFT;
    bool is_taken = asked->finds_axis || (is_off_middle && found.rules_out_expected);
    asked->axis = is_taken ? column : middle;
    if (is_taken)
        rig_remark(source->on, "found the axis at column %g", column);
    else if (is_off_middle)
        rig_remark(source->on,
                   "the views are too few or too noisy to tell the axis from the middle, so that "
                   "is taken: %g. They match best with --axis %g",
                   middle, column);
    else if (!found.is_sure)
        rig_remark(source->on, "no column stands out as the axis, so the middle is taken: %g",
                   middle);
    if (tilt != 0) {
        asked->tilt = rounded(tilt / DEGREE, 0.001);
        rig_remark(source->on, "found a tilt of %g degrees", asked->tilt);
    }
    if (found.is_sure && found.prefers_reversal)
        rig_remark(source->on, "opposite rays agree better if the views turn the other way: "
                               "check the sign of the angles");
    return true;
}

static bool is_far_offset(const geometry *shape)
{
    return geometry_long_side(shape) > FAR_OFFSET_RATIO * geometry_short_side(shape);
}

static void remark_on_orbit(const problem *task)
{
    const line_source *source = &task->source;
    double least = weights_least_arc(&source->shape);
    if (task->path.length + task->path.step < least)
        rig_remark(source->on,
                   "the views cover %.4g degrees, and %.4g are needed to see every direction: "
                   "expect streaks",
                   task->path.length / DEGREE, least / DEGREE);
    if (!orbit_is_closed(&task->path) && is_far_offset(&source->shape))
        rig_remark(source->on,
                   "an offset detector needs a whole turn, and the views cover %.4g degrees: "
                   "expect streaks if the object reaches over %.3g mm from the axis",
                   task->path.length / DEGREE,
                   geometry_short_side(&source->shape) * source->shape.column_pitch);
}

typedef struct examination {
    problem *task;
    const scan *data;
} examination;

/* The search is rank 0's, since all would read the same rows and find the same. */
static bool examine(void *user, progress *bar)
{
    (void)bar;
    const examination *work = user;
    problem *task = work->task;
    return rig_load(task->source.on, KERNEL_CORRECT) && calibrate_detector(task, work->data) &&
           (!lacks_axis(task->asked) || !job_is_first_rank(task->source.on->ranks) ||
            find_axis(task));
}

static bool adopt_axis(problem *task)
{
    cleave_context *ranks = job_talk(task->source.on->ranks);
    settings *asked = task->asked;
    asked->finds_axis = false;
    return ranks_take_first(ranks, &asked->axis, sizeof asked->axis) &&
           ranks_take_first(ranks, &asked->tilt, sizeof asked->tilt) && lay_out(task);
}

bool reconstruction_prepare(problem *task, const scan *data)
{
    settings *asked = task->asked;
    bool searches = lacks_axis(asked);
    if (!job_work_apart(task->source.on->ranks, examine, &(examination){task, data}, NULL) ||
        (searches && !adopt_axis(task)) || !grid_region(asked, &task->whole, &task->region))
        return false;
    remark_on_orbit(task);
    /* Such a detector measures most lines once, so no opposite views can fill a gap. */
    if (task->has_offset_detector && is_far_offset(&task->source.shape) &&
        task->path.length >= LEAST_OFFSET_ARC)
        orbit_close(&task->path);
    asked->tilt = isnan(asked->tilt) ? 0 : asked->tilt;
    asked->voxel = task->whole.voxel;
    for (int axis = 0; axis < 3; axis++)
        asked->size[axis] = (uint32_t)task->whole.size[axis];
    return true;
}

bool reconstruction_run(problem *task, destination to)
{
    bool is_direct = task->asked->method == METHOD_FDK || task->asked->is_preview;
    return is_direct ? solve_by_fdk(task, to) : solve_by_iteration(task, to);
}

void reconstruction_destroy(problem *task)
{
    cleave_array_destroy(task->source.pixels.responses);
    cleave_array_destroy(task->source.rings);
    orbit_destroy(&task->path);
    free(task->angles);
}
