// Indices that take more than affine reasoning: rings, nested tiles, bit tricks and tables.

// Nineteen directions from a constant table, periodic on all three axes.
__constant__ signed char velocities[19][3] = {
    {0, 0, 0},  {1, 0, 0},   {-1, 0, 0},  {0, 1, 0},  {0, -1, 0}, {0, 0, 1},   {0, 0, -1},
    {1, 1, 0},  {-1, -1, 0}, {1, -1, 0},  {-1, 1, 0}, {1, 0, 1},  {-1, 0, -1}, {1, 0, -1},
    {-1, 0, 1}, {0, 1, 1},   {0, -1, -1}, {0, 1, -1}, {0, -1, 1}};

__global__ void lbm_3d(const float *in, float *out, int nx, int ny, int nz)
{
    int i = GLOBAL_X, cells = nx * ny * nz;
    if (i >= cells)
        return;
    int x = i % nx, y = i / nx % ny, z = i / nx / ny;
    for (int q = 0; q < 19; q++) {
        int to_x = (x + velocities[q][0] + nx) % nx, to_y = (y + velocities[q][1] + ny) % ny;
        int to_z = (z + velocities[q][2] + nz) % nz;
        out[q * cells + (to_z * ny + to_y) * nx + to_x] = in[q * cells + i];
    }
}

__global__ void periodic_27(const float *in, float *out, int nx, int ny, int nz)
{
    int x = GLOBAL_X, y = GLOBAL_Y, z = GLOBAL_Z;
    if (x >= nx || y >= ny || z >= nz)
        return;
    auto wrap = [](int i, int n) { return i < 0 ? i + n : i >= n ? i - n : i; };
    float sum = 0;
    for (int k = 0; k < 27; k++)
        sum += in[(wrap(z + k / 9 - 1, nz) * ny + wrap(y + k / 3 % 3 - 1, ny)) * nx +
                  wrap(x + k % 3 - 1, nx)];
    out[(z * ny + y) * nx + x] = sum;
}

__global__ void wrapped_by_loops(const float *in, float *out, int n, int radius)
{
    int i = GLOBAL_X;
    if (i >= n)
        return;
    float sum = 0;
    for (int k = -radius; k <= radius; k++) {
        int j = i + k;
        while (j < 0)
            j += n;
        while (j >= n)
            j -= n;
        sum += in[j];
    }
    out[i] = sum;
}

__global__ void wide_clamped_filter(const float *in, float *out, int nx, int ny, int radius)
{
    int x = GLOBAL_X, y = GLOBAL_Y;
    if (x >= nx || y >= ny)
        return;
    float sum = 0;
    for (int j = -radius; j <= radius; j++)
        for (int i = -radius; i <= radius; i++)
            sum += in[min(max(y + j, 0), ny - 1) * nx + min(max(x + i, 0), nx - 1)];
    out[y * nx + x] = sum;
}

// Three offsets that follow each other up a column, and stop at its ends.
__global__ void trailing_offsets(const float *in, float *out, int nx, int ny, int nz)
{
    int x = GLOBAL_X, y = GLOBAL_Y, slice = nx * ny;
    if (x >= nx || y >= ny)
        return;
    int here = y * nx + x, below = here, north = y == 0 ? here : here - nx;
    for (int z = 0; z < nz; z++) {
        int above = z == nz - 1 ? here : here + slice;
        out[here] = in[below] + in[above] + in[north];
        below = here;
        here += slice;
        north += slice;
    }
}

__global__ void z_chunks(const float *in, float *out, int nx, int ny, int nz)
{
    int x = GLOBAL_X, y = GLOBAL_Y, chunk = (nz + gridDim.z - 1) / gridDim.z;
    int first = max(1, (int)blockIdx.z * chunk), end = min(nz - 1, (int)(blockIdx.z + 1) * chunk);
    if (x < nx && y < ny)
        for (int z = first; z < end; z++)
            out[(z * ny + y) * nx + x] =
                in[((z - 1) * ny + y) * nx + x] + in[((z + 1) * ny + y) * nx + x];
}

// One anti-diagonal of tiles, as in sequence alignment.
__global__ void wavefront(float *scores, int cols, int diagonal)
{
    int corner = (diagonal - blockIdx.x) * 8 * cols + blockIdx.x * 8, t = threadIdx.x;
    float edge = scores[corner + t + 1] + scores[corner + (t + 1) * cols];
    for (int row = 1; row <= 8; row++)
        scores[corner + row * cols + t + 1] = edge + row;
}

// A step of the Stockham transform.
__global__ void butterflies(const float2 *in, float2 *out, int half, int span)
{
    int i = GLOBAL_X, k = i & (span - 1), j = ((i - k) << 1) + k;
    float2 a = in[i], b = in[i + half];
    out[j] = make_float2(a.x + b.x, a.y + b.y);
    out[j + span] = make_float2(a.x - b.x, a.y - b.y);
}

__global__ void tree_level(float *data, int n, int stride)
{
    int i = (GLOBAL_X + 1) * 2 * stride - 1;
    if (i < n)
        data[i] += data[i - stride];
}

