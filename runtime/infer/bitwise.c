/* And, or and exclusive or, as arithmetic. */
#include "infer/arithmetic.h"

enum {
    MOST_MASK_EDGES = 8,
    MOST_MASKS = 4,
};

/* Each edge in the mask's bits adds or takes away the value rounded down to that bit. */
static const sum *masked(vantage *at, const sum *value, wide mask, unsigned bits)
{
    const uint64_t pattern = (uint64_t)wide_signed(mask, bits);
    const uint64_t edges = pattern ^ pattern << 1;
    if (!value->count)
        return sum_constant(at->math, wide_signed((uint64_t)value->constant & pattern, bits));
    if (__builtin_popcountll(edges) > MOST_MASK_EDGES)
        return blurred(at,
                       (int64_t)pattern < 0 ? interval_of_type(bits, true) : (interval){0, pattern},
                       value, value);
    const sum *total = sum_constant(at->math, 0);
    for (unsigned bit = 0; bit < bits; bit++) {
        wide unit = power_of_two(bit);
        if (edges >> bit & 1)
            total = sum_add_times(at->math, total, pattern >> bit & 1 ? unit : -unit,
                                  floor_divide(at, value, unit));
    }
    return total;
}

static wide lowest_bit(const sum *value)
{
    wide common = wide_gcd(sum_gcd(value), value->constant);
    return common & -common;
}

static wide all_ones_up_to(wide value)
{
    wide ones = 0;
    while (ones < value)
        ones = 2 * ones + 1;
    return ones;
}

typedef struct operands {
    const sum *a, *b; /* as signed numbers */
    interval of_a, of_b;
} operands;

static bool read_operands(vantage *at, const sum *a, const sum *b, unsigned bits, operands *pair)
{
    pair->a = interpret(at, a, (integer_type){bits, true});
    pair->b = interpret(at, b, (integer_type){bits, true});
    if (!pair->a || !pair->b)
        return false;
    pair->of_a = path_range(at->known, pair->a);
    pair->of_b = path_range(at->known, pair->b);
    return true;
}

static const sum *masked_by(vantage *at, const sum *a, const sum *b, integer_type type)
{
    return b ? masked(at, a, b->constant, type.bits) : NULL;
}

/* a & b, where it can be told exactly; else NULL. */
static const sum *common_bits(vantage *at, const sum *a, const sum *b, integer_type type)
{
    if (!a->count || !b->count)
        return a->count ? masked_by(at, a, b, type) : masked_by(at, b, a, type);
    operands pair;
    if (!read_operands(at, a, b, type.bits, &pair))
        return NULL;
    if (interval_holds((interval){0, lowest_bit(a) - 1}, pair.of_b) ||
        interval_holds((interval){0, lowest_bit(b) - 1}, pair.of_a))
        return sum_constant(at->math, 0);
    const sum *each = for_each_value(at, masked_by, a, pair.b, type, MOST_MASKS);
    return each ? each : for_each_value(at, masked_by, b, pair.a, type, MOST_MASKS);
}

/* What is known of a result that differs from `a` only in the bits that the small `b` may have. */
static const sum *low_bits_lost(vantage *at, operands pair)
{
    if (pair.of_b.low < 0 || (pair.of_a.low >= 0 && pair.of_a.high < pair.of_b.high))
        pair = (operands){pair.b, pair.a, pair.of_b, pair.of_a};
    wide ones = all_ones_up_to(pair.of_b.high);
    if (pair.of_b.low < 0 || pair.a->from.is_guess)
        return NULL;
    return sum_add_times(at->math, blurred(at, (interval){0, ones}, pair.a, pair.b), ones + 1,
                         floor_divide(at, pair.a, ones + 1));
}

const sum *bitwise_and(vantage *at, const sum *a, const sum *b, integer_type type)
{
    operands pair;
    const sum *exact = a && b ? common_bits(at, a, b, type) : NULL;
    if (exact || !read_operands(at, a, b, type.bits, &pair))
        return exact;
    interval whole = interval_of_type(type.bits, true);
    wide most = wide_min(pair.of_a.low < 0 ? whole.high : pair.of_a.high,
                         pair.of_b.low < 0 ? whole.high : pair.of_b.high);
    verdict first = test_not_negative(at, pair.a);
    verdict second = test_not_negative(at, pair.b);
    verdict is_negative = {formula_and(at->math, first.no, second.no),
                           formula_or(at->math, first.yes, second.yes)};
    return select_by(at, is_negative, blurred(at, (interval){whole.low, -1}, a, b),
                     blurred(at, (interval){0, most}, a, b));
}

/* Pointers are or-ed together to test their alignment, which their low bits settle. */
static const sum *alignment_of_both(vantage *at, const sum *a, const sum *b, unsigned bits)
{
    wide common = wide_gcd(sum_gcd(a), sum_gcd(b));
    wide unit = common & -common;
    return sum_scale(at->math,
                     blurred(at, interval_floor(interval_of_type(bits, true), unit), a, b), unit,
                     wide_modulo(a->constant, unit) | wide_modulo(b->constant, unit));
}

/* Compilers test several numbers at once for a sign, or for zero, with an or. */
const sum *bitwise_or(vantage *at, const sum *a, const sum *b, integer_type type)
{
    algebra *math = at->math;
    operands pair;
    const sum *common = a && b ? common_bits(at, a, b, type) : NULL;
    if (common || !read_operands(at, a, b, type.bits, &pair))
        return sum_subtract(math, sum_add(math, a, b), common);
    if (pair.a->from.places || pair.b->from.places)
        return alignment_of_both(at, pair.a, pair.b, type.bits);
    verdict first = test_not_negative(at, pair.a);
    verdict second = test_not_negative(at, pair.b);
    verdict any_set = test_not_negative(at, sum_offset(math, sum_add(math, pair.a, pair.b), -1));
    const formula *neither = formula_and(math, first.yes, second.yes);
    wide most = all_ones_up_to(wide_max(1, wide_max(pair.of_a.high, pair.of_b.high)));
    option options[] = {
        {formula_or(math, first.no, second.no),
         blurred(at, (interval){interval_of_type(type.bits, true).low, -1}, a, b)},
        {formula_and(math, neither, any_set.no), sum_constant(math, 0)},
        {formula_and(math, neither, any_set.yes), blurred(at, (interval){1, most}, a, b)}};
    return sum_choice(math, options, 3);
}

const sum *bitwise_xor(vantage *at, const sum *a, const sum *b, integer_type type)
{
    operands pair;
    const sum *common = a && b ? common_bits(at, a, b, type) : NULL;
    if (common || !read_operands(at, a, b, type.bits, &pair))
        return sum_add_times(at->math, sum_add(at->math, a, b), -2, common);
    const sum *near = low_bits_lost(at, pair);
    return near ? near : blurred(at, interval_of_type(type.bits, true), a, b);
}
