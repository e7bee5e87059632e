/* The built-in problem: hot discs, set like the seeds of a sunflower, on a plate that is warmer
 * toward its lower edge. */
#include "stencil/heat2d.h"

#include <math.h>

enum {
    DISCS = 144
};

/* Lengths are in cells. The edges are spared, since they would never cool. */
static void paint_disc(field *plate, double centre_x, double centre_y, double radius, float degrees)
{
    int64_t nx = (int64_t)plate->shape[0], ny = (int64_t)plate->shape[1];
    for (int64_t y = (int64_t)fmax(centre_y - radius, 1); y < ny - 1; y++) {
        double down = (double)y - centre_y;
        if (down > radius)
            break;
        for (int64_t x = (int64_t)fmax(centre_x - radius, 1); x < nx - 1; x++) {
            double across = (double)x - centre_x;
            if (across > radius)
                break;
            if (across * across + down * down <= radius * radius)
                plate->values[y * nx + x] = degrees;
        }
    }
}

void heat2d_paint_plate(field *plate)
{
    const uint64_t nx = plate->shape[0], ny = plate->shape[1];
    for (uint64_t y = 0; y < ny; y++) {
        double depth = (double)y / (double)ny;
        for (uint64_t x = 0; x < nx; x++)
            plate->values[y * nx + x] = (float)(20 + 14 * depth * depth);
    }

    const double golden_angle = M_PI * (3 - sqrt(5));
    const double reach = hypot((double)nx, (double)ny) / 2;
    for (int disc = 0; disc < DISCS; disc++) {
        double out = sqrt((disc + 0.5) / DISCS), angle = disc * golden_angle;
        paint_disc(plate, (double)nx / 2 + reach * out * cos(angle),
                   (double)ny / 2 + reach * out * sin(angle), reach * (0.064 - 0.04 * out),
                   (float)(100 - 45 * out));
    }
}
