// Conformance cases for control flow, collectives, memory, calls and printf, as nvcc compiles them.
// The result of each is the same in any order of threads. One whose name starts with "ragged_" has
// 3 x 2 x 2 blocks of 7 x 5 x 3 threads; one with "print_" is judged by what it prints.
#include "case.cuh"

#include <assert.h>
#include <cuda/barrier>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <stdio.h>

constexpr unsigned EVERY_LANE = ~0u;

static __device__ word mix(word hash, word value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15ull;
    return hash ^ hash >> 29;
}

#define SEED unsigned(mix(SAMPLE(SAMPLE_B64, 2), thread_in_grid()))

CASE(ragged_indices)
{
    word hash = mix(threadIdx.x + 10 * threadIdx.y + 100 * threadIdx.z,
                    blockIdx.x + 10 * blockIdx.y + 100 * blockIdx.z);
    hash = mix(hash, blockDim.z * 10 + gridDim.z);
    hash = mix(hash, __ballot_sync(EVERY_LANE, 1));
    RESULT = mix(hash, __syncthreads_count(threadIdx.y & 1));
}

CASE(ragged_divergent_loops)
{
    unsigned seed = SEED;
    word hash = 0;
    for (unsigned n = seed % 200 + 1; n != 1; n = n & 1 ? 3 * n + 1 : n / 2) {
        if (n % 7 == 3)
            continue;
        for (unsigned i = 0; i < n % 5; i++) {
            hash = mix(hash, i);
            if (hash % 61 == 0)
                goto done;
        }
        if (hash % 97 == 1)
            return;
    }
done:
    RESULT = hash + 1;
}

CASE(switches)
{
    word hash = SEED;
    for (int round = 0; round < 4; round++) {
        switch (hash % 11) {
        case 0:
            hash += 17;
        case 1:
            hash = mix(hash, 1);
            break;
        case 2:
            continue;
        case 3:
            hash /= 3 + round;
            break;
        case 4:
            hash = __brevll(hash);
            break;
        case 7:
            hash = __umul64hi(hash, ~hash);
            break;
        }
        hash = mix(hash, round);
    }
    RESULT = hash;
}

CASE(ragged_barriers_after_exits)
{
    __shared__ unsigned values[128];
    unsigned own = thread_in_block();
    values[own] = SEED;
    __syncthreads();
    if (own % 3 == 1 || own / 32 == 1)
        return;
    word hash = values[104 - own];
    __syncthreads();
    values[own] = unsigned(mix(hash, 1));
    hash = mix(hash, __syncthreads_count(hash & 1));
    hash = mix(hash, __syncthreads_and(own != 1) + 2 * __syncthreads_or(own == 1));
    RESULT = mix(hash, values[(own + 9) % 105]);
}

CASE(block_scan_in_dynamic_shared_memory)
{
    extern __shared__ unsigned sums[];
    unsigned own = threadIdx.x;
    sums[own] = SEED;
    for (unsigned step = 1; step < blockDim.x; step *= 2) {
        __syncthreads();
        unsigned before = own >= step ? sums[own - step] : 0;
        __syncthreads();
        sums[own] += before;
    }
    RESULT = sums[own];
}

CASE(producers_and_consumers)
{
    __shared__ unsigned mailbox[128];
    word hash = SEED;
    for (int round = 0; round < 5; round++) {
        if (threadIdx.x < 128) {
            mailbox[threadIdx.x] = unsigned(hash = mix(hash, round));
            asm volatile("barrier.arrive 1, 256; barrier.sync 2, 256;" ::: "memory");
        } else {
            asm volatile("barrier.sync 1, 256;" ::: "memory");
            hash = mix(hash, mailbox[255 - threadIdx.x]);
            asm volatile("barrier.arrive 2, 256;" ::: "memory");
        }
    }
    RESULT = hash;
}

CASE(a_barrier_object_and_an_asynchronous_copy)
{
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    __shared__ alignas(16) word staged[CASE_BLOCK_THREADS];
    if (threadIdx.x == 0)
        init(&barrier, blockDim.x);
    __syncthreads();
    word hash = 0;
    for (unsigned round = 0; round < 3; round++) {
        if (threadIdx.x == 77)
            cuda::memcpy_async(staged, samples + round * SAMPLES,
                               cuda::aligned_size_t<16>(sizeof staged), barrier);
        barrier.arrive_and_wait();
        hash = mix(hash, staged[(threadIdx.x + blockIdx.x) % CASE_BLOCK_THREADS]);
        barrier.arrive_and_wait();
    }
    RESULT = hash;
}

CASE(a_barrier_on_both_sides_of_a_branch)
{
    __shared__ unsigned values[CASE_BLOCK_THREADS];
    unsigned seed = SEED;
    if (seed & 1) {
        values[threadIdx.x] = seed;
        asm volatile("barrier.sync 0; // odd" ::: "memory");
        RESULT = values[threadIdx.x ^ 33];
    } else {
        values[threadIdx.x] = ~seed * 3;
        asm volatile("barrier.sync 0; // even" ::: "memory");
        RESULT = mix(values[threadIdx.x ^ 129], 2);
    }
}

