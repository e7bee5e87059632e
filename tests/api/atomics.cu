// Kernels whose atomics have an unused result. Those that need sm_90 are built apart.
#include <stdint.h>

extern "C" {

__device__ uint64_t totals[512];

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

// Each thread applies its operand to one bin of an array, and to the same bin of `totals`.
#define SCATTER(name, Bits, ...)                                            \
    static __device__ void apply_##name(Bits *bin, Bits operand)            \
    {                                                                       \
        __VA_ARGS__;                                                        \
    }                                                                       \
    __global__ void name(Bits *bins, const int *keys, const Bits *operands) \
    {                                                                       \
        apply_##name(&bins[keys[THREAD]], operands[THREAD]);                \
        apply_##name(&((Bits *)totals)[keys[THREAD]], operands[THREAD]);    \
    }

#define RED(instruction, constraint) \
    asm volatile(instruction " [%0], %1;" ::"l"(bin), constraint(operand) : "memory")
#define RED_PAIR(instruction, half, constraint)                                         \
    asm volatile("{ .reg ." half " a, b; mov.b" #constraint " {a, b}, %1; " instruction \
                 " [%0], {a, b}; }" ::"l"(bin),                                         \
                 CONSTRAINT_##constraint(operand)                                       \
                 : "memory")
#define CONSTRAINT_32 "r"
#define CONSTRAINT_64 "l"

#if __CUDA_ARCH__ >= 900

SCATTER(add_bf16, uint16_t, RED("red.add.noftz.bf16", "h"))
SCATTER(add_f32x2, uint64_t, RED_PAIR("red.add.v2.f32", "f32", 64))
SCATTER(min_f16x2, uint32_t, RED_PAIR("red.min.noftz.v2.f16", "b16", 32))
SCATTER(max_f16x2, uint32_t, RED_PAIR("red.max.noftz.v2.f16", "b16", 32))
SCATTER(min_bf16x2, uint32_t, RED_PAIR("red.min.noftz.v2.bf16", "b16", 32))
SCATTER(max_bf16x2, uint32_t, RED_PAIR("red.max.noftz.v2.bf16", "b16", 32))

#else

typedef unsigned long long u64;

SCATTER(add_u32, unsigned, atomicAdd(bin, operand))
SCATTER(add_u64, u64, atomicAdd(bin, operand))
SCATTER(add_f16, uint16_t, RED("red.add.noftz.f16", "h"))
SCATTER(add_f16x2, uint32_t, RED("red.add.noftz.f16x2", "r"))
SCATTER(add_f32, float, atomicAdd(bin, operand))
SCATTER(add_f64, double, atomicAdd(bin, operand))
SCATTER(min_u32, unsigned, atomicMin(bin, operand))
SCATTER(min_s32, int, atomicMin(bin, operand))
SCATTER(min_u64, u64, atomicMin(bin, operand))
SCATTER(min_s64, long long, atomicMin(bin, operand))
SCATTER(max_u32, unsigned, atomicMax(bin, operand))
SCATTER(max_s32, int, atomicMax(bin, operand))
SCATTER(max_u64, u64, atomicMax(bin, operand))
SCATTER(max_s64, long long, atomicMax(bin, operand))
SCATTER(and_u32, unsigned, atomicAnd(bin, operand))
SCATTER(and_u64, u64, atomicAnd(bin, operand))
SCATTER(or_u32, unsigned, atomicOr(bin, operand))
SCATTER(or_u64, u64, atomicOr(bin, operand))
SCATTER(xor_u32, unsigned, atomicXor(bin, operand))
SCATTER(xor_u64, u64, atomicXor(bin, operand))

struct summary {
    int least, most;
    u64 sum;
};

__device__ summary overall = {INT32_MAX, INT32_MIN, 5};

static __device__ void include(summary *into, int value)
{
    atomicMin(&into->least, value);
    atomicMax(&into->most, value);
    atomicAdd(&into->sum, (u64)value);
}

__global__ void summarise(summary *of_column, const int *values)
{
    include(&of_column[threadIdx.x], values[THREAD]);
    include(&overall, values[THREAD]);
}

__global__ void spread(unsigned *line, const unsigned *values)
{
    for (int offset = 0; offset < 3; offset++)
        atomicAdd(&line[THREAD + offset], values[THREAD]);
}

__global__ void count_keys(unsigned *bins, const unsigned *keys)
{
    atomicAdd(&bins[keys[THREAD]], 1);
}

// Each of these gives one answer for any order of blocks on one memory, and another with private
// copies.

__global__ void two_operations(unsigned *word, unsigned *)
{
    atomicOr(word, 2U << blockIdx.x);
    atomicAnd(word, ~(2U << blockIdx.x | 1U << 16 << blockIdx.x));
}

__global__ void two_types(unsigned *word, unsigned *)
{
    atomicAdd((u64 *)word, 1ULL << 31);
    atomicAdd(word + 1, 1);
}

__global__ void plain_read(unsigned *word, unsigned *seen)
{
    atomicOr(word, 2U << blockIdx.x);
    seen[blockIdx.x] = word[seen[blockIdx.x]] & 1;
}

__global__ void plain_write(unsigned *word, unsigned *)
{
    if (blockIdx.x == gridDim.x - 1)
        *word = 7;
    else
        atomicMax(word, 5);
}

#endif
}
