/* The commonest forms again, as loops over a whole warp that the compiler vectorises. They give the
 * same bits as the lane functions, which stand in for them on a CPU without AVX2 and FMA. */
#include "base/numbers.h"
#include "interpreter/machine.h"

#include <math.h>

#ifdef __x86_64__
#include <emmintrin.h>

#define VECTOR_CODE __attribute__((target("avx2,fma")))

static bool cpu_runs_vector_code(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

lane_mask lanes_where_true(const uint64_t *predicate)
{
    lane_mask lanes = 0;
    for (unsigned lane = 0; lane < WARP_LANES; lane += 2) {
        __m128i pair = _mm_slli_epi64(_mm_loadu_si128((const __m128i *)&predicate[lane]), 63);
        lanes |= (lane_mask)_mm_movemask_pd(_mm_castsi128_pd(pair)) << lane;
    }
    return lanes;
}
#else
#define VECTOR_CODE

static bool cpu_runs_vector_code(void)
{
    return true;
}

lane_mask lanes_where_true(const uint64_t *predicate)
{
    lane_mask lanes = 0;
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        lanes |= (lane_mask)(predicate[lane] & 1) << lane;
    return lanes;
}
#endif

VECTOR_CODE static cleave_status keep(warp *w, const op *o, lane_mask active,
                                      const uint64_t *restrict result)
{
    uint64_t *restrict to = w->rows[o->to[0]].lane;
    if (active == ALL_LANES) {
        for (unsigned lane = 0; lane < WARP_LANES; lane++)
            to[lane] = result[lane];
        return CLEAVE_OK;
    }
    for (uint64_t lane = 0; lane < WARP_LANES; lane++) {
        uint64_t chosen = -((uint64_t)active >> lane & 1);
        to[lane] = (result[lane] & chosen) | (to[lane] & ~chosen);
    }
    return CLEAVE_OK;
}

/* Which NaN a double operation gives is left to its lane function. */
VECTOR_CODE static cleave_status keep_doubles(warp *w, const op *o, lane_mask active,
                                              const uint64_t *result)
{
    uint64_t past_infinity = 0;
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        past_infinity |= f64_bits(INFINITY) - (result[lane] & INT64_MAX);
    return past_infinity >> 63 ? run_lanes(w, o, active) : keep(w, o, active, result);
}

static inline uint32_t single(float value)
{
    return isnan(value) ? NAN_F32 : f32_bits(value);
}

/* A NaN gives way to a number, and of two zeros the negative one is the lesser. */
static inline uint32_t single_extreme(float x, float y, bool x_wins, uint32_t if_equal)
{
    return x == y ? if_equal : single(x_wins || isnan(y) ? x : y);
}

#define U32(x) ((uint32_t)(x))
#define S32(x) ((int32_t)(x))
#define S64(x) ((int64_t)(x))
#define F32(x) as_f32(x)
#define F64(x) as_f64(x)

/* clang-format off */
#define COMPARISONS(X, type, AS, bits) \
    X(eq_##type, "setp.eq." #type bits("eq"), keep, AS(a) == AS(b)) \
    X(ne_##type, "setp.ne." #type bits("ne"), keep, AS(a) < AS(b) || AS(a) > AS(b)) \
    X(lt_##type, "setp.lt." #type, keep, AS(a) < AS(b)) \
    X(le_##type, "setp.le." #type, keep, AS(a) <= AS(b)) \
    X(gt_##type, "setp.gt." #type, keep, AS(a) > AS(b)) \
    X(ge_##type, "setp.ge." #type, keep, AS(a) >= AS(b))
#define ALSO_32(test) " setp." test ".u32 setp." test ".b32"
#define ALSO_64(test) " setp." test ".u64 setp." test ".b64"
#define ALSO_NONE(test)

/* The name, the mnemonics, how the result is kept, and its value from the operands a, b and c. */
#define FORMS(X) \
    X(move, "mov.u32 mov.b32 mov.s32 mov.f32 mov.u64 mov.b64 mov.s64 mov.f64 mov.u16 mov.b16 " \
            "mov.pred cvta.to.global.u64 cvta.global.u64", keep, a) \
    X(add, "add.s32 add.u32 add.s64 add.u64 add.s16", keep, a + b) \
    X(subtract, "sub.s32 sub.u32 sub.s64 sub.u64 sub.s16", keep, a - b) \
    X(negate, "neg.s32 neg.s64", keep, -a) \
    X(multiply_32, "mul.lo.s32 mul.lo.u32 mad.lo.s32 mad.lo.u32", keep, \
      (uint64_t)U32(a) * U32(b) + c) \
    X(multiply_64, "mul.lo.s64 mul.lo.u64 mad.lo.s64", keep, a * b + c) \
    X(multiply_wide_u32, "mul.wide.u32 mad.wide.u32", keep, (uint64_t)U32(a) * U32(b) + c) \
    X(multiply_wide_s32, "mul.wide.s32 mad.wide.s32", keep, (uint64_t)(S64(S32(a)) * S32(b)) + c) \
    X(multiply_high_u32, "mul.hi.u32", keep, (uint64_t)U32(a) * U32(b) >> 32) \
    X(multiply_high_s32, "mul.hi.s32", keep, (uint64_t)(S64(S32(a)) * S32(b)) >> 32) \
    X(min_s32, "min.s32", keep, S32(a) < S32(b) ? a : b) \
    X(max_s32, "max.s32", keep, S32(a) < S32(b) ? b : a) \
    X(min_u32, "min.u32", keep, U32(a) < U32(b) ? a : b) \
    X(max_u32, "max.u32", keep, U32(a) < U32(b) ? b : a) \
    X(both, "and.b32 and.b64 and.b16 and.pred", keep, a & b) \
    X(either, "or.b32 or.b64 or.b16 or.pred", keep, a | b) \
    X(differ, "xor.b32 xor.b64 xor.b16 xor.pred", keep, a ^ b) \
    X(complement, "not.b32 not.b64 not.pred", keep, ~a) \
    X(shift_left, "shl.b32 shl.b64", keep, (a << (b & 63)) & -(uint64_t)(U32(b) < 64)) \
    X(shift_right_u32, "shr.u32 shr.b32", keep, \
      ((uint64_t)U32(a) >> (b & 63)) & -(uint64_t)(U32(b) < 64)) \
    X(shift_right_u64, "shr.u64 shr.b64", keep, (a >> (b & 63)) & -(uint64_t)(U32(b) < 64)) \
    X(shift_right_s32, "shr.s32", keep, U32(S32(a) >> (U32(b) < 31 ? U32(b) : 31))) \
    X(choose, "selp.b32 selp.u32 selp.s32 selp.f32 selp.b64 selp.u64 selp.s64 selp.f64 " \
              "selp.b16 selp.u16", keep, b ^ ((a ^ b) & -(c & 1))) \
    X(widen_u32, "cvt.u64.u32 cvt.u32.u64", keep, a & UINT32_MAX) \
    X(widen_u16, "cvt.u32.u16 cvt.u16.u32", keep, a & UINT16_MAX) \
    X(widen_s32, "cvt.s64.s32", keep, (uint64_t)S64(S32(a))) \
    X(s32_to_single, "cvt.rn.f32.s32", keep, f32_bits((float)S32(a))) \
    X(u32_to_single, "cvt.rn.f32.u32", keep, f32_bits((float)U32(a))) \
    X(s32_to_double, "cvt.rn.f64.s32", keep, f64_bits(S32(a))) \
    X(single_to_double, "cvt.f64.f32", keep_doubles, f64_bits(F32(a))) \
    X(add_f32, "add.f32 add.rn.f32", keep, single(F32(a) + F32(b))) \
    X(subtract_f32, "sub.f32 sub.rn.f32", keep, single(F32(a) - F32(b))) \
    X(multiply_f32, "mul.f32 mul.rn.f32", keep, single(F32(a) * F32(b))) \
    X(fuse_f32, "fma.rn.f32", keep, single(fmaf(F32(a), F32(b), F32(c)))) \
    X(divide_f32, "div.rn.f32 div.full.f32", keep, single(F32(a) / F32(b))) \
    X(reciprocal_f32, "rcp.rn.f32", keep, single(1 / F32(a))) \
    X(root_f32, "sqrt.rn.f32", keep, single(sqrtf(F32(a)))) \
    X(negate_f32, "neg.f32", keep, single(-F32(a))) \
    X(absolute_f32, "abs.f32", keep, single(fabsf(F32(a)))) \
    X(min_f32, "min.f32", keep, single_extreme(F32(a), F32(b), F32(a) < F32(b), U32(a | b))) \
    X(max_f32, "max.f32", keep, single_extreme(F32(a), F32(b), F32(a) > F32(b), U32(a & b))) \
    X(add_f64, "add.f64 add.rn.f64", keep_doubles, f64_bits(F64(a) + F64(b))) \
    X(subtract_f64, "sub.f64 sub.rn.f64", keep_doubles, f64_bits(F64(a) - F64(b))) \
    X(multiply_f64, "mul.f64 mul.rn.f64", keep_doubles, f64_bits(F64(a) * F64(b))) \
    X(fuse_f64, "fma.rn.f64", keep_doubles, f64_bits(fma(F64(a), F64(b), F64(c)))) \
    X(divide_f64, "div.rn.f64", keep_doubles, f64_bits(F64(a) / F64(b))) \
    COMPARISONS(X, s32, S32, ALSO_32) \
    COMPARISONS(X, s64, S64, ALSO_64) \
    COMPARISONS(X, f32, F32, ALSO_NONE) \
    X(lt_u32, "setp.lt.u32", keep, U32(a) < U32(b)) \
    X(le_u32, "setp.le.u32", keep, U32(a) <= U32(b)) \
    X(gt_u32, "setp.gt.u32", keep, U32(a) > U32(b)) \
    X(ge_u32, "setp.ge.u32", keep, U32(a) >= U32(b)) \
    X(lt_u64, "setp.lt.u64", keep, a < b) \
    X(ge_u64, "setp.ge.u64", keep, a >= b) \
    X(ltu_f32, "setp.ltu.f32", keep, !(F32(a) >= F32(b))) \
    X(leu_f32, "setp.leu.f32", keep, !(F32(a) > F32(b))) \
    X(gtu_f32, "setp.gtu.f32", keep, !(F32(a) <= F32(b))) \
    X(geu_f32, "setp.geu.f32", keep, !(F32(a) < F32(b)))
/* clang-format on */

#define DEFINE_FORM(name, mnemonics, finish, value)                                              \
    VECTOR_CODE static cleave_status run_##name(warp *w, const op *o, lane_mask active)          \
    {                                                                                            \
        const uint64_t *first = row_of(w, o->from[0]), *second = row_of(w, o->from[1]);          \
        const uint64_t *third = row_of(w, o->from[2]);                                           \
        uint64_t result[WARP_LANES];                                                             \
        for (unsigned lane = 0; lane < WARP_LANES; lane++) {                                     \
            __attribute__((unused)) uint64_t a = first[lane], b = second[lane], c = third[lane]; \
            result[lane] = (uint64_t)(value);                                                    \
        }                                                                                        \
        return finish(w, o, active, result);                                                     \
    }
FORMS(DEFINE_FORM)

static const struct {
    const char *mnemonics; /* each between spaces */
    op_function *run;
} forms[] = {
#define LIST_FORM(name, mnemonics, finish, value) {" " mnemonics " ", run_##name},
    FORMS(LIST_FORM)};

op_function *vectorised_form(const char *mnemonic)
{
    char word[32];
    if (!cpu_runs_vector_code() ||
        snprintf(word, sizeof word, " %s ", mnemonic) >= (int)sizeof word)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (strstr(forms[i].mnemonics, word))
            return forms[i].run;
    return NULL;
}
