/* Integer arithmetic. */
#include "base/numbers.h"
#include "interpreter/arithmetic.h"

__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

static uint64_t widened(const op *o, uint64_t value)
{
    return extend(value, o->bits, o->is_signed);
}

static bool is_less(const op *o, uint64_t a, uint64_t b)
{
    a = widened(o, a);
    b = widened(o, b);
    return o->is_signed ? (int64_t)a < (int64_t)b : a < b;
}

static uint64_t clamp_to_s32(int64_t value)
{
    return (uint64_t)max_i64(INT32_MIN, min_i64(INT32_MAX, value));
}

static uint64_t sum(const op *o, uint64_t a, uint64_t b)
{
    return o->saturate ? clamp_to_s32((int64_t)(int32_t)a + (int32_t)b) : a + b;
}

uint64_t integer_add(LANE_OPERANDS)
{
    return sum(o, a, b);
}

static uint64_t subtract(LANE_OPERANDS)
{
    return o->saturate ? clamp_to_s32((int64_t)(int32_t)a - (int32_t)b) : a - b;
}

static uint64_t rectified(const op *o, uint64_t value)
{
    return o->relu && is_less(o, value, 0) ? 0 : value;
}

uint64_t integer_min(LANE_OPERANDS)
{
    return rectified(o, is_less(o, a, b) ? a : b);
}

uint64_t integer_max(LANE_OPERANDS)
{
    return rectified(o, is_less(o, a, b) ? b : a);
}

static uint64_t on_both_halves(LANE_OPERANDS)
{
    lane_function *half = o->mode == PTX_OP_ADD   ? integer_add
                          : o->mode == PTX_OP_MIN ? integer_min
                                                  : integer_max;
    return low_bits(half(o, a, b, 0, 0), 16) | half(o, a >> 16, b >> 16, 0, 0) << 16;
}

static void decode_extreme(decoder *d, op *o)
{
    o->relu = o->is_signed && take_modifier(d, "relu");
}

static void decode_halves(decoder *d, op *o)
{
    o->mode = d->instruction->opcode;
    o->bits = 16;
    if (o->mode != PTX_OP_ADD)
        decode_extreme(d, o);
}

static uint64_t high_product(const op *o, uint64_t a, uint64_t b)
{
    a = widened(o, a);
    b = widened(o, b);
    uint128 product = o->is_signed ? (uint128)((int128)(int64_t)a * (int64_t)b) : (uint128)a * b;
    return (uint64_t)(product >> o->bits);
}

/* A plain multiplication adds zero. */
static uint64_t multiply_low(LANE_OPERANDS)
{
    return a * b + c;
}

static uint64_t multiply_high(LANE_OPERANDS)
{
    return sum(o, high_product(o, a, b), c);
}

static uint64_t multiply_wide(LANE_OPERANDS)
{
    return widened(o, a) * widened(o, b) + c;
}

static uint64_t multiply_24(LANE_OPERANDS)
{
    uint64_t product = extend(a, 24, o->is_signed) * extend(b, 24, o->is_signed);
    return sum(o, o->mode ? product >> 16 : product, c);
}

enum {
    CARRY_IN = 1,
    CARRY_OUT = 2,
    CARRY_BORROWS = 4,
};

/* Adds compute(a, b), `c` and the carry. A subtraction adds the complement, as the hardware does,
 * so its carry is set when there is no borrow. */
static cleave_status run_with_carry(warp *w, const op *o, lane_mask active)
{
    uint64_t *carry = w->rows[ROW_CARRY].lane;
    bool borrows = o->mode & CARRY_BORROWS;
    FOR_LANES (lane, active) {
        uint64_t first =
            o->compute(o, row_of(w, o->from[0])[lane], row_of(w, o->from[1])[lane], 0, 0);
        uint64_t second = row_of(w, o->from[2])[lane];
        uint128 total = (uint128)low_bits(first, o->bits) +
                        low_bits(borrows ? ~second : second, o->bits) +
                        (o->mode & CARRY_IN ? carry[lane] : borrows);
        w->rows[o->to[0]].lane[lane] = (uint64_t)total;
        if (o->mode & CARRY_OUT)
            carry[lane] = (uint64_t)(total >> o->bits);
    }
    return CLEAVE_OK;
}

static bool take_carry(decoder *d, op *o)
{
    ptx_opcode opcode = d->instruction->opcode;
    if (opcode == PTX_OP_ADDC || opcode == PTX_OP_SUBC || opcode == PTX_OP_MADC)
        o->mode |= CARRY_IN;
    if (o->bits >= 32 && take_modifier(d, "cc"))
        o->mode |= CARRY_OUT;
    if (o->mode)
        o->run = run_with_carry;
    return o->mode;
}

static void take_saturation(decoder *d, op *o)
{
    o->saturate = o->type == PTX_TYPE_S32 && take_modifier(d, "sat");
}

static void decode_add(decoder *d, op *o)
{
    if (!take_carry(d, o)) {
        take_saturation(d, o);
        return;
    }
    o->mode |= o->compute == subtract ? CARRY_BORROWS : 0;
    o->from[2] = o->from[1];
    o->from[1] = ROW_ZERO;
}

