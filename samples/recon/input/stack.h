/* Images of one size, from any kind of file, which are read a band of rows at a time. */
#ifndef RECON_INPUT_STACK_H
#define RECON_INPUT_STACK_H

#include "cli/failure.h"

#include <stddef.h>
#include <stdint.h>

enum {
    STACK_MAX_SIDE = 1 << 16,
    STACK_MAX_IMAGES = 1 << 20
};

/* In this machine's byte order. Unsigned samples of up to 16 bits are read as the first, and all
 * others as the second. */
typedef enum sample_type {
    SAMPLE_UINT16,
    SAMPLE_FLOAT32
} sample_type;

typedef struct image_band {
    uint32_t image, first_row, rows;
    void *samples;
    size_t row_bytes; /* from one row of `samples` to the next */
} image_band;

/* A kind of file has this as the first member of its own struct. */
typedef struct stack {
    uint32_t columns, rows, images;
    sample_type type;
    /* Whether a few rows cost about as much to read as their whole image, as in a PNG file. */
    bool reads_whole_images;
    uint64_t bytes_per_reader; /* the most memory that one read takes while it lasts */
    uint64_t held_bytes;       /* the most that it keeps between reads, for all readers together */
    /* Several threads may read at once. A failure's sentence names the file. */
    bool (*read)(struct stack *images, image_band band);
    void (*close)(struct stack *images);
} stack;

static inline size_t sample_bytes(sample_type type)
{
    return type == SAMPLE_UINT16 ? sizeof(uint16_t) : sizeof(float);
}

/* Accepts NULL. */
static inline void stack_close(stack *images)
{
    if (images)
        images->close(images);
}

#endif
