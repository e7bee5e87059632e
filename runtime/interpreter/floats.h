/* Binary floating-point formats, and conversions between them that use no host rounding. */
#ifndef INTERPRETER_FLOATS_H
#define INTERPRETER_FLOATS_H

#include "ptx/vocabulary.h"

#include <string.h>

/* In the order of PTX's .rn, .rz, .rm, .rp and .rna. */
typedef enum rounding {
    ROUND_NEAREST,
    ROUND_TO_ZERO,
    ROUND_DOWN,
    ROUND_UP,
    ROUND_NEAREST_AWAY,
} rounding;

typedef struct float_format {
    unsigned exponent_bits, fraction_bits;
    uint64_t largest; /* the bits of the largest finite value */
} float_format;

#define NAN_F32 0x7fffffffU
#define NAN_F64 0xfff8000000000000U
#define QUIET_F64 0x0008000000000000U

/* Of one element, for a packed type. A tf32 is taken without its 13 bits of padding. */
const float_format *float_format_of(ptx_type type);
bool float_is_packed(ptx_type type);

static inline uint64_t float_sign(const float_format *format)
{
    return (uint64_t)1 << (format->exponent_bits + format->fraction_bits);
}

static inline unsigned float_bits(const float_format *format)
{
    return format->exponent_bits + format->fraction_bits + 1;
}

/* The NaN that a GPU makes up when it doesn't pass one on. */
uint64_t float_nan(const float_format *format);

/* Exact, but for a NaN's sign and payload. Ignores bits above the format. */
double float_widen(const float_format *format, uint64_t bits);
uint64_t float_narrow(const float_format *format, double value, rounding round);
/* Gives zero for what would be below the normal range if it were rounded to the full precision. */
uint64_t float_narrow_flushing(const float_format *format, double value, rounding round);
/* Rounds magnitude * 2^exponent. */
uint64_t float_round(const float_format *format, bool negative, uint64_t magnitude, int exponent,
                     rounding round);
/* A subnormal becomes the zero of its sign. */
uint64_t float_flush(const float_format *format, uint64_t bits);

/* Into [0, 1]. A NaN and a negative zero give +0. */
static inline double float_saturate(double value)
{
    return value > 1 ? 1 : value > 0 ? value : 0;
}

static inline float as_f32(uint64_t bits)
{
    uint32_t word = (uint32_t)bits;
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
}

static inline double as_f64(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t f32_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline uint64_t f64_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

#endif
