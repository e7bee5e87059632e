/* cvt. An integer result is extended to 64 bits, since its register may be wider than its type. */
#include "base/numbers.h"
#include "interpreter/decoder.h"

#include <math.h>

#define TYPES_WHOLE (TYPES_INTEGER | TYPE(U8) | TYPE(S8))
#define TYPES_SINGLE (TYPES_FLOAT | TYPE(F16) | TYPE(BF16))
#define TYPES_EIGHT (TYPE(E4M3X2) | TYPE(E5M2X2))

enum {
    TF32_PADDING = 13
};

static uint64_t source_integer(const op *o, uint64_t bits, bool *negative)
{
    bool is_signed = ptx_type_is_signed(o->source_type);
    uint64_t value = extend(bits, 8 * ptx_type_bytes(o->source_type), is_signed);
    *negative = is_signed && (int64_t)value < 0;
    return value;
}

static uint64_t largest_integer(const op *o)
{
    return low_bits(UINT64_MAX, o->bits - (unsigned)o->is_signed);
}

static uint64_t least_integer(const op *o)
{
    return o->is_signed ? ~largest_integer(o) : 0;
}

static uint64_t integer_to_integer(LANE_OPERANDS)
{
    bool negative;
    uint64_t value = source_integer(o, a, &negative);
    if (!o->saturate)
        return extend(value, o->bits, o->is_signed);
    return negative ? (uint64_t)max_i64((int64_t)value, (int64_t)least_integer(o))
                    : min_u64(value, largest_integer(o));
}

static uint64_t pack_integers(LANE_OPERANDS)
{
    uint64_t high = low_bits(integer_to_integer(o, a, 0, 0, 0), o->bits);
    uint64_t low = low_bits(integer_to_integer(o, b, 0, 0, 0), o->bits);
    return (c << o->bits | high) << o->bits | low;
}

static uint64_t integer_to_float(LANE_OPERANDS)
{
    bool negative;
    uint64_t value = source_integer(o, a, &negative);
    if (o->saturate)
        return float_round(float_format_of(o->type), false, !negative && value, 0, o->round);
    return float_round(float_format_of(o->type), negative, negative ? -value : value, 0, o->round);
}

static double source_float(const op *o, uint64_t bits)
{
    const float_format *format = float_format_of(o->source_type);
    /* The manual has every single flushed, but a GPU spares those on their way to a half. */
    bool flushes = o->ftz && o->source_type == PTX_TYPE_F32 && o->type != PTX_TYPE_F16;
    return float_widen(format, flushes ? float_flush(format, bits) : bits);
}

static double whole_number(double value, rounding round)
{
    return round == ROUND_NEAREST   ? rint(value)
           : round == ROUND_TO_ZERO ? trunc(value)
           : round == ROUND_DOWN    ? floor(value)
                                    : ceil(value);
}

static uint64_t float_to_integer(LANE_OPERANDS)
{
    double value = whole_number(source_float(o, a), o->round);
    if (isnan(value)) {
        bool gives_top_bit = o->source_type == PTX_TYPE_F64 || o->bits == 64;
        return gives_top_bit ? extend((uint64_t)1 << (o->bits - 1), o->bits, o->is_signed) : 0;
    }
    if (value >= (double)largest_integer(o))
        return largest_integer(o);
    if (value <= (double)(int64_t)least_integer(o))
        return least_integer(o);
    return value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
}

/* A NaN keeps its sign and the top of its payload to or from a double, and where a GPU converts by
 * just moving bits. */
static uint64_t converted_nan(const op *o, uint64_t bits)
{
    const float_format *from = float_format_of(o->source_type), *to = float_format_of(o->type);
    bits = low_bits(bits, float_bits(from));
    if (o->round == ROUND_NEAREST_AWAY)
        return (bits >> TF32_PADDING) - o->finite;
    bool only_widens = !o->ftz && !o->mode && from->exponent_bits == to->exponent_bits &&
                       from->fraction_bits <= to->fraction_bits && o->bits >= 32;
    if (only_widens && !float_is_packed(o->type))
        return bits << (to->fraction_bits - from->fraction_bits);
    if (o->type != PTX_TYPE_F64 && o->source_type != PTX_TYPE_F64)
        return float_nan(to);
    if (o->ftz && o->source_type == PTX_TYPE_F32)
        bits = NAN_F32;
    uint64_t payload = bits << (64 - from->fraction_bits) | (uint64_t)1 << 63;
    return (bits & float_sign(from) ? float_sign(to) : 0) | (to->largest + 1) |
           payload >> (64 - to->fraction_bits);
}

