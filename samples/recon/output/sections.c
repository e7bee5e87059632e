#include "recon/output/sections.h"

#include "common/picture.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum {
    MOST_SAMPLES = 1 << 15,
    ENCODER_BYTES = 300 << 10, /* zlib's tables */
    WHITE = 255
};

/* This part of the pixels is black, and as much is white, so that metal does not hide the rest. */
static const double clipped_part = 0.005;

static uint32_t greater(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static size_t pixel_count(const sections *gathered)
{
    return (size_t)gathered->width * gathered->height;
}

static size_t sample_count(const sections *gathered)
{
    return pixel_count(gathered) < MOST_SAMPLES ? pixel_count(gathered) : MOST_SAMPLES;
}

bool sections_create(const uint32_t shape[3], sections *made)
{
    *made = (sections){.shape = {shape[0], shape[1], shape[2]}};
    made->factor = (greater(greater(shape[0], shape[1]), shape[2]) - 1) / SECTION_MAX_SIDE + 1;
    uint32_t *side = made->side;
    for (int axis = 0; axis < 3; axis++)
        side[axis] = (shape[axis] - 1) / made->factor + 1;
    made->width = shape[2] > 1 ? 2 * (side[0] + SECTION_GAP) + side[1] : side[0];
    made->height = greater(side[1], side[2]);
    made->held_bytes = pixel_count(made) * (sizeof(float) + 1) +
                       2 * sample_count(made) * sizeof(float) + ENCODER_BYTES;
    made->means = malloc(pixel_count(made) * sizeof(float));
    if (!made->means)
        return FAILURE("there is no memory for the picture");
    for (size_t i = 0; i < pixel_count(made); i++)
        made->means[i] = NAN;
    return true;
}

void sections_destroy(sections *gathered)
{
    free(gathered->means);
    gathered->means = NULL;
}

/* How many voxels along an axis share this one's pixel. The last pixel may have fewer. */
static float sharers(const sections *gathered, int axis, uint32_t voxel)
{
    uint32_t rest = gathered->shape[axis] - voxel / gathered->factor * gathered->factor;
    return (float)(rest < gathered->factor ? rest : gathered->factor);
}

/* Adds a line of voxels along `axis` to a row of pixels, which averages `lines` such lines. */
static void add_line(const sections *gathered, float *pixels, const float *values, size_t stride,
                     int axis, float lines)
{
    for (uint32_t i = 0; i < gathered->shape[axis]; i++) {
        float value = values[i * stride], *pixel = &pixels[i / gathered->factor];
        if (isfinite(value))
            *pixel = (isnan(*pixel) ? 0 : *pixel) + value / (lines * sharers(gathered, axis, i));
    }
}

void sections_take_row(sections *gathered, uint32_t row, const float *values)
{
    add_line(gathered, gathered->means + (size_t)(row / gathered->factor) * gathered->width, values,
             1, 0, sharers(gathered, 1, row));
}

void sections_take_cross(sections *gathered, uint32_t slice, cross middle)
{
    if (gathered->shape[2] == 1)
        return;
    const size_t width = gathered->width, panel = gathered->side[0] + SECTION_GAP;
    float *pixels = gathered->means + (gathered->side[2] - 1 - slice / gathered->factor) * width;
    float lines = sharers(gathered, 2, slice);
    add_line(gathered, pixels + panel, middle.row, 1, 0, lines);
    add_line(gathered, pixels + 2 * panel, middle.column, middle.stride, 1, lines);
}

cross sections_cross(const uint32_t shape[3], const float *slice)
{
    return (cross){slice + (size_t)(shape[1] / 2) * shape[0], slice + shape[0] / 2, shape[0]};
}

void sections_take(sections *gathered, uint32_t slice, const float *values)
{
    const uint32_t *shape = gathered->shape;
    for (uint32_t row = 0; slice == shape[2] / 2 && row < shape[1]; row++)
        sections_take_row(gathered, row, values + (size_t)row * shape[0]);
    sections_take_cross(gathered, slice, sections_cross(shape, values));
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static void find_window(const sections *gathered, float *samples, double window[2])
{
    size_t pixels = pixel_count(gathered), count = 0;
    for (size_t i = 0; i < sample_count(gathered); i++) {
        /* A prime step, far longer than a row, meets no pixel twice and favours no column. */
        float value = gathered->means[i * 2654435761U % pixels];
        if (isfinite(value))
            samples[count++] = value;
    }
    qsort(samples, count, sizeof *samples, compare_floats);
    size_t clipped = (size_t)((double)count * clipped_part);
    window[0] = count ? samples[clipped] : 0;
    window[1] = count ? samples[count - 1 - clipped] : 0;
    if (window[0] < window[1])
        return;
    /* Nearly all is of one value, so the rest is what there is to see. */
    for (size_t i = 0; i < pixels; i++) {
        window[0] = fmin(window[0], gathered->means[i]);
        window[1] = fmax(window[1], gathered->means[i]);
    }
}

bool sections_draw(const sections *gathered, atomic_file *file)
{
    float *samples = malloc(sample_count(gathered) * sizeof *samples);
    unsigned char *shades = malloc(pixel_count(gathered));
    bool is_drawn = samples && shades;
    if (is_drawn) {
        double window[2];
        find_window(gathered, samples, window);
        for (size_t i = 0; i < pixel_count(gathered); i++) {
            double level = (gathered->means[i] - window[0]) / (window[1] - window[0]);
            shades[i] = (unsigned char)lround(fmin(fmax(level, 0), 1) * WHITE);
        }
        is_drawn = picture_encode(file, gathered->width, gathered->height, 1, shades);
    } else {
        cannot_write(file->path, ENOMEM);
    }
    free(shades);
    free(samples);
    return is_drawn;
}
