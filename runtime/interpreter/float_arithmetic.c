/* Floating-point arithmetic whose results are exactly defined.
 *
 * Doubles use the host's arithmetic. Narrower formats are worked out in doubles, then rounded. */
#include "interpreter/arithmetic.h"

#include <math.h>

double float_operand(const op *o, uint64_t bits)
{
    const float_format *format = float_format_of(o->type);
    return float_widen(format, o->ftz ? float_flush(format, bits) : bits);
}

uint64_t float_result(const op *o, double value)
{
    const float_format *format = float_format_of(o->type);
    if (o->saturate)
        value = float_saturate(value);
    if (o->relu && value <= 0)
        value = 0;
    if (o->ftz)
        return float_narrow_flushing(format, value, o->round);
    return float_narrow(format, value, o->round);
}

uint64_t float_each(lane_function *function, const op *o, uint64_t a, uint64_t b, uint64_t c)
{
    uint64_t low = function(o, a, b, c, 0);
    if (!float_is_packed(o->type))
        return low;
    return low_bits(low, 16) | function(o, a >> 16, b >> 16, c >> 16, 0) << 16;
}

/* a * b + c for operands of at most 32 bits, whose product is exact. An inexact sum gets an odd
 * last bit, so that rounding it again to a narrower format gives what one rounding would. */
static double multiply_add_to_odd(double a, double b, double c, rounding round)
{
    double product = a * b, sum = product + c;
    if (!isfinite(sum))
        return sum;
    if (sum == 0 && round == ROUND_DOWN)
        return -(-product - c);
    double part = sum - product;
    double error = (product - (sum - part)) + (c - part);
    uint64_t bits = f64_bits(sum);
    if (error == 0 || bits & 1)
        return sum;
    return as_f64((error > 0) == (sum > 0) ? bits + 1 : bits - 1);
}

/* A double's NaN keeps the payload of the first NaN among the operands, in the order given. */
static uint64_t double_result(double value, uint64_t first, uint64_t second, uint64_t third)
{
    if (!isnan(value))
        return f64_bits(value);
    return isnan(as_f64(first))    ? first | QUIET_F64
           : isnan(as_f64(second)) ? second | QUIET_F64
           : isnan(as_f64(third))  ? third | QUIET_F64
                                   : NAN_F64;
}

static uint64_t add_element(LANE_OPERANDS)
{
    return float_result(o,
                        multiply_add_to_odd(float_operand(o, a), 1, float_operand(o, b), o->round));
}

uint64_t float_add(LANE_OPERANDS)
{
    if (o->type == PTX_TYPE_F64)
        return double_result(as_f64(a) + as_f64(b), b, a, 0);
    return float_each(add_element, o, a, b, 0);
}

static uint64_t subtract_element(LANE_OPERANDS)
{
    return add_element(o, a, b ^ float_sign(float_format_of(o->type)), 0, 0);
}

static uint64_t subtract(LANE_OPERANDS)
{
    if (o->type == PTX_TYPE_F64)
        return double_result(as_f64(a) - as_f64(b), b, a, 0);
    return float_each(subtract_element, o, a, b, 0);
}

static uint64_t multiply_element(LANE_OPERANDS)
{
    return float_result(o, float_operand(o, a) * float_operand(o, b));
}

static uint64_t multiply(LANE_OPERANDS)
{
    if (o->type == PTX_TYPE_F64)
        return double_result(as_f64(a) * as_f64(b), b, a, 0);
    return float_each(multiply_element, o, a, b, 0);
}

static uint64_t multiply_add_element(LANE_OPERANDS)
{
    return float_result(o, multiply_add_to_odd(float_operand(o, a), float_operand(o, b),
                                               float_operand(o, c), o->round));
}

static uint64_t multiply_add(LANE_OPERANDS)
{
    if (o->type == PTX_TYPE_F64)
        return double_result(fma(as_f64(a), as_f64(b), as_f64(c)), b, c, a);
    return float_each(multiply_add_element, o, a, b, c);
}

/* A double has more than twice a single's digits, so a quotient or a root of singles that is
 * inexact there is never rounded onto a single, nor onto the middle between two. */
static uint64_t divide(LANE_OPERANDS)
{
    if (o->type == PTX_TYPE_F64)
        return double_result(as_f64(a) / as_f64(b), a, b, 0);
    return float_result(o, float_operand(o, a) / float_operand(o, b));
}

static uint64_t reciprocal(LANE_OPERANDS)
{
    if (o->type == PTX_TYPE_F64)
        return double_result(1 / as_f64(a), a, 0, 0);
    return float_result(o, 1 / float_operand(o, a));
}

static uint64_t square_root(LANE_OPERANDS)
{
    if (o->type == PTX_TYPE_F64)
        return double_result(sqrt(as_f64(a)), a, 0, 0);
    return float_result(o, sqrt(float_operand(o, a)));
}

static void decode_flush(decoder *d, op *o)
{
    o->ftz = type_in(o->type, TYPE(F32) | TYPE(F16) | TYPE(F16X2)) && take_modifier(d, "ftz");
}

