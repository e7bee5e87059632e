/* The instruction forms that are compared with a GPU. */
#ifndef TESTS_INTERPRETER_CONFORMANCE_FORMS_H
#define TESTS_INTERPRETER_CONFORMANCE_FORMS_H

#include <stdint.h>

/* A pattern stands for every choice among the words in its braces: "add.{u32,s32}". What follows a
 * space in it only tells cases of one mnemonic apart.
 *
 * In the body, OP is the mnemonic, $KIND is a register with the next operand's sample, and =KIND is
 * a register whose value is compared afterwards. A kind is a type, "amount", "lane" or "angle", or
 * a digit for one of the mnemonic's own types; ":64" after it asks for a 64-bit register. A body
 * without OP is its operands.
 *
 * %global, %shared and %local hold the addresses of 32 bytes of the thread's own, %table that of
 * constants, and %any_global and so on the same as generic addresses. %x, %y and %q are spare
 * registers of 32 bits, 64 bits and 1 bit. */
typedef struct form {
    const char *pattern;
    const char *body;
    /* For an approximation: how far apart the two results may be, by either measure. */
    uint64_t ulps;
    double absolute;
} form;

/* Ends with a form of zeros. */
extern const form forms[];

#endif
