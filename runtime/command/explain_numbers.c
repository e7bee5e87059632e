#include "explain_numbers.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool take_number_type(const char **text, number_type *type)
{
    static const struct {
        const char *name;
        number_type type;
    } types[] = {
        {"i8", {NUMBER_SIGNED, 1}},    {"i16", {NUMBER_SIGNED, 2}},   {"i32", {NUMBER_SIGNED, 4}},
        {"i64", {NUMBER_SIGNED, 8}},   {"u8", {NUMBER_UNSIGNED, 1}},  {"u16", {NUMBER_UNSIGNED, 2}},
        {"u32", {NUMBER_UNSIGNED, 4}}, {"u64", {NUMBER_UNSIGNED, 8}}, {"f16", {NUMBER_FLOAT, 2}},
        {"bf16", {NUMBER_BFLOAT, 2}},  {"f32", {NUMBER_FLOAT, 4}},    {"f64", {NUMBER_FLOAT, 8}}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        size_t length = strlen(types[i].name);
        if (strncmp(*text, types[i].name, length) == 0) {
            *text += length;
            *type = types[i].type;
            return true;
        }
    }
    return false;
}

static bool does_not_fit(const char *text, number_type type)
{
    static const char *const nouns[] = {[NUMBER_INTEGER] = "an integer",
                                        [NUMBER_SIGNED] = "a signed integer",
                                        [NUMBER_UNSIGNED] = "an unsigned integer",
                                        [NUMBER_FLOAT] = "a float",
                                        [NUMBER_BFLOAT] = "a bfloat"};
    return FAILURE("%s does not fit in %s of %u bits", text, nouns[type.kind], 8 * type.size);
}

static bool is_whole(const char *text)
{
    text += *text == '-' || *text == '+';
    bool is_hex = text[0] == '0' && tolower((unsigned char)text[1]) == 'x';
    text += is_hex ? 2 : 0;
    return *text && !text[strspn(text, is_hex ? "0123456789abcdefABCDEF" : "0123456789")];
}

static bool read_integer(const char *text, number_type type, uint64_t *bits)
{
    if (!is_whole(text))
        return FAILURE("'%s' is not a whole number", text);
    const char *digits = text + (*text == '-' || *text == '+');
    errno = 0;
    uint64_t magnitude = strtoull(digits, NULL, strpbrk(digits, "xX") ? 16 : 10);
    uint64_t sign = (uint64_t)1 << (8 * type.size - 1);
    uint64_t most_below = type.kind == NUMBER_UNSIGNED ? 0 : sign;
    uint64_t most_above = type.kind == NUMBER_SIGNED ? sign - 1 : sign - 1 + sign;
    if (errno || magnitude > (*text == '-' ? most_below : most_above))
        return does_not_fit(text, type);
    *bits = *text == '-' ? -magnitude : magnitude;
    return true;
}

/* Rounds a finite number to a float of 16 bits. False if it is too large. */
static bool narrow(double number, int fraction_bits, uint64_t *bits)
{
    int bias = (1 << (14 - fraction_bits)) - 1;
    int exponent = (int)fmax(logb(number), 1 - bias);
    uint64_t units = (uint64_t)nearbyint(ldexp(fabs(number), fraction_bits - exponent));
    uint64_t magnitude = ((uint64_t)(exponent + bias - 1) << fraction_bits) + units;
    *bits = magnitude | (signbit(number) ? 0x8000 : 0);
    return magnitude < (uint64_t)(2 * bias + 1) << fraction_bits;
}

static bool read_float(const char *text, number_type type, uint64_t *bits)
{
    char *end = NULL;
    double number = strtod(text, &end);
    if (end == text || (*end && strcmp(end, "f") != 0) || !isfinite(number))
        return FAILURE("'%s' is not a finite number", text);
    float single = (float)number;
    *bits = 0;
    if (type.size == 2)
        return narrow(number, type.kind == NUMBER_BFLOAT ? 7 : 10, bits) ||
               does_not_fit(text, type);
    memcpy(bits, type.size == sizeof single ? (void *)&single : (void *)&number, type.size);
    return type.size == sizeof number || isfinite(single) || does_not_fit(text, type);
}

bool read_number(const char *text, size_t length, number_type type, uint64_t *bits)
{
    char word[128];
    if (length >= sizeof word)
        return FAILURE("'%.20s...' is too long for a number", text);
    snprintf(word, sizeof word, "%.*s", (int)length, text);
    if (strcmp(word, "true") == 0 || strcmp(word, "false") == 0)
        snprintf(word, sizeof word, "%d", text[0] == 't');
    if (type.kind == NUMBER_AS_WRITTEN)
        type.kind = is_whole(word) || type.size == 1 ? NUMBER_INTEGER : NUMBER_FLOAT;
    return type.kind >= NUMBER_FLOAT ? read_float(word, type, bits)
                                     : read_integer(word, type, bits);
}
