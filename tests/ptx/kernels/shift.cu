// Ways to reach blockIdx and gridDim.
#define KERNEL extern "C" __global__ void

__device__ __forceinline__ unsigned place()
{
    return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

__device__ __noinline__ unsigned row()
{
    return blockIdx.y * gridDim.x;
}

__device__ __noinline__ unsigned flat(unsigned extra)
{
    return row() + blockIdx.x + extra;
}

__device__ __noinline__ unsigned twice(unsigned value)
{
    return 2 * value + threadIdx.x;
}

__device__ __noinline__ unsigned descend(unsigned depth)
{
    return depth ? 3 * descend(depth - 1) + descend(depth / 2) : blockIdx.z;
}

KERNEL direct(unsigned *out, char last)
{
    out[place()] = gridDim.z + last;
}

KERNEL no_parameters()
{
}

KERNEL calls(unsigned *out)
{
    out[place()] = flat(1) + 100 * twice(descend(2));
}

__device__ __noinline__ unsigned column(unsigned extra)
{
    return row() + extra;
}

__device__ __noinline__ unsigned constant(unsigned extra)
{
    return extra + 7;
}

__device__ unsigned (*choices[])(unsigned) = {column, constant};

KERNEL indirect(unsigned *out)
{
    out[place()] = choices[blockIdx.x & 1](blockIdx.x) + flat(0);
}

struct Large {
    char bytes[32750];
};

KERNEL full(const __grid_constant__ Large large)
{
    if (large.bytes[flat(0)])
        __trap();
}
