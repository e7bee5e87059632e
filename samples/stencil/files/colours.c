#include "stencil/files/colours.h"

#include <math.h>
#include <string.h>

enum {
    NO_VALUE_GREY = 128
};

typedef unsigned char colour[COLOUR_CHANNELS];

/* Evenly spaced, and each lighter than the last, so that the order survives in black and white. */
static const colour rising[] = {
    {8, 12, 38},   {34, 30, 98},   {92, 38, 134},  {158, 46, 124},
    {216, 72, 88}, {246, 128, 52}, {253, 194, 78}, {255, 248, 206},
};

static const colour diverging[] = {
    {12, 44, 104},   {44, 112, 184}, {150, 196, 226}, {250, 250, 248},
    {246, 174, 142}, {204, 70, 56},  {108, 8, 30},
};

/* `level` runs from 0 to 1. */
static void blend(const colour *stops, size_t count, double level, unsigned char *pixel)
{
    const size_t spans = count - 1;
    double place = fmin(fmax(level, 0), 1) * (double)spans;
    size_t span = place < (double)spans ? (size_t)place : spans - 1;
    for (int channel = 0; channel < COLOUR_CHANNELS; channel++) {
        double from = stops[span][channel], to = stops[span + 1][channel];
        pixel[channel] = (unsigned char)lround(from + (to - from) * (place - (double)span));
    }
}

void colour_of(double value, value_range range, bool diverges, unsigned char *pixel)
{
    if (!isfinite(value)) {
        memset(pixel, NO_VALUE_GREY, COLOUR_CHANNELS);
    } else if (diverges) {
        double peak = fmax(fabs(range.least), fabs(range.greatest));
        /* The root keeps weak echoes visible beside the wave that caused them. */
        double strength = peak > 0 ? copysign(sqrt(fabs(value) / peak), value) : 0;
        blend(diverging, sizeof diverging / sizeof *diverging, (1 + strength) / 2, pixel);
    } else {
        /* Halves, so that no difference overflows. */
        double span = range.greatest / 2 - range.least / 2;
        blend(rising, sizeof rising / sizeof *rising,
              span > 0 ? (value / 2 - range.least / 2) / span : 0.5, pixel);
    }
}
