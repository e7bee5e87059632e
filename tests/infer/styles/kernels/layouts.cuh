// Ways to lay out an array, and to say how large it is.

__global__ void pitched_rows(const float *in, float *out, size_t pitch, int nx, int ny)
{
    int x = GLOBAL_X, y = GLOBAL_Y;
    if (x >= nx || y < 1 || y >= ny - 1)
        return;
    const char *row = (const char *)in + y * pitch;
    out[y * (pitch / sizeof(float)) + x] =
        ((const float *)(row - pitch))[x] + ((const float *)(row + pitch))[x];
}

// Indices count from 1.
__global__ void column_major(const float *in, float *out, int rows, int cols, int leading)
{
    auto at = [=](int i, int j) { return (j - 1) * leading + i - 1; };
    int i = GLOBAL_Y + 1, j = GLOBAL_X + 1;
    if (i > 1 && i < rows && j > 1 && j < cols)
        out[at(i, j)] = in[at(i - 1, j)] + in[at(i + 1, j)] + in[at(i, j - 1)] + in[at(i, j + 1)];
}

__global__ void rgb_blur(const unsigned char *in, unsigned char *out, int nx, int ny, int channels)
{
    int x = GLOBAL_X, y = GLOBAL_Y;
    if (x >= nx || y >= ny)
        return;
    for (int c = 0; c < channels; c++)
        out[(y * nx + x) * channels + c] = (in[(max(y - 1, 0) * nx + x) * channels + c] +
                                            in[(min(y + 1, ny - 1) * nx + x) * channels + c]) /
                                           2;
}

__global__ void rgb_to_planes(const uchar3 *in, unsigned char *planes, int n)
{
    int i = GLOBAL_X;
    if (i >= n)
        return;
    uchar3 pixel = in[i];
    planes[i] = pixel.x;
    planes[n + i] = pixel.y;
    planes[2 * n + i] = pixel.z;
}

struct Particle {
    float position[3], velocity[3], mass;
};

__global__ void array_of_structs(Particle *particles, int n, float dt)
{
    int i = GLOBAL_X;
    if (i >= n)
        return;
    Particle p = particles[i];
    for (int axis = 0; axis < 3; axis++)
        p.position[axis] += dt * p.velocity[axis];
    particles[i] = p;
}

__global__ void float4_with_tail(const float *in, float *out, int n)
{
    int i = 4 * GLOBAL_X;
    if (i + 3 < n)
        *(float4 *)(out + i) = *(const float4 *)(in + i);
    else
        for (; i < n; i++)
            out[i] = in[i];
}

__constant__ int fixed_nx, fixed_ny;

__global__ void constant_sizes(const float *in, float *out)
{
    int x = GLOBAL_X, y = GLOBAL_Y, i = y * fixed_nx + x;
    if (x < fixed_nx && y > 0 && y < fixed_ny - 1)
        out[i] = in[i - fixed_nx] + in[i + fixed_nx];
}

struct Domain {
    int size[2];
    int reach;
};
__constant__ Domain domain;

__global__ void constant_struct(const float *in, float *out)
{
    int i = GLOBAL_X, y = i / domain.size[0];
    if (y >= domain.reach && y < domain.size[1] - domain.reach)
        out[i] = in[i - domain.reach * domain.size[0]] + in[i + domain.reach * domain.size[0]];
}

// Sizes that the compiler knows, so that it divides by multiplying.
__global__ void literal_sizes(const float *in, float *out, int nz)
{
    constexpr int NX = 21, NY = 7;
    int i = GLOBAL_X, x = i % NX, y = i / NX % NY, z = i / (NX * NY);
    if (z < nz)
        out[(z * NY + y) * NX + x] = in[(max(z - 1, 0) * NY + y) * NX + x] + in[i];
}

// Each z is an image of its own.
__global__ void batched(const float *in, float *out, int nx, int ny)
{
    int x = GLOBAL_X, y = GLOBAL_Y;
    size_t image = (size_t)blockIdx.z * nx * ny;
    if (x < nx && y < ny)
        out[image + y * nx + x] = in[image + (ny - 1 - y) * nx + x];
}

// Given the two halves of one array, or pointers into the middle of arrays.
__global__ void differences(const float *in, float *out, int n)
{
    int i = GLOBAL_X;
    if (i < n)
        out[i] = in[i + 1] - in[i - 1];
}
