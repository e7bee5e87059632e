#include "plan/footprint.h"

region footprint_updates(const footprint *print, atomic_kind kind)
{
    for (uint32_t i = 0; i < print->update_count; i++)
        if (update_is_of(&print->updates[i], kind))
            return print->updates[i].bytes;
    return (region){0};
}

region footprint_changes(arena *memory, const footprint *print)
{
    region changes = print->writes;
    for (uint32_t i = 0; i < print->update_count; i++)
        changes = region_union(memory, changes, print->updates[i].bytes);
    return changes;
}

region footprint_touches(arena *memory, const footprint *print)
{
    return region_union(memory, print->reads, footprint_changes(memory, print));
}

footprint footprint_copy(arena *memory, const footprint *print)
{
    footprint copy = {.reads = region_copy(memory, print->reads),
                      .writes = region_copy(memory, print->writes)};
    atomic_update *updates = print->update_count ? arena_copy(memory, print->updates,
                                                              print->update_count, sizeof *updates)
                                                 : NULL;
    for (; updates && copy.update_count < print->update_count; copy.update_count++)
        updates[copy.update_count].bytes = region_copy(memory, updates[copy.update_count].bytes);
    copy.updates = updates;
    return copy;
}

static bool has_updates_of(arena *memory, const footprint *print, const footprint *other)
{
    for (uint32_t i = 0; i < other->update_count; i++)
        if (!region_equal(memory, other->updates[i].bytes,
                          footprint_updates(print, update_kind(&other->updates[i]))))
            return false;
    return true;
}

bool footprint_equal(arena *memory, const footprint *a, const footprint *b)
{
    return region_equal(memory, a->reads, b->reads) && region_equal(memory, a->writes, b->writes) &&
           has_updates_of(memory, a, b) && has_updates_of(memory, b, a);
}
