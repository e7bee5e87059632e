// Reductions, scans, sorting, dense algebra and lattices.

__global__ void block_sums(const float *in, float *sums, unsigned n)
{
    __shared__ float partial[THREADS];
    unsigned t = threadIdx.x, i = blockIdx.x * blockDim.x * 2 + t;
    float sum = i < n ? in[i] : 0;
    if (i + blockDim.x < n)
        sum += in[i + blockDim.x];
    partial[t] = sum;
    __syncthreads();
    for (unsigned half = blockDim.x / 2; half > 0; half >>= 1) {
        if (t < half)
            partial[t] += partial[t + half];
        __syncthreads();
    }
    if (t == 0)
        sums[blockIdx.x] = partial[0];
}

__global__ void strided_dot(const float *a, const float *b, float *sums, int n)
{
    __shared__ float partial[THREADS];
    int i = GLOBAL_X;
    float sum = 0;
    while (i < n) {
        sum += a[i] * b[i];
        i += blockDim.x * gridDim.x;
    }
    partial[threadIdx.x] = sum;
    for (int step = 1; step < blockDim.x; step *= 2) {
        __syncthreads();
        if (threadIdx.x % (2 * step) == 0)
            partial[threadIdx.x] += partial[threadIdx.x + step];
    }
    if (!threadIdx.x)
        sums[blockIdx.x] = partial[0];
}

// The tree is in the array itself.
__global__ void sums_in_place(float *data, float *sums)
{
    float *own = data + blockIdx.x * blockDim.x;
    for (int half = blockDim.x / 2; half > 0; half >>= 1) {
        if (threadIdx.x < half)
            own[threadIdx.x] += own[threadIdx.x + half];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        sums[blockIdx.x] = own[0];
}

__global__ void scan_blocks(const float *in, float *out, float *totals, int n)
{
    __shared__ float line[2][THREADS];
    int t = threadIdx.x, i = GLOBAL_X, side = 0;
    line[0][t] = i < n ? in[i] : 0;
    __syncthreads();
    for (int step = 1; step < THREADS; step <<= 1, side ^= 1) {
        line[side ^ 1][t] = line[side][t] + (t >= step ? line[side][t - step] : 0);
        __syncthreads();
    }
    if (i < n)
        out[i] = line[side][t];
    if (t == THREADS - 1)
        totals[blockIdx.x] = line[side][t];
}

__global__ void scan_add_totals(float *data, const float *totals, int n)
{
    int i = GLOBAL_X;
    if (blockIdx.x > 0 && i < n)
        data[i] += totals[blockIdx.x - 1];
}

__device__ void order_pair(float &a, float &b, bool rising)
{
    if ((a > b) == rising) {
        float kept = a;
        a = b;
        b = kept;
    }
}

// A thread for each pair.
__global__ void bitonic_pairs(float *keys, unsigned size, unsigned stride)
{
    unsigned pair = GLOBAL_X, at = 2 * pair - (pair & (stride - 1));
    float low = keys[at], high = keys[at + stride];
    order_pair(low, high, (pair & size / 2) == 0);
    keys[at] = low;
    keys[at + stride] = high;
}

// A thread for each key.
__global__ void bitonic_xor(float *keys, unsigned size, unsigned stride)
{
    unsigned i = GLOBAL_X, partner = i ^ stride;
    if (partner > i)
        order_pair(keys[i], keys[partner], (i & size) == 0);
}

__global__ void nbody(const float4 *bodies, float4 *forces, int n)
{
    __shared__ float4 others[32];
    int i = GLOBAL_X;
    float4 own = bodies[min(i, n - 1)], force = {};
    for (int tile = 0; tile < gridDim.x; tile++) {
        int j = tile * blockDim.x + threadIdx.x;
        others[threadIdx.x] = j < n ? bodies[j] : float4{};
        __syncthreads();
        for (int k = 0; k < blockDim.x; k++)
            force.x += others[k].w * (others[k].x - own.x);
        __syncthreads();
    }
    if (i < n)
        forces[i] = force;
}

// 8 x 8 threads make 16 x 16 results, and load their tiles as flat lists.
__global__ void register_tiled_product(const float *a, const float *b, float *c, int m, int n,
                                       int k)
{
    __shared__ float as[TILE][8], bs[8][TILE];
    int t = threadIdx.x, top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    int row = t / 8 * 2, col = t % 8 * 2;
    float sums[2][2] = {};
    a += top * k;
    b += left;
    for (int base = 0; base < k; base += 8, a += 8, b += 8 * n) {
        for (int i = t; i < TILE * 8; i += 64) {
            as[i / 8][i % 8] = top + i / 8 < m && base + i % 8 < k ? a[i / 8 * k + i % 8] : 0;
            int y = i / TILE, x = i % TILE;
            bs[y][x] = base + y < k && left + x < n ? b[y * n + x] : 0;
        }
        __syncthreads();
        for (int p = 0; p < 8; p++)
            for (int i = 0; i < 2; i++)
                for (int j = 0; j < 2; j++)
                    sums[i][j] += as[row + i][p] * bs[p][col + j];
        __syncthreads();
    }
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++)
            if (top + row + i < m && left + col + j < n)
                c[(top + row + i) * n + left + col + j] = sums[i][j];
}

