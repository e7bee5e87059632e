// Ways to treat a stencil's edges, and types for its indices.

__global__ void periodic_remainder(const float *in, float *out, int nx, int ny)
{
    int x = GLOBAL_X, y = GLOBAL_Y;
    if (x >= nx || y >= ny)
        return;
    float sum = 0;
    for (int j = -2; j <= 2; j++)
        sum += in[((y + j) % ny + ny) % ny * nx + x] + in[y * nx + (x + j + nx) % nx];
    out[y * nx + x] = sum / 10;
}

__global__ void periodic_select(const float *in, float *out, int nx, int ny)
{
    int x = GLOBAL_X, y = GLOBAL_Y;
    if (x >= nx || y >= ny)
        return;
    int west = x == 0 ? nx - 1 : x - 1, east = x == nx - 1 ? 0 : x + 1;
    int north = y > 0 ? y - 1 : ny - 1, south = y + 1 < ny ? y + 1 : 0;
    out[y * nx + x] =
        in[y * nx + west] + in[y * nx + east] + in[north * nx + x] + in[south * nx + x];
}

// The sides are powers of two.
__global__ void periodic_mask(const float *in, float *out, int log_nx, int ny)
{
    int x = GLOBAL_X, y = GLOBAL_Y, mask_x = (1 << log_nx) - 1, mask_y = ny - 1;
    out[y << log_nx | x] =
        in[y << log_nx | ((x - 1) & mask_x)] + in[y << log_nx | ((x + 1) & mask_x)] +
        in[((y - 1) & mask_y) << log_nx | x] + in[((y + 1) & mask_y) << log_nx | x];
}

__device__ int mirror(int i, int n)
{
    i = abs(i);
    return i >= n ? 2 * n - 2 - i : i;
}

__global__ void mirrored(const float *in, float *out, int nx, int ny, int radius)
{
    int x = GLOBAL_X, y = GLOBAL_Y;
    if (x >= nx || y >= ny)
        return;
    float sum = 0;
    for (int j = -radius; j <= radius; j++)
        for (int i = -radius; i <= radius; i++)
            sum += in[mirror(y + j, ny) * nx + mirror(x + i, nx)];
    out[y * nx + x] = sum;
}

__global__ void skipped_neighbours(const float *in, float *out, int nx, int ny, int radius)
{
    int x = GLOBAL_X, y = GLOBAL_Y;
    if (x >= nx || y >= ny)
        return;
    float sum = 0;
    for (int j = y - radius; j <= y + radius; j++)
        for (int i = x - radius; i <= x + radius; i++) {
            if ((i | j) < 0 || i >= nx || j >= ny)
                continue;
            sum += in[j * nx + i];
        }
    out[y * nx + x] = sum;
}

__global__ void clipped_window(const float *in, float *out, int nx, int ny, int radius)
{
    int x = GLOBAL_X, y = GLOBAL_Y;
    if (x >= nx || y >= ny)
        return;
    float most = 0;
    for (int j = max(y - radius, 0); j < min(y + radius + 1, ny); j++)
        for (int i = max(x - radius, 0); i < min(x + radius + 1, nx); i++)
            most = fmaxf(most, in[j * nx + i]);
    out[y * nx + x] = most;
}

__global__ void copied_border(const float *in, float *out, int nx, int ny)
{
    int i = GLOBAL_X, y = i / nx, x = i - y * nx;
    if (y >= ny)
        return;
    if (x == 0 || y == 0 || x == nx - 1 || y == ny - 1)
        out[i] = in[i];
    else
        out[i] = (in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx]) / 4;
}

#define GHOSTED(x, y) (((y) + 1) * (nx + 2) + (x) + 1)

__global__ void ghost_cells(const float *in, float *out, int nx, int ny)
{
    int x = GLOBAL_X, y = GLOBAL_Y;
    if (x < nx && y < ny)
        out[GHOSTED(x, y)] = in[GHOSTED(x - 1, y)] + in[GHOSTED(x + 1, y)] + in[GHOSTED(x, y - 1)] +
                             in[GHOSTED(x, y + 1)];
}

__global__ void fill_ghost_columns(float *field, int nx, int ny)
{
    int y = GLOBAL_X;
    if (y < ny) {
        field[GHOSTED(-1, y)] = field[GHOSTED(nx - 1, y)];
        field[GHOSTED(nx, y)] = field[GHOSTED(0, y)];
    }
}

template <typename Index> __device__ void cross(const float *in, float *out, Index nx, Index ny)
{
    Index x = (Index)blockIdx.x * blockDim.x + threadIdx.x;
    Index y = (Index)blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= nx || y >= ny)
        return;
    Index north = y ? y - 1 : y, south = y + 1 == ny ? y : y + 1;
    out[y * nx + x] = in[north * nx + x] + in[south * nx + x] + in[y * nx + x - (x > 0)];
}

__global__ void unsigned_indices(const float *in, float *out, unsigned nx, unsigned ny)
{
    cross<unsigned>(in, out, nx, ny);
}

__global__ void size_t_indices(const float *in, float *out, size_t nx, size_t ny)
{
    cross<size_t>(in, out, nx, ny);
}

__global__ void short_indices(const float *in, float *out, int nx, int ny)
{
    cross<short>(in, out, nx, ny);
}

__global__ void mul24_indices(const float *in, float *out, int nx, int ny)
{
    int x = __mul24(blockIdx.x, blockDim.x) + threadIdx.x;
    int y = __umul24(blockIdx.y, blockDim.y) + threadIdx.y;
    if (x < nx && y + 1 < ny)
        out[__mul24(y, nx) + x] = in[__mul24(y + 1, nx) + x] - in[__mul24(y, nx) + x];
}
