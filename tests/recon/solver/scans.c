#include "recon/solver/scans.h"

#include <stdlib.h>

enum {
    BALLS = 3,
    QUARTERS = 4,
    RAYS_A_PIXEL = 4
};

/* Lengths are parts of the large ball's radius. */
static const struct ball {
    double centre[3], radius, attenuation;
} balls[BALLS] = {
    {{0.06, -0.03, 0}, 1, BALL_ATTENUATION},
    {{0.5, 0.25, 0.04}, 0.3, BALL_ATTENUATION / 2},
    {{-0.25, -0.5, -0.04}, 0.3, -BALL_ATTENUATION / 2},
};

test_scan scan_of(int columns, int rows, int views)
{
    test_scan shot = {.columns = columns,
                      .rows = rows,
                      .views = views,
                      .radius = 0.4 * columns,
                      .stretch = 1,
                      .partitions = 2};
    settings_reset(&shot.asked);
    shot.asked.sod = 3.0 * columns;
    shot.asked.sdd = 4.5 * columns;
    shot.asked.pixel = 1.5;
    shot.asked.step = 360.0 / views;
    shot.asked.axis = (columns - 1) / 2.0;
    shot.asked.tilt = 0;
    shot.asked.has_line_integrals = true;
    return shot;
}

void scan_destroy(test_scan *shot)
{
    free(shot->samples);
    free(shot->volume);
}

size_t scan_samples(const test_scan *shot)
{
    return (size_t)shot->columns * (size_t)shot->rows * (size_t)shot->views;
}

size_t scan_voxels(const test_scan *shot)
{
    return (size_t)shot->grid.size[0] * (size_t)shot->grid.size[1] * (size_t)shot->grid.size[2];
}

/* From `point` along the unit vector `along`. */
static double integrate(const test_scan *shot, const double point[3], const double along[3])
{
    double total = 0;
    for (const struct ball *b = balls; b < balls + BALLS; b++) {
        double ahead = 0, speed = 0, outside = -pow(b->radius * shot->radius, 2);
        for (int axis = 0; axis < 3; axis++) {
            double scale = axis == 2 ? 1 / shot->stretch : 1, step = along[axis] * scale;
            double to_centre = b->centre[axis] * shot->radius - point[axis] * scale;
            ahead += to_centre * step;
            speed += step * step;
            outside += to_centre * to_centre;
        }
        double half = ahead * ahead - speed * outside;
        total += half > 0 ? 2 * sqrt(half) / speed * b->attenuation : 0;
    }
    return total;
}

/* `u` and `v` are in mm on the upright detector. */
static double ray_at(const test_scan *shot, double sine, double cosine, double u, double v)
{
    const settings *s = &shot->asked;
    if (s->is_parallel)
        return integrate(shot, (double[]){u * cosine, u * sine, v}, (double[]){-sine, cosine, 0});
    double length = sqrt(s->sdd * s->sdd + u * u + v * v);
    return integrate(shot, (double[]){s->sod * sine, -s->sod * cosine, 0},
                     (double[]){(u * cosine - s->sdd * sine) / length,
                                (u * sine + s->sdd * cosine) / length, v / length});
}

void scan_draw(test_scan *shot)
{
    const settings *s = &shot->asked;
    double height = isnan(s->pixel_height) ? s->pixel : s->pixel_height;
    double centre_row = isnan(s->centre_row) ? (shot->rows - 1) / 2.0 : s->centre_row;
    double lean_sine = sin(s->tilt * DEGREE), lean_cosine = cos(s->tilt * DEGREE);
    float *sample = shot->samples = calloc(scan_samples(shot), sizeof *sample);
    assert_non_null(sample);
    for (int view = 0; view < shot->views; view++) {
        double angle =
            (shot->degrees ? shot->degrees[view] : s->first_angle + view * s->step) * DEGREE;
        double sine = sin(angle), cosine = cos(angle);
        for (int pixel = 0; pixel < shot->rows * shot->columns; pixel++, sample++)
            for (int ray = 0, row = pixel / shot->columns; ray < RAYS_A_PIXEL; ray++) {
                double column = pixel % shot->columns + (ray + 0.5) / RAYS_A_PIXEL - 0.5;
                double across = (column - s->axis) * s->pixel, up = (row - centre_row) * height;
                *sample += (float)(ray_at(shot, sine, cosine, across * lean_cosine - up * lean_sine,
                                          across * lean_sine + up * lean_cosine) /
                                   RAYS_A_PIXEL);
            }
    }
}

