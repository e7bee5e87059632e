#include "cudart/blocks.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;

/* Blocks that meet are equal. */
static int compare(const void *first, const void *second)
{
    const block *a = first;
    const block *b = second;
    uintptr_t a_start = (uintptr_t)a->start;
    uintptr_t b_start = (uintptr_t)b->start;
    if (a_start < b_start)
        return b_start - a_start < a->bytes ? 0 : -1;
    return a_start - b_start < b->bytes ? 0 : 1;
}

bool blocks_add(block added)
{
    block *entry = malloc(sizeof *entry);
    if (!entry)
        return false;
    *entry = added;
    pthread_mutex_lock(&lock);
    block **node = tsearch(entry, &tree, compare);
    bool is_added = node && *node == entry;
    pthread_mutex_unlock(&lock);
    if (!is_added)
        free(entry);
    return is_added;
}

block blocks_find(const void *start, size_t bytes)
{
    pthread_mutex_lock(&lock);
    block **node = tfind(&(block){.start = start, .bytes = bytes}, &tree, compare);
    block found = node ? **node : (block){0};
    pthread_mutex_unlock(&lock);
    return found;
}

bool blocks_remove(const void *start, block_kind kinds, block *removed)
{
    pthread_mutex_lock(&lock);
    block **node = tfind(&(block){.start = start, .bytes = 1}, &tree, compare);
    block *entry = node && (*node)->start == start && (*node)->kind & kinds ? *node : NULL;
    if (entry) {
        *removed = *entry;
        tdelete(entry, &tree, compare);
    }
    pthread_mutex_unlock(&lock);
    free(entry);
    return entry != NULL;
}

void blocks_forget_all(void)
{
    pthread_mutex_lock(&lock);
    tdestroy(tree, free);
    tree = NULL;
    pthread_mutex_unlock(&lock);
}

enum cudaMemoryType memory_type_at(cleave_context *context, const void *address)
{
    block_kind kind = blocks_find(address, 1).kind;
    if (kind)
        return kind & BLOCK_ON_HOST ? cudaMemoryTypeHost : cudaMemoryTypeDevice;
    cleave_array *variable = NULL;
    return cleave_array_find(context, address, &variable, NULL) == CLEAVE_OK
               ? cudaMemoryTypeDevice
               : cudaMemoryTypeUnregistered;
}