static bool take_rounding(decoder *d, op *o)
{
    int choice = take_choice(d, type_in(o->type, TYPES_HALF) ? "rn" : "rn rz rm rp");
    o->round = choice < 0 ? ROUND_NEAREST : (rounding)choice;
    if (o->type == PTX_TYPE_F64 && o->round != ROUND_NEAREST)
        o->run = run_lanes_rounded;
    decode_flush(d, o);
    return choice >= 0;
}

static void decode_arithmetic(decoder *d, op *o)
{
    take_rounding(d, o);
    o->saturate = o->type != PTX_TYPE_F64 && take_modifier(d, "sat");
    o->relu =
        o->compute == multiply_add && type_in(o->type, TYPES_HALF) && take_modifier(d, "relu");
}

static void decode_division(decoder *d, op *o)
{
    if (!take_rounding(d, o))
        decode_approximate_division(d, o);
}

enum {
    EXTREME_KEEPS_NAN = 1,
    EXTREME_OF_MAGNITUDES = 2,
};

static uint64_t extreme(const op *o, uint64_t a, uint64_t b, bool wants_greater)
{
    double x = float_operand(o, a), y = float_operand(o, b);
    bool negative = (bool)signbit(x) != (bool)signbit(y);
    if (o->mode & EXTREME_OF_MAGNITUDES) {
        x = fabs(x);
        y = fabs(y);
    }
    if (o->mode & EXTREME_KEEPS_NAN ? isnan(x) || isnan(y) : isnan(x) && isnan(y))
        return o->type == PTX_TYPE_F64 ? b | QUIET_F64 : float_nan(float_format_of(o->type));
    bool x_is_greater = x > y || (x == y && !signbit(x));
    double chosen = isnan(x) ? y : isnan(y) || x_is_greater == wants_greater ? x : y;
    return float_result(o, o->mode & EXTREME_OF_MAGNITUDES && negative ? -chosen : chosen);
}

static uint64_t min_element(LANE_OPERANDS)
{
    return extreme(o, a, b, false);
}

static uint64_t max_element(LANE_OPERANDS)
{
    return extreme(o, a, b, true);
}

uint64_t float_min(LANE_OPERANDS)
{
    return float_each(min_element, o, a, b, 0);
}

uint64_t float_max(LANE_OPERANDS)
{
    return float_each(max_element, o, a, b, 0);
}

static void decode_extreme(decoder *d, op *o)
{
    decode_flush(d, o);
    if (o->type == PTX_TYPE_F64)
        return;
    o->mode = take_modifier(d, "NaN") ? EXTREME_KEEPS_NAN : 0;
    if (take_modifier(d, "xorsign") && take_modifier(d, "abs"))
        o->mode |= EXTREME_OF_MAGNITUDES;
    if (d->instruction->operand_count == 4) {
        op first_two = *o;
        first_two.to[0] = o->from[0] = scratch_row(d);
        decoder_emit(d, first_two);
        o->from[1] = take_source(d, 3, o->type);
    }
}

static uint64_t negate_element(LANE_OPERANDS)
{
    return float_result(o, -float_operand(o, a));
}

static uint64_t negate(LANE_OPERANDS)
{
    if (o->type == PTX_TYPE_F64)
        return double_result(-as_f64(a), a, 0, 0);
    return float_each(negate_element, o, a, 0, 0);
}

static uint64_t absolute_element(LANE_OPERANDS)
{
    return float_result(o, fabs(float_operand(o, a)));
}

static uint64_t absolute(LANE_OPERANDS)
{
    if (o->type == PTX_TYPE_F64)
        return double_result(fabs(as_f64(a)), a, 0, 0);
    return float_each(absolute_element, o, a, 0, 0);
}

static uint64_t copy_sign(LANE_OPERANDS)
{
    uint64_t sign = float_sign(float_format_of(o->type));
    return (a & sign) | (b & ~sign);
}

#define TYPES_REAL (TYPES_FLOAT | TYPES_HALF)

const rule float_rules[] = {
    {PTX_OP_ADD, TYPES_REAL, 2, float_add, decode_arithmetic},
    {PTX_OP_SUB, TYPES_REAL, 2, subtract, decode_arithmetic},
    {PTX_OP_MUL, TYPES_REAL, 2, multiply, decode_arithmetic},
    {PTX_OP_FMA, TYPES_REAL, 3, multiply_add, decode_arithmetic},
    {PTX_OP_MAD, TYPES_FLOAT, 3, multiply_add, decode_arithmetic},
    {PTX_OP_DIV, TYPES_FLOAT, 2, divide, decode_division},
    {PTX_OP_RCP, TYPES_FLOAT, 1, reciprocal, decode_division},
    {PTX_OP_SQRT, TYPES_FLOAT, 1, square_root, decode_division},
    {PTX_OP_MIN, TYPES_REAL, 2, float_min, decode_extreme},
    {PTX_OP_MAX, TYPES_REAL, 2, float_max, decode_extreme},
    {PTX_OP_NEG, TYPES_REAL, 1, negate, decode_flush},
    {PTX_OP_ABS, TYPES_REAL, 1, absolute, decode_flush},
    {PTX_OP_COPYSIGN, TYPES_FLOAT, 2, copy_sign, NULL},
    {0},
};
