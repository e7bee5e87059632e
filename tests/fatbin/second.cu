#define BASE 100
#include "kernels.cuh"

__global__ void namesake(int *to)
{
    *to = BASE + 3;
}

extern "C" __global__ void second_unmangled(int *to)
{
    *to = BASE + 5 + count++;
}

const unit_kernels second_kernels = {(void *)twin,
                                     (void *)inner::twin,
                                     (void *)namesake,
                                     (void *)instance<int, 4>,
                                     (void *)second_unmangled,
                                     (void *)hungry,
                                     address_for_lambda()};

#ifdef __CUDACC_RDC__
extern __device__ int shared_total;

extern "C" const void *const borrower_address;

static __global__ void borrower(int *to)
{
    *to = shared_total;
}

const void *const borrower_address = (void *)borrower;
#endif
