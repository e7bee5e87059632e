// Stencils that go through shared memory or registers.

enum class Flag {
    Reset,
    Accumulated,
    BeforeBreak
};

// Several time steps in overlapping tiles. What is still valid after the last step is stored.
template <Flag KIND>
__device__ void pyramid(const float *power, const float *in, float *out, int cols, int rows,
                        int steps)
{
    __shared__ float now[TILE][TILE], next[TILE][TILE], heat[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int core = TILE - 2 * steps;
    int left = core * blockIdx.x - steps, top = core * blockIdx.y - steps;
    int right = left + TILE - 1, bottom = top + TILE - 1;
    int x = left + tx, y = top + ty, index = cols * y + x;
    if (WITHIN(y, 0, rows - 1) && WITHIN(x, 0, cols - 1)) {
        now[ty][tx] = in[index];
        heat[ty][tx] = power[index];
    }
    __syncthreads();

    int low_x = left < 0 ? -left : 0, low_y = top < 0 ? -top : 0;
    int high_x = right > cols - 1 ? TILE - 1 - (right - cols + 1) : TILE - 1;
    int high_y = bottom > rows - 1 ? TILE - 1 - (bottom - rows + 1) : TILE - 1;
    int north = max(ty - 1, low_y), south = min(ty + 1, high_y);
    int west = max(tx - 1, low_x), east = min(tx + 1, high_x);
    bool computed = KIND == Flag::Accumulated;
    for (int i = 0; i < steps; i++) {
        bool valid = WITHIN(tx, i + 1, TILE - i - 2) && WITHIN(ty, i + 1, TILE - i - 2) &&
                     WITHIN(tx, low_x, high_x) && WITHIN(ty, low_y, high_y);
        if (KIND == Flag::Accumulated)
            computed &= valid;
        else
            computed = false;
        if (valid) {
            if (KIND != Flag::Accumulated)
                computed = true;
            float around = now[north][tx] + now[south][tx] + now[ty][west] + now[ty][east];
            next[ty][tx] = 0.5f * now[ty][tx] + 0.1f * (around + heat[ty][tx]);
        }
        __syncthreads();
        if (KIND == Flag::BeforeBreak && i == steps - 1)
            break;
        if (computed)
            now[ty][tx] = next[ty][tx];
        __syncthreads();
    }
    if (computed)
        out[index] = next[ty][tx];
}

__global__ void hotspot(const float *power, const float *in, float *out, int cols, int rows,
                        int steps)
{
    pyramid<Flag::Reset>(power, in, out, cols, rows, steps);
}

__global__ void hotspot_accumulated(const float *power, const float *in, float *out, int cols,
                                    int rows, int steps)
{
    pyramid<Flag::Accumulated>(power, in, out, cols, rows, steps);
}

__global__ void hotspot_break(const float *power, const float *in, float *out, int cols, int rows,
                              int steps)
{
    pyramid<Flag::BeforeBreak>(power, in, out, cols, rows, steps);
}

// The cheapest path down a wall, several rows at a time.
__global__ void pathfinder(int steps, const float *wall, const float *in, float *out, int cols,
                           int first_row)
{
    __shared__ float before[THREADS], after[THREADS];
    int tx = threadIdx.x;
    int left = (THREADS - 2 * steps) * blockIdx.x - steps, right = left + THREADS - 1;
    int x = left + tx;
    int low = left < 0 ? -left : 0;
    int high = right > cols - 1 ? THREADS - 1 - (right - cols + 1) : THREADS - 1;
    int west = tx - 1 < low ? low : tx - 1, east = tx + 1 > high ? high : tx + 1;
    bool inside = WITHIN(tx, low, high);
    if (WITHIN(x, 0, cols - 1))
        before[tx] = in[x];
    __syncthreads();
    bool computed = false;
    for (int i = 0; i < steps; i++) {
        computed = false;
        if (WITHIN(tx, i + 1, THREADS - i - 2) && inside) {
            computed = true;
            float best = fminf(before[tx], fminf(before[west], before[east]));
            after[tx] = best + wall[cols * (first_row + i) + x];
        }
        __syncthreads();
        if (i == steps - 1)
            break;
        if (computed)
            before[tx] = after[tx];
        __syncthreads();
    }
    if (computed)
        out[x] = after[tx];
}

// The blocks at the edges are told apart by their index. The grid covers the image exactly.
__global__ void srad_tiles(const float *image, float *gradient, int cols)
{
    __shared__ float north[TILE], south[TILE], west[TILE], east[TILE];
    int bx = blockIdx.x, by = blockIdx.y, tx = threadIdx.x, ty = threadIdx.y;
    int corner = cols * TILE * by + TILE * bx;
    if (ty == 0) {
        north[tx] = by == 0 ? image[TILE * bx + tx] : image[corner + tx - cols];
        south[tx] = by == gridDim.y - 1 ? image[corner + cols * (TILE - 1) + tx]
                                        : image[corner + cols * TILE + tx];
    }
    if (tx == 0) {
        west[ty] = image[corner + cols * ty - (bx == 0 ? 0 : 1)];
        east[ty] = image[corner + cols * ty + (bx == gridDim.x - 1 ? TILE - 1 : TILE)];
    }
    __syncthreads();
    int index = corner + cols * ty + tx;
    gradient[index] = north[tx] + south[tx] + west[ty] + east[ty] - 4 * image[index];
}

// Column-major, with the neighbouring rows and columns looked up in tables.
__global__ void srad_tables(long cells, int rows, const int *above, const int *beside,
                            const float *image, float *gradient)
{
    int cell = blockIdx.x * THREADS + threadIdx.x;
    int row = (cell + 1) % rows - 1, col = (cell + 1) / rows;
    if ((cell + 1) % rows == 0) {
        row = rows - 1;
        col--;
    }
    if (cell < cells)
        gradient[cell] = image[above[row] + rows * col] + image[row + rows * beside[col]];
}

constexpr int TAPS_RADIUS = 4;
__constant__ float taps[2 * TAPS_RADIUS + 1];

// Each thread makes four results, and the pointers are moved to the thread's place first.
__global__ void convolve_rows(float *out, const float *in, int width, int height, int pitch)
{
    __shared__ float line[4][6 * TILE];
    const int x = (blockIdx.x * 4 - 1) * TILE + threadIdx.x;
    const int y = blockIdx.y * 4 + threadIdx.y;
    in += y * pitch + x;
    out += y * pitch + x;
#pragma unroll
    for (int i = 0; i < 6; i++)
        line[threadIdx.y][threadIdx.x + i * TILE] =
            y < height && x >= -i * TILE && width - x > i * TILE ? in[i * TILE] : 0;
    __syncthreads();
#pragma unroll
    for (int i = 1; i < 5; i++) {
        float sum = 0;
        for (int j = -TAPS_RADIUS; j <= TAPS_RADIUS; j++)
            sum += taps[TAPS_RADIUS - j] * line[threadIdx.y][threadIdx.x + i * TILE + j];
        if (y < height && x + i * TILE < width)
            out[i * TILE] = sum;
    }
}

__global__ void convolve_columns(float *out, const float *in, int width, int height, int pitch)
{
    __shared__ float column[TILE][6 * 4 + 1];
    const int x = blockIdx.x * TILE + threadIdx.x;
    const int y = (blockIdx.y * 4 - 1) * 4 + threadIdx.y;
    in += y * pitch + x;
    out += y * pitch + x;
#pragma unroll
    for (int i = 0; i < 6; i++)
        column[threadIdx.x][threadIdx.y + i * 4] =
            x < width && y >= -i * 4 && height - y > i * 4 ? in[i * 4 * pitch] : 0;
    __syncthreads();
#pragma unroll
    for (int i = 1; i < 5; i++) {
        float sum = 0;
        for (int j = -TAPS_RADIUS; j <= TAPS_RADIUS; j++)
            sum += taps[TAPS_RADIUS - j] * column[threadIdx.x][threadIdx.y + i * 4 + j];
        if (x < width && y + i * 4 < height)
            out[i * 4 * pitch] = sum;
    }
}

// Marches along z through a volume that is padded by 2, with flags for what a thread may touch.
__global__ void fdtd(float *out, const float *in, int nx, int ny, int nz)
{
    constexpr int PAD = 2;
    __shared__ float plane[4 + 2 * PAD][TILE + 2 * PAD];
    const int x = GLOBAL_X, y = GLOBAL_Y, tx = threadIdx.x + PAD, ty = threadIdx.y + PAD;
    const int row = nx + 2 * PAD, slice = row * (ny + 2 * PAD);
    bool may_read = true, may_write = true;
    if (x >= nx + PAD || y >= ny + PAD)
        may_read = false;
    if (x >= nx || y >= ny)
        may_write = false;
    int from = (y + PAD) * row + x + PAD, to = from + (PAD - 1) * slice;
    float window[2 * PAD + 1] = {};
    for (int i = 1; i <= 2 * PAD; i++, from += slice)
        if (may_read)
            window[i] = in[from];
#pragma unroll 3
    for (int z = 0; z < nz; z++) {
        for (int i = 0; i < 2 * PAD; i++)
            window[i] = window[i + 1];
        if (may_read)
            window[2 * PAD] = in[from];
        from += slice;
        to += slice;
        __syncthreads();
        if (threadIdx.y < PAD && may_read) {
            plane[threadIdx.y][tx] = in[to - PAD * row];
            if (y + blockDim.y < ny + PAD)
                plane[ty + blockDim.y][tx] = in[to + blockDim.y * row];
        }
        if (threadIdx.x < PAD && may_read) {
            plane[ty][threadIdx.x] = in[to - PAD];
            if (x + blockDim.x < nx + PAD)
                plane[ty][tx + blockDim.x] = in[to + blockDim.x];
        }
        plane[ty][tx] = window[PAD];
        __syncthreads();
        float sum = window[PAD];
        for (int i = 1; i <= PAD; i++)
            sum += window[PAD - i] + window[PAD + i] + plane[ty - i][tx] + plane[ty + i][tx] +
                   plane[ty][tx - i] + plane[ty][tx + i];
        if (may_write)
            out[to] = sum / 13;
    }
}

// All threads load the tile and its halo together, as one flat list.
__global__ void flat_tile_load(const float *in, float *out, int nx, int ny)
{
    constexpr int SIDE = TILE + 2;
    __shared__ float tile[SIDE * SIDE];
    for (int i = threadIdx.y * TILE + threadIdx.x; i < SIDE * SIDE; i += TILE * TILE) {
        int x = blockIdx.x * TILE + i % SIDE - 1, y = blockIdx.y * TILE + i / SIDE - 1;
        tile[i] = (unsigned)x < nx && (unsigned)y < ny ? in[y * nx + x] : 0;
    }
    __syncthreads();
    int x = GLOBAL_X, y = GLOBAL_Y, at = (threadIdx.y + 1) * SIDE + threadIdx.x + 1;
    if (x < nx && y < ny)
        out[y * nx + x] = tile[at - 1] + tile[at + 1] + tile[at - SIDE] + tile[at + SIDE];
}
