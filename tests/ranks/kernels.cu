// Integer kernels in which every cell that is read changes the result.
#include <cleave/view.cuh>

extern "C" __global__ void mix_box(cleave::view<const unsigned> in, cleave::view<unsigned> out,
                                   int reach)
{
    auto [x, y, z] = cleave::thread_cell();
    if (!out.contains(x, y, z))
        return;
    unsigned sum = 0;
    for (int dz = -reach; dz <= reach; dz += reach)
        for (int dy = -reach; dy <= reach; dy += reach)
            for (int dx = -reach; dx <= reach; dx += reach)
                sum = 31 * sum + in(x + dx, y + dy, z + dz);
    out(x, y, z) = sum;
}

__constant__ unsigned weights[4];

extern "C" __global__ void mix_cross(const unsigned *in, unsigned *out, int nx, int ny)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int i = y * nx + x;
    if (x > 0 && x < nx - 1 && y > 0 && y < ny - 1)
        out[i] = weights[0] * in[i - 1] + weights[1] * in[i + 1] + weights[2] * in[i - nx] +
                 weights[3] * in[i + nx] + in[i];
}

extern "C" __global__ void transpose(const unsigned *in, unsigned *out, int nx, int ny)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < nx && y < ny)
        out[x * ny + y] = in[y * nx + x];
}

extern "C" __global__ void tally(const unsigned *in, unsigned *bins, int nx, int ny)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < nx && y < ny)
        atomicAdd(&bins[in[y * nx + x] % 64], in[y * nx + x]);
}

// Its blocks talk to each other, so it is never split.
extern "C" __global__ void take_numbers(const unsigned *in, unsigned *out, int nx, int ny)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < nx && y < ny && in[y * nx + x] % 8 == 0)
        out[1 + atomicInc(out, ~0U) % nx] = 7;
}

extern "C" __global__ void follow(unsigned *const *pointers)
{
    **pointers = 1;
}

extern "C" __global__ void trap_in_last_block(unsigned *out)
{
    if (blockIdx.x == gridDim.x - 1)
        __trap();
    out[blockIdx.x] = 1;
}
