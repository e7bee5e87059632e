// Accesses behind C++ types, and kernels whose arguments choose what they do.

template <typename T> struct Grid {
    T *cells;
    int nx, ny;

    __device__ bool holds(int x, int y) const
    {
        return x >= 0 && y >= 0 && x < nx && y < ny;
    }
    __device__ T &operator()(int x, int y) const
    {
        return cells[(size_t)y * nx + x];
    }
};

__global__ void accessors(Grid<const float> in, Grid<float> out)
{
    int2 p = make_int2(GLOBAL_X, GLOBAL_Y);
    auto or_zero = [&](int dx, int dy) {
        return in.holds(p.x + dx, p.y + dy) ? in(p.x + dx, p.y + dy) : 0;
    };
    if (out.holds(p.x, p.y))
        out(p.x, p.y) = or_zero(-1, 0) + or_zero(1, 0) + or_zero(0, -1) + or_zero(0, 1);
}

// Sizes and strides in arrays, as tensor libraries keep them.
struct Tensor {
    float *data;
    long long size[3], stride[3];
};

__global__ void tensors(Tensor in, Tensor out)
{
    long long rest = GLOBAL_X, from = 0, to = 0;
    if (rest >= out.size[0] * out.size[1] * out.size[2])
        return;
    for (int axis = 2; axis >= 0; axis--) {
        long long at = rest % out.size[axis];
        rest /= out.size[axis];
        from += at * in.stride[axis];
        to += at * out.stride[axis];
    }
    out.data[to] = in.data[from];
}

template <int ITEMS, typename Body> __device__ void for_each(long long count, Body body)
{
    long long base = (long long)blockIdx.x * (THREADS * ITEMS), left = count - base;
    int in_tile = left < THREADS * ITEMS ? (int)left : THREADS * ITEMS;
    if (in_tile == THREADS * ITEMS) {
#pragma unroll
        for (int item = 0; item < ITEMS; item++)
            body(base + item * THREADS + threadIdx.x);
    } else {
#pragma unroll
        for (int item = 0; item < ITEMS; item++)
            if (item * THREADS + threadIdx.x < in_tile)
                body(base + item * THREADS + threadIdx.x);
    }
}

struct Doubling {
    const float *in;
    float *out;

    __device__ void operator()(long long i) const
    {
        out[i] = 2 * in[i];
    }
};

__global__ void striped_items(Doubling body, long long count)
{
    for_each<4>(count, body);
}

__global__ void blocked_items(const float *in, float *out, int n)
{
    int base = blockIdx.x * THREADS * 3, valid = min(n - base, THREADS * 3);
    float items[3];
    for (int item = 0; item < 3; item++)
        if (threadIdx.x * 3 + item < valid)
            items[item] = (in + base)[threadIdx.x * 3 + item];
    for (int item = 0; item < 3; item++)
        if (threadIdx.x * 3 + item < valid)
            (out + base)[threadIdx.x * 3 + item] = 2 * items[item];
}

struct StridedRange {
    struct Iterator {
        int at, step;

        __device__ int operator*() const
        {
            return at;
        }
        __device__ void operator++()
        {
            at += step;
        }
        __device__ bool operator!=(const Iterator &end) const
        {
            return at < end.at;
        }
    };
    int count;

    __device__ Iterator begin() const
    {
        return {(int)GLOBAL_X, (int)(gridDim.x * blockDim.x)};
    }
    __device__ Iterator end() const
    {
        return {count, 0};
    }
};

__global__ void range_for(const float *__restrict__ in, float *__restrict__ out, int n)
{
    for (int i : StridedRange{n})
        out[i] = 2 * __ldg(in + i);
}

__device__ __noinline__ void locate(int nx, int *x, int *y)
{
    *x = GLOBAL_X % nx;
    *y = GLOBAL_X / nx;
}

__global__ void output_parameters(const float *in, float *out, int nx, int ny)
{
    int x, y;
    locate(nx, &x, &y);
    if (y + 1 < ny)
        out[y * nx + x] = in[(y + 1) * nx + x] + in[y * nx + x];
}

__global__ void switched(const float *in, float *out, int nx, int ny, int mode)
{
    int x = GLOBAL_X, y = GLOBAL_Y, i = y * nx + x;
    if (x >= nx || y >= ny)
        return;
    switch (mode) {
    case 0:
        out[i] = in[i];
        break;
    case 1:
        out[i] = in[i] - (y ? in[i - nx] : 0);
        break;
    case 2:
        out[i] = in[(ny - 1 - y) * nx + x];
        break;
    case 3:
        out[i] = in[x * ny + y];
        break;
    case 4:
        out[x] = in[i];
        break;
    default:
        out[0] = 0;
    }
}

__global__ void optional_output(const float *in, float *out, float *changes, int n)
{
    int i = GLOBAL_X;
    if (i >= n)
        return;
    out[i] = 2 * in[i];
    if (changes)
        changes[i] = in[i] - in[max(i - 1, 0)];
}

__global__ void chosen_buffer(float *even, float *odd, int n, int step)
{
    const float *in = step % 2 ? odd : even;
    float *out = step % 2 ? even : odd;
    int i = GLOBAL_X;
    if (i > 0 && i < n - 1)
        out[i] = (in[i - 1] + in[i + 1]) / 2;
}

// The slow path of double-precision sine is a call, with a table and a local array.
__global__ void library_calls(const double *in, double *out, int n)
{
    int i = GLOBAL_X;
    if (i < n)
        out[i] = sin(in[i]) + pow(in[i], 1.5);
}