static bool run_on(test_scan *shot, rig *on)
{
    memory_stack views = stack_in_memory(shot->samples, SAMPLE_FLOAT32, (uint32_t)shot->columns,
                                         (uint32_t)shot->rows, (uint32_t)shot->views);
    scan data = {&views.images, shot->flats, shot->darks, .degrees = shot->degrees};
    problem task;
    bool is_done = reconstruction_check(&shot->asked, &data, on, &task) &&
                   reconstruction_prepare(&task, &data);
    if (is_done) {
        shot->grid = grid_part(&task.whole, task.region);
        free(shot->volume);
        shot->volume = calloc(scan_voxels(shot), sizeof(float));
        assert_non_null(shot->volume);
        is_done = reconstruction_run(&task, (destination){.memory = shot->volume});
    }
    reconstruction_destroy(&task);
    for (size_t i = 0; is_done && i < scan_voxels(shot); i++)
        assert_true(isfinite(shot->volume[i]));
    return is_done;
}

bool scan_try(test_scan *shot)
{
    if (!shot->samples)
        scan_draw(shot);
    shot->remarks[0] = '\0';
    rig on = {test_context_with(shot->partitions,
                                (cleave_context_desc){.memory_limit = shot->partition_bytes}),
              .remarks = fmemopen(shot->remarks, sizeof shot->remarks, "w")};
    bool is_done = run_on(shot, &on);
    shot->stats = test_stats(on.context);
    fclose(on.remarks);
    rig_unload(&on);
    cleave_context_destroy(on.context);
    return is_done;
}

void scan_reconstruct(test_scan *shot)
{
    if (!scan_try(shot))
        fail_msg("%s", failure_message());
}

float *scan_take_volume(test_scan *shot)
{
    scan_reconstruct(shot);
    float *volume = shot->volume;
    shot->volume = NULL;
    return volume;
}

/* A small ball's index, or BALLS and more for the quarters, or 0 for a place that is not judged. */
static int part_at(const test_scan *shot, const double place[3], double *truth)
{
    double clearance = 2.5 * fmax(shot->grid.voxel, shot->asked.bin) / shot->radius;
    int part = BALLS + (place[0] > 0) + 2 * (place[1] > 0);
    *truth = 0;
    for (int i = 0; i < BALLS; i++) {
        const double *centre = balls[i].centre;
        double depth = balls[i].radius - hypot(hypot(place[0] - centre[0], place[1] - centre[1]),
                                               place[2] - centre[2]);
        if (fabs(depth) < clearance || (i == 0 && depth < 0))
            return 0;
        *truth += depth > 0 ? balls[i].attenuation : 0;
        part = i > 0 && depth > 0 ? i : part;
    }
    return part;
}

scan_errors scan_judge(const test_scan *shot)
{
    const voxel_grid *grid = &shot->grid;
    double sums[BALLS + QUARTERS] = {0}, counts[BALLS + QUARTERS] = {0}, squares = 0, count = 0;
    const float *value = shot->volume;
    double scale = grid->voxel / shot->radius;
    for (int z = 0; z < grid->size[2]; z++)
        for (int y = 0; y < grid->size[1]; y++)
            for (int x = 0; x < grid->size[0]; x++, value++) {
                const double place[3] = {(x - (grid->size[0] - 1) / 2.0) * scale,
                                         ((grid->size[1] - 1) / 2.0 - y) * scale,
                                         (z - (grid->size[2] - 1) / 2.0) * scale};
                double truth;
                int part = part_at(shot, place, &truth);
                double error = part ? (*value - truth) / BALL_ATTENUATION : 0;
                sums[part] += error;
                counts[part]++;
                squares += error * error;
                count += part > 0;
            }
    assert_true(count > 100);
    scan_errors found = {0, sqrt(squares / count)};
    for (int part = 1; part < BALLS + QUARTERS; part++)
        found.bias =
            counts[part] > 0 ? fmax(found.bias, fabs(sums[part] / counts[part])) : found.bias;
    return found;
}

void test_assert_below(double value, double bound, const char *what, const char *file, int line)
{
    if (!(value < bound)) {
        print_error("%s is %g, and not below %g\n", what, value, bound);
        _fail(file, line);
    }
}
