// Kernels that split, and kernels that never do.
#include <cooperative_groups.h>
#include <cstdio>

#define KERNEL extern "C" __global__ void

KERNEL counts(int *count, float *total)
{
    atomicAdd(count, 1);
    atomicAdd(total, 0.5f);
    atomicMax(count + 1, threadIdx.x);
    printf("%d\n", threadIdx.x);
}

__device__ __noinline__ int take(int *counter)
{
    return atomicAdd(counter, 1);
}

KERNEL takes_shared_and_counts_global(int *out, int *count)
{
    __shared__ int next;
    out[take(&next)] = 1;
    take(count);
}

__device__ __noinline__ void fold(volatile float *partial)
{
    partial[threadIdx.x] = partial[threadIdx.x] + partial[threadIdx.x + 32];
}

KERNEL volatile_shared(float *out)
{
    __shared__ char flag;
    __shared__ float partial[64];
    extern __shared__ float dynamic[];
    fold(partial);
    fold(dynamic);
    if (threadIdx.x == 0)
        flag = out[1] > 0;
    __threadfence_block();
    __syncthreads();
    out[0] = partial[0] + flag;
}

KERNEL grid_rank(int *out, int *count)
{
    out[cooperative_groups::this_grid().thread_rank()] = 1;
    atomicAdd(count, 1);
}

KERNEL takes_global(int *out, int *counter)
{
    out[take(counter)] = 1;
}

KERNEL branches_on_atomic(int *out, int *lock)
{
    if (atomicCAS(lock, 0, 1) == 0)
        *out = 1;
}

KERNEL keeps_atomics_in_local_memory(int *out, int *counter, int n)
{
    int tickets[16];
    for (int i = 0; i < n; i++)
        tickets[i & 15] = atomicAdd(counter, 1);
    *out = tickets[5];
}

KERNEL indexes_shared_by_atomic(int *out, int *counter)
{
    __shared__ int table[64];
    table[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[blockIdx.x] = table[atomicAdd(counter, 1) & 63];
}

KERNEL volatile_global(float *out)
{
    fold(out);
}

KERNEL volatile_either(float *out, int which)
{
    __shared__ float partial[64];
    fold(which ? partial : out);
}

KERNEL acquires(int *flag, int *out)
{
    asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(*out) : "l"(flag));
}

KERNEL fences(int *out)
{
    *out = 1;
    __threadfence();
}

KERNEL syncs_grid(int *out)
{
    cooperative_groups::this_grid().sync();
    *out = 1;
}

KERNEL __cluster_dims__(2, 1, 1) clustered(int *out)
{
    out[blockIdx.x] = 1;
}

KERNEL allocates(void **out)
{
    *out = malloc(16);
}

KERNEL samples(cudaTextureObject_t image, float *out)
{
    *out = tex2D<float>(image, 0.5f, 0.5f);
}
