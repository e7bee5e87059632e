#include "reduce/model.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A total is in two's complement, in bytes, with this many of them after the point. */
enum {
    FRACTION_BYTES = 288,
    TOTAL_BYTES = 2 * FRACTION_BYTES
};

typedef struct number {
    bool negative;
    uint64_t magnitude;
    int exponent;
    double nearest;
} number;

static number of_float(double value)
{
    number split = {.negative = signbit(value) != 0, .nearest = value};
    if (isfinite(value)) {
        split.magnitude = (uint64_t)ldexp(frexp(fabs(value), &split.exponent), 53);
        split.exponent -= 53;
    }
    return split;
}

static number of_unsigned(uint64_t value)
{
    return (number){.magnitude = value, .nearest = (double)value};
}

static number of_signed(int64_t value)
{
    return (number){.negative = value < 0,
                    .magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value,
                    .nearest = (double)value};
}

static number number_at(cleave_number type, const void *numbers, size_t index)
{
    switch (type) {
    case CLEAVE_FLOAT32:
        return of_float(((const float *)numbers)[index]);
    case CLEAVE_FLOAT64:
        return of_float(((const double *)numbers)[index]);
    case CLEAVE_INT32:
        return of_signed(((const int32_t *)numbers)[index]);
    case CLEAVE_INT64:
        return of_signed(((const int64_t *)numbers)[index]);
    case CLEAVE_UINT32:
        return of_unsigned(((const uint32_t *)numbers)[index]);
    default:
        return of_unsigned(((const uint64_t *)numbers)[index]);
    }
}

static bool is_float(cleave_number type)
{
    return type == CLEAVE_FLOAT32 || type == CLEAVE_FLOAT64;
}

/* Long multiplication, into columns whose carries are left for later. */
static void add_product(int64_t *columns, number a, number b)
{
    int bit = 8 * FRACTION_BYTES + a.exponent + b.exponent;
    int64_t scale = (a.negative == b.negative ? 1 : -1) * ((int64_t)1 << bit % 8);
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < 8; j++)
            columns[bit / 8 + i + j] +=
                scale * (uint8_t)(a.magnitude >> 8 * i) * (uint8_t)(b.magnitude >> 8 * j);
}

static void multiply_and_carry(int64_t *columns, int64_t factor)
{
    int64_t carry = 0;
    for (int i = 0; i < TOTAL_BYTES; i++) {
        int64_t column = columns[i] * factor + carry;
        columns[i] = (uint8_t)column;
        carry = (column - columns[i]) / 256;
    }
}

/* The C library does the rounding, from the total written out in full. */
static double nearest_to(int64_t *bytes)
{
    bool negative = bytes[TOTAL_BYTES - 1] >= 128;
    multiply_and_carry(bytes, negative ? -1 : 1);
    char text[2 * TOTAL_BYTES + 16] = "0x";
    char *end = text + 2;
    for (int i = TOTAL_BYTES - 1; i >= 0; i--)
        end += sprintf(end, "%02x", (uint8_t)bytes[i]);
    sprintf(end, "p-%d", 8 * FRACTION_BYTES);
    return negative ? -strtod(text, NULL) : strtod(text, NULL);
}

static cleave_result sum_of(cleave_number type, const void *first, const void *second, size_t count,
                            uint32_t repeats)
{
    int64_t columns[TOTAL_BYTES] = {0};
    double not_finite = 0;
    for (size_t i = 0; i < count; i++) {
        number a = number_at(type, first, i);
        number b = second ? number_at(type, second, i) : of_unsigned(1);
        if (isfinite(a.nearest) && isfinite(b.nearest))
            add_product(columns, a, b);
        else
            not_finite += a.nearest * b.nearest;
    }
    if (!isfinite(not_finite))
        return (cleave_result){.value = not_finite};
    multiply_and_carry(columns, 1);
    multiply_and_carry(columns, repeats);
    uint64_t low_bits = 0;
    for (int i = 0; i < 8 && !is_float(type); i++)
        low_bits |= (uint64_t)columns[FRACTION_BYTES + i] << 8 * i;
    return (cleave_result){.value = nearest_to(columns), (int64_t)low_bits};
}

static bool is_less(cleave_number type, number a, number b)
{
    if (a.negative != b.negative)
        return a.negative;
    if (is_float(type))
        return a.nearest < b.nearest;
    return a.negative ? a.magnitude > b.magnitude : a.magnitude < b.magnitude;
}

static number limit_of(cleave_number type, bool largest)
{
    switch (type) {
    case CLEAVE_INT32:
        return of_signed(largest ? INT32_MAX : INT32_MIN);
    case CLEAVE_INT64:
        return of_signed(largest ? INT64_MAX : INT64_MIN);
    case CLEAVE_UINT32:
        return of_unsigned(largest ? UINT32_MAX : 0);
    case CLEAVE_UINT64:
        return of_unsigned(largest ? UINT64_MAX : 0);
    default:
        return of_float(largest ? INFINITY : -INFINITY);
    }
}

static cleave_result extreme_of(cleave_number type, const void *numbers, size_t count, bool least)
{
    number best = limit_of(type, least);
    for (size_t i = 0; i < count; i++) {
        number next = number_at(type, numbers, i);
        if (isnan(next.nearest))
            return (cleave_result){.value = NAN};
        if (least ? is_less(type, next, best) : is_less(type, best, next))
            best = next;
    }
    uint64_t bits = best.negative ? 0 - best.magnitude : best.magnitude;
    return (cleave_result){.value = best.nearest, is_float(type) ? 0 : (int64_t)bits};
}

cleave_result model_reduce(cleave_reduction operation, cleave_number type, const void *first,
                           const void *second, size_t count, uint32_t repeats)
{
    if (operation == CLEAVE_REDUCE_MIN || operation == CLEAVE_REDUCE_MAX)
        return extreme_of(type, first, count, operation == CLEAVE_REDUCE_MIN);
    return sum_of(type, first, operation == CLEAVE_REDUCE_DOT ? second : NULL, count, repeats);
}
