/* Finds which of many regions may meet a span. While they lie roughly in order, as partitions'
 * holdings do, a search costs the logarithm of their number. */
#ifndef PLAN_HULL_INDEX_H
#define PLAN_HULL_INDEX_H

#include "plan/region.h"

enum {
    HULL_NONE = INT32_MAX
};

/* A binary tree, each node the hull of its two. If its arena has failed, it finds nothing. */
typedef struct hull_index {
    span *nodes;
    uint32_t leaves;
} hull_index;

hull_index hull_index_of(arena *memory, const region *regions, uint32_t count);
void hull_index_set(hull_index *index, uint32_t number, region bytes);

/* The first from `from` on, or the last before `end`, whose hull meets that of `bytes`. */
uint32_t hull_index_next(const hull_index *index, region bytes, uint32_t from);
uint32_t hull_index_previous(const hull_index *index, region bytes, uint32_t end);

#define FOR_EACH_HULL_MEETING(number, index, bytes)                                     \
    for (uint32_t number = hull_index_next((index), (bytes), 0); (number) != HULL_NONE; \
         (number) = hull_index_next((index), (bytes), (number) + 1))

#endif
