// Exact sums, dot products and extremes of strided memory.
//
// Every term is added, as an integer, to a fixed-point number wide enough for the type's whole
// range. So no data takes a slow path.
#include "reduce.h"

namespace
{

constexpr uint32_t WHOLE_WARP = ~0U;
constexpr int MOST_THREADS = REDUCE_MOST_WARPS * REDUCE_LANES;

template <typename Bits> constexpr int WIDTH = 8 * sizeof(Bits);

__device__ uint32_t warps_in_block()
{
    return blockDim.x / REDUCE_LANES;
}

__device__ unsigned long long *for_atomics(void *word)
{
    return static_cast<unsigned long long *>(word);
}

// The compiler would turn these two into more of the logic instructions that bound the speed.
__device__ uint32_t multiply_add(uint32_t a, uint32_t b, uint32_t c)
{
    asm("mad.lo.u32 %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b));
    return c;
}

__device__ uint32_t and_or(uint32_t a, uint32_t b, uint32_t c)
{
    asm("lop3.b32 %0, %0, %1, %2, 0xea;" : "+r"(a) : "r"(b), "r"(c));
    return a;
}

__device__ uint64_t and_or(uint64_t a, uint64_t b, uint64_t c)
{
    return (a & b) | c;
}

// Numbers

// Plus or minus magnitude * 2^position units.
template <typename Bits> struct scaled {
    Bits magnitude;
    uint32_t position;
    uint32_t negative;
};

template <typename Float, typename Unsigned, int FRACTION_BITS> struct floating {
    using Bits = Unsigned;
    static constexpr int MAGNITUDE_BITS = FRACTION_BITS + 1;
    static constexpr int LAST_POSITION = (1 << (WIDTH<Bits> - MAGNITUDE_BITS)) - 1;

    // Infinite or a NaN just when the sum is: IEEE arithmetic gets that right in any order.
    Float probe = 0;

    __device__ static scaled<Bits> split(Bits bits, const reduce_batch &)
    {
        constexpr Bits LEADING_ONE = Bits{1} << FRACTION_BITS;
        Bits doubled = bits << 1;
        // A subnormal has no leading one and its exponent field is one too low. Doubling it mends
        // that, and gives the lesser value for subnormals alone.
        return {min(doubled, and_or(bits, LEADING_ONE - 1, LEADING_ONE)),
                uint32_t(doubled >> MAGNITUDE_BITS), uint32_t(bits >> (WIDTH<Bits> - 1))};
    }

    __device__ static float value(uint32_t bits)
    {
        return __uint_as_float(bits);
    }

    __device__ static double value(uint64_t bits)
    {
        return __longlong_as_double(bits);
    }

    __device__ void note(Bits a)
    {
        // Scaled so that finite terms cannot overflow it.
        probe = fma(value(a), Float(0x1p-64), probe);
    }

    __device__ void note(Bits a, Bits b)
    {
        if (!isfinite(value(a)) || !isfinite(value(b)))
            probe = fma(value(a), value(b), probe);
    }

    __device__ uint32_t infinities() const
    {
        if (isfinite(probe))
            return 0;
        return (probe < 0 ? 0 : REDUCE_PLUS_INFINITY) | (probe > 0 ? 0 : REDUCE_MINUS_INFINITY);
    }
};

template <typename Unsigned> struct integer {
    using Bits = Unsigned;
    static constexpr int MAGNITUDE_BITS = WIDTH<Bits>;
    static constexpr int LAST_POSITION = 0;

    __device__ static scaled<Bits> split(Bits bits, const reduce_batch &batch)
    {
        uint32_t negative = uint32_t(bits >> (WIDTH<Bits> - 1)) & batch.is_signed;
        return {negative ? 0 - bits : bits, 0, negative};
    }

    __device__ void note(Bits, Bits = 0)
    {
    }

    __device__ uint32_t infinities() const
    {
        return 0;
    }
};

using float32 = floating<float, uint32_t, 23>;
using float64 = floating<double, uint64_t, 52>;

__device__ uint64_t product(uint32_t a, uint32_t b)
{
    return uint64_t{a} * b;
}

__device__ unsigned __int128 product(uint64_t a, uint64_t b)
{
    return static_cast<unsigned __int128>(a) * b;
}

// Sums and dot products

// A block's running total, in shared memory. Each lane has a copy in its own bank, so a warp's
// atomics never conflict. The two signs are kept apart, so that carries die out quickly.
template <int MAGNITUDE_BITS, int LAST_POSITION> struct long_sum {
    static constexpr int DIGITS = (MAGNITUDE_BITS - 1) / REDUCE_LIMB_BITS + 2; // of a shifted term
    static constexpr int WORDS = LAST_POSITION / REDUCE_LIMB_BITS + DIGITS + 1;
    static_assert(WORDS <= REDUCE_LIMBS, "a partial must hold it");

    alignas(uint4) uint32_t words[WORDS][2][REDUCE_LANES];

    __device__ void clear()
    {
#pragma unroll 1
        for (uint32_t i = threadIdx.x; i < sizeof words / sizeof(uint4); i += blockDim.x)
            reinterpret_cast<uint4 *>(words)[i] = uint4{};
    }

    template <typename Magnitude>
    __device__ void add(Magnitude magnitude, uint32_t position, uint32_t negative)
    {
        constexpr int NEXT_WORD = 2 * REDUCE_LANES;
        uint32_t address = __cvta_generic_to_shared(&words[0][0][threadIdx.x % REDUCE_LANES]);
        address = multiply_add(position / REDUCE_LIMB_BITS, sizeof words[0], address);
        address = multiply_add(negative, sizeof words[0][0], address);
        auto *word = static_cast<uint32_t *>(__cvta_shared_to_generic(address));
        uint32_t below = 0;
        uint32_t carry = 0;
#pragma unroll
        for (int i = 0; i + 1 < DIGITS; i++, word += NEXT_WORD) {
            uint32_t digit = magnitude >> i * REDUCE_LIMB_BITS;
            uint64_t addend = uint64_t{__funnelshift_l(below, digit, position)} + carry;
            carry = (addend + atomicAdd(word, uint32_t(addend))) >> REDUCE_LIMB_BITS;
            below = digit;
        }
        // The shift leaves the top digit room for a carry.
        uint32_t top = __funnelshift_l(below, 0, position) + carry;
        if (__builtin_expect(atomicAdd(word, top) + top < top, 0)) {
#pragma unroll 1
            do
                word += NEXT_WORD;
            while (atomicAdd(word, 1) == UINT32_MAX);
        }
    }

    __device__ void add_to(reduce_partial &partial) const
    {
        if (threadIdx.x >= WORDS)
            return;
        int64_t limb = 0;
#pragma unroll 4
        for (uint32_t i = 0; i < REDUCE_LANES; i++) {
            uint32_t lane = (threadIdx.x + i) % REDUCE_LANES;
            limb += int64_t{words[threadIdx.x][0][lane]} - words[threadIdx.x][1][lane];
        }
        if (limb)
            atomicAdd(for_atomics(&partial.limbs[threadIdx.x]), limb);
    }
};

template <typename Number, int FACTORS> struct summing {
    using Bits = typename Number::Bits;
    static constexpr int ARRAYS = FACTORS;
    static constexpr int GROUP = 4 / FACTORS;
    using total_type = long_sum<FACTORS * Number::MAGNITUDE_BITS, FACTORS * Number::LAST_POSITION>;

    const reduce_batch &batch;
    Number number;

    __device__ static total_type &total()
    {
        __shared__ total_type shared;
        return shared;
    }

    __device__ explicit summing(const reduce_batch &batch) : batch(batch)
    {
        total().clear();
        __syncthreads();
    }

    __device__ void take(const Bits (&bits)[1])
    {
        number.note(bits[0]);
        scaled<Bits> a = Number::split(bits[0], batch);
        total().add(a.magnitude, a.position, a.negative);
    }

    __device__ void take(const Bits (&bits)[2])
    {
        number.note(bits[0], bits[1]);
        scaled<Bits> a = Number::split(bits[0], batch);
        scaled<Bits> b = Number::split(bits[1], batch);
        total().add(product(a.magnitude, b.magnitude), a.position + b.position,
                    a.negative ^ b.negative);
    }

    __device__ void add_to(reduce_partial &partial)
    {
        if (uint32_t infinities = number.infinities())
            atomicOr(for_atomics(&partial.infinities), infinities);
        __syncthreads();
        total().add_to(partial);
    }
};

// Extremes

// Finds both, since a NaN's key may lie at either end.
template <typename Unsigned> struct bounding {
    using Bits = Unsigned;
    static constexpr int ARRAYS = 1;
    static constexpr int GROUP = 1;
    static constexpr Bits SIGN = Bits{1} << (WIDTH<Bits> - 1);

    Bits always_flipped, flipped_if_negative;
    Bits least = ~Bits{0}, greatest = 0;

    __device__ explicit bounding(const reduce_batch &batch)
        : always_flipped(batch.is_signed ? SIGN : 0),
          flipped_if_negative(batch.is_float ? ~SIGN : 0)
    {
    }

    __device__ void take(const Bits (&bits)[1])
    {
        Bits key = bits[0] ^ always_flipped ^ (bits[0] & SIGN ? flipped_if_negative : 0);
        least = min(least, key);
        greatest = max(greatest, key);
    }

    __device__ void add_to(reduce_partial &partial)
    {
        __shared__ Bits leasts[REDUCE_MOST_WARPS];
        __shared__ Bits greatests[REDUCE_MOST_WARPS];
        join_warp();
        if (threadIdx.x % REDUCE_LANES == 0) {
            leasts[threadIdx.x / REDUCE_LANES] = least;
            greatests[threadIdx.x / REDUCE_LANES] = greatest;
        }
        __syncthreads();
        if (threadIdx.x >= REDUCE_LANES)
            return;
        least = leasts[threadIdx.x % warps_in_block()];
        greatest = greatests[threadIdx.x % warps_in_block()];
        join_warp();
        if (threadIdx.x == 0 && least <= greatest) {
            atomicMax(for_atomics(&partial.greatest_key), greatest);
            atomicMax(for_atomics(&partial.inverse_of_least_key), ~uint64_t{least});
        }
    }

    __device__ void join_warp()
    {
#pragma unroll 1
        for (int distance = 1; distance < REDUCE_LANES; distance *= 2) {
            least = min(least, __shfl_xor_sync(WHOLE_WARP, least, distance));
            greatest = max(greatest, __shfl_xor_sync(WHOLE_WARP, greatest, distance));
        }
    }
};

// The walk over memory

// Returns the remainder, and leaves the quotient in `value`.
__device__ uint32_t divide(uint32_t &value, const reduce_divisor &divisor)
{
    uint32_t dividend = value;
    value = __umul64hi(dividend + 1, divisor.reciprocal);
    return dividend - value * divisor.value;
}

// Loads are of single numbers, so that no alignment is special. A warp's are still coalesced.
template <typename Work>
__device__ void take_turn(Work &work, const reduce_item &item, uint32_t turn)
{
    using Bits = typename Work::Bits;
    constexpr int LOADS = REDUCE_LOADS(Work::ARRAYS * sizeof(Bits));

    uint32_t lane = threadIdx.x % REDUCE_LANES;
    uint32_t outer = turn * (REDUCE_LANES >> item.lane_bits) + (lane >> item.lane_bits);
    if (outer >= item.segments)
        return;
    uint32_t segment_start = divide(outer, item.segments_in_run) * item.segment_numbers;
    uint32_t inner = divide(outer, item.count[0]);
    uint32_t middle = divide(outer, item.count[1]);
    uint32_t first = segment_start + (lane & ((1U << item.lane_bits) - 1));
    int left = min(item.run_numbers, segment_start + item.segment_numbers) - first;

    Bits bits[LOADS][Work::ARRAYS];
#pragma unroll
    for (int array = 0; array < Work::ARRAYS; array++) {
        const int64_t *stride = item.stride[array];
        uint64_t run =
            item.start[array] + inner * stride[0] + middle * stride[1] + outer * stride[2];
        const Bits *numbers = reinterpret_cast<const Bits *>(run) + first;
        __builtin_assume(__isGlobal(numbers));
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            bits[i][array] = i * REDUCE_LANES < left ? numbers[i * REDUCE_LANES] : 0;
    }
    // Where zeros do no harm, one check covers a group of numbers.
#pragma unroll
    for (int i = 0; i < LOADS; i++) {
        if (i % Work::GROUP == 0 && i * REDUCE_LANES >= left)
            return;
        work.take(bits[i]);
    }
}

// Keeps the limbs far from overflow, however many launches add to them.
__device__ void carry_limbs(reduce_partial &partial)
{
    if (threadIdx.x + 1 >= REDUCE_LIMBS)
        return;
    unsigned long long *limb = for_atomics(&partial.limbs[threadIdx.x]);
    atomicAdd(limb + 1, int64_t(atomicAnd(limb, UINT32_MAX)) >> REDUCE_LIMB_BITS);
}

// The last block to finish hands the result over, which saves a copy and a fill.
__device__ void finish(const reduce_batch &batch, reduce_accumulator &accumulator)
{
    constexpr uint32_t WORDS = sizeof(reduce_partial) / sizeof(uint64_t);
    static_assert(WORDS <= REDUCE_FEWEST_WARPS * REDUCE_LANES, "a thread takes a word");

    __syncthreads();
    bool last = false;
    if (threadIdx.x == 0) {
        __threadfence();
        last = atomicInc(&accumulator.blocks_done, gridDim.x - 1) == gridDim.x - 1;
        __threadfence();
    }
    if (!__syncthreads_or(last))
        return;
    if (!batch.partial)
        carry_limbs(accumulator.partial);
    else if (threadIdx.x < WORDS)
        reinterpret_cast<uint64_t *>(batch.partial)[threadIdx.x] =
            atomicExch(for_atomics(&accumulator.partial) + threadIdx.x, 0);
}

// Turns are dealt to the warps across all the items, so that small items run side by side.
template <typename Work> __device__ void reduce(const reduce_batch &batch)
{
    Work work(batch);
    uint32_t turn = blockIdx.x * warps_in_block() + threadIdx.x / REDUCE_LANES;
#pragma unroll 1
    for (uint32_t index = 0; index < batch.item_count; index++) {
        const reduce_item &item = batch.items[index];
#pragma unroll 1
        for (; turn < item.turns; turn += gridDim.x * warps_in_block()) {
            take_turn(work, item, turn);
            __syncwarp();
        }
        turn -= item.turns;
    }
    auto &accumulator = *reinterpret_cast<reduce_accumulator *>(batch.accumulator);
    __builtin_assume(__isGlobal(&accumulator));
    work.add_to(accumulator.partial);
    finish(batch, accumulator);
}

} // namespace

#define REDUCE_KERNEL(name, ...)                               \
    extern "C" __global__ void __launch_bounds__(MOST_THREADS) \
        name(const __grid_constant__ reduce_batch batch)       \
    {                                                          \
        reduce<__VA_ARGS__>(batch);                            \
    }

REDUCE_KERNEL(cleave_sum_float32, summing<float32, 1>)
REDUCE_KERNEL(cleave_sum_float64, summing<float64, 1>)
REDUCE_KERNEL(cleave_sum_integer32, summing<integer<uint32_t>, 1>)
REDUCE_KERNEL(cleave_sum_integer64, summing<integer<uint64_t>, 1>)
REDUCE_KERNEL(cleave_dot_float32, summing<float32, 2>)
REDUCE_KERNEL(cleave_dot_float64, summing<float64, 2>)
REDUCE_KERNEL(cleave_dot_integer32, summing<integer<uint32_t>, 2>)
REDUCE_KERNEL(cleave_dot_integer64, summing<integer<uint64_t>, 2>)
REDUCE_KERNEL(cleave_extremes32, bounding<uint32_t>)
REDUCE_KERNEL(cleave_extremes64, bounding<uint64_t>)
