/* Products and shifts. */
#include "infer/arithmetic.h"

enum {
    MOST_MULTIPLIERS = 8,
    MOST_SHIFTS = 33,
};

static const sum *product(vantage *at, const sum *a, const sum *b, integer_type type)
{
    if (!a || !b)
        return NULL;
    if (!a->count || !b->count)
        return a->count ? sum_scale(at->math, a, b->constant, 0)
                        : sum_scale(at->math, b, a->constant, 0);
    const sum *each = NULL;
    if (!a->from.is_data)
        each = for_each_value(at, product, a, b, type, MOST_MULTIPLIERS);
    if (!each && !b->from.is_data)
        each = for_each_value(at, product, b, a, type, MOST_MULTIPLIERS);
    symbol made = {
        .kind = SYMBOL_PRODUCT, .from = lineage_join(a->from, b->from), .left = a, .right = b};
    if (each || !interval_multiply(a->range, b->range, &made.range))
        return each;
    at->blurs += !made.from.is_data;
    return sum_defined(at->math, made);
}

/* Only the low bits count, so the factors may wrap as they are multiplied. */
static const sum *scale_modulo(algebra *math, const sum *a, wide factor, unsigned bits)
{
    if (!a)
        return NULL;
    linear scaled;
    linear_set(&scaled, a);
    scaled.constant = wide_signed((uint64_t)a->constant * (uint64_t)factor, bits);
    for (uint32_t i = 0; i < a->count; i++)
        scaled.terms[i].factor = wide_signed((uint64_t)a->terms[i].factor * (uint64_t)factor, bits);
    return sum_of_linear(math, &scaled);
}

const sum *multiply_low(vantage *at, const sum *a, const sum *b, integer_type type)
{
    if (sum_is_constant(a) || sum_is_constant(b))
        return sum_is_constant(a) ? scale_modulo(at->math, b, a->constant, type.bits)
                                  : scale_modulo(at->math, a, b->constant, type.bits);
    return product(at, a, b, type);
}

const sum *multiply_wide(vantage *at, const sum *a, const sum *b, integer_type type)
{
    return product(at, interpret(at, a, type), interpret(at, b, type), type);
}

const sum *multiply_high(vantage *at, const sum *a, const sum *b, integer_type type)
{
    a = interpret(at, a, type);
    b = interpret(at, b, type);
    /* Two 64-bit constants may be past the limit of sums. The wanted bits are still right. */
    if (sum_is_constant(a) && sum_is_constant(b))
        return sum_constant(
            at->math,
            (uint64_t)((unsigned_wide)a->constant * (unsigned_wide)b->constant >> type.bits));
    return floor_divide(at, product(at, a, b, type), power_of_two(type.bits));
}

static const sum *shift(vantage *at, const sum *a, const sum *b, integer_type type, bool is_left)
{
    const sum *amount = interpret(at, b, (integer_type){32, false});
    if (!a || !amount)
        return NULL;
    if (!amount->count) {
        wide scale = power_of_two((unsigned)wide_min(amount->constant, type.bits));
        return is_left ? scale_modulo(at->math, a, scale, type.bits)
                       : floor_divide(at, interpret(at, a, type), scale);
    }
    const sum *each = amount->from.is_data ? NULL
                                           : for_each_value(at, is_left ? shift_left : shift_right,
                                                            a, amount, type, MOST_SHIFTS);
    const sum *number = each || is_left ? NULL : interpret(at, a, type);
    if (each)
        return each;
    return blurred(at,
                   number ? interval_hull(path_range(at->known, number), (interval){0, 0})
                          : interval_of_type(type.bits, true),
                   a, amount);
}

const sum *shift_left(vantage *at, const sum *a, const sum *b, integer_type type)
{
    return shift(at, a, b, type, true);
}

const sum *shift_right(vantage *at, const sum *a, const sum *b, integer_type type)
{
    return shift(at, a, b, type, false);
}
