/* A set of live handles, so that one which is not gets an error. Its user does the locking. */
#ifndef CUDART_HANDLES_H
#define CUDART_HANDLES_H

#include <search.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct handles {
    void *tree;
} handles;

static inline int handles_compare(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

/* False if host memory has run out. */
static inline bool handles_add(handles *set, void *handle)
{
    return tsearch(handle, &set->tree, handles_compare) != NULL;
}

static inline bool handles_have(const handles *set, const void *handle)
{
    return tfind(handle, &set->tree, handles_compare) != NULL;
}

/* False if it was not there. */
static inline bool handles_remove(handles *set, const void *handle)
{
    return tdelete(handle, &set->tree, handles_compare) != NULL;
}

static inline void handles_clear(handles *set, void (*release)(void *handle))
{
    tdestroy(set->tree, release);
    set->tree = NULL;
}

#endif
