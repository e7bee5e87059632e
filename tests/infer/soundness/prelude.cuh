// What generated kernels are written with. Inline PTX reaches forms that the compiler seldom picks.
#include "arguments.h"

// Warnings would crowd an error out of its message.
#pragma nv_diag_suppress 39, 61, 62, 63, 68, 69, 111, 128, 177, 179, 186, 514, 546, 550

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;

#define PARAMETERS                                                                               \
    int *a, int *b, int *c, int *d, int *optional, const int *table, char *tally, row_pair rows, \
        i64 w, u64 z, int n, int m, u32 u, i16 h, i8 e, u8 f, step_list steps
#define ARGUMENTS a, b, c, d, optional, table, tally, rows, w, z, n, m, u, h, e, f, steps
#define UNPACK(all)                                     \
    int *a = all.a, *b = all.b, *c = all.c, *d = all.d; \
    int *optional = all.optional, n = all.n, m = all.m; \
    const int *table = all.table;                       \
    char *tally = all.tally;                            \
    const auto &rows = all.rows;                        \
    const auto &steps = all.steps;                      \
    const auto &w = all.w;                              \
    const auto &z = all.z;                              \
    const auto &u = all.u;                              \
    const auto &h = all.h;                              \
    const auto &e = all.e;                              \
    const auto &f = all.f

#define KERNEL extern "C" __global__ void
#define INLINED static __device__ __forceinline__
#define CALLED static __device__ __noinline__

__constant__ int constants[CONSTANT_COUNT];
__device__ int variable[256];

// A full mask where the warps are full, since only then are shuffles followed.
#define LANES (blockDim.x * blockDim.y * blockDim.z % 32 ? __activemask() : ~0u)

// Stops the compiler from dropping a load.
#define KEEP(value) asm volatile("" ::"r"((int)(value)))

template <class T> INLINED T least(T x, T y)
{
    return x < y ? x : y;
}

template <class T> INLINED T most(T x, T y)
{
    return x > y ? x : y;
}

// Hides a value from the compiler, but not from the analysis.
template <class T> INLINED T opaque(T x)
{
    u64 wide = x;
    u32 narrow = x;
    if (sizeof x == 8)
        asm("mov.b64 %0, %0;" : "+l"(wide));
    else
        asm("mov.b32 %0, %0;" : "+r"(narrow));
    return sizeof x == 8 ? (T)wide : (T)narrow;
}

template <class T> INLINED T *opaque(T *x)
{
    asm("mov.b64 %0, %0;" : "+l"(x));
    return x;
}

// A condition that is very large when it is written with and and or alone.
INLINED bool tangled(int x, int y)
{
    int odd;
    asm("{.reg .pred p; setp.lt.s32 p, %1, %2; setp.lt.xor.s32 p, %1, 1, p;"
        "setp.lt.xor.s32 p, %1, 2, p; setp.gt.xor.s32 p, %1, 3, p; setp.eq.xor.s32 p, %1, 6, p;"
        "setp.lt.xor.u32 p, %1, 9, p; setp.ne.xor.s32 p, %1, 12, p; setp.eq.xor.s32 p, %1, 17, p;"
        "setp.eq.xor.s32 p, %1, 30, p; setp.lt.xor.u32 p, %1, 70, p; selp.b32 %0, 1, 0, p;}"
        : "=r"(odd)
        : "r"(x), "r"(y));
    return odd;
}

// The instructions' result is %0, and their operands are %1, %2 and %3.
#define INSTRUCTION(result, to, operand, from, text)                     \
    ([](operand x, operand y, operand third) {                           \
        result out;                                                      \
        asm("{" text "}" : "=" to(out) : from(x), from(y), from(third)); \
        return out;                                                      \
    })
#define PTX16(text) INSTRUCTION(i16, "h", i16, "h", text)
#define PTX32(text) INSTRUCTION(int, "r", int, "r", text)
#define PTX64(text) INSTRUCTION(i64, "l", i64, "l", text)
#define PTX16_TO_32(text) INSTRUCTION(int, "r", i16, "h", text)
#define PTX32_TO_64(text) INSTRUCTION(i64, "l", int, "r", text)

INLINED void add_f16(u16 *at, u16 value)
{
    asm volatile("red.add.noftz.f16 [%0], %1;" ::"l"(at), "h"(value) : "memory");
}

INLINED void reduce_add(u32 *at, u32 value)
{
    asm volatile("red.global.add.u32 [%0], %1;" ::"l"(__cvta_generic_to_global(at)), "r"(value)
                 : "memory");
}

INLINED void store_if(bool wanted, int *at)
{
    asm volatile("{.reg .pred p; setp.eq.u32 p, %1, 0; @!p st.u32 [%0], 1;}" ::"l"(at),
                 "r"((int)wanted)
                 : "memory");
}

// The load overwrites its own address.
INLINED i64 second_of(const i64 *pair)
{
    i64 second;
    asm volatile("{.reg .b64 p; mov.b64 p, %1; ld.v2.b64 {p, %0}, [p];}"
                 : "=l"(second)
                 : "l"(pair)
                 : "memory");
    return second;
}

INLINED void copy_async(int4 *to, const int4 *from, int bytes)
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.ca.shared.global [%0], [%1], 16, %2; cp.async.wait_all;" ::"r"(
                     (u32)__cvta_generic_to_shared(to)),
                 "l"(__cvta_generic_to_global(from)), "r"(bytes)
                 : "memory");
#else
    KEEP(from->x);
#endif
}
