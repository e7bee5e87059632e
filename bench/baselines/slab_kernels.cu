#include "slab_kernels.h"

#include "plate_loop.h"

__global__ void diffuse(const float *in, float *out, int nx, int ny, float alpha);

constexpr int EDGE_THREADS = 256;

// Both edge rows in one launch.
static __global__ void diffuse_edges(const float *in, float *out, int nx, int last_row, float alpha)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int i = (blockIdx.y ? last_row : 1) * nx + x;
    if (x > 0 && x < nx - 1)
        out[i] = in[i] + alpha * (in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] - 4.0f * in[i]);
}

void slab_launch_edges(const float *in, float *out, int nx, int rows, cudaStream_t stream)
{
    dim3 grid((nx + EDGE_THREADS - 1) / EDGE_THREADS, 2);
    diffuse_edges<<<grid, EDGE_THREADS, 0, stream>>>(in, out, nx, rows,
                                                     plate_coefficient(LOOP_PLAIN, 0));
}

void slab_launch_rows(const float *in, float *out, int nx, int rows, int margin,
                      cudaStream_t stream)
{
    int ny = rows + 2 - 2 * margin;
    dim3 block(PLATE_BLOCK, PLATE_BLOCK);
    dim3 grid((nx + block.x - 1) / block.x, (ny - 1 + block.y - 1) / block.y);
    diffuse<<<grid, block, 0, stream>>>(in + margin * nx, out + margin * nx, nx, ny,
                                        plate_coefficient(LOOP_PLAIN, 0));
}
