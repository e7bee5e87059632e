#include "interpreter/floats.h"

#include <math.h>

static const float_format e4m3 = {4, 3, 0x7e}, e5m2 = {5, 2, 0x7b}, f16 = {5, 10, 0x7bff},
                          bf16 = {8, 7, 0x7f7f}, tf32 = {8, 10, 0x3fbff}, f32 = {8, 23, 0x7f7fffff},
                          f64 = {11, 52, 0x7fefffffffffffff};

const float_format *float_format_of(ptx_type type)
{
    switch (type) {
    case PTX_TYPE_E4M3X2:
        return &e4m3;
    case PTX_TYPE_E5M2X2:
        return &e5m2;
    case PTX_TYPE_F16:
    case PTX_TYPE_F16X2:
        return &f16;
    case PTX_TYPE_BF16:
    case PTX_TYPE_BF16X2:
        return &bf16;
    case PTX_TYPE_TF32:
        return &tf32;
    case PTX_TYPE_F64:
        return &f64;
    default:
        return &f32;
    }
}

bool float_is_packed(ptx_type type)
{
    return type == PTX_TYPE_F16X2 || type == PTX_TYPE_BF16X2 || type == PTX_TYPE_E4M3X2 ||
           type == PTX_TYPE_E5M2X2;
}

uint64_t float_nan(const float_format *format)
{
    return format == &f64 ? NAN_F64 : float_sign(format) - 1;
}

/* The weight of the last bit of a subnormal. */
static int least_exponent(const float_format *format)
{
    return 2 - (1 << (format->exponent_bits - 1)) - (int)format->fraction_bits;
}

/* Splits a finite value without a sign into an integer and its power of two. */
static uint64_t split(const float_format *format, uint64_t bits, int *exponent)
{
    uint64_t one = (uint64_t)1 << format->fraction_bits;
    int field = (int)(bits >> format->fraction_bits);
    *exponent = least_exponent(format) + (field ? field - 1 : 0);
    return (bits & (one - 1)) | (field ? one : 0);
}

double float_widen(const float_format *format, uint64_t bits)
{
    if (format == &f64)
        return as_f64(bits);
    if (format == &f32)
        return as_f32(bits);
    uint64_t magnitude = bits & (float_sign(format) - 1);
    double value = NAN;
    if (magnitude <= format->largest) {
        int exponent;
        uint64_t integer = split(format, magnitude, &exponent);
        value = (double)integer * as_f64((uint64_t)(exponent + 1023) << 52);
    } else if (magnitude == format->largest + 1 && format != &e4m3) {
        value = INFINITY;
    }
    return bits & float_sign(format) ? -value : value;
}

static bool rounds_away(rounding round, bool negative, bool odd, bool half, bool sticky)
{
    switch (round) {
    case ROUND_NEAREST:
        return half && (sticky || odd);
    case ROUND_NEAREST_AWAY:
        return half;
    case ROUND_TO_ZERO:
        return false;
    default:
        return (half || sticky) && negative == (round == ROUND_DOWN);
    }
}

uint64_t float_round(const float_format *format, bool negative, uint64_t magnitude, int exponent,
                     rounding round)
{
    uint64_t sign = negative ? float_sign(format) : 0;
    if (!magnitude)
        return sign;
    int zeros = __builtin_clzll(magnitude);
    magnitude <<= zeros;
    exponent -= zeros;

    int dropped = 63 - (int)format->fraction_bits;
    int field = exponent + dropped - least_exponent(format);
    if (field < 0) {
        dropped -= field;
        field = 0;
    }
    uint64_t kept = dropped < 64 ? magnitude >> dropped : 0;
    bool half = dropped <= 64 && (magnitude >> (dropped - 1) & 1);
    bool sticky = dropped > 64 || magnitude << (65 - dropped) != 0;
    /* The leading one and any carry out of the fraction both add to the exponent's field. */
    uint64_t bits = ((uint64_t)field << format->fraction_bits) + kept +
                    rounds_away(round, negative, kept & 1, half, sticky);
    if (bits > format->largest)
        bits = format->largest + rounds_away(round, negative, true, true, true);
    return sign | bits;
}

uint64_t float_narrow(const float_format *format, double value, rounding round)
{
    if (isnan(value))
        return float_nan(format);
    bool negative = signbit(value);
    if (isinf(value))
        return (negative ? float_sign(format) : 0) | (format->largest + 1);
    int exponent;
    uint64_t integer = split(&f64, f64_bits(fabs(value)), &exponent);
    return float_round(format, negative, integer, exponent, round);
}

uint64_t float_narrow_flushing(const float_format *format, double value, rounding round)
{
    uint64_t bits = float_narrow(format, value, round), sign = bits & float_sign(format);
    uint64_t least_normal = (uint64_t)1 << format->fraction_bits;
    if (bits - sign == least_normal &&
        float_narrow(format, 2 * value, round) - sign < 2 * least_normal)
        return sign;
    return float_flush(format, bits);
}

uint64_t float_flush(const float_format *format, uint64_t bits)
{
    uint64_t sign = float_sign(format);
    return (bits & (sign - 1)) >> format->fraction_bits ? bits : bits & sign;
}
