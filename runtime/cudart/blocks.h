/* The device and pinned memory that the program holds. Every call may come from any thread. */
#ifndef CUDART_BLOCKS_H
#define CUDART_BLOCKS_H

#include "cudart/standin.h"

typedef enum block_kind {
    BLOCK_PLAIN = 1,
    BLOCK_POOLED = 2,
    BLOCK_PINNED = 4,
    BLOCK_REGISTERED = 8,
    BLOCK_ON_DEVICE = BLOCK_PLAIN | BLOCK_POOLED,
    BLOCK_ON_HOST = BLOCK_PINNED | BLOCK_REGISTERED,
} block_kind;

typedef struct block {
    const void *start;
    size_t bytes;
    block_kind kind;
    cleave_array *array; /* on the device */
    unsigned flags;      /* on the host */
} block;

/* False if host memory has run out, or another block is in the way. */
bool blocks_add(block added);
/* Any that holds some of these bytes. Its kind is 0 if there is none. */
block blocks_find(const void *start, size_t bytes);
/* Takes out the one that starts here, if it is of these kinds. */
bool blocks_remove(const void *start, block_kind kinds, block *removed);
void blocks_forget_all(void);

/* What an address is to CUDA, a module's variables included. */
enum cudaMemoryType memory_type_at(cleave_context *context, const void *address);

#endif
