#include "base/arena.h"

#include "base/numbers.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_BLOCK_BYTES = 2048,
    LARGEST_SHARED_BLOCK_BYTES = 1 << 20
};

struct arena_block {
    struct arena_block *next;
    size_t used, size;
    alignas(max_align_t) unsigned char data[];
};

static struct arena_block *add_block(arena *memory, size_t needed)
{
    size_t size =
        max_u64(needed, min_u64(memory->bytes + FIRST_BLOCK_BYTES, LARGEST_SHARED_BLOCK_BYTES));
    if (memory->limit && size > memory->limit - min_u64(memory->bytes, memory->limit))
        return NULL;
    struct arena_block *block = malloc(sizeof *block + size);
    if (!block)
        return NULL;
    *block = (struct arena_block){.next = memory->blocks, .size = size};
    memory->blocks = block;
    memory->bytes += size;
    return block;
}

void *arena_allocate(arena *memory, size_t count, size_t size)
{
    size_t bytes = 0;
    if (memory->failed || __builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2) {
        memory->failed = true;
        return NULL;
    }
    bytes = round_up(bytes, alignof(max_align_t));
    struct arena_block *block = memory->blocks;
    if (!block || block->size - block->used < bytes)
        block = add_block(memory, bytes);
    if (!block) {
        memory->failed = true;
        return NULL;
    }
    void *items = block->data + block->used;
    block->used += bytes;
    return memset(items, 0, bytes);
}

void *arena_copy(arena *memory, const void *items, size_t count, size_t size)
{
    void *copy = arena_allocate(memory, count, size);
    if (copy && count)
        memcpy(copy, items, count * size);
    return copy;
}

char *arena_text(arena *memory, const char *text, size_t length)
{
    char *copy = arena_allocate(memory, length + 1, 1);
    if (copy && length)
        memcpy(copy, text, length);
    return copy;
}

void arena_shrink(arena *memory, const void *items, size_t count, size_t kept, size_t size)
{
    struct arena_block *block = memory->blocks;
    const size_t bytes = round_up(count * size, alignof(max_align_t));
    if (block && bytes <= block->used && items == block->data + block->used - bytes)
        block->used -= bytes - round_up(kept * size, alignof(max_align_t));
}

void *arena_grow(arena *memory, void *items, size_t count, size_t *capacity, size_t size)
{
    if (count < *capacity)
        return items;
    size_t larger = count ? 2 * count : 4;
    void *grown = arena_allocate(memory, larger, size);
    if (!grown)
        return items;
    if (count)
        memcpy(grown, items, count * size);
    *capacity = larger;
    return grown;
}

void arena_release(arena *memory)
{
    while (memory->blocks) {
        struct arena_block *next = memory->blocks->next;
        free(memory->blocks);
        memory->blocks = next;
    }
    memory->bytes = 0;
    memory->failed = false;
}
