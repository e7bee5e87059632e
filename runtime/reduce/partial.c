/* Merges and rounds partial results. It is all integer arithmetic, so the caller's rounding mode
 * and flushing of subnormals have no effect. */
#include "reduce/reduce.h"

#include "base/numbers.h"

#include <math.h>
#include <string.h>

enum {
    DOUBLE_FRACTION_BITS = 52,
    DOUBLE_LEAST_EXPONENT = -1074, /* of the last bit of a subnormal */
    DOUBLE_INFINITE_FIELD = 2047,
    FLOAT_FRACTION_BITS = 23
};

/* Leaves each limb but the last, which keeps the sign, below 2^32 and not negative. */
static void carry_limbs(int64_t *limbs)
{
    const int64_t base = (int64_t)1 << REDUCE_LIMB_BITS;
    for (int i = 0; i + 1 < REDUCE_LIMBS; i++) {
        int64_t carry = divide_floor(limbs[i], base);
        limbs[i] -= carry * base;
        limbs[i + 1] += carry;
    }
}

void reduce_merge(reduce_partial *into, const reduce_partial *other)
{
    for (int i = 0; i < REDUCE_LIMBS; i++)
        into->limbs[i] += other->limbs[i];
    carry_limbs(into->limbs);
    into->infinities |= other->infinities;
    into->greatest_key = max_u64(into->greatest_key, other->greatest_key);
    into->inverse_of_least_key = max_u64(into->inverse_of_least_key, other->inverse_of_least_key);
}

static double double_with_bits(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static bool bit_at(const int64_t *limbs, int64_t index)
{
    return index >= 0 && (limbs[index / REDUCE_LIMB_BITS] >> index % REDUCE_LIMB_BITS & 1);
}

static bool any_bit_below(const int64_t *limbs, int64_t index)
{
    if (index <= 0)
        return false;
    int64_t limb = index / REDUCE_LIMB_BITS;
    int64_t bits = limbs[limb] & (((int64_t)1 << index % REDUCE_LIMB_BITS) - 1);
    while (!bits && limb > 0)
        bits = limbs[--limb];
    return bits != 0;
}

/* The double nearest to a magnitude, in carried limbs that count units of 2^unit. */
static double nearest_double(const int64_t *limbs, int unit)
{
    int64_t top = REDUCE_LIMBS - 1;
    while (top >= 0 && !limbs[top])
        top--;
    if (top < 0)
        return 0;
    int64_t first = top * REDUCE_LIMB_BITS + 63 - __builtin_clzll((uint64_t)limbs[top]);
    int64_t last = max_i64(first - DOUBLE_FRACTION_BITS, DOUBLE_LEAST_EXPONENT - unit);
    uint64_t significand = 0;
    for (int64_t index = first; index >= last; index--)
        significand = significand << 1 | bit_at(limbs, index);
    if (bit_at(limbs, last - 1) && (significand & 1 || any_bit_below(limbs, last - 1)))
        significand++;
    /* The leading one, and a carry out of the rounding, both add to the exponent field. */
    uint64_t field = (uint64_t)(last + unit - DOUBLE_LEAST_EXPONENT);
    if (field + 1 >= DOUBLE_INFINITE_FIELD)
        return INFINITY;
    return double_with_bits((field << DOUBLE_FRACTION_BITS) + significand);
}

static double nearest_to_word(bool negative, uint64_t magnitude, int unit)
{
    int64_t limbs[REDUCE_LIMBS] = {(int64_t)(magnitude & UINT32_MAX),
                                   (int64_t)(magnitude >> REDUCE_LIMB_BITS)};
    double value = nearest_double(limbs, unit);
    return negative ? -value : value;
}

static cleave_result finish_sum(reduce_partial sum, cleave_number type, int factors)
{
    if (sum.infinities == REDUCE_PLUS_INFINITY)
        return (cleave_result){.value = INFINITY};
    if (sum.infinities == REDUCE_MINUS_INFINITY)
        return (cleave_result){.value = -INFINITY};
    if (sum.infinities)
        return (cleave_result){.value = NAN};

    carry_limbs(sum.limbs);
    uint64_t low_bits = (uint64_t)sum.limbs[1] << REDUCE_LIMB_BITS | (uint64_t)sum.limbs[0];
    bool negative = sum.limbs[REDUCE_LIMBS - 1] < 0;
    if (negative) {
        for (int i = 0; i < REDUCE_LIMBS; i++)
            sum.limbs[i] = -sum.limbs[i];
        carry_limbs(sum.limbs);
    }
    int unit = type == CLEAVE_FLOAT32   ? REDUCE_FLOAT32_UNIT
               : type == CLEAVE_FLOAT64 ? REDUCE_FLOAT64_UNIT
                                        : 0;
    double magnitude = nearest_double(sum.limbs, factors * unit);
    return (cleave_result){.value = negative ? -magnitude : magnitude,
                           .integer = reduce_is_float(type) ? 0 : (int64_t)low_bits};
}

static uint64_t sign_bit(cleave_number type)
{
    return (uint64_t)1 << (8 * reduce_number_bytes(type) - 1);
}

static double float_with_key(uint64_t key, cleave_number type)
{
    uint64_t sign = sign_bit(type);
    bool negative = !(key & sign);
    uint64_t bits = (negative ? ~key : key) & (sign - 1);
    if (type == CLEAVE_FLOAT64)
        return double_with_bits(negative ? bits | sign : bits);

    const uint64_t leading_one = (uint64_t)1 << FLOAT_FRACTION_BITS;
    uint64_t fraction = bits % leading_one;
    int field = (int)(bits / leading_one);
    if (field == UINT8_MAX)
        return fraction ? NAN : negative ? -INFINITY : INFINITY;
    return nearest_to_word(negative, field ? fraction | leading_one : 2 * fraction,
                           field + REDUCE_FLOAT32_UNIT);
}

static cleave_result finish_extreme(const reduce_partial *partial, cleave_number type, bool least)
{
    uint64_t sign = sign_bit(type);
    uint64_t least_key = ~partial->inverse_of_least_key & (sign | (sign - 1));
    if (!reduce_is_float(type)) {
        uint64_t key = least ? least_key : partial->greatest_key;
        uint64_t key_of_zero = reduce_is_signed(type) ? sign : 0;
        bool negative = key < key_of_zero;
        uint64_t magnitude = negative ? key_of_zero - key : key - key_of_zero;
        return (cleave_result){.value = nearest_to_word(negative, magnitude, 0),
                               (int64_t)(key - key_of_zero)};
    }
    bool no_numbers = least_key > partial->greatest_key;
    if (no_numbers)
        return (cleave_result){.value = least ? INFINITY : -INFINITY};
    double low = float_with_key(least_key, type);
    double high = float_with_key(partial->greatest_key, type);
    return (cleave_result){.value = isnan(low) || isnan(high) ? NAN : least ? low : high};
}

void reduce_finish(const reduce_partial *partial, cleave_reduction operation, cleave_number type,
                   cleave_result *result)
{
    if (operation == CLEAVE_REDUCE_MIN || operation == CLEAVE_REDUCE_MAX)
        *result = finish_extreme(partial, type, operation == CLEAVE_REDUCE_MIN);
    else
        *result = finish_sum(*partial, type, operation == CLEAVE_REDUCE_DOT ? 2 : 1);
}
