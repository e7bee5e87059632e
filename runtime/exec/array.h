/* An array as the engine sees it: its state, the marks behind that state, and its storage. */
#ifndef EXEC_ARRAY_H
#define EXEC_ARRAY_H

#include "exec/engine.h"
#include "exec/storage.h"

#include <cleave/launch.h>

enum {
    ARRAY_LABEL_BYTES = 96,
    ARRAY_REMEMBERED_PLANS = 16
};

typedef struct exec_array {
    char label[ARRAY_LABEL_BYTES];
    array_layout layout;
    array_state *state;
    mark *marks;             /* for each record of the state */
    storage *stores;         /* for each partition */
    uint32_t first_own;      /* the partition whose addresses the program sees */
    uint64_t storage_serial; /* changes whenever their addresses do */
    cleave_access lent_for;  /* 0 unless the program has a pointer to it */
    /* Recent plans, and its number in each, for which its memory is in place. */
    struct {
        uint64_t serial;
        uint32_t number;
    } backed_for[ARRAY_REMEMBERED_PLANS];
} exec_array;

typedef struct array_origin {
    const uint64_t *borrowed; /* a module's variable: its address on each partition */
    uint32_t holders;         /* how many partitions, from the first, hold all of it at the start */
    /* A tiled array: for each axis, the element of its constant edges, or NULL for zeros. */
    const void *constants[3];
} array_origin;

/* The label and the layout are the caller's to set. */
cleave_status array_open(engine *core, exec_array *array, const array_origin *origin);
/* Waits for the work that uses it. */
void array_close(engine *core, exec_array *array);
/* For the whole layout: leaves its memory to a later array, if it can, and then doesn't wait. */
void array_close_to_spares(engine *core, exec_array *array);

/* For two tiled arrays that differ only in their cuts: each gets the other's, and its contents. */
void array_swap_tiles(exec_array *a, exec_array *b);

static inline uint64_t array_address(const exec_array *array)
{
    return array->layout.tiles ? 0 : array->stores[array->first_own].address;
}

static inline plan_array array_for_planner(const exec_array *array)
{
    return (plan_array){&array->layout, array->state};
}

/* The array that holds an address of the first partition, or NULL. With `or_beside`, an address in
 * the slack will do, since programs keep pointers just outside their arrays. */
exec_array *array_at(const engine *core, uint64_t address, bool or_beside);

/* These put memory behind a new array, and behind everything that a plan touches. If they have to,
 * they free pages that hold nothing which would be lost. */
cleave_status array_place(engine *core, exec_array *array);
cleave_status arrays_back(engine *core, const plan *steps, exec_array *const *arrays);

/* Waits for all work, and frees those pages now. */
cleave_status arrays_free_stale_pages(engine *core);
/* Waits for the work that uses an array's storage on every partition, and frees its memory. */
void stores_free(engine *core, storage *stores, const mark *uses, size_t use_count);

/* Lets a partition read another's storage directly. */
cleave_status array_grant(engine *core, exec_array *array, uint32_t reader, uint32_t owner);

#endif
