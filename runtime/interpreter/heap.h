/* The memory behind a kernel's malloc. Its books are kept where no kernel can reach them. */
#ifndef INTERPRETER_HEAP_H
#define INTERPRETER_HEAP_H

#include <stdbool.h>
#include <stdint.h>

typedef struct heap heap;

/* NULL if the host is out of memory. */
heap *heap_create(uint32_t bytes);
/* Accepts NULL. */
void heap_destroy(heap *h);

/* Poisoned memory, or 0 if there is no room. */
uint64_t heap_allocate(heap *h, uint64_t bytes);
/* False if no allocation starts there. */
bool heap_free(heap *h, uint64_t address);

/* Whether the address is in the heap's range at all. Accepts NULL. */
bool heap_contains(const heap *h, uint64_t address);
/* Whether the bytes lie within one allocation. */
bool heap_is_allocated(const heap *h, uint64_t address, uint64_t bytes);

#endif
