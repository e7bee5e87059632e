/* Steps the kernels of uneven.cu over two arrays, beside the host. */
#ifndef TESTS_API_UNEVEN_RIG_H
#define TESTS_API_UNEVEN_RIG_H

#include "api/harness.h"

typedef struct uneven_rig {
    cleave_context *context;
    cleave_kernel *kernel;
    cleave_array *fields[2]; /* the current one first */
    uint32_t *truth;
    int nx, ny;
    int most_turns;
    bool is_tiled;
    cleave_launch_report report; /* of the latest step */
} uneven_rig;

/* Makes and uploads the arrays one after the other. Tiles are strips. */
uneven_rig rig_create(cleave_context *context, int nx, int ny, bool is_tiled);
void rig_step(uneven_rig *rig, int steps);
/* Checks the result first. It leaves the context. */
void rig_destroy(uneven_rig *rig);

#define LIST(...) ((const double[]){__VA_ARGS__})
void assert_shares(cleave_context *context, const double *expected, double tolerance);

#endif