__global__ void swap_ends(float *data, int n)
{
    int i = GLOBAL_X;
    if (i < n / 2) {
        float kept = data[i];
        data[i] = data[n - 1 - i];
        data[n - 1 - i] = kept;
    }
}

__global__ void rolled(const float *in, float *out, int nx, int ny)
{
    int x = GLOBAL_X, y = GLOBAL_Y;
    if (x < nx && y < ny)
        out[(y + ny / 2) % ny * nx + (x + nx / 2) % nx] = in[y * nx + x];
}

__global__ void resized(const float *in, float *out, int nx, int ny, int from_x, int from_y)
{
    int x = GLOBAL_X, y = GLOBAL_Y;
    if (x < nx && y < ny)
        out[y * nx + x] = in[y * from_y / ny * from_x + x * from_x / nx];
}

// Channels, rows and columns from one index, in a grid-stride loop.
__global__ void max_pool(const float *in, float *out, int count, int nx, int ny)
{
    int out_x = (nx + 1) / 2, out_y = (ny + 1) / 2;
    for (int i = GLOBAL_X; i < count; i += gridDim.x * blockDim.x) {
        int x = i % out_x * 2 - 1, y = i / out_x % out_y * 2 - 1, channel = i / out_x / out_y;
        const float *image = in + channel * nx * ny;
        float most = 0;
        for (int v = max(y, 0); v < min(y + 3, ny); v++)
            for (int u = max(x, 0); u < min(x + 3, nx); u++)
                most = fmaxf(most, image[v * nx + u]);
        out[i] = most;
    }
}

__global__ void packed_triangle(const float *x, float *packed, int n)
{
    int row = blockIdx.x;
    for (int col = threadIdx.x; col <= row; col += blockDim.x)
        packed[row * (row + 1) / 2 + col] = x[row] * x[col];
}

// Cells are stored in 8 x 8 bricks.
__global__ void bricks(const float *in, float *out, int nx, int ny)
{
    auto at = [=](int x, int y) {
        return ((y >> 3) * (nx >> 3) + (x >> 3)) * 64 + (y & 7) * 8 + (x & 7);
    };
    int x = GLOBAL_X, y = GLOBAL_Y;
    if (x < nx && y + 1 < ny)
        out[at(x, y)] = in[at(x, y + 1)] - in[at(x, y)];
}

__global__ void ballot_words(const float *in, unsigned *words, int n)
{
    int i = GLOBAL_X;
    unsigned lane, word = __ballot_sync(~0u, i < n && in[i] > 0.5f);
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    if (lane == 0 && i < n)
        words[i >> 5] = word;
}

// The first lane's row number, so that the compiler knows that the warp agrees on it.
__global__ void broadcast_row(const float *in, float *out, int nx, int ny)
{
    int row = blockIdx.x * 4 + __shfl_sync(~0u, threadIdx.x / 32, 0);
    if (row < ny)
        for (int x = threadIdx.x % 32; x < nx; x += 32)
            out[row * nx + x] = 2 * in[row * nx + x];
}

__global__ void shared_origin(const float *in, float *out, int n)
{
    __shared__ int origin;
    if (threadIdx.x == 0)
        origin = blockIdx.x * blockDim.x;
    __syncthreads();
    int i = origin + threadIdx.x;
    if (i < n)
        out[i] = 2 * in[i];
}

// Where it writes within its own row depends on the data.
__global__ void row_histograms(const unsigned char *in, int *counts, int nx, int ny)
{
    int y = GLOBAL_X;
    if (y < ny)
        for (int x = 0; x < nx; x++)
            counts[y * 16 + in[y * nx + x] / 16]++;
}

// It looks back by a distance that is a float, but clamped.
__global__ void clamped_advection(const float *in, const float *speed, float *out, int n)
{
    int i = GLOBAL_X;
    if (i < n)
        out[i] = in[max(i - min(max((int)(4 * speed[i]), 0), 3), 0)];
}

__global__ void sorted_rows(float *data, int nx, int ny)
{
    if (GLOBAL_X >= ny)
        return;
    float *row = data + GLOBAL_X * nx;
    for (int i = 1; i < nx; i++) {
        float value = row[i];
        int j = i;
        for (; j > 0 && row[j - 1] > value; j--)
            row[j] = row[j - 1];
        row[j] = value;
    }
}

__global__ void walls(float *field, int nx, int ny)
{
    int x = GLOBAL_X, y = GLOBAL_Y;
    if (x < nx && y < ny && (x == 0 || y == 0 || x == nx - 1 || y == ny - 1))
        field[y * nx + x] = 0;
}

__global__ void disc(const float *in, float *out, int nx, int ny, int radius)
{
    int x = GLOBAL_X, y = GLOBAL_Y;
    if (x < radius || y < radius || x >= nx - radius || y >= ny - radius)
        return;
    float sum = 0;
    for (int j = -radius; j <= radius; j++)
        for (int i = -radius; i <= radius; i++)
            if (i * i + j * j <= radius * radius)
                sum += in[(y + j) * nx + x + i];
    out[y * nx + x] = sum;
}
