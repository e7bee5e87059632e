/* The bytes that one access of a summary may touch, for some of the blocks and threads. */
#ifndef INFER_CASES_H
#define INFER_CASES_H

#include "infer/summary.h"

enum {
    MOST_CASE_DEPTH = 48
};

typedef struct access_query {
    arena *memory;
    interval indices[INDEX_SYMBOLS];
    uint64_t array_bytes;
    region covered;    /* bytes that the result need not have */
    int64_t work_left; /* for all accesses; without any, results are cheap and coarse */
    bool only_hulls;
    struct one_case *cases[MOST_CASE_DEPTH]; /* in `memory`, being too large for a stack */
} access_query;

access_query query_for_blocks(const infer_launch *launch, const block_range *blocks, uint32_t array,
                              arena *memory);

region access_region(access_query *query, const array_access *which);

#endif
