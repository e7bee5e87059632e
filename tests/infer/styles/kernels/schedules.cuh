// Ways to share cells among threads and blocks.

__device__ void blend(const float *in, float *out, int x, int y, int nx, int ny)
{
    if (x < nx && y > 0 && y < ny - 1)
        out[y * nx + x] = (in[(y - 1) * nx + x] + in[y * nx + x] + in[(y + 1) * nx + x]) / 3;
}

__global__ void grid_stride_2d(const float *in, float *out, int nx, int ny)
{
    for (int y = GLOBAL_Y; y < ny; y += gridDim.y * blockDim.y)
        for (int x = GLOBAL_X; x < nx; x += gridDim.x * blockDim.x)
            blend(in, out, x, y, nx, ny);
}

__global__ void grid_stride_flat(const float *in, float *out, int nx, int ny)
{
    for (size_t i = GLOBAL_X; i < (size_t)nx * ny; i += (size_t)gridDim.x * blockDim.x)
        blend(in, out, i % nx, i / nx, nx, ny);
}

__global__ void thread_chunks(const float *in, float *out, int n)
{
    int threads = gridDim.x * blockDim.x, chunk = (n + threads - 1) / threads;
    int begin = GLOBAL_X * chunk, end = min(begin + chunk, n);
    for (int i = begin; i < end; i++)
        out[i] = 2 * in[i];
}

__global__ void block_shares(const float *in, float *out, int n)
{
    int begin = (long long)n * blockIdx.x / gridDim.x;
    int end = (long long)n * (blockIdx.x + 1) / gridDim.x;
    for (int i = begin + threadIdx.x; i < end; i += blockDim.x)
        out[i] = 2 * in[i];
}

__global__ void warp_per_row(const float *matrix, const float *x, float *y, int cols, int rows)
{
    int row = GLOBAL_X / warpSize, lane = threadIdx.x & 31;
    if (row >= rows)
        return;
    float sum = 0;
    for (int col = lane; col < cols; col += warpSize)
        sum += matrix[row * cols + col] * x[col];
    for (int step = 16; step; step >>= 1)
        sum += __shfl_xor_sync(~0u, sum, step);
    if (lane == 0)
        y[row] = sum;
}

__global__ void thread_per_column(const float *in, float *out, int nx, int ny)
{
    int x = GLOBAL_X;
    if (x >= nx)
        return;
    float sum = 0;
    for (int y = ny - 1; y >= 0; y--)
        out[y * nx + x] = sum += in[y * nx + x];
}

__global__ void linearised_blocks(const float *in, float *out, int n)
{
    int block = blockIdx.y * gridDim.x + blockIdx.x;
    int i = block * (blockDim.x * blockDim.y) + threadIdx.y * blockDim.x + threadIdx.x;
    if (i > 0 && i < n)
        out[i] = in[i] - in[i - 1];
}

__global__ void divided_blocks(const float *in, float *out, int nx, int ny)
{
    int across = (nx + TILE - 1) / TILE;
    blend(in, out, blockIdx.x % across * TILE + threadIdx.x,
          blockIdx.x / across * TILE + threadIdx.y, nx, ny);
}

// The grid's y axis holds both y and z.
__global__ void folded_z(const float *in, float *out, int nx, int ny, int nz, int blocks_y)
{
    int z = blockIdx.y / blocks_y, y = (blockIdx.y - z * blocks_y) * blockDim.y + threadIdx.y;
    int x = GLOBAL_X, i = (z * ny + y) * nx + x;
    if (x < nx && y < ny && z + 1 < nz)
        out[i] = in[i + nx * ny] - in[i];
}

// Blocks go down a group of four rows of tiles before they move right, to stay in the cache.
__global__ void swizzled_blocks(const float *in, float *out, int nx, int ny)
{
    int per_group = 4 * ((nx + TILE - 1) / TILE), within = blockIdx.x % per_group;
    int tile_y = blockIdx.x / per_group * 4 + within % 4, tile_x = within / 4;
    blend(in, out, tile_x * TILE + threadIdx.x, tile_y * TILE + threadIdx.y, nx, ny);
}

__global__ void diagonal_blocks(const float *in, float *out, int nx, int ny)
{
    int tile_x = (blockIdx.x + blockIdx.y) % gridDim.x;
    blend(in, out, tile_x * TILE + threadIdx.x, GLOBAL_Y, nx, ny);
}

__global__ void reversed_blocks(const float *in, float *out, int n)
{
    int i = (gridDim.x - 1 - blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < n)
        out[n - 1 - i] = in[i];
}

// Only the cells of one colour have threads.
__global__ void red_cells(const float *in, float *out, int nx, int ny)
{
    int y = GLOBAL_Y, x = 2 * GLOBAL_X + (y & 1);
    if (x < nx && y < ny)
        out[y * nx + x] = 2 * in[y * nx + x];
}

__global__ void pointer_walk(const float *in, float *out, int nx, int ny)
{
    int y = GLOBAL_X;
    if (y >= ny)
        return;
    float *to = out + y * nx, sum = 0;
    for (const float *from = in + y * nx, *end = from + nx; from != end;)
        *to++ = sum += *from++;
}

__global__ void countdown(const float *in, float *out, int nx, int rows_each)
{
    if (GLOBAL_X >= nx)
        return;
    in += blockIdx.y * rows_each * nx + GLOBAL_X;
    out += blockIdx.y * rows_each * nx + GLOBAL_X;
    do {
        *out = *in + in[nx];
        in += nx;
        out += nx;
    } while (--rows_each);
}

// The loop's length depends on the data, but no address does.
__global__ void until_converged(const float *in, float *out, int n)
{
    int i = GLOBAL_X;
    if (i >= n)
        return;
    float value = in[i];
    int rounds = 0;
    while (value < 4 && rounds < 20) {
        value = value * value + 0.5f;
        rounds++;
    }
    if (rounds > 2)
        out[i] = value;
}
