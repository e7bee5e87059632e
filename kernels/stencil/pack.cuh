// The cells of a row that one wide load brings.
#ifndef STENCIL_PACK_CUH
#define STENCIL_PACK_CUH

#include "shapes.h"

#define UNROLLED _Pragma("unroll") for

// Each file is compiled once for each precision.
using real = REAL;

constexpr int PACK = PACK_BYTES / sizeof(real);

struct alignas(PACK_BYTES) pack {
    real cells[PACK];

    __device__ real &operator[](int i)
    {
        return cells[i];
    }

    __device__ real operator[](int i) const
    {
        return cells[i];
    }
};

// These touch no more than `count` cells, for the last pack of a row. Branches in place of the
// predicates would stop the assembler from mixing them with the arithmetic around them.
__device__ inline void store_some(float *first, const float (&cells)[4], int count)
{
    asm volatile("{ .reg .pred all, p; setp.ge.s32 all, %1, 4;"
                 "@all st.global.v4.f32 [%0], {%2, %3, %4, %5};"
                 "setp.gt.and.s32 p, %1, 0, !all; @p st.global.f32 [%0], %2;"
                 "setp.gt.and.s32 p, %1, 1, !all; @p st.global.f32 [%0 + 4], %3;"
                 "setp.eq.s32 p, %1, 3; @p st.global.f32 [%0 + 8], %4; }"
                 :
                 : "l"(first), "r"(count), "f"(cells[0]), "f"(cells[1]), "f"(cells[2]),
                   "f"(cells[3]));
}

__device__ inline void store_some(double *first, const double (&cells)[2], int count)
{
    asm volatile("{ .reg .pred p; setp.ge.s32 p, %1, 2; @p st.global.v2.f64 [%0], {%2, %3};"
                 "setp.eq.s32 p, %1, 1; @p st.global.f64 [%0], %2; }"
                 :
                 : "l"(first), "r"(count), "d"(cells[0]), "d"(cells[1]));
}

__device__ inline void load_some(const float *first, float (&cells)[4], int count)
{
    asm volatile("{ .reg .pred all, p; setp.ge.s32 all, %5, 4;"
                 "@all ld.global.v4.f32 {%0, %1, %2, %3}, [%4];"
                 "setp.gt.and.s32 p, %5, 0, !all; @p ld.global.f32 %0, [%4];"
                 "setp.gt.and.s32 p, %5, 1, !all; @p ld.global.f32 %1, [%4 + 4];"
                 "setp.eq.s32 p, %5, 3; @p ld.global.f32 %2, [%4 + 8]; }"
                 : "+f"(cells[0]), "+f"(cells[1]), "+f"(cells[2]), "+f"(cells[3])
                 : "l"(first), "r"(count));
}

__device__ inline void load_some(const double *first, double (&cells)[2], int count)
{
    asm volatile("{ .reg .pred p; setp.ge.s32 p, %3, 2; @p ld.global.v2.f64 {%0, %1}, [%2];"
                 "setp.eq.s32 p, %3, 1; @p ld.global.f64 %0, [%2]; }"
                 : "+d"(cells[0]), "+d"(cells[1])
                 : "l"(first), "r"(count));
}

__device__ inline pack load(const real *first)
{
    union {
        uint4 bits;
        pack cells;
    } both{__ldg(reinterpret_cast<const uint4 *>(first))};
    return both.cells;
}

__device__ inline pack load_some(const real *first, int count)
{
    pack loaded{};
    load_some(first, loaded.cells, count);
    return loaded;
}

__device__ inline void store_some(real *first, const pack &stored, int count)
{
    store_some(first, stored.cells, count);
}

__device__ inline void store_if(unsigned asked, real *first, const pack &stored)
{
    unsigned words[4];
    memcpy(words, &stored, sizeof words);
    asm volatile(
        "{ .reg .pred p; setp.ne.b32 p, %1, 0; @p st.global.v4.b32 [%0], {%2, %3, %4, %5}; }"
        :
        : "l"(first), "r"(asked), "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3]));
}

// Copies to shared memory that go on beside the thread's work. Older GPUs make them at once.
__device__ inline void begin_copy_if(unsigned asked, pack *shared, const real *first)
{
#if __CUDA_ARCH__ >= 800
    asm volatile(
        "{ .reg .pred p; setp.ne.b32 p, %2, 0; @p cp.async.cg.shared.global [%0], [%1], 16; }"
        :
        : "r"(static_cast<unsigned>(__cvta_generic_to_shared(shared))), "l"(first), "r"(asked));
#else
    if (asked)
        *shared = load(first);
#endif
}

__device__ inline void close_copies()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;");
#endif
}

template <int Latest> __device__ void await_copies_but()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" : : "n"(Latest) : "memory");
#endif
}

__device__ inline void prefetch(const real *cell)
{
    asm volatile("prefetch.global.L2 [%0];" : : "l"(cell));
}

__device__ inline real from_west(real value)
{
    return __shfl_up_sync(~0U, value, 1);
}

__device__ inline real from_east(real value)
{
    return __shfl_down_sync(~0U, value, 1);
}

constexpr __device__ int whole_packs(int cells)
{
    return (cells + PACK - 1) / PACK * PACK;
}

#endif
