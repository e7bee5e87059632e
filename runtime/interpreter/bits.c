/* Logic, shifts and bit fields. */
#include "base/numbers.h"
#include "interpreter/arithmetic.h"

uint64_t bits_and(LANE_OPERANDS)
{
    return a & b;
}

uint64_t bits_or(LANE_OPERANDS)
{
    return a | b;
}

uint64_t bits_xor(LANE_OPERANDS)
{
    return a ^ b;
}

static uint64_t complement(LANE_OPERANDS)
{
    return ~a;
}

static uint64_t is_zero(LANE_OPERANDS)
{
    return !low_bits(a, o->bits);
}

static uint64_t look_up(LANE_OPERANDS)
{
    uint64_t result = 0;
    for (unsigned entry = 0; entry < 8; entry++)
        if (d >> entry & 1)
            result |= (entry & 4 ? a : ~a) & (entry & 2 ? b : ~b) & (entry & 1 ? c : ~c);
    return result;
}

static uint64_t shift_left(LANE_OPERANDS)
{
    return (uint32_t)b >= o->bits ? 0 : a << (uint32_t)b;
}

static uint64_t shift_right(LANE_OPERANDS)
{
    a = extend(a, o->bits, o->is_signed);
    if (o->is_signed)
        return (uint64_t)((int64_t)a >> min_u64((uint32_t)b, 63));
    return (uint32_t)b >= o->bits ? 0 : a >> (uint32_t)b;
}

/* An amount of at most 32, clamped or wrapped. */
static unsigned amount_of(const op *o, uint64_t operand)
{
    return (unsigned)(o->saturate ? min_u64((uint32_t)operand, 32) : operand & 31);
}

static void decode_amount(decoder *d, op *o)
{
    o->saturate = need_choice(d, "wrap clamp");
}

static uint64_t funnel_shift(LANE_OPERANDS)
{
    uint64_t both = b << 32 | (uint32_t)a;
    return o->mode ? both >> amount_of(o, c) : both << amount_of(o, c) >> 32;
}

static void decode_funnel_shift(decoder *d, op *o)
{
    o->mode = need_choice(d, "l r");
    decode_amount(d, o);
}

static uint64_t extend_field(LANE_OPERANDS)
{
    return amount_of(o, b) ? extend(a, amount_of(o, b), o->is_signed) : 0;
}

static uint64_t make_mask(LANE_OPERANDS)
{
    return low_bits(UINT64_MAX, amount_of(o, b)) << amount_of(o, a);
}

static uint64_t count_ones(LANE_OPERANDS)
{
    return (uint64_t)__builtin_popcountll(low_bits(a, o->bits));
}

