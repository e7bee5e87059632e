#include "plain_kernels.h"

__global__ static void spin(long long cycles)
{
    for (long long start = clock64(); clock64() - start < cycles;) {
    }
}

__global__ static void add(unsigned char *to, const unsigned char *from, size_t count,
                           unsigned amount)
{
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        to[i] = from[i] + amount;
}

void plain_spin(void *stream)
{
    spin<<<1, 1, 0, static_cast<cudaStream_t>(stream)>>>(8000000);
}

void plain_add(void *stream, void *to, const void *from, size_t count, unsigned amount)
{
    add<<<64, 256, 0, static_cast<cudaStream_t>(stream)>>>(
        static_cast<unsigned char *>(to), static_cast<const unsigned char *>(from), count, amount);
}
