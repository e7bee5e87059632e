// Ordinary kernels for interpreter_speed. Each has 16 x 16 threads for every tile of an n x n grid.
#define KERNEL(name) extern "C" __global__ void name(const float *in, float *out, int n)

static __device__ int column()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

static __device__ int line()
{
    return blockIdx.y * blockDim.y + threadIdx.y;
}

KERNEL(saxpy)
{
    int i = line() * n + column();
    out[i] = 0.5f * in[i] + out[i];
}

KERNEL(heat)
{
    int x = column(), y = line(), i = y * n + x;
    if (x > 0 && x < n - 1 && y > 0 && y < n - 1)
        out[i] = in[i] + 0.2f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] - 4 * in[i]);
}

KERNEL(periodic)
{
    int x = column(), y = line();
    out[y * n + x] = in[y * n + (x + n - 1) % n] + in[y * n + (x + 1) % n] +
                     in[(y + n - 1) % n * n + x] + in[(y + 1) % n * n + x];
}

KERNEL(tiled_product)
{
    __shared__ float left[16][16], right[16][16];
    float sum = 0;
    for (int base = 0; base < n / 8; base += 16) {
        left[threadIdx.y][threadIdx.x] = in[line() * n + base + threadIdx.x];
        right[threadIdx.y][threadIdx.x] = in[(base + threadIdx.y) * n + column()];
        __syncthreads();
        for (int k = 0; k < 16; k++)
            sum += left[threadIdx.y][k] * right[k][threadIdx.x];
        __syncthreads();
    }
    out[line() * n + column()] = sum;
}

KERNEL(shuffle_sum)
{
    float sum = in[line() * n + column()];
    for (int offset = 16; offset > 0; offset /= 2)
        sum += __shfl_down_sync(~0u, sum, offset);
    if (threadIdx.x == 0 && threadIdx.y % 2 == 0)
        atomicAdd(out, sum);
}

KERNEL(mandelbrot)
{
    float a = 3.0f * column() / n - 2, b = 3.0f * line() / n - 1.5f, x = 0, y = 0;
    int steps = 0;
    for (; steps < 64 && x * x + y * y < 4; steps++) {
        float next = x * x - y * y + a;
        y = 2 * x * y + b;
        x = next;
    }
    out[line() * n + column()] = steps;
}

KERNEL(maths)
{
    int i = line() * n + column();
    out[i] = sinf(in[i]) * expf(-in[i]) + logf(in[i] + 1);
}