/* `mode` says whether to round to a whole number. */
static uint64_t convert_element(const op *o, uint64_t bits)
{
    const float_format *format = float_format_of(o->type);
    double value = source_float(o, bits);
    if (o->saturate)
        value = float_saturate(value);
    if (isnan(value))
        return converted_nan(o, bits);
    if (o->mode)
        value = whole_number(value, o->round);
    if (o->relu && value <= 0)
        value = 0;
    if (o->finite && fabs(value) > float_widen(format, format->largest))
        value = copysign(float_widen(format, format->largest), value);
    if (o->ftz && o->type == PTX_TYPE_F32)
        return float_narrow_flushing(format, value, o->round);
    return float_narrow(format, value, o->round);
}

static uint64_t float_to_float(LANE_OPERANDS)
{
    return convert_element(o, a) << (o->type == PTX_TYPE_TF32 ? TF32_PADDING : 0);
}

static uint64_t floats_to_pair(LANE_OPERANDS)
{
    return convert_element(o, a) << o->bits / 2 | convert_element(o, b);
}

static uint64_t pair_to_pair(LANE_OPERANDS)
{
    return floats_to_pair(o, a >> float_bits(float_format_of(o->source_type)), a, 0, 0);
}

static void decode_pack(decoder *d, op *o)
{
    o->source_type = take_type(d, 1, TYPE(S32));
    o->saturate = true;
    need_choice(d, "sat");
    if (o->bits > 16)
        decoder_refuse(d, "the types of");
    if (o->bits == 8)
        take_type(d, 2, TYPE(B32));
    take_operands(d, o, o->bits == 8 ? 3 : 2, o->source_type);
    o->compute = pack_integers;
}

static void decode_to_integer(decoder *d, op *o)
{
    if (take_modifier(d, "pack")) {
        decode_pack(d, o);
        return;
    }
    o->source_type = take_type(d, 1, TYPES_WHOLE | TYPES_SINGLE);
    o->saturate = take_modifier(d, "sat");
    take_operands(d, o, 1, o->source_type);
    o->compute = integer_to_integer;
    if (ptx_type_is_float(o->source_type)) {
        o->round = (rounding)need_choice(d, "rni rzi rmi rpi");
        o->ftz = take_modifier(d, "ftz");
        o->compute = float_to_integer;
    }
}

static void take_float_modifiers(decoder *d, op *o)
{
    int whole = take_choice(d, "rni rzi rmi rpi");
    int round = whole >= 0 ? whole : take_choice(d, "rn rz rm rp rna");
    o->mode = whole >= 0;
    o->round = round < 0 ? ROUND_NEAREST : (rounding)round;
    o->ftz = take_modifier(d, "ftz");
    o->saturate = take_modifier(d, "sat");
    o->relu = take_modifier(d, "relu");
    o->finite = take_modifier(d, "satfinite");
}

static void decode_to_float(decoder *d, op *o)
{
    o->source_type =
        take_type(d, 1, o->type == PTX_TYPE_TF32 ? TYPE(F32) : TYPES_WHOLE | TYPES_SINGLE);
    take_float_modifiers(d, o);
    take_operands(d, o, 1, o->source_type);
    o->compute = ptx_type_is_float(o->source_type) ? float_to_float : integer_to_float;
}

static void decode_to_pair(decoder *d, op *o)
{
    o->source_type =
        take_type(d, 1, TYPE(F32) | (type_in(o->type, TYPES_EIGHT) ? TYPE(F16X2) : TYPES_EIGHT));
    take_float_modifiers(d, o);
    bool is_packed = float_is_packed(o->source_type);
    take_operands(d, o, is_packed ? 1 : 2, o->source_type);
    o->compute = is_packed ? pair_to_pair : floats_to_pair;
}

const rule convert_rules[] = {
    {PTX_OP_CVT, TYPES_WHOLE, .decode = decode_to_integer},
    {PTX_OP_CVT, TYPES_SINGLE | TYPE(TF32), .decode = decode_to_float},
    {PTX_OP_CVT, TYPE(F16X2) | TYPE(BF16X2) | TYPES_EIGHT, .decode = decode_to_pair},
    {0},
};
