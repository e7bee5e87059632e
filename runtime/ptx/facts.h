/* What the flow analysis knows of a value: a set of facts, each of them one thing it may be. */
#ifndef PTX_FACTS_H
#define PTX_FACTS_H

#include "base/arena.h"

#include <stdint.h>

typedef enum fact_kind {
    FACT_ZERO,
    FACT_CONSTANT, /* `value`, which is too small to be an address */
    FACT_NUMBER,   /* such as a product or a widened int: at most an offset to an address */
    FACT_OPAQUE,   /* 64 bits that were loaded or put together, and may be an address */
    FACT_WORD,     /* a parameter word outside the mask, plus a number */
    FACT_POINTER,  /* the origin's address plus a number, or the low 32 bits of that */
    FACT_NEGATED,  /* a number minus the origin's address */
    FACT_DERIVED,  /* depends on the origin in some other way, above its `clean_bits` */
} fact_kind;

typedef enum fact_origin {
    ORIGIN_NONE,
    /* These differ between partitions. */
    ORIGIN_WORD,     /* `id` is the parameter word */
    ORIGIN_VARIABLE, /* `id` is the module's variable */
    ORIGIN_FUNCTION,
    ORIGIN_ATOMIC, /* the result of the atomic in step `id` */
    ORIGIN_UNKNOWN,
    /* These do not. */
    ORIGIN_FRAME, /* `id` is the frame and `value` the offset in it */
    ORIGIN_SHARED,
    ORIGIN_NULL,
} fact_origin;

/* PTX does not say where an array inside a struct ends, so an indexed load may see any member. A
 * pointer seen that way is followed to every address. But C keeps an index inside its array, so it
 * counts as used in arithmetic only if it does reach an address that way: the array holds pointers.
 */
typedef enum fact_doubt {
    DOUBT_NONE,
    DOUBT_LATER, /* from the load's start on, where a loop that copies the struct would get to */
    DOUBT_STRAY,
} fact_doubt;

typedef struct fact {
    uint8_t kind, origin, doubt; /* with `id`, the key in a set */
    uint8_t clean_bits;          /* how many low bits are the same on every partition */
    /* `value` is only one of several. Of a pointer outside the frames: 64 unknown bits were added,
     * so that it may be the distance to another address. */
    bool varies;
    uint32_t id;
    int64_t value;
} fact;

/* Sorted by key. It only grows, and each fact changes a bounded number of times. */
typedef ARENA_LIST(fact) fact_set;

/* Returns whether the set changed. */
bool fact_set_add(fact_set *set, arena *memory, fact item);

static inline fact plain_fact(fact_kind kind)
{
    return (fact){.kind = (uint8_t)kind};
}

static inline fact pointer_fact(fact_origin origin, uint32_t id)
{
    return (fact){.kind = FACT_POINTER, .origin = (uint8_t)origin, .id = id};
}

static inline bool fact_is_constant(fact item)
{
    return item.kind == FACT_ZERO || (item.kind == FACT_CONSTANT && !item.varies);
}

static inline bool fact_is_linear(fact item)
{
    return item.kind == FACT_POINTER || item.kind == FACT_NEGATED;
}

/* Whether the value may differ from one partition to the next. */
static inline bool fact_moves(fact item)
{
    return item.kind >= FACT_POINTER && item.origin < ORIGIN_FRAME;
}

#endif
