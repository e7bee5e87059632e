/* Comparisons and selections. */
#include "interpreter/decoder.h"

#include <math.h>

/* A comparison is the set of outcomes for which it holds. `mode` has it in its lowest bits, and
 * above them the way in which it is joined with a predicate. */
enum {
    LESS = 1,
    EQUAL = 2,
    GREATER = 4,
    UNORDERED = 8,
    JOIN_OR = 16,
    JOIN_XOR = 32,
};

static double float_value(const op *o, uint64_t bits)
{
    const float_format *format = float_format_of(o->source_type);
    return float_widen(format, o->ftz ? float_flush(format, bits) : bits);
}

static bool holds(const op *o, uint64_t a, uint64_t b)
{
    if (ptx_type_is_float(o->source_type)) {
        double x = float_value(o, a), y = float_value(o, b);
        return o->mode & (x < y ? LESS : x == y ? EQUAL : x > y ? GREATER : UNORDERED);
    }
    uint64_t bias = o->is_signed ? (uint64_t)1 << 63 : 0;
    a = extend(a, o->bits, o->is_signed) ^ bias;
    b = extend(b, o->bits, o->is_signed) ^ bias;
    return o->mode & (a < b ? LESS : a == b ? EQUAL : GREATER);
}

static bool joined(const op *o, bool outcome, uint64_t predicate)
{
    bool other = predicate & 1;
    return o->mode & JOIN_OR    ? outcome || other
           : o->mode & JOIN_XOR ? outcome != other
                                : outcome && other;
}

static uint64_t compare(LANE_OPERANDS)
{
    return joined(o, holds(o, a, b), c);
}

/* The second predicate is that of the upper halves, or for a scalar that of the opposite test. */
static cleave_status run_compare_twice(warp *w, const op *o, lane_mask active)
{
    FOR_LANES (lane, active) {
        uint64_t a = row_of(w, o->from[0])[lane], b = row_of(w, o->from[1])[lane];
        uint64_t c = row_of(w, o->from[2])[lane];
        bool first = holds(o, a, b);
        bool second = float_is_packed(o->source_type) ? holds(o, a >> 16, b >> 16) : !first;
        w->rows[o->to[0]].lane[lane] = joined(o, first, c);
        w->rows[o->to[1]].lane[lane] = joined(o, second, c);
    }
    return CLEAVE_OK;
}

static void take_comparison(decoder *d, op *o, ptx_type type)
{
    o->source_type = type;
    o->bits = (uint8_t)(8 * ptx_type_bytes(type));
    o->is_signed = ptx_type_is_signed(type);
    if (ptx_type_is_float(type)) {
        o->mode = 1 + need_choice(d, "lt eq le gt ne ge num nan ltu equ leu gtu neu geu");
        o->ftz = take_modifier(d, "ftz") && type != PTX_TYPE_F64;
    } else {
        static const uint32_t unsigned_tests[] = {LESS, LESS | EQUAL, GREATER, GREATER | EQUAL};
        int choice = o->is_signed ? -1 : take_choice(d, "lo ls hi hs");
        o->mode = choice >= 0 ? unsigned_tests[choice] : 1 + need_choice(d, "lt eq le gt ne ge");
    }
    o->from[0] = take_source(d, 1, type);
    o->from[1] = take_source(d, 2, type);
    int join = take_choice(d, "and or xor");
    o->mode |= join > 0 ? (uint32_t)join * JOIN_OR : 0;
    o->from[2] = join < 0 ? constant_row(d, 1) : take_source(d, 3, PTX_TYPE_PRED);
}

static void decode_set_predicate(decoder *d, op *o)
{
    take_comparison(d, o, o->type);
    take_result_pair(d, o);
    if (o->count == 2)
        o->run = run_compare_twice;
}

/* `d` is what stands for true in one element. */
static uint64_t set_value(LANE_OPERANDS)
{
    uint64_t low = compare(o, a, b, c, 0) ? d : 0;
    if (!float_is_packed(o->source_type))
        return low;
    return low_bits(low, 16) | (compare(o, a >> 16, b >> 16, c, 0) ? d << 16 : 0);
}

static void decode_set_value(decoder *d, op *o)
{
    take_comparison(d, o, take_type(d, 1, TYPES_SCALAR | TYPES_HALF));
    take_operands(d, o, 0, o->type);
    o->from[3] = constant_row(d, ptx_type_is_float(o->type)
                                     ? float_narrow(float_format_of(o->type), 1, ROUND_NEAREST)
                                     : UINT64_MAX);
}

static uint64_t select_by_predicate(LANE_OPERANDS)
{
    return c & 1 ? a : b;
}

static void decode_select(decoder *d, op *o)
{
    o->from[2] = take_source(d, 3, PTX_TYPE_PRED);
}

static uint64_t select_by_sign(LANE_OPERANDS)
{
    return holds(o, c, 0) ? a : b;
}

static void decode_select_by_sign(decoder *d, op *o)
{
    o->source_type = take_type(d, 1, TYPE(S32) | TYPE(F32));
    o->from[2] = take_source(d, 3, o->source_type);
    o->ftz = take_modifier(d, "ftz");
    o->mode = GREATER | EQUAL;
    o->bits = 32;
    o->is_signed = true;
}

enum {
    CLASS_NORMAL = 1, /* or zero */
    CLASS_SUBNORMAL = 2,
    CLASS_INFINITE = 4,
    CLASS_NAN = 8,
};

static uint64_t test_class(LANE_OPERANDS)
{
    const float_format *format = float_format_of(o->type);
    double x = float_widen(format, a);
    unsigned class = isnan(x)                                           ? CLASS_NAN
                     : isinf(x)                                         ? CLASS_INFINITE
                     : x != float_widen(format, float_flush(format, a)) ? CLASS_SUBNORMAL
                                                                        : CLASS_NORMAL;
    return (o->mode & class) != 0;
}

static void decode_test_class(decoder *d, op *o)
{
    static const uint32_t classes[] = {CLASS_NORMAL | CLASS_SUBNORMAL,
                                       CLASS_INFINITE,
                                       CLASS_NORMAL | CLASS_SUBNORMAL | CLASS_INFINITE,
                                       CLASS_NAN,
                                       CLASS_NORMAL,
                                       CLASS_SUBNORMAL};
    o->mode = classes[need_choice(d, "finite infinite number notanumber normal subnormal")];
}

const rule compare_rules[] = {
    {PTX_OP_SETP, TYPES_SCALAR | TYPES_HALF, 0, compare, decode_set_predicate},
    {PTX_OP_SET, TYPES_INTEGER_32 | TYPE(U16) | TYPE(S16) | TYPE(F32) | TYPES_HALF, 0, set_value,
     decode_set_value},
    {PTX_OP_SELP, TYPES_SCALAR, 2, select_by_predicate, decode_select},
    {PTX_OP_SLCT, TYPES_SCALAR, 2, select_by_sign, decode_select_by_sign},
    {PTX_OP_TESTP, TYPES_FLOAT, 1, test_class, decode_test_class},
    {0},
};
