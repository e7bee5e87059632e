/* Numbers of the types that kernels take, from text. */
#ifndef COMMAND_EXPLAIN_NUMBERS_H
#define COMMAND_EXPLAIN_NUMBERS_H

#include "command.h"

typedef enum number_kind {
    NUMBER_AS_WRITTEN, /* a float if it has a point or an exponent, else an integer */
    NUMBER_INTEGER,    /* signed or not */
    NUMBER_SIGNED,
    NUMBER_UNSIGNED,
    NUMBER_FLOAT,
    NUMBER_BFLOAT,
} number_kind;

typedef struct number_type {
    number_kind kind;
    uint32_t size;
} number_type;

/* Whether text begins with a name such as "f32". If so, it is stepped over. */
bool take_number_type(const char **text, number_type *type);

/* The number is in the low bytes of `bits`. */
bool read_number(const char *text, size_t length, number_type type, uint64_t *bits);

#endif
