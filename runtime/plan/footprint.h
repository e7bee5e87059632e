/* Questions about one footprint. */
#ifndef PLAN_FOOTPRINT_H
#define PLAN_FOOTPRINT_H

#include "plan/plan.h"

static inline atomic_kind update_kind(const atomic_update *update)
{
    return (atomic_kind){update->operation, update->type};
}

static inline bool update_is_of(const atomic_update *update, atomic_kind kind)
{
    return update->operation == kind.operation && update->type == kind.type;
}

/* Its updates of one kind. */
region footprint_updates(const footprint *print, atomic_kind kind);
/* Its writes and all its updates. */
region footprint_changes(arena *memory, const footprint *print);
region footprint_touches(arena *memory, const footprint *print);

/* A copy that points into no other arena. */
footprint footprint_copy(arena *memory, const footprint *print);
bool footprint_equal(arena *memory, const footprint *a, const footprint *b);

#endif
