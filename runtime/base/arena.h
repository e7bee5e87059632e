/* Memory that is freed all at once, with a ceiling.
 *
 * A failed allocation returns NULL and sets `failed` for good, so a long computation can carry on
 * with empty results and be checked once, at its end. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

typedef struct arena {
    struct arena_block *blocks;
    size_t bytes; /* taken from the system */
    size_t limit; /* 0 for none */
    bool failed;
} arena;

/* Zeroed, and aligned for any type. */
void *arena_allocate(arena *memory, size_t count, size_t size);
void *arena_copy(arena *memory, const void *items, size_t count, size_t size);
/* Copies `length` characters and ends them with a zero. */
char *arena_text(arena *memory, const char *text, size_t length);
/* Takes back all but `kept` of an allocation's items, if nothing has been allocated since. */
void arena_shrink(arena *memory, const void *items, size_t count, size_t kept, size_t size);
/* Frees everything. The arena can then be used again. */
void arena_release(arena *memory);

#define ARENA_NEW(memory, type, count) ((type *)arena_allocate((memory), (count), sizeof(type)))

/* A list that grows inside an arena. Zero is the empty list. */
#define ARENA_LIST(type)        \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

/* Appends an item, unless the arena has failed. Evaluates `list` several times. */
#define ARENA_PUSH(memory, list, ...)                                                         \
    do {                                                                                      \
        (list)->items = arena_grow((memory), (list)->items, (list)->count, &(list)->capacity, \
                                   sizeof(__typeof__(*(list)->items)));                       \
        if ((list)->count < (list)->capacity) {                                               \
            (list)->items[(list)->count] = (__VA_ARGS__);                                     \
            (list)->count++;                                                                  \
        }                                                                                     \
    } while (0)

/* Returns room for more than `count` items, or on failure `items` with the capacity unchanged. */
void *arena_grow(arena *memory, void *items, size_t count, size_t *capacity, size_t size);

#endif
