#include "simulator/objects.h"

#include "base/numbers.h"

#include <stdlib.h>

typedef struct entry {
    object_kind kind;
    void *object; /* NULL once it is destroyed */
    void (*destroy)(void *object);
} entry;

static entry *entries;
static size_t entry_count;
/* Past the handles of the default streams. */
static uint64_t first_handle = 0x1000;

void *object_add(object_kind kind, void *object, void (*destroy)(void *object))
{
    if ((entry_count & (entry_count - 1)) == 0)
        entries = resized(entries, max_u64(2 * entry_count, 1), sizeof *entries);
    entries[entry_count] = (entry){kind, object, destroy};
    return pointer_at(first_handle + entry_count++);
}

void *object_peek(object_kind kind, const void *handle)
{
    uint64_t index = address_of(handle) - first_handle;
    return index < entry_count && entries[index].kind == kind ? entries[index].object : NULL;
}

void *object_find(object_kind kind, const void *handle)
{
    void *object = object_peek(kind, handle);
    if (!object && handle)
        violation(CLEAVE_SIM_BAD_HANDLE, "%s was given %p, which is destroyed or was never made",
                  this_thread()->call, handle);
    return object;
}

void object_destroy(const void *handle)
{
    entry *found = &entries[address_of(handle) - first_handle];
    void *object = found->object;
    found->object = NULL;
    if (object)
        found->destroy(object);
}

size_t objects_count(object_kind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < entry_count; i++)
        count += entries[i].object && entries[i].kind == kind;
    return count;
}

void objects_destroy_all(void)
{
    for (size_t i = entry_count; i-- > 0;)
        object_destroy(pointer_at(first_handle + i));
    free(entries);
    first_handle += entry_count;
    entries = NULL;
    entry_count = 0;
}
