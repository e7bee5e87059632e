/* Scans of three balls. They are drawn on the host from the documented convention alone, so they
 * share no geometry with the code that reconstructs them. */
#ifndef TESTS_RECON_SOLVER_SCANS_H
#define TESTS_RECON_SOLVER_SCANS_H

#include "api/harness.h"
#include "recon/input/memory.h"
#include "recon/solver/reconstruction.h"

/* In 1/mm, of the large ball. One small ball has half as much more, and one half as much less. */
#define BALL_ATTENUATION 0.02

typedef struct test_scan {
    settings asked;
    int columns, rows, views;
    double radius;   /* of the large ball, in mm */
    double stretch;  /* of all three along z. Only 1 can be judged */
    double *degrees; /* or NULL for even steps */
    float *samples;
    stack *flats, *darks;

    unsigned partitions;
    uint64_t partition_bytes; /* or 0 for no limit */

    /* Of the latest reconstruction. */
    float *volume;
    voxel_grid grid;
    cleave_stats stats;
    char remarks[1024];
} test_scan;

/* A whole turn of a cone beam, in line integrals, with pixels of 1 mm at the axis. */
test_scan scan_of(int columns, int rows, int views);
void scan_destroy(test_scan *shot);

void scan_draw(test_scan *shot);
size_t scan_samples(const test_scan *shot);
size_t scan_voxels(const test_scan *shot);

/* Draws it first, unless that was done. What the run finds is left in the settings. A voxel that is
 * not finite fails the test. */
bool scan_try(test_scan *shot);
void scan_reconstruct(test_scan *shot);
/* The same, but the caller frees the volume. */
float *scan_take_volume(test_scan *shot);

/* As parts of the large ball's attenuation, over its voxels that are clear of all edges. The bias
 * is the largest error of the mean in either small ball or any quarter of the large one. */
typedef struct scan_errors {
    double bias, noise;
} scan_errors;

scan_errors scan_judge(const test_scan *shot);

#define assert_below(value, bound) test_assert_below((value), (bound), #value, __FILE__, __LINE__)
void test_assert_below(double value, double bound, const char *what, const char *file, int line);

#endif
