/* Tests on sums, and what is chosen by them. */
#include "infer/arithmetic.h"

#include "base/numbers.h"

static const verdict YES = {&ALWAYS, &NEVER};
static const verdict NO = {&NEVER, &ALWAYS};
static const verdict UNSURE = {&MAYBE, &MAYBE};

static verdict test_given_range(vantage *at, const sum *value, interval range)
{
    if (range.low >= 0 || range.high < 0)
        return range.low >= 0 ? YES : NO;
    return (verdict){formula_not_negative(at->math, value), formula_negative(at->math, value)};
}

verdict test_not_negative(vantage *at, const sum *value)
{
    if (!value)
        return UNSURE;
    bool is_plain = value->range.low >= 0 || value->range.high < 0;
    return test_given_range(at, value, is_plain ? value->range : path_range(at->known, value));
}

/* A compiler may test a loop's count n with (n - 1) % 4 == 3, and then go on with n % 4. This
 * gives the test's value as n % 4, which is 0 in the same cases, so that both have one symbol. */
static const sum *as_remainder(vantage *at, const sum *value, interval range)
{
    if (value->count < 2 || range.low >= 0 || range.high < 0)
        return value;
    term last = value->terms[value->count - 1];
    wide modulus = wide_abs(last.factor);
    if (last.symbol->kind != SYMBOL_QUOTIENT ||
        value->terms[value->count - 2].symbol->kind != SYMBOL_QUOTIENT ||
        !interval_holds((interval){1 - modulus, modulus - 1}, range))
        return value;
    const sum *count = sum_substitute(at->math, value, last.symbol, sum_constant(at->math, 0));
    const sum *rest = sum_add_times(at->math, count, -modulus, floor_divide(at, count, modulus));
    return rest ? rest : value;
}

static verdict test_zero(vantage *at, const sum *value)
{
    if (!value)
        return UNSURE;
    if (value->count && wide_modulo(value->constant, sum_gcd(value)))
        return NO;
    interval range = path_range(at->known, value);
    const sum *restated = as_remainder(at, value, range);
    if (restated != value) {
        value = restated;
        range = path_range(at->known, value);
    }
    verdict from_below = test_given_range(at, value, range);
    verdict from_above = test_given_range(at, sum_scale(at->math, value, -1, 0),
                                          (interval){-range.high, -range.low});
    return (verdict){formula_and(at->math, from_below.yes, from_above.yes),
                     formula_or(at->math, from_below.no, from_above.no)};
}

verdict test_equal(vantage *at, const sum *a, const sum *b, unsigned bits)
{
    const sum *difference = sum_modulo(at->math, sum_subtract(at->math, a, b), bits);
    interval unambiguous = {1 - power_of_two(bits), power_of_two(bits) - 1};
    if (difference && !interval_holds(unambiguous, difference->range) &&
        !interval_holds(unambiguous, path_range(at->known, difference)))
        difference = interpret(at, difference, (integer_type){bits, true});
    return test_zero(at, difference);
}

verdict test_predicate(vantage *at, const sum *value)
{
    const sum *less_one = sum_offset(at->math, value, -1);
    return less_one ? test_given_range(at, less_one, less_one->range) : UNSURE;
}

const sum *select_by(vantage *at, verdict test, const sum *if_yes, const sum *if_no)
{
    return sum_choice(at->math, (option[]){{test.yes, if_yes}, {test.no, if_no}}, 2);
}

const sum *predicate_of(vantage *at, verdict test)
{
    return select_by(at, test, sum_constant(at->math, 1), sum_constant(at->math, 0));
}

const sum *for_each_value(vantage *at, integer_operation *operation, const sum *a, const sum *b,
                          integer_type type, uint32_t most)
{
    option options[64];
    if (!a || !b || b->from.is_guess)
        return NULL;
    const symbol *listed =
        b->count == 1 && b->terms[0].symbol->is_enumeration ? b->terms[0].symbol : NULL;
    interval range = path_range(at->known, b);
    wide step = wide_max(sum_gcd(b), 1);
    wide first = range.low + wide_modulo(b->constant - range.low, step);
    wide count = listed ? listed->option_count : wide_floor(range.high - first, step) + 1;
    if (count < 1 || count > wide_min(most, COUNT_OF(options)))
        return NULL;
    for (uint32_t i = 0; i < count; i++) {
        wide value = listed ? b->constant + b->terms[0].factor * listed->options[i].value->constant
                            : first + step * i;
        options[i].when = listed ? listed->options[i].when
                                 : formula_within(at->math, b, (interval){value, value});
        options[i].value = operation(at, a, sum_constant(at->math, value), type);
    }
    return sum_choice(at->math, options, (uint32_t)count);
}

const sum *blurred(vantage *at, interval range, const sum *a, const sum *b)
{
    lineage from = lineage_join(a->from, b->from);
    at->blurs += !from.is_data;
    return sum_free(at->math, range, from);
}
