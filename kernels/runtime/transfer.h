/* The parameters of the kernels that copy and fill strided memory. */
#ifndef KERNELS_RUNTIME_TRANSFER_H
#define KERNELS_RUNTIME_TRANSFER_H

#include <stdint.h>

enum {
    TRANSFER_THREADS = 256,
    TRANSFER_UNITS_PER_THREAD = 4,
    TRANSFER_BATCH_ITEMS = 14, /* a longer parameter list makes every launch slower */
    TRANSFER_PATTERN_BYTES = 256
};

typedef struct transfer_item {
    uint64_t to, from;
    int64_t to_stride[3], from_stride[3];
    uint64_t units;      /* in all */
    uint64_t run_units;  /* in one run */
    uint64_t count[2];   /* of the two inner levels */
    uint32_t unit_bytes; /* 1, 2, 4, 8 or 16: every address and stride is a multiple */
    uint32_t end_block;  /* the item's blocks begin where those of the one before it end */
} transfer_item;

typedef struct transfer_batch {
    transfer_item items[TRANSFER_BATCH_ITEMS];
} transfer_batch;

typedef struct __attribute__((aligned(16))) transfer_fill {
    unsigned char pattern[TRANSFER_PATTERN_BYTES];
    transfer_item item;
    uint64_t pattern_units;
} transfer_fill;

#endif