static __device__ __noinline__ unsigned from_neighbour(unsigned value)
{
    return __shfl_xor_sync(EVERY_LANE, value, 1);
}

CASE(shuffles_on_both_sides_of_a_branch)
{
    unsigned seed = SEED;
    word hash;
    if (seed & 4)
        hash = mix(from_neighbour(seed), 1) + __shfl_down_sync(EVERY_LANE, seed + 1, 3);
    else
        hash = from_neighbour(seed * 3) % 1000 * word(__shfl_down_sync(EVERY_LANE, ~seed, 2));
    RESULT = hash;
}

CASE(collectives_in_groups)
{
    unsigned seed = SEED, lane = threadIdx.x % 32;
    unsigned tile = 0xffu << (lane & 24), chosen = __ballot_sync(EVERY_LANE, seed & 2);
    word hash = mix(__shfl_up_sync(tile, word(seed) << 20, 3, 8), __ballot_sync(tile, seed & 1));
    if (seed & 2) {
        unsigned peers = __match_any_sync(chosen, seed % 5);
        hash = mix(hash, __shfl_sync(peers, seed, __ffs(peers) - 1));
        hash = mix(hash, __any_sync(peers, seed & 8) + 2 * __all_sync(peers, seed & 16));
    }
    for (unsigned left = seed % 9, going; (going = __ballot_sync(EVERY_LANE, left)); left -= !!left)
        hash = mix(hash, going);
    if (lane >= 20)
        return;
    RESULT = mix(hash, __ballot_sync(EVERY_LANE, seed & 32));
}

CASE(warp_exchange_through_shared_memory)
{
    __shared__ unsigned values[CASE_BLOCK_THREADS];
    unsigned sum = SEED;
    for (unsigned step = 16; step; step /= 2) {
        if (sum & 1)
            values[threadIdx.x] = sum;
        else
            values[threadIdx.x] = sum % (step + 5);
        __syncwarp();
        sum += values[threadIdx.x ^ step];
        __syncwarp();
    }
    RESULT = sum;
}

CASE(a_spin_lock_within_warps)
{
    __shared__ int lock;
    __shared__ volatile unsigned total;
    if (threadIdx.x == 0)
        lock = total = 0;
    __syncthreads();
    while (atomicCAS(&lock, 0, 1))
        ;
    __threadfence_block();
    total = total + SEED;
    __threadfence_block();
    atomicExch(&lock, 0);
    __syncthreads();
    RESULT = total;
}

CASE(threads_that_wait_for_later_ones)
{
    __shared__ volatile unsigned chain[CASE_BLOCK_THREADS + 1];
    chain[threadIdx.x] = 0;
    chain[CASE_BLOCK_THREADS] = 1;
    __syncthreads();
    if (threadIdx.x % 8)
        return;
    while (!chain[threadIdx.x + 8])
        ;
    RESULT = chain[threadIdx.x] = (chain[threadIdx.x + 8] + SEED) | 1;
}

CASE(contended_atomics)
{
    __shared__ unsigned bins[16];
    unsigned seed = SEED;
    if (threadIdx.x < 16)
        bins[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&bins[seed % 16], 1);
    atomicMax(&results[0], mix(seed, 0));
    atomicXor(&results[1], mix(seed, 1));
    atomicAdd(reinterpret_cast<float *>(&results[2]), float(seed % 64));
    atomicAdd(reinterpret_cast<double *>(&results[3]), double(seed));
    atomicInc(reinterpret_cast<unsigned *>(&results[4]), 999);
    for (word seen = 0, old; (old = atomicCAS(&results[5], seen, seen + seed)) != seen;)
        seen = old;
    __syncthreads();
    if (threadIdx.x < 16)
        atomicAdd(&results[16 + threadIdx.x], word(bins[threadIdx.x]) << blockIdx.x);
}

struct Record {
    char tag;
    short parts[5];
    double weight;
};

static __device__ __noinline__ Record walk(Record record, int depth, word *visits)
{
    *visits = mix(*visits, depth);
    if (depth < 2)
        return record;
    record.parts[depth % 5] += walk(record, depth - 1, visits).tag + depth;
    record.tag ^= char(walk(record, depth - 2, visits).parts[1] + 1);
    record.weight += depth;
    return record;
}

CASE(ragged_recursion)
{
    unsigned seed = SEED;
    word visits = 0;
    Record last = walk({char(seed), {1, 2, 3, 4, short(seed >> 8)}, 0.5}, seed % 7, &visits);
    RESULT = mix(mix(visits, last.tag + last.parts[seed % 5]), word(last.weight * 2));
}