static void decode_multiply(decoder *d, op *o)
{
    static lane_function *const parts[] = {multiply_low, multiply_high, multiply_wide};
    o->compute = parts[need_choice(d, o->bits < 64 ? "lo hi wide" : "lo hi")];
    if (d->instruction->opcode == PTX_OP_MUL)
        o->from[2] = ROW_ZERO;
    else if (o->compute != multiply_wide && !take_carry(d, o) && o->compute == multiply_high)
        take_saturation(d, o);
}

static void decode_multiply_24(decoder *d, op *o)
{
    o->mode = need_choice(d, "lo hi");
    if (d->instruction->opcode == PTX_OP_MUL24)
        o->from[2] = ROW_ZERO;
    else if (o->mode)
        take_saturation(d, o);
}

static uint64_t quotient(LANE_OPERANDS)
{
    a = widened(o, a);
    b = widened(o, b);
    if (!b)
        return UINT64_MAX;
    if (!o->is_signed)
        return a / b;
    return b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

static uint64_t residue(LANE_OPERANDS)
{
    return widened(o, b) ? a - quotient(o, a, b, 0, 0) * b : UINT64_MAX;
}

static uint64_t negate(LANE_OPERANDS)
{
    return -a;
}

static uint64_t absolute(LANE_OPERANDS)
{
    return is_less(o, a, 0) ? -a : a;
}

static uint64_t add_distance(LANE_OPERANDS)
{
    return c + (is_less(o, a, b) ? b - a : a - b);
}

/* `bits` is the width of a's elements, and `mode` the first bit of b's. */
static uint64_t dot_product(LANE_OPERANDS)
{
    for (unsigned i = 0; i < 32U / o->bits; i++)
        c += widened(o, a >> i * o->bits) *
             extend(b >> (o->mode + 8 * i), 8, ptx_type_is_signed(o->source_type));
    return c;
}

static void decode_dot_product(decoder *d, op *o)
{
    bool has_four = d->instruction->opcode == PTX_OP_DP4A;
    o->source_type = take_type(d, 1, TYPES_INTEGER_32);
    o->bits = has_four ? 8 : 16;
    o->mode = has_four ? 0 : 16 * need_choice(d, "lo hi");
}

/* `mode` says whether the four distances are added to `c` rather than packed. */
static uint64_t byte_distances(LANE_OPERANDS)
{
    uint64_t result = o->mode ? c : 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        int x = (uint8_t)(a >> shift), y = (uint8_t)(b >> shift);
        result += (uint64_t)(x < y ? y - x : x - y) << (o->mode ? 0 : shift);
    }
    return result;
}

/* nvcc builds its other SIMD intrinsics from ordinary instructions. */
static void decode_byte_distances(decoder *d, op *o)
{
    take_type(d, 1, TYPE(U32));
    take_type(d, 2, TYPE(U32));
    o->mode = take_modifier(d, "add");
}

#define TYPES_CARRY (TYPES_INTEGER_32 | TYPES_INTEGER_64)
#define TYPES_PAIR (TYPE(U16X2) | TYPE(S16X2))

const rule integer_rules[] = {
    {PTX_OP_ADD, TYPES_INTEGER, 2, integer_add, decode_add},
    {PTX_OP_SUB, TYPES_INTEGER, 2, subtract, decode_add},
    {PTX_OP_ADDC, TYPES_CARRY, 2, integer_add, decode_add},
    {PTX_OP_SUBC, TYPES_CARRY, 2, subtract, decode_add},
    {PTX_OP_MUL, TYPES_INTEGER, 2, NULL, decode_multiply},
    {PTX_OP_MAD, TYPES_INTEGER, 3, NULL, decode_multiply},
    {PTX_OP_MADC, TYPES_CARRY, 3, NULL, decode_multiply},
    {PTX_OP_MUL24, TYPES_INTEGER_32, 2, multiply_24, decode_multiply_24},
    {PTX_OP_MAD24, TYPES_INTEGER_32, 3, multiply_24, decode_multiply_24},
    {PTX_OP_DIV, TYPES_INTEGER, 2, quotient, NULL},
    {PTX_OP_REM, TYPES_INTEGER, 2, residue, NULL},
    {PTX_OP_NEG, TYPES_S, 1, negate, NULL},
    {PTX_OP_ABS, TYPES_S, 1, absolute, NULL},
    {PTX_OP_SAD, TYPES_INTEGER, 3, add_distance, NULL},
    {PTX_OP_MIN, TYPES_INTEGER, 2, integer_min, decode_extreme},
    {PTX_OP_MAX, TYPES_INTEGER, 2, integer_max, decode_extreme},
    {PTX_OP_ADD, TYPES_PAIR, 2, on_both_halves, decode_halves},
    {PTX_OP_MIN, TYPES_PAIR, 2, on_both_halves, decode_halves},
    {PTX_OP_MAX, TYPES_PAIR, 2, on_both_halves, decode_halves},
    {PTX_OP_DP4A, TYPES_INTEGER_32, 3, dot_product, decode_dot_product},
    {PTX_OP_DP2A, TYPES_INTEGER_32, 3, dot_product, decode_dot_product},
    {PTX_OP_VABSDIFF4, TYPE(U32), 3, byte_distances, decode_byte_distances},
    {0},
};
