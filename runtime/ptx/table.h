/* A hash table from strings of bytes to pointers, inside an arena. Zero is the empty table. */
#ifndef PTX_TABLE_H
#define PTX_TABLE_H

#include "base/arena.h"

#include <stdint.h>

typedef struct ptx_table_entry {
    const char *key; /* a copy, ended by a zero */
    size_t length;
    uint64_t hash;
    void *value;
} ptx_table_entry;

typedef struct ptx_table {
    ptx_table_entry **slots;
    size_t count, capacity;
} ptx_table;

/* The key's value, or NULL. */
void *ptx_table_find(const ptx_table *table, const void *key, size_t length);

/* The key's entry, added with a NULL value if it is new. Entries never move. NULL once the arena
 * has failed. */
ptx_table_entry *ptx_table_enter(ptx_table *table, arena *memory, const void *key, size_t length);

#endif
