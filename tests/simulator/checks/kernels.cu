// Small kernels for the tests of the simulator itself.

__device__ int counter = 7;

// Sets every `stride`th int to one more than its source.
extern "C" __global__ void add_one(int *to, const int *from, int stride)
{
    int i = (blockIdx.x * blockDim.x + threadIdx.x) * stride;
    to[i] = from[i] + 1;
}

extern "C" __global__ void __launch_bounds__(64) count_threads(int *total)
{
    atomicAdd(total ? total : &counter, 1);
}