__global__ void lower_triangle(const float *matrix, const float *x, float *y, int n)
{
    int row = GLOBAL_X;
    if (row >= n)
        return;
    float sum = 0;
    for (int col = 0; col <= row; col++)
        sum += matrix[row * n + col] * x[col];
    y[row] = sum;
}

__global__ void upper_triangle(const float *x, float *distances, int n)
{
    int i = blockIdx.x;
    for (int j = i + 1 + threadIdx.x; j < n; j += blockDim.x)
        distances[i * n + j] = fabsf(x[i] - x[j]);
}

// One step of Gaussian elimination, in place.
__global__ void eliminate(float *matrix, int n, int pivot)
{
    int col = GLOBAL_X + pivot + 1, row = GLOBAL_Y + pivot + 1;
    if (row < n && col < n)
        matrix[row * n + col] -= matrix[row * n + pivot] * matrix[pivot * n + col];
}

// Nine planes of populations. This one pulls, with its directions in local arrays.
__global__ void lbm_pull(const float *in, float *out, int nx, int ny)
{
    const int dx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
    const int dy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    int x = GLOBAL_X, y = GLOBAL_Y;
    if (x >= nx || y >= ny)
        return;
    float f[9], density = 0;
    for (int q = 0; q < 9; q++) {
        f[q] = in[(q * ny + (y - dy[q] + ny) % ny) * nx + (x - dx[q] + nx) % nx];
        density += f[q];
    }
    for (int q = 0; q < 9; q++)
        out[(q * ny + y) * nx + x] = 0.5f * f[q] + density / 18;
}

__constant__ int lattice_x[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
__constant__ int lattice_y[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};

__global__ void lbm_push(const float *in, float *out, int nx, int ny)
{
    int x = GLOBAL_X, y = GLOBAL_Y, cells = nx * ny;
    if (x >= nx || y >= ny)
        return;
#pragma unroll 1
    for (int q = 0; q < 9; q++) {
        int to_x = x + lattice_x[q], to_y = y + lattice_y[q];
        if (to_x >= 0 && to_x < nx && to_y >= 0 && to_y < ny)
            out[q * cells + to_y * nx + to_x] = in[q * cells + y * nx + x];
    }
}

// Full weighting onto a grid of half the size.
__global__ void restrict_grid(const float *fine, float *coarse, int nx, int ny)
{
    int x = GLOBAL_X, y = GLOBAL_Y, row = 2 * nx - 1;
    if (x < 1 || y < 1 || x > nx - 2 || y > ny - 2)
        return;
    float sum = 0;
    for (int j = -1; j <= 1; j++)
        for (int i = -1; i <= 1; i++)
            sum += fine[(2 * y + j) * row + 2 * x + i] * (2 - abs(i)) * (2 - abs(j));
    coarse[y * nx + x] = sum / 16;
}

__global__ void downsample(const float *in, float *out, int nx, int ny)
{
    int x = GLOBAL_X, y = GLOBAL_Y;
    if (x >= nx || y >= ny)
        return;
    const float *top = in + 2 * y * 2 * nx, *bottom = in + (2 * y + 1) * 2 * nx;
    out[y * nx + x] = (top[2 * x] + top[2 * x + 1] + bottom[2 * x] + bottom[2 * x + 1]) / 4;
}

__global__ void upsample(const float *in, float *out, int nx, int ny)
{
    int x = GLOBAL_X, y = GLOBAL_Y, row = nx / 2 + 1;
    if (x < nx && y < ny)
        out[y * nx + x] = in[(y >> 1) * row + (x >> 1)] + in[(y + 1) / 2 * row + (x + 1) / 2];
}
