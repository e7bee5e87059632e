/* What both units hold, each with its own BASE. */
#include "kernels.h"

static __device__ int count;

static __global__ void twin(int *to)
{
    *to = BASE + 1;
}

namespace inner
{
namespace
{
__global__ void twin(int *to)
{
    *to = BASE + 2;
}
} // namespace
} // namespace inner

template <typename T, int N> __global__ void instance(T *to)
{
    *to = N;
}

static __global__ void hungry(volatile int *cells)
{
    int held[64];
#pragma unroll
    for (int i = 0; i < 64; i++)
        held[i] = cells[i];
#pragma unroll
    for (int i = 0; i < 64; i++)
        cells[i] = held[63 - i];
}

template <typename Function> __global__ void of_lambda(int *to, Function function)
{
    *to = function();
}

static const void *address_for_lambda()
{
    [[maybe_unused]] auto function = [] __device__() { return BASE + 6; };
    return (const void *)of_lambda<decltype(function)>;
}
