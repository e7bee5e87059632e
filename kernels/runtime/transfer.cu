// Copies and fills strided memory. cudaMemcpy2D cannot: it refuses pitches that step over pages
// with no memory behind them, and it takes one box a call.
#include "position.cuh"

namespace
{

// All of a thread's loads are issued before its first store, which hides a link's latency.
template <typename Unit>
__device__ void copy_units(const transfer_item &item, uint32_t block, uint32_t blocks)
{
    const uint64_t per_block = TRANSFER_THREADS * TRANSFER_UNITS_PER_THREAD;
    for (uint64_t first = block * per_block + threadIdx.x; first < item.units;
         first += blocks * per_block) {
        Unit values[TRANSFER_UNITS_PER_THREAD];
        Unit *targets[TRANSFER_UNITS_PER_THREAD];
#pragma unroll
        for (int i = 0; i < TRANSFER_UNITS_PER_THREAD; i++) {
            uint64_t unit = first + i * TRANSFER_THREADS;
            if (unit < item.units) {
                position at(item, unit);
                values[i] = *at.in<const Unit>(item.from, item.from_stride);
                targets[i] = at.in<Unit>(item.to, item.to_stride);
            }
        }
#pragma unroll
        for (int i = 0; i < TRANSFER_UNITS_PER_THREAD; i++)
            if (first + i * TRANSFER_THREADS < item.units)
                *targets[i] = values[i];
    }
}

template <typename Unit> __device__ void fill_units(const transfer_fill &fill)
{
    const transfer_item &item = fill.item;
    const Unit *pattern = reinterpret_cast<const Unit *>(fill.pattern);
    for (uint64_t unit = uint64_t{blockIdx.x} * TRANSFER_THREADS + threadIdx.x; unit < item.units;
         unit += uint64_t{gridDim.x} * TRANSFER_THREADS) {
        position at(item, unit);
        *at.in<Unit>(item.to, item.to_stride) =
            pattern[fill.pattern_units == 1 ? 0 : at.in_run % fill.pattern_units];
    }
}

template <typename Work> __device__ void with_unit(uint32_t unit_bytes, Work work)
{
    if (unit_bytes == 16)
        work(uint4{});
    else if (unit_bytes == 8)
        work(uint64_t{});
    else if (unit_bytes == 4)
        work(uint32_t{});
    else if (unit_bytes == 2)
        work(uint16_t{});
    else
        work(uint8_t{});
}

} // namespace

extern "C" __global__ void __launch_bounds__(TRANSFER_THREADS)
    cleave_copy(const __grid_constant__ transfer_batch batch)
{
    with_own_item(batch, [&](const transfer_item &item, uint32_t first_block) {
        with_unit(item.unit_bytes, [&](auto unit) {
            copy_units<decltype(unit)>(item, blockIdx.x - first_block,
                                       item.end_block - first_block);
        });
    });
}

extern "C" __global__ void __launch_bounds__(TRANSFER_THREADS)
    cleave_fill(const __grid_constant__ transfer_fill fill)
{
    with_unit(fill.item.unit_bytes, [&](auto unit) { fill_units<decltype(unit)>(fill); });
}
