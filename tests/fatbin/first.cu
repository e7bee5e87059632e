#define BASE 0
#include "kernels.cuh"

__device__ int shared_total;

static __global__ void namesake(int *to)
{
    *to = BASE + 3;
}

extern "C" __global__ void first_unmangled(int *to)
{
    *to = BASE + 5 + count++;
}

const unit_kernels first_kernels = {(void *)twin,
                                    (void *)inner::twin,
                                    (void *)namesake,
                                    (void *)instance<int, 4>,
                                    (void *)first_unmangled,
                                    (void *)hungry,
                                    address_for_lambda()};