static unsigned significant_bits(uint64_t value)
{
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

static uint64_t count_leading_zeros(LANE_OPERANDS)
{
    return o->bits - significant_bits(low_bits(a, o->bits));
}

static uint64_t find_highest(LANE_OPERANDS)
{
    a = extend(a, o->bits, o->is_signed);
    unsigned length = significant_bits(o->is_signed && (int64_t)a < 0 ? ~a : a);
    return !length ? UINT32_MAX : o->mode ? o->bits - length : length - 1;
}

static void decode_find_highest(decoder *d, op *o)
{
    o->mode = take_modifier(d, "shiftamt");
}

static uint64_t find_nth_one(LANE_OPERANDS)
{
    int64_t offset = (int32_t)c, left = offset < 0 ? -offset : offset;
    uint32_t position = (uint32_t)b;
    if (!offset)
        return position < 32 && (a >> position & 1) ? position : UINT32_MAX;
    for (uint32_t step = offset > 0 ? 1 : UINT32_MAX; position < 32; position += step)
        if ((a >> position & 1) && --left == 0)
            return position;
    return UINT32_MAX;
}

static uint64_t reverse(LANE_OPERANDS)
{
    a = __builtin_bswap64(a);
    a = (a & 0x0f0f0f0f0f0f0f0f) << 4 | (a >> 4 & 0x0f0f0f0f0f0f0f0f);
    a = (a & 0x3333333333333333) << 2 | (a >> 2 & 0x3333333333333333);
    a = (a & 0x5555555555555555) << 1 | (a >> 1 & 0x5555555555555555);
    return a >> (64 - o->bits);
}

/* The manual has only the lowest byte count, but for 64 bits a GPU looks at the whole operand. */
static uint32_t field_measure(const op *o, uint64_t operand)
{
    return o->bits == 32 ? (uint8_t)operand : (uint32_t)operand;
}

static uint64_t extract_field(LANE_OPERANDS)
{
    unsigned length = field_measure(o, c);
    if (!length)
        return 0;
    return extend(shift_right(o, a, field_measure(o, b), 0, 0), (unsigned)min_u64(length, 64),
                  o->is_signed);
}

static uint64_t insert_field(LANE_OPERANDS)
{
    uint32_t position = field_measure(o, c);
    uint64_t field = shift_left(o, low_bits(UINT64_MAX, field_measure(o, d)), position, 0, 0);
    return (b & ~field) | (shift_left(o, a, position, 0, 0) & field);
}

static uint64_t permute(LANE_OPERANDS)
{
    /* What each named mode makes of the selector's two lowest bits, in the default mode's terms. */
    static const uint16_t selectors[][4] = {
        {0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123},
        {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333},
        {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232},
    };
    uint64_t bytes = b << 32 | (uint32_t)a, result = 0;
    uint64_t selector = o->mode ? selectors[o->mode - 1][c & 3] : c;
    for (unsigned i = 0; i < 4; i++, selector >>= 4) {
        uint64_t byte = bytes >> 8 * (selector & 7) & 0xff;
        result |= (selector & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
    return result;
}

static void decode_permute(decoder *d, op *o)
{
    o->mode = (uint32_t)(1 + take_choice(d, "f4e b4e rc8 ecl ecr rc16"));
}

#define TYPES_LOGIC (TYPES_B | TYPE(PRED))
#define TYPES_WORD (TYPE(B32) | TYPE(B64))

const rule bit_rules[] = {
    {PTX_OP_AND, TYPES_LOGIC, 2, bits_and, NULL},
    {PTX_OP_OR, TYPES_LOGIC, 2, bits_or, NULL},
    {PTX_OP_XOR, TYPES_LOGIC, 2, bits_xor, NULL},
    {PTX_OP_NOT, TYPES_LOGIC, 1, complement, NULL},
    {PTX_OP_CNOT, TYPES_B, 1, is_zero, NULL},
    {PTX_OP_LOP3, TYPE(B32), 4, look_up, NULL},
    {PTX_OP_SHL, TYPES_B, 2, shift_left, NULL},
    {PTX_OP_SHR, TYPES_B | TYPES_INTEGER, 2, shift_right, NULL},
    {PTX_OP_SHF, TYPE(B32), 3, funnel_shift, decode_funnel_shift},
    {PTX_OP_SZEXT, TYPES_INTEGER_32, 2, extend_field, decode_amount},
    {PTX_OP_BMSK, TYPE(B32), 2, make_mask, decode_amount},
    {PTX_OP_POPC, TYPES_WORD, 1, count_ones, NULL},
    {PTX_OP_CLZ, TYPES_WORD, 1, count_leading_zeros, NULL},
    {PTX_OP_BREV, TYPES_WORD, 1, reverse, NULL},
    {PTX_OP_BFIND, TYPES_INTEGER_32 | TYPES_INTEGER_64, 1, find_highest, decode_find_highest},
    {PTX_OP_FNS, TYPE(B32), 3, find_nth_one, NULL},
    {PTX_OP_BFE, TYPES_INTEGER_32 | TYPES_INTEGER_64, 3, extract_field, NULL},
    {PTX_OP_BFI, TYPES_WORD, 4, insert_field, NULL},
    {PTX_OP_PRMT, TYPE(B32), 3, permute, decode_permute},
    {0},
};
