/* The .approx functions. Each is worked out in doubles and rounded once, which is closer to the
 * true value than a GPU comes. The series are our own because the host's maths library picks its
 * code by the CPU's features, and need not give the same bits everywhere. */
#include "base/numbers.h"
#include "interpreter/arithmetic.h"

#include <math.h>

/* e^x - 1, for |x| up to 1/2. */
static double exp_minus_one(double x)
{
    double sum = 1.0 / 479001600;
    static const double inverse_factorials[] = {
        1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880, 1.0 / 40320, 1.0 / 5040, 1.0 / 720,
        1.0 / 120,      1.0 / 24,      1.0 / 6,      1.0 / 2,     1,
    };
    for (size_t i = 0; i < COUNT_OF(inverse_factorials); i++)
        sum = sum * x + inverse_factorials[i];
    return sum * x;
}

static double power_of_two(double x)
{
    if (!(fabs(x) < 200))
        return isnan(x) ? x : x > 0 ? INFINITY : 0;
    double whole = rint(x);
    return (1 + exp_minus_one((x - whole) * M_LN2)) * as_f64((uint64_t)(whole + 1023) << 52);
}

static double logarithm(double x)
{
    if (!(x > 0) || isinf(x))
        return x == 0 ? -INFINITY : x > 0 ? x : NAN;
    int exponent;
    double fraction = frexp(x, &exponent);
    if (fraction < M_SQRT1_2) {
        fraction *= 2;
        exponent--;
    }
    double ratio = (fraction - 1) / (fraction + 1), sum = 0;
#pragma GCC unroll 8
    for (int n = 15; n > 0; n -= 2)
        sum = sum * ratio * ratio + 1.0 / n;
    return exponent + 2 * ratio * sum * M_LOG2E;
}

/* sin(2 pi turns) */
static double sine_of_turns(double turns)
{
    if (turns == 0)
        return turns;
    turns -= rint(turns);
    if (fabs(turns) > 0.25)
        turns = copysign(0.5, turns) - turns;
    double x = 2 * M_PI * turns, sum = 1;
#pragma GCC unroll 8
    for (int n = 17; n > 1; n -= 2)
        sum = 1 - sum * x * x * (1.0 / (n * (n - 1)));
    return x * sum;
}

static double hyperbolic_tangent(double x)
{
    if (fabs(x) > 20)
        return copysign(1, x);
    double grown = fabs(x) < 0.25 ? exp_minus_one(2 * x) : power_of_two(2 * x * M_LOG2E) - 1;
    return grown / (grown + 2);
}

static uint64_t approximate_element(LANE_OPERANDS)
{
    double x = float_operand(o, a);
    switch ((ptx_opcode)o->mode) {
    case PTX_OP_EX2:
        return float_result(o, power_of_two(x));
    case PTX_OP_LG2:
        return float_result(o, logarithm(x));
    case PTX_OP_SIN:
        return float_result(o, sine_of_turns(x * (M_1_PI / 2)));
    case PTX_OP_COS:
        return float_result(o, sine_of_turns(x * (M_1_PI / 2) + 0.25));
    case PTX_OP_TANH:
        return float_result(o, hyperbolic_tangent(x));
    default:
        return float_result(o, 1 / sqrt(x));
    }
}

static uint64_t approximate(LANE_OPERANDS)
{
    return float_each(approximate_element, o, a, 0, 0);
}

static void decode_approximate(decoder *d, op *o)
{
    need_choice(d, "approx");
    o->mode = d->instruction->opcode;
    o->ftz = take_modifier(d, "ftz");
    /* The hardware's sine has no subnormals either way. */
    o->ftz |= o->mode == PTX_OP_SIN;
}

/* These read and give only the upper half of a double, as the first guess of an iteration. */
static uint64_t coarse_double(LANE_OPERANDS)
{
    uint64_t upper = (uint64_t)UINT32_MAX << 32;
    double x = float_operand(o, a & upper), value = 1 / (o->mode == PTX_OP_RSQRT ? sqrt(x) : x);
    if (isnan(value))
        return (uint64_t)NAN_F32 << 32;
    return float_flush(float_format_of(o->type), f64_bits(value)) & upper;
}

static void decode_double_root(decoder *d, op *o)
{
    decode_approximate(d, o);
    if (o->ftz)
        o->compute = coarse_double;
}

/* A product with the reciprocal, which is lost where that is subnormal. */
static uint64_t divide_by_reciprocal(LANE_OPERANDS)
{
    double x = float_operand(o, a), y = float_operand(o, b);
    return float_result(o, fabs(y) > 0x1p126 ? x * copysign(0, y) : x / y);
}

void decode_approximate_division(decoder *d, op *o)
{
    ptx_opcode opcode = d->instruction->opcode;
    if (o->type == PTX_TYPE_F64) {
        decode_double_root(d, o);
        if (opcode != PTX_OP_RCP || !o->ftz)
            decoder_refuse(d, "the form");
    } else if (opcode != PTX_OP_DIV) {
        need_choice(d, "approx");
    } else if (need_choice(d, "full approx")) {
        o->compute = divide_by_reciprocal;
    }
}

const rule approximate_rules[] = {
    {PTX_OP_EX2, TYPE(F32) | TYPES_HALF, 1, approximate, decode_approximate},
    {PTX_OP_TANH, TYPE(F32) | TYPES_HALF, 1, approximate, decode_approximate},
    {PTX_OP_LG2, TYPE(F32), 1, approximate, decode_approximate},
    {PTX_OP_SIN, TYPE(F32), 1, approximate, decode_approximate},
    {PTX_OP_COS, TYPE(F32), 1, approximate, decode_approximate},
    {PTX_OP_RSQRT, TYPE(F32), 1, approximate, decode_approximate},
    {PTX_OP_RSQRT, TYPE(F64), 1, approximate, decode_double_root},
    {0},
};
