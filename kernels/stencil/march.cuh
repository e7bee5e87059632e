// The loop of a fused pass.
#ifndef STENCIL_MARCH_CUH
#define STENCIL_MARCH_CUH

#include "pack.cuh"

// Each step has three rows or planes in use, which are back in the same registers after three
// turns.
constexpr int TURNS = 3;

// Calls `pass.take<IsClear>(at)` from `at` up to `end`, in its cheaper form between the two limits.
template <typename Pass>
__device__ void march(Pass &pass, int at, int end, int first_clear, int end_of_clear)
{
#pragma unroll 1
    while (at < end) {
        if (at >= first_clear) {
#pragma unroll 1
            while (at + TURNS <= end_of_clear)
                UNROLLED (int turn = 0; turn < TURNS; turn++)
                    pass.template take<true>(at++);
        }
        if (at < end)
            pass.template take<false>(at++);
    }
}

#endif
