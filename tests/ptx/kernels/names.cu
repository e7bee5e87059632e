// Kernels and variables with every kind of name.
#include <cstdint>

__constant__ float weights[4];

__global__ void diffuse(float *out)
{
    *out = weights[0];
}

extern "C" __global__ void unmangled(int *)
{
}

__global__ void fill(float *, int)
{
}

__global__ void fill(const uint8_t *, size_t, unsigned)
{
}

__global__ void fill()
{
}

__global__ void step()
{
}

namespace solver
{
__device__ int iterations;

__global__ void step()
{
}

namespace detail
{
__global__ void relax()
{
}
} // namespace detail
} // namespace solver

namespace
{
__device__ int hidden_count;

__global__ void hidden()
{
    hidden_count++;
}
} // namespace

static __device__ int private_count;

static __global__ void file_local()
{
    private_count++;
}

template <typename T, int N> __global__ void multiplyAdd(const T *, T *)
{
}

template <typename T, unsigned N, bool Fast> __global__ void scale(T *)
{
}

template <typename T> struct Pair {
    T a, b;
};

template __global__ void multiplyAdd<float, 16>(const float *, float *);
template __global__ void scale<unsigned, 4, true>(unsigned *);
template __global__ void scale<Pair<double>, 8, false>(Pair<double> *);

void launch_the_private_ones()
{
    hidden<<<1, 1>>>();
    file_local<<<1, 1>>>();
}
