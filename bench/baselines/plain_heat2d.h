/* The kernel of the heat2d program, launched with <<<>>> on the current GPU. Each call returns
 * NULL, or CUDA's words for what went wrong. */
#ifndef BENCH_BASELINES_PLAIN_HEAT2D_H
#define BENCH_BASELINES_PLAIN_HEAT2D_H

#ifdef __cplusplus
extern "C" {
#endif

typedef struct plain_heat2d plain_heat2d;

const char *plain_heat2d_create(const float *plate, int nx, int ny, plain_heat2d **result);
/* Blocks. `seconds` is the wall time of the steps. */
const char *plain_heat2d_run(plain_heat2d *run, int steps, double *seconds);
const char *plain_heat2d_download(const plain_heat2d *run, float *plate);
/* Accepts NULL. */
void plain_heat2d_destroy(plain_heat2d *run);

#ifdef __cplusplus
}
#endif

#endif
