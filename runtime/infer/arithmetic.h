/* What integer instructions do to sums. A register holds a sum modulo its width, and wrap-around is
 * resolved only where a value is compared, widened or divided. */
#ifndef INFER_ARITHMETIC_H
#define INFER_ARITHMETIC_H

#include "infer/algebra.h"

/* Results are right for threads that came along `known`. */
typedef struct vantage {
    algebra *math;
    const path *known;
    uint32_t blurs; /* counts results that would be exact if more were constant */
} vantage;

typedef struct integer_type {
    unsigned bits;
    bool is_signed;
} integer_type;

/* When a predicate may be true, and when it may be false. */
typedef struct verdict {
    const formula *yes, *no;
} verdict;

static inline verdict verdict_not(verdict test)
{
    return (verdict){test.no, test.yes};
}

verdict test_not_negative(vantage *at, const sum *value);
verdict test_equal(vantage *at, const sum *a, const sum *b, unsigned bits);
/* A predicate's register holds 0 or 1. */
verdict test_predicate(vantage *at, const sum *value);
const sum *select_by(vantage *at, verdict test, const sum *if_yes, const sum *if_no);
const sum *predicate_of(vantage *at, verdict test);

/* The divisor is positive. */
const sum *floor_divide(vantage *at, const sum *value, wide divisor);
/* The number that a register's bits stand for in a type. */
const sum *interpret(vantage *at, const sum *value, integer_type type);

/* Each takes and gives the contents of registers. */
typedef const sum *integer_operation(vantage *at, const sum *a, const sum *b, integer_type type);
integer_operation multiply_low, multiply_high, multiply_wide, divide, remainder_of, shift_left,
    shift_right, bitwise_and, bitwise_or, bitwise_xor;

/* A choice among the results for each value of `b`, if it has at most `most`; else NULL. */
const sum *for_each_value(vantage *at, integer_operation *operation, const sum *a, const sum *b,
                          integer_type type, uint32_t most);
/* Anything in a range, as the result of an operation that isn't followed. */
const sum *blurred(vantage *at, interval range, const sum *a, const sum *b);

#endif
