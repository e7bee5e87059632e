/* The parameters and results of the kernels that reduce strided memory exactly. */
#ifndef KERNELS_RUNTIME_REDUCE_H
#define KERNELS_RUNTIME_REDUCE_H

#include <stdint.h>

enum {
    REDUCE_LANES = 32,
    REDUCE_FEWEST_WARPS = 5, /* of a block: a thread for each word of a partial */
    REDUCE_MOST_WARPS = 16,
    REDUCE_BATCH_ITEMS = 8, /* a longer parameter list makes every launch slower */
    REDUCE_LIMB_BITS = 32,
    REDUCE_LIMBS = 134 /* for 2^63 products of any two doubles */
};

/* How many terms a thread loads before it uses any. */
#define REDUCE_LOADS(term_bytes) ((term_bytes) <= 8 ? 16 : 8)

/* A float is its significand times 2 to the power of (its exponent field + this). A sum counts
 * in units of 2 to this power, and a dot product in the square of that. */
enum {
    REDUCE_FLOAT32_UNIT = -150,
    REDUCE_FLOAT64_UNIT = -1075
};

/* A NaN counts as both, since their sum is one. */
enum {
    REDUCE_PLUS_INFINITY = 1,
    REDUCE_MINUS_INFINITY = 2
};

/* All zeros is the result over no numbers, for every operation and type. */
typedef struct reduce_partial {
    /* Limb i counts in 2^(32 i). Its upper half is room for carries. */
    int64_t limbs[REDUCE_LIMBS];
    uint64_t infinities;
    /* Keys are unsigned integers in the order of the numbers, with NaNs beyond the infinities. */
    uint64_t greatest_key, inverse_of_least_key;
} reduce_partial;

/* A reduction's last launch leaves it zero for the next. */
typedef struct reduce_accumulator {
    reduce_partial partial;
    uint32_t blocks_done;
} reduce_accumulator;

typedef struct reduce_divisor {
    uint64_t reciprocal; /* UINT64_MAX / value */
    uint32_t value;
} reduce_divisor;

/* Runs are cut into segments. In one turn a warp takes a segment, or several if runs are short. */
typedef struct reduce_item {
    uint64_t start[2];
    int64_t stride[2][3];
    reduce_divisor segments_in_run, count[2];
    uint32_t run_numbers, segment_numbers;
    uint32_t segments, turns;
    uint32_t lane_bits; /* 2 to this power is how many lanes share a segment */
} reduce_item;

typedef struct reduce_batch {
    uint64_t accumulator;
    uint64_t partial; /* where the result goes, or 0 if another batch follows */
    uint32_t is_signed, is_float;
    uint32_t item_count;
    reduce_item items[REDUCE_BATCH_ITEMS];
} reduce_batch;

#endif
