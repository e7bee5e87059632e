/* Integers with room for the product of two registers, and intervals of them. */
#ifndef INFER_WIDE_H
#define INFER_WIDE_H

#include <stdbool.h>
#include <stdint.h>

__extension__ typedef __int128 wide;
__extension__ typedef unsigned __int128 unsigned_wide;

/* Numbers are kept below this, so that a hundred of them can be added without a check. */
#define WIDE_LIMIT ((wide)1 << 120)

/* Both ends are included. */
typedef struct interval {
    wide low, high;
} interval;

static inline wide power_of_two(unsigned exponent)
{
    return (wide)1 << exponent;
}

static inline wide wide_min(wide a, wide b)
{
    return a < b ? a : b;
}

static inline wide wide_max(wide a, wide b)
{
    return a > b ? a : b;
}

static inline wide wide_abs(wide a)
{
    return a < 0 ? -a : a;
}

static inline bool wide_is_usable(wide a)
{
    return a > -WIDE_LIMIT && a < WIDE_LIMIT;
}

static inline bool wide_is_narrow(wide a)
{
    return a == (int64_t)a;
}

/* Returns false if the product is past the limit. */
static inline bool wide_multiply(wide a, wide b, wide *product)
{
    if (wide_is_narrow(a) && wide_is_narrow(b))
        *product = (wide)(int64_t)a * (int64_t)b;
    else if (__builtin_mul_overflow(a, b, product))
        return false;
    return wide_is_usable(*product);
}

/* These two need a positive divisor. */
static inline wide wide_floor(wide value, wide divisor)
{
    if (divisor <= 1)
        return value;
    wide quotient = wide_is_narrow(value) && wide_is_narrow(divisor)
                        ? (int64_t)value / (int64_t)divisor
                        : value / divisor;
    return quotient - (quotient * divisor > value);
}

static inline wide wide_ceiling(wide value, wide divisor)
{
    return -wide_floor(-value, divisor);
}

static inline wide wide_modulo(wide value, wide divisor)
{
    return value - wide_floor(value, divisor) * divisor;
}

static inline wide wide_gcd(wide a, wide b)
{
    a = wide_abs(a);
    b = wide_abs(b);
    while (b && a != 1) {
        wide rest = wide_modulo(a, b);
        a = b;
        b = rest;
    }
    return a;
}

/* The number that has the same low bits and fits a signed type of that many, from 1 to 64. */
static inline wide wide_signed(wide value, unsigned bits)
{
    unsigned spare = (64 - bits) & 63;
    return (int64_t)((uint64_t)value << spare) >> spare;
}

static inline interval interval_of_type(unsigned bits, bool is_signed)
{
    wide low = is_signed ? -(power_of_two(bits) / 2) : 0;
    return (interval){low, low + power_of_two(bits) - 1};
}

static inline bool interval_is_point(interval range)
{
    return range.low == range.high;
}

static inline bool interval_holds(interval outer, interval inner)
{
    return outer.low <= inner.low && inner.high <= outer.high;
}

static inline interval interval_hull(interval a, interval b)
{
    return (interval){wide_min(a.low, b.low), wide_max(a.high, b.high)};
}

static inline interval interval_meet(interval a, interval b)
{
    return (interval){wide_max(a.low, b.low), wide_min(a.high, b.high)};
}

static inline interval interval_floor(interval range, wide divisor)
{
    return (interval){wide_floor(range.low, divisor), wide_floor(range.high, divisor)};
}

/* Adds a multiple of `range` to `total`. Returns false if that multiple is past the limit. */
static inline bool interval_add(interval *total, wide factor, interval range)
{
    wide low = 0;
    wide high = 0;
    if (!wide_multiply(factor, range.low, &low) || !wide_multiply(factor, range.high, &high))
        return false;
    total->low += wide_min(low, high);
    total->high += wide_max(low, high);
    return true;
}

static inline bool interval_multiply(interval a, interval b, interval *product)
{
    interval by_low = {0, 0};
    interval by_high = {0, 0};
    bool fits = interval_add(&by_low, a.low, b) && interval_add(&by_high, a.high, b);
    *product = interval_hull(by_low, by_high);
    return fits;
}

#endif