struct Shape {
    __device__ virtual unsigned area(unsigned size) const = 0;
};

struct Square : Shape {
    __device__ unsigned area(unsigned size) const override
    {
        return size * size;
    }
};

struct Triangle : Shape {
    __device__ unsigned area(unsigned size) const override
    {
        return size * size / 2;
    }
};

static __device__ __noinline__ unsigned area_of(const Shape &shape, unsigned size)
{
    return shape.area(size);
}

__device__ word twice(word value)
{
    return 2 * value;
}

__device__ word scrambled(word value)
{
    return mix(value, 5);
}

__device__ word (*operations[])(word) = {twice, scrambled};

CASE(indirect_calls)
{
    unsigned seed = SEED;
    Square square;
    Triangle triangle;
    const Shape *shape = &square;
    if (seed & 2)
        shape = &triangle;
    RESULT = operations[seed & 1](area_of(*shape, seed >> 20));
}

__device__ int primes[6] = {2, 3, 5, 7, -11};
__device__ int *inner_primes[2] = {&primes[1], &primes[4]};
__device__ const char *greeting = "variables";
__constant__ Record constant_records[2] = {{'a', {1, -2, 3}, 1.5}, {'b', {9, 8, 7, 6, 5}, -4}};

static __device__ __noinline__ word read_anywhere(const short *value)
{
    return *value;
}

CASE(variables_and_generic_addresses)
{
    __shared__ short shared[CASE_BLOCK_THREADS];
    unsigned seed = SEED;
    short local[9];
    for (int i = 0; i < 9; i++)
        local[i] = short(seed >> i);
    shared[threadIdx.x] = short(~seed);
    const short *places[] = {&local[seed % 9], &shared[threadIdx.x],
                             &constant_records[seed & 1].parts[seed % 5],
                             reinterpret_cast<const short *>(&samples[seed % SAMPLES])};
    word hash =
        mix(read_anywhere(places[seed >> 8 & 3]), *inner_primes[seed & 1] + primes[seed % 6]);
    RESULT = mix(hash, greeting[seed % 10] + int(constant_records[seed & 1].weight * 2));
}

CASE(vectors_and_wide_integers)
{
    uint4 four = __ldg(reinterpret_cast<const uint4 *>(samples) + SEED % SAMPLES);
    char4 bytes = reinterpret_cast<const char4 *>(samples)[2 * thread_in_grid()];
    __int128 wide = __int128(SAMPLE(SAMPLE_B64, 0)) << 37 | four.y;
    wide = wide * (long long)SAMPLE(SAMPLE_B64, 1) / (four.z | 1);
    RESULT = mix(mix(word(wide), word(wide >> 64)), four.x + bytes.x * bytes.y);
}

static __device__ __noinline__ word sum_on_stack(unsigned count, unsigned seed)
{
    unsigned *values = static_cast<unsigned *>(alloca(count * sizeof *values));
    for (unsigned i = 0; i < count; i++)
        values[i] = seed * i;
    return values[seed % count] + (count > 20 ? sum_on_stack(count / 2, seed) : 0) +
           values[count - 1];
}

CASE(ragged_allocations)
{
    unsigned seed = SEED, count = seed % 60 + 1;
    assert(count <= 60);
    unsigned *values = new unsigned[count];
    for (unsigned i = 0; i < count; i++)
        values[i] = seed + i;
    RESULT = mix(sum_on_stack(count, seed), values[seed / 64 % count]);
    delete[] values;
}

CASE(halves)
{
    unsigned seed = SEED;
    __half2 a = __floats2half2_rn(seed % 1000 / 8.0f, -1.5f), b = __float2half2_rn(seed % 77);
    __half2 sum = __hfma2(a, b, __lowhigh2highlow(a));
    __nv_bfloat16 product = __hmul(__float2bfloat16(seed), __float2bfloat16(__high2float(sum)));
    RESULT = mix(__half_as_ushort(__hmax(sum.x, sum.y)), __bfloat16_as_ushort(product));
}

CASE(print_conversions)
{
    if (thread_in_grid())
        return;
    int count = printf("%d %i %u %x %#X %o|%5d|%-5d|%05d|%+d|%.3d\n", -1, 2, -3, 255, 255, 8, 42,
                       42, 42, 42, 7);
    printf("%d %ld %lld %llu %llx %hd %hu\n", count, -5L, -6LL, ~0ull, 1ull << 40, -2, 65535);
    printf("%f %.2f %10.3e %g %G %a %-8.1f|\n", 1.5f, 2.345, 12345.678, 1e-5, 1e20, 0.75, -0.25);
    printf("%c%3c %s|%8s|%-8s|%.3s %p 100%%\n", 'o', 'k', greeting, "right", "left", "cut short",
           reinterpret_cast<void *>(0x1234));
    printf("%d\n", printf("no arguments\n"));
}
