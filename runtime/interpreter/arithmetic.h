/* The lane functions that more than one family of instructions uses. */
#ifndef INTERPRETER_ARITHMETIC_H
#define INTERPRETER_ARITHMETIC_H

#include "interpreter/decoder.h"

lane_function integer_add, integer_min, integer_max;
lane_function bits_and, bits_or, bits_xor;
lane_function float_add, float_min, float_max;

/* An element of the operation's float type, flushed if the operation says so. */
double float_operand(const op *o, uint64_t bits);
/* Rounds to that type, flushes and clamps as the operation says. */
uint64_t float_result(const op *o, double value);
/* Applies a function of single elements to each element of a type that may be packed. */
uint64_t float_each(lane_function *function, const op *o, uint64_t a, uint64_t b, uint64_t c);

/* For a div, rcp or sqrt that names no rounding, and whose `compute` is the exact function. */
void decode_approximate_division(decoder *d, op *o);

#endif
