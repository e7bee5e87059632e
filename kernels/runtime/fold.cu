// Folds one partition's private copy into another's, as an atomic on global memory would. No real
// atomic is needed, and some of the 16-bit ones exist only on later GPUs.
#include "fold.h"
#include "position.cuh"

namespace
{

// The order of floats that aren't NaNs, with -0 before +0, as that of unsigned numbers.
template <typename Bits> __device__ Bits rank_of_float(Bits bits, Bits sign)
{
    return bits & sign ? ~bits : bits | sign;
}

__device__ bool is_nan(uint16_t bits, atomic_type type)
{
    return (bits & 0x7fff) > (type == ATOMIC_F16 ? 0x7c00 : 0x7f80);
}

__device__ bool is_nan(uint32_t bits, atomic_type)
{
    return isnan(__uint_as_float(bits));
}

__device__ bool is_nan(uint64_t bits, atomic_type)
{
    return isnan(__longlong_as_double(bits));
}

// A float has over twice the digits of a bfloat16, so rounding twice does no harm.
__device__ uint16_t add_floats(uint16_t a, uint16_t b, atomic_type type)
{
    if (type == ATOMIC_F16) {
        asm("add.rn.f16 %0, %0, %1;" : "+h"(a) : "h"(b));
        return a;
    }
    float sum = __uint_as_float(uint32_t{a} << 16) + __uint_as_float(uint32_t{b} << 16);
    uint32_t bits = __float_as_uint(sum);
    return isnan(sum) ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

// The adder beside global memory flushes subnormal floats.
__device__ uint32_t add_floats(uint32_t a, uint32_t b, atomic_type)
{
    float sum;
    asm("add.rn.ftz.f32 %0, %1, %2;"
        : "=f"(sum)
        : "f"(__uint_as_float(a)), "f"(__uint_as_float(b)));
    return __float_as_uint(sum);
}

// It also passes a double's NaN on as it is.
__device__ uint64_t add_floats(uint64_t a, uint64_t b, atomic_type type)
{
    if (is_nan(a, type) || is_nan(b, type))
        return is_nan(b, type) ? b : a;
    return __double_as_longlong(__longlong_as_double(a) + __longlong_as_double(b));
}

template <typename Bits> __device__ Bits extreme(Bits a, Bits b, atomic_kind kind)
{
    const Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);
    bool less = a < b;
    if (kind.type == ATOMIC_S32 || kind.type == ATOMIC_S64) {
        less = (a ^ sign) < (b ^ sign);
    } else if (kind.type >= ATOMIC_F16) {
        if (is_nan(a, kind.type))
            return is_nan(b, kind.type) ? sign - 1 : b;
        if (is_nan(b, kind.type))
            return a;
        less = rank_of_float(a, sign) < rank_of_float(b, sign);
    }
    return less == (kind.operation == ATOMIC_MIN) ? a : b;
}

template <typename Bits> __device__ Bits folded(Bits a, Bits b, atomic_kind kind)
{
    switch (kind.operation) {
    case ATOMIC_ADD:
        return kind.type >= ATOMIC_F16 ? add_floats(a, b, kind.type) : a + b;
    case ATOMIC_AND:
        return a & b;
    case ATOMIC_OR:
        return a | b;
    case ATOMIC_XOR:
        return a ^ b;
    default:
        return extreme(a, b, kind);
    }
}

// All of a thread's loads from the other partition come first, which hides a link's latency.
template <typename Bits>
__device__ void fold_elements(const fold_batch &batch, const transfer_item &item, uint32_t block,
                              uint32_t blocks)
{
    const uint64_t per_block = TRANSFER_THREADS * TRANSFER_UNITS_PER_THREAD;
    const Bits identity = static_cast<Bits>(batch.identity);
    for (uint64_t first = block * per_block + threadIdx.x; first < item.units;
         first += blocks * per_block) {
        Bits values[TRANSFER_UNITS_PER_THREAD];
        Bits *targets[TRANSFER_UNITS_PER_THREAD];
#pragma unroll
        for (int i = 0; i < TRANSFER_UNITS_PER_THREAD; i++) {
            uint64_t unit = first + i * TRANSFER_THREADS;
            values[i] = identity;
            if (unit < item.units) {
                position at(item, unit);
                values[i] = *at.in<const Bits>(item.from, item.from_stride);
                targets[i] = at.in<Bits>(item.to, item.to_stride);
            }
        }
        // An element that no atomic reached keeps its bits, be they a subnormal's or a NaN's.
#pragma unroll
        for (int i = 0; i < TRANSFER_UNITS_PER_THREAD; i++)
            if (values[i] != identity)
                *targets[i] = folded(*targets[i], values[i], batch.kind);
    }
}

} // namespace

extern "C" __global__ void __launch_bounds__(TRANSFER_THREADS)
    cleave_fold(const __grid_constant__ fold_batch batch)
{
    with_own_item(batch.copies, [&](const transfer_item &item, uint32_t first_block) {
        uint32_t block = blockIdx.x - first_block;
        uint32_t blocks = item.end_block - first_block;
        if (item.unit_bytes == 2)
            fold_elements<uint16_t>(batch, item, block, blocks);
        else if (item.unit_bytes == 4)
            fold_elements<uint32_t>(batch, item, block, blocks);
        else
            fold_elements<uint64_t>(batch, item, block, blocks);
    });
}
