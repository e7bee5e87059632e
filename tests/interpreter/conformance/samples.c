#include "samples.h"

#include "interpreter/program.h"
#include "support/testing.h"

enum {
    EDGES = 32,
    RANDOM_EDGE = -1,
};

typedef struct picker {
    test_rng rng;
    int edge;       /* or RANDOM_EDGE for a random value */
    unsigned style; /* the same for a thread's operands, so that they are of a size */
    unsigned position;
} picker;

static uint64_t pick_integer(picker *p, unsigned bits)
{
    uint64_t top = (uint64_t)1 << (bits - 1), half = (uint64_t)1 << bits / 2;
    const uint64_t edges[EDGES / 2] = {
        0,       1,        2,    3,       7,         127,    128,
        255,     half - 1, half, top / 2, top / 256, 0x7fff, UINT32_MAX / 2,
        top - 2, top - 1};
    if (p->edge != RANDOM_EDGE)
        return low_bits(p->edge & 1 ? ~edges[p->edge / 2] : edges[p->edge / 2], bits);
    uint64_t value = test_random(&p->rng);
    unsigned length = (unsigned)test_random_between(&p->rng, 1, bits);
    if (p->style % 4 == 1)
        value = extend(value, length, true);
    if (p->style % 4 == 2)
        value = (value | 1) << (length - 1);
    return low_bits(value, bits);
}

static uint64_t float_edge(const picker *p, const float_format *format)
{
    uint64_t normal = (uint64_t)1 << format->fraction_bits, infinity = format->largest + 1;
    uint64_t one = infinity / 2 - normal / 2, payload = (normal >> 5) * (p->position + 1) + 1;
    const uint64_t edges[EDGES / 2] = {
        0,
        1,
        normal - 1,
        normal,
        normal + 1,
        one - normal,
        one - 2,
        one - 1,
        one,
        one + 1,
        one + normal / 2,
        one + normal + normal / 4,
        format->largest,
        infinity,
        infinity + payload,
        infinity + normal / 2 + payload,
    };
    return edges[p->edge / 2] | (p->edge & 1 ? float_sign(format) : 0);
}

static uint64_t pick_float(picker *p, ptx_type type)
{
    const float_format *format = float_format_of(type);
    if (p->edge != RANDOM_EDGE)
        return float_edge(p, format);
    uint64_t bits = low_bits(test_random(&p->rng), float_bits(format));
    if (p->style % 8 == 0)
        return bits;
    /* Near one, at the limits of narrower floats and of integers, and where products underflow. */
    static const int exponents[8][2] = {{0},       {-3, 3}, {-3, 9},      {-26, 17},
                                        {-26, 17}, {6, 65}, {-150, -124}, {-68, -60}};
    int64_t exponent =
        test_random_between(&p->rng, exponents[p->style % 8][0], exponents[p->style % 8][1]);
    uint64_t significand = low_bits(bits, format->fraction_bits) | (uint64_t)1
                                                                       << format->fraction_bits;
    /* Runs of zeros give ties, and runs of ones give carries. */
    uint64_t run =
        low_bits(UINT64_MAX, (unsigned)test_random_between(&p->rng, 0, format->fraction_bits));
    if (p->style / 8 % 3)
        significand = p->style / 8 % 3 == 1 ? significand & ~run : significand | run;
    return float_round(format, bits & float_sign(format), significand,
                       (int)exponent - (int)format->fraction_bits, ROUND_TO_ZERO);
}

static uint64_t pick_amount(picker *p)
{
    static const uint32_t edges[EDGES] = {
        0,  1,  2,  3,  4,  7,  8,  9,   15,  16,  17,  23,  24,  30,      31,       32,
        33, 47, 48, 62, 63, 64, 65, 127, 128, 255, 256, 257, 288, 0x10000, 1U << 31, UINT32_MAX,
    };
    return p->edge == RANDOM_EDGE ? test_random(&p->rng) % 40 : edges[p->edge];
}

static uint64_t pick_angle(picker *p)
{
    if (p->edge != RANDOM_EDGE) {
        uint64_t edge = pick_float(p, PTX_TYPE_F32);
        return (edge & INT32_MAX) == float_format_of(PTX_TYPE_F32)->largest ? 0 : edge;
    }
    return f32_bits((float)test_random_between(&p->rng, -3141592, 3141592) / 1e6F);
}

static uint64_t pick_pair(picker *p, ptx_type type)
{
    uint64_t pair = 0;
    for (unsigned half = 0; half < 2; half++) {
        pair |= (type == PTX_TYPE_B16 ? pick_integer(p, 16) : pick_float(p, type)) << 16 * half;
        if (p->edge != RANDOM_EDGE)
            p->edge = (p->edge + 5 + 2 * (int)p->position) % EDGES;
    }
    return pair;
}

static uint64_t pick(picker *p, sample_kind kind)
{
    switch (kind) {
    case SAMPLE_B16:
        return pick_integer(p, 16);
    case SAMPLE_B32:
        return pick_integer(p, 32);
    case SAMPLE_B64:
        return pick_integer(p, 64);
    case SAMPLE_B16X2:
        return pick_pair(p, PTX_TYPE_B16);
    case SAMPLE_F16X2:
        return pick_pair(p, PTX_TYPE_F16);
    case SAMPLE_BF16X2:
        return pick_pair(p, PTX_TYPE_BF16);
    case SAMPLE_F32:
        return pick_float(p, PTX_TYPE_F32);
    case SAMPLE_F64:
        return pick_float(p, PTX_TYPE_F64);
    case SAMPLE_BIT:
        return (p->edge == RANDOM_EDGE ? test_random(&p->rng) : (uint64_t)p->edge) & 1;
    case SAMPLE_AMOUNT:
        return pick_amount(p);
    case SAMPLE_LANE:
        return test_random(&p->rng) % WARP_LANES;
    default:
        return pick_angle(p);
    }
}

void samples_fill(uint64_t rows[SAMPLE_ROWS][SAMPLES])
{
    for (unsigned index = 0; index < SAMPLE_ROWS; index++) {
        picker p = {.rng = {SAMPLES + index}, .position = index % POSITIONS};
        for (int i = 0; i < SAMPLES; i++) {
            p.style = (unsigned)i;
            p.edge = i >= EDGES * EDGES ? RANDOM_EDGE
                     : p.position == 0  ? i % EDGES
                     : p.position == 1  ? i / EDGES
                                        : (int)(test_random(&p.rng) % EDGES);
            rows[index][i] = pick(&p, (sample_kind)(index / POSITIONS));
        }
    }
}
