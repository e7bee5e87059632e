// Kernels that must not be split. In most, each block waits for the one before it to hand on a
// count. No partition would see another's, so the count would start again at each cut.
#include <cooperative_groups.h>

// Blocks that all fit on the device at once never wait this long.
constexpr int PATIENCE = 200000;

template <typename Load, typename Store> __device__ void relay(int *counts, Load load, Store store)
{
    int before = 0;
    for (int i = 0; blockIdx.x && !before && i < PATIENCE; i++)
        before = load(counts + blockIdx.x - 1);
    store(counts + blockIdx.x, before + 1);
}

extern "C" __global__ void by_volatile(int *counts)
{
    relay(
        counts, [](volatile int *at) -> int { return *at; },
        [](volatile int *at, int count) { *at = count; });
}

extern "C" __global__ void by_atomic_result(int *counts)
{
    relay(
        counts, [](int *at) { return atomicAdd(at, 0); },
        [](int *at, int count) { atomicAdd(at, count); });
}

extern "C" __global__ void by_fence(int *counts)
{
    relay(
        counts,
        [](const int *at) {
            __threadfence();
            return __ldcg(at);
        },
        [](int *at, int count) { __stcg(at, count); });
}

#define BY_ORDER(name, load_order, store_order)                                                    \
    extern "C" __global__ void name(int *counts)                                                   \
    {                                                                                              \
        auto load = [](int *at) {                                                                  \
            int count;                                                                             \
            asm volatile("ld." load_order ".gpu.s32 %0, [%1];"                                     \
                         : "=r"(count)                                                             \
                         : "l"(at)                                                                 \
                         : "memory");                                                              \
            return count;                                                                          \
        };                                                                                         \
        auto store = [](int *at, int count) {                                                      \
            asm volatile("st." store_order ".gpu.s32 [%0], %1;" ::"l"(at), "r"(count) : "memory"); \
        };                                                                                         \
        relay(counts, load, store);                                                                \
    }

BY_ORDER(by_relaxed, "relaxed", "relaxed")
BY_ORDER(by_acquire_and_release, "acquire", "release")

// Block b gets the count b + 1 from a block at the other end of the grid.
extern "C" __global__ void by_grid_sync(int *counts, int *mirrored)
{
    mirrored[blockIdx.x] = gridDim.x - blockIdx.x;
    cooperative_groups::this_grid().sync();
    counts[blockIdx.x] = __ldcg(mirrored + gridDim.x - 1 - blockIdx.x);
}

// Each partition has a heap of its own.
extern "C" __global__ void put_on_heap(int **boxes)
{
    boxes[blockIdx.x] = static_cast<int *>(malloc(sizeof(int)));
    *boxes[blockIdx.x] = gridDim.x - blockIdx.x;
}

extern "C" __global__ void take_from_heap(int *counts, int *const *boxes)
{
    counts[blockIdx.x] = *boxes[gridDim.x - 1 - blockIdx.x];
}

// A function's address is good only on the partition that it comes from.
__device__ static int successor(int number)
{
    return number + 1;
}

__device__ int (*count_of)(int) = successor;

extern "C" __global__ void by_function_pointer(int *counts)
{
    counts[blockIdx.x] = count_of(blockIdx.x);
}

// Were each piece to claim all that it may write, the last would undo the others.
extern "C" __global__ void scatter(int *counts, const int *places)
{
    counts[places[blockIdx.x]] = places[blockIdx.x] + 1;
}

template <int Depth> __device__ __forceinline__ int nest(int turns, int at)
{
#pragma unroll 1
    for (int i = 0; i < turns; i++)
        at = nest<Depth - 1>(turns, at + i);
    return at;
}

template <> __device__ __forceinline__ int nest<0>(int, int at)
{
    return at ^ at >> 20;
}

// With one turn of each loop it is an index like any other, but each level multiplies the analysis.
extern "C" __global__ void nested_too_deeply(int *counts, const int *turns)
{
    int at = nest<20>(*turns, blockIdx.x);
    counts[at] = at + 1;
}
