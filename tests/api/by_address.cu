// Kernels for the tests of memory by address.
__constant__ int widths[4];

extern "C" __global__ void number_rows(int *values)
{
    for (int x = threadIdx.x; x < widths[2]; x += blockDim.x)
        values[blockIdx.x * widths[2] + x] = blockIdx.x;
}

extern "C" __global__ void add(int *values, int amount)
{
    values[blockIdx.x * blockDim.x + threadIdx.x] += amount;
}
