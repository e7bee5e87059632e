/* The launches of the hand-written Jacobi solvers, on a slab whose own rows are 1 to `rows`,
 * between two ghost rows. */
#ifndef BENCH_BASELINES_SLAB_KERNELS_H
#define BENCH_BASELINES_SLAB_KERNELS_H

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Updates its first and last own rows. */
void slab_launch_edges(const float *in, float *out, int nx, int rows, cudaStream_t stream);
/* Updates all but `margin` of its own rows at each end. */
void slab_launch_rows(const float *in, float *out, int nx, int rows, int margin,
                      cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
